// Formulas that find the places of elements from their values.

#ifndef GK_LIB_EXPAND_EXPANDERS_PLACES_H
#define GK_LIB_EXPAND_EXPANDERS_PLACES_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// What gk.argsort gives. A negative axis counts from the end.
Tensor argsort(Tensor x, int64_t axis, Size count, bool descending = false);

/// What gk.gather_elements gives.
Tensor takeAlong(Tensor x, Tensor indices, int64_t axis);

/// Where a vector is true.
Tensor findPlaces(Tensor truths);

/// For each axis of `sizes`, the coordinates of these row-major places, as i64.
llvm::SmallVector<Tensor> findCoordinates(Tensor places, llvm::ArrayRef<Size> sizes);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_PLACES_H
