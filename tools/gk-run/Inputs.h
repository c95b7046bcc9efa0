// The inputs that the command line asks for.

#ifndef GK_TOOLS_GKRUN_INPUTS_H
#define GK_TOOLS_GKRUN_INPUTS_H

#include "gk/Engine/Signature.h"
#include "gk/Translate/OnnxOptions.h"

namespace gk::tool {

/// Specialises an ONNX model on --dim, and on the files that --input names.
OnnxOptions getOnnxOptions();

/// An array for each of the signature's inputs: read from its file, or random.
std::vector<Array> getInputs(const Signature &signature);

std::vector<Array> cloneAll(llvm::ArrayRef<Array> arrays);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_INPUTS_H
