// The checks that composite ops' shape inference is made of.

#ifndef GK_LIB_DIALECT_SHAPERULE_H
#define GK_LIB_DIALECT_SHAPERULE_H

#include "OpSupport.h"
#include "gk/Dialect/Composite.h"

namespace gk {

constexpr int64_t unknownSize = mlir::ShapedType::kDynamic;

/// Keeps the first mistake, and answers with harmless values after one, so that a rule needs an
/// early exit only before it indexes a shape. Null values are absent operands, and always pass.
class ShapeRule {
public:
  explicit operator bool() const { return mistake.empty(); }
  /// The results' shapes, or the first mistake.
  llvm::Expected<Shapes> give(Shapes shapes = {});

  void fail(const llvm::Twine &message);
  void check(llvm::Error error);
  template <typename T>
  T check(llvm::Expected<T> inferred) {
    if (inferred)
      return std::move(*inferred);
    check(inferred.takeError());
    return {};
  }

  // Attributes.
  /// Also refuses numbers past any size, so that sums of them do not overflow.
  void atLeast(llvm::StringRef name, llvm::ArrayRef<int64_t> numbers, int64_t lowest);
  void hasEntries(llvm::StringRef name, llvm::ArrayRef<int64_t> list, size_t count);
  /// `list` holds sizes, and has a `?` for each of `values`.
  void listsSizes(llvm::StringRef name, ShapeRef list, mlir::ValueRange values);
  void isProbability(llvm::StringRef name, double number);
  void isPositive(llvm::StringRef name, double number);
  void isMaxOrMin(Combiner combiner);
  /// The place in [0, rank] that `axis`, in [-rank, rank], names.
  int64_t boundary(int64_t axis, ShapeRef shape);
  int64_t sizeAlong(int64_t axis, ShapeRef shape);

  // Operands.
  void hasRank(llvm::StringRef name, mlir::Value tensor, size_t rank);
  void hasRankFrom(llvm::StringRef name, mlir::Value tensor, size_t lowest);
  /// What is known of `shape`, given that `tensor` has it.
  Shape hasShape(llvm::StringRef name, mlir::Value tensor, ShapeRef shape);
  void broadcastsTo(llvm::StringRef name, mlir::Value tensor, ShapeRef shape);
  void holdsOneElement(llvm::StringRef name, mlir::Value tensor);

  // Sizes and shapes.
  /// `size / parts`, which leaves no rest. `what` names the things that `size` counts.
  int64_t divide(int64_t size, int64_t parts, llvm::StringRef what);
  Shape broadcast(mlir::ValueRange tensors);
  Shape reduce(ShapeRef shape, llvm::ArrayRef<int64_t> axes, bool keepDims);
  /// `shape` with a new axis, which counts in the result.
  Shape insert(ShapeRef shape, int64_t axis, int64_t size);
  /// How many windows fit along each axis of `space`, once it is padded by `low` and `high`.
  /// `ceil` is that of the pooling ops.
  Shape slide(ShapeRef space, ShapeRef window, ShapeRef strides, ShapeRef dilations, ShapeRef low,
              ShapeRef high, bool ceil = false);

private:
  std::string mistake;
};

/// The product of sizes, which saturates, or `?` if any of them is.
int64_t multiplyAll(ShapeRef sizes);

} // namespace gk

#endif // GK_LIB_DIALECT_SHAPERULE_H
