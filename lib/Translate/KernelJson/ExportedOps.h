// Which of MindSpore's ops each gk op is.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_EXPORTEDOPS_H
#define GK_LIB_TRANSLATE_KERNELJSON_EXPORTEDOPS_H

#include "Expand/Target/Profile.h"
#include "gk/Dialect/Ops.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace gk::kernel_json {

struct ExportedOp {
  std::string name;
  llvm::SmallVector<mlir::Value> operands;
  llvm::json::Array attributes;
};

llvm::Expected<ExportedOp> describeOp(mlir::Operation *op);

/// Why the format cannot hold `op`, if it cannot.
std::optional<Obstacle> findObstacle(mlir::Operation *op);

llvm::json::Value exportNumber(mlir::Attribute number);
llvm::json::Value exportText(llvm::StringRef text);
/// Each size, with -1 for a dynamic one.
llvm::json::Array exportShape(llvm::ArrayRef<int64_t> shape);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_EXPORTEDOPS_H
