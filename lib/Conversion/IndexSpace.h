// Reads and writes tensors at subscripts that depend on the loops of a structured op.

#ifndef GK_LIB_CONVERSION_INDEXSPACE_H
#define GK_LIB_CONVERSION_INDEXSPACE_H

#include "gk/Dialect/Builder.h"

#include "mlir/IR/AffineMap.h"

namespace gk {

/// An index along one axis: `offset`, plus a multiple of each of some loops, plus `computed`.
struct Subscript {
  struct Term {
    int64_t loop, factor;
    bool operator==(const Term &) const = default;
  };
  Size offset = 0;
  llvm::SmallVector<Term, 2> terms = {};
  /// Null, or the part that no view can express, as i64.
  Tensor computed = {};

  static Subscript ofLoop(int64_t loop) { return {.terms = {{loop, 1}}}; }
  bool isSize() const { return terms.empty() && !computed; }
  /// The loop whose index this is, if it is no more than that.
  std::optional<int64_t> getLoop() const;
};
using Subscripts = llvm::SmallVector<Subscript, 4>;

/// A nest of loops. What changes along them is a tensor with an axis for each loop, of size 1 where
/// it does not change. What is the same throughout may also have rank 0.
class IndexSpace {
public:
  explicit IndexSpace(Builder &emit, llvm::ArrayRef<Size> extents = {})
      : emit(emit), extents(extents) {}

  const Sizes &getExtents() const { return extents; }
  Sizes getExtents(llvm::ArrayRef<int64_t> loops) const;

  Subscript add(Subscript lhs, const Subscript &rhs) const;
  Subscript multiply(Subscript lhs, Subscript rhs) const;
  Subscripts follow(mlir::AffineMap map) const;
  /// The subscript's values, as i64.
  Tensor evaluate(const Subscript &subscript) const;

  /// Gives `x`, whose axes belong to `loops`, an axis for each loop.
  Tensor spread(Tensor x, llvm::ArrayRef<int64_t> loops) const;
  /// x[at], by views where they suffice and else by a gather. A view that leaves `x` fails the
  /// call, so with `mayLeave` none is used that could.
  Tensor read(Tensor x, llvm::ArrayRef<Subscript> at, bool mayLeave = false) const;
  /// `x` after x[at] = updates, which has the loops' extents. Places outside `x` are skipped.
  Tensor write(std::optional<Combiner> combiner, Tensor x, llvm::ArrayRef<Subscript> at,
               Tensor updates) const;

private:
  Subscript follow(mlir::AffineExpr expression) const;
  llvm::SmallVector<int64_t> listLoops(const Subscript &subscript) const;
  bool isViewable(const Subscript &subscript) const;
  bool isKnownWithin(const Subscript &subscript, Size size) const;
  Tensor view(Tensor x, int64_t axis, const Subscript &subscript,
              llvm::SmallVectorImpl<int64_t> &loops) const;
  Tensor numberPlaces(llvm::ArrayRef<Subscript> at, llvm::ArrayRef<Size> sizes) const;

  Builder &emit;
  Sizes extents;
};

} // namespace gk

#endif // GK_LIB_CONVERSION_INDEXSPACE_H
