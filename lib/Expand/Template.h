// One template of a library: a function that stands for an op, whatever its operands' types.

#ifndef GK_LIB_EXPAND_TEMPLATE_H
#define GK_LIB_EXPAND_TEMPLATE_H

#include "gk/Expand/Registry.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"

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
  /// Neither is null.
  mlir::DictionaryAttr defaults, required;
  /// The attributes of the op that may have any value: those that it reads or ignores.
  llvm::StringSet<> accepted;
  /// The float constants of the body as they were written, before they rounded to their types.
  llvm::DenseMap<mlir::Operation *, mlir::ElementsAttr> unrounded;
  bool widens = true;

  /// Why the template was not written for the types and attributes of `op`, or empty if it was.
  std::string findMisfit(mlir::Operation *op) const;
  /// An op that the template fits, for recognition.
  Example getExample() const;
  /// Emits the body for the operands and attributes of `op`.
  Expansion operator()(mlir::Operation *op, Emitter &emit) const;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TEMPLATE_H
