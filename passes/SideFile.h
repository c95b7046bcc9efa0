// A file that a pass writes beside its work on the IR.

#ifndef GK_PASSES_SIDEFILE_H
#define GK_PASSES_SIDEFILE_H

#include "Runtime/OutputFile.h"
#include "gk/Runtime/Error.h"

#include "mlir/IR/Diagnostics.h"

namespace gk {

inline mlir::LogicalResult writeSideFile(const std::string &path, std::string_view text,
                                         mlir::MLIRContext *context) {
  try {
    OutputFile file(path);
    file.write(text);
    file.commit();
    return mlir::success();
  } catch (const RuntimeError &error) {
    return mlir::emitError(mlir::UnknownLoc::get(context), error.what());
  }
}

} // namespace gk

#endif // GK_PASSES_SIDEFILE_H
