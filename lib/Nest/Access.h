// Which element of a tensor each point of a nest reads, and how views change that.

#ifndef GK_LIB_NEST_ACCESS_H
#define GK_LIB_NEST_ACCESS_H

#include "Analysis/SizeAnalysis.h"
#include "Nest.h"

namespace gk {

/// An index in [0, size) on one axis of a tensor.
struct Coordinate {
  Index index;
  Extent size;
};

/// Coordinates in any shape with the tensor's element count. So a reshape changes nothing, and
/// shapes need a common factoring only where an op tells the tensor's axes apart.
using Access = llvm::SmallVector<Coordinate, 0>;

/// Index arithmetic on one list of axes. Where it fails, it may propose to split an axis.
class AccessAlgebra {
public:
  AccessAlgebra(llvm::ArrayRef<Axis> axes, SizeAnalysis &sizes) : axes(axes), sizes(sizes) {}

  Index zero() const { return Index::zero(axes.size()); }
  /// Visits the points of `set` in row-major order.
  Access identity(AxisSet set) const;
  /// The access at the point of `set` that has this number in row-major order.
  Access fix(Access access, AxisSet set, int64_t number) const;
  /// The element's place in memory.
  Index flatten(const Access &access) const;
  /// Whether the points of `set` read each element of a tensor exactly once.
  bool covers(const Access &access, AxisSet set) const;

  /// The same elements, with a coordinate for each axis of `shape`.
  std::optional<Access> regroup(const Access &access, llvm::ArrayRef<Extent> shape);
  /// The access to a view's input, from that to its result.
  std::optional<Access> throughView(mlir::Operation *view, const Access &access);

  struct Split {
    AxisId axis;
    Extent outer, inner;
  };
  std::optional<Split> proposedSplit;

private:
  /// index / divisor and index % divisor, if both are affine.
  std::optional<std::pair<Index, Index>> divide(const Index &index, const Extent &divisor);

  llvm::ArrayRef<Axis> axes;
  SizeAnalysis &sizes;
};

} // namespace gk

#endif // GK_LIB_NEST_ACCESS_H
