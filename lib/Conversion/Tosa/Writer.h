// What a rule builds nodes with. The same rule judges an op and writes it.

#ifndef GK_LIB_CONVERSION_TOSA_WRITER_H
#define GK_LIB_CONVERSION_TOSA_WRITER_H

#include "Graph.h"

#include "mlir/IR/Builders.h"

namespace gk::tosa_export {

class Writer;
/// Gives the node of an op's first result, and binds any others. It returns null if it refuses.
using Rule = std::function<Node *(mlir::Operation *, Writer &)>;
using Rules = llvm::StringMap<Rule>;
using Attributes = llvm::ArrayRef<std::pair<llvm::StringRef, mlir::Attribute>>;

/// A row of `Rules`, for the op that the function's first parameter names.
template <typename Op>
std::pair<llvm::StringRef, Rule> row(Node *(*write)(Op, Writer &)) {
  return {Op::getOperationName(),
          [write](mlir::Operation *op, Writer &out) { return write(llvm::cast<Op>(op), out); }};
}

class Writer : public mlir::Builder {
public:
  Writer(mlir::MLIRContext *context, const Profile &profile)
      : Builder(context), graph(profile), profile(profile) {}

  /// Makes the nodes of `op`, and says whether they are legal. Operands that no earlier op has
  /// given are taken as they come.
  Verdict write(mlir::Operation *op, const Rules &rules);

  Node *operator[](mlir::Value value);
  void bind(mlir::Value value, Node *node) { bound[value] = node; }
  /// Notes that the nodes do the `gk.broadcast_to` of this operand themselves.
  void absorb(mlir::Value operand) { verdict.absorbed.push_back(operand); }

  Node *emit(llvm::StringRef op, llvm::ArrayRef<Node *> inputs, mlir::RankedTensorType type,
             Attributes attributes = {});
  Node *reshape(Node *x, ShapeRef shape);
  Node *transpose(Node *x, ShapeRef permutation, bool restoresLayout = false);
  Node *pad(Node *x, Shape low, Shape high, Node *value);
  /// As TOSA casts, which rounds a float to the nearest integer.
  Node *cast(Node *x, mlir::Type element);
  Node *shape(ShapeRef numbers) { return graph.makeShape(getContext(), numbers); }
  /// A constant of one element, with so many axes.
  Node *number(double value, mlir::Type element, int64_t rank = 1);
  Node *constant(mlir::DenseElementsAttr data);
  Node *fill(mlir::Attribute value, ShapeRef shape);

  mlir::IntegerAttr getAxisAttr(int64_t axis) { return getIntegerAttr(getI32Type(), axis); }

  /// Gives up on the op, and returns null.
  Node *refuse(const llvm::Twine &reason);
  /// The same, for a setting that TOSA's `op` lacks, and that would have to be `only`.
  Node *refuse(llvm::StringRef op, llvm::StringRef role, int64_t value, int64_t only);

  /// f32 for floats, unless the target has none.
  mlir::Type getAccumulator(mlir::Type element);

  Graph graph;

private:
  Node *add(Node node);

  const Profile &profile;
  Verdict verdict;
  mlir::Operation *current = nullptr;
  llvm::DenseMap<mlir::Value, Node *> bound;
};

} // namespace gk::tosa_export

#endif // GK_LIB_CONVERSION_TOSA_WRITER_H
