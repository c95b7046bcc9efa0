// One template of a library: a function that stands for an op, whatever its operands' types.

#ifndef GK_LIB_EXPAND_TEMPLATE_H
#define GK_LIB_EXPAND_TEMPLATE_H

#include "gk/Expand/Registry.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// On an op of a template: for some of its attributes, the expanded op's attribute to use instead.
inline constexpr llvm::StringLiteral bindAttr = "gk.bind";

struct Template {
  /// Keeps `body` alive.
  std::shared_ptr<mlir::OwningOpRef<mlir::ModuleOp>> library;
  /// Unverified, since its types are placeholders. It ends in a `func.return`.
  mlir::Block *body = nullptr;
  /// For each argument, the attribute of the op that it takes, or null for the next operand.
  llvm::SmallVector<mlir::StringAttr> argumentAttributes;
  mlir::DictionaryAttr defaults;
  bool widens = true;

  /// Emits the body for the operands and attributes of `op`.
  Expansion operator()(mlir::Operation *op, Emitter &emit) const;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TEMPLATE_H
