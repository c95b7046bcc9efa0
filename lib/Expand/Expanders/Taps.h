// Interpolation as tables: for each place, the elements that it reads and their weights.

#ifndef GK_LIB_EXPAND_EXPANDERS_TAPS_H
#define GK_LIB_EXPAND_EXPANDERS_TAPS_H

#include "gk/Expand/Registry.h"

namespace gk {

/// Both tensors are (taps, places...). Null weights are all 1.
struct Taps {
  Tensor index, weight;
};

/// An op's list of sizes, with the next of `values` for each `?`.
Sizes fillInSizes(Builder &emit, ShapeRef list, mlir::ValueRange values);

/// 0, 1, ... along the first of `rank` axes.
Tensor countUp(Builder &emit, mlir::Type element, Size count, int64_t rank);

/// The `radius` whole numbers on either side of each place, along a new first axis.
Tensor listNeighbours(Tensor places, Size radius);

// The weight of an element at a distance. Each is exactly 0 at every whole distance but 0.
Tensor linearWeight(Tensor distance);
Tensor cubicWeight(Tensor distance, double a);

/// Whole numbers as the nearest indices into an axis of `size`.
Tensor clampIndex(Tensor numbers, Size size);

/// Each pair of taps, as one into the two axes joined. The places broadcast.
Taps crossTaps(const Taps &outer, const Taps &inner, Size innerSize);

/// `x` with the places in place of `axis`. Each is the sum or the largest of its weighted elements.
/// A weight of 0 gives a term of 0, whatever the element.
Tensor combineTaps(Combiner combiner, Tensor x, int64_t axis, const Taps &taps);

/// Windows that slide along one axis.
struct AxisWindows {
  Size count;
  int64_t length, stride, dilation, low;
};
/// The windows that cover each place: which they are, and which of their elements falls on it.
struct Covering {
  Tensor position, element, exists;
};
/// For an axis of `size`, which is this one of `rank`. Each tensor is (taps, those axes...).
Covering findCovering(Builder &emit, const AxisWindows &windows, Size size, int64_t axis = 0,
                      int64_t rank = 1);

/// Numbers in the float type that `op` interpolates them in, and back.
Tensor toInterpolated(mlir::Operation *op, Emitter &emit, Tensor x);
Tensor fromInterpolated(Tensor y, mlir::Type element);

/// Interpolates (N, C, space...) as gk.grid_sample does, and gives (N, C, positions...). `places`
/// has a tensor (N, positions...) for each spatial axis, which counts in elements.
Tensor sampleAt(Tensor x, llvm::ArrayRef<Tensor> places, llvm::StringRef mode = "linear",
                llvm::StringRef padding = "zeros", bool alignsCorners = false);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_TAPS_H
