// How to read an ONNX model. docs/onnx.md describes what is supported.

#ifndef GK_TRANSLATE_ONNXOPTIONS_H
#define GK_TRANSLATE_ONNXOPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gk {

struct OnnxOptions {
  /// What the caller will pass as an input.
  struct Input {
    llvm::SmallVector<int64_t> shape;
    /// Optional: the elements, as they lie in memory. If they decide a shape, an axis or a branch,
    /// the function holds only for these values. They must outlive the import.
    llvm::ArrayRef<char> bytes;
  };

  /// Sizes to fix, as "SYMBOL=SIZE" or "INPUT.AXIS=SIZE". An unknown name is an error.
  std::vector<std::string> dims;
  /// Optional: is told the names of the inputs, and describes those to specialise the function on.
  /// To describe an input that has an initializer is to override it.
  std::function<std::map<std::string, Input>(llvm::ArrayRef<std::string> names)> describeInputs;
  /// Inputs that have an initializer, and are to be arguments all the same. They follow the others.
  std::vector<std::string> overrides;
  /// Files of templates, which give their types to the results that the model does not declare.
  std::vector<std::string> libraries;
  /// Optional: is told the path of the file that holds each external initializer.
  std::function<void(const std::string &path)> onDataFile;
  /// Outputs that are written into an input's buffer, as "OUTPUT=INPUT".
  std::vector<std::string> overwrites;
  /// Whether the file is an ONNX model whatever its name.
  bool isOnnx = false;
  /// Optional: is told the model's declared inputs and outputs and its metadata, as JSON, once all
  /// its ops are known to be supported.
  std::function<void(const std::string &json)> onInterface;
  /// Optional: is told each described input whose elements the function may hold only for.
  std::function<void(const std::string &name)> onElementsUsed;
};

} // namespace gk

#endif // GK_TRANSLATE_ONNXOPTIONS_H
