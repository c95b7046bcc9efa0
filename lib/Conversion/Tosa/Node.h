// A TOSA op before it is IR. Judging an op makes nodes too, and may not load a dialect.

#ifndef GK_LIB_CONVERSION_TOSA_NODE_H
#define GK_LIB_CONVERSION_TOSA_NODE_H

#include "Expand/Target/Format.h"
#include "gk/Dialect/Shapes.h"

namespace gk::tosa_export {

struct Node {
  /// Empty for a value that is given: an argument, a constant, a shape, or a result of the host.
  llvm::StringRef op;
  llvm::SmallVector<Node *> inputs = {};
  /// Builtin ones. A word stands for a case of one of TOSA's enumerations.
  mlir::NamedAttrList attributes = {};
  /// A shape has elements of `index`.
  mlir::RankedTensorType type;
  /// A constant that has an `op` is computed when it is written.
  bool isConstant = false;
  /// The elements of a given constant, in any shape, if they are known yet.
  mlir::ElementsAttr data = {};
  /// Whether it is a transpose that only undoes TOSA's order of axes.
  bool restoresLayout = false;
  mlir::LocationAttr location = {};
  /// Inputs have lower numbers.
  size_t number = 0;
  /// What stands for it in the IR, once there is something.
  mlir::Value value = {};

  ShapeRef getShape() const { return type.getShape(); }
  int64_t getRank() const { return type.getRank(); }
  mlir::Type getElementType() const { return type.getElementType(); }
  bool isShape() const { return getElementType().isIndex(); }
  /// The numbers of a shape, or the `perms` of a transpose.
  Shape getNumbers() const;

  /// Adds all that TOSA and `profile` have against the node.
  void judge(const Profile &profile, Verdict &verdict) const;
};

} // namespace gk::tosa_export

#endif // GK_LIB_CONVERSION_TOSA_NODE_H
