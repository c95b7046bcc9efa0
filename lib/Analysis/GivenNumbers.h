// Tells which numbers in tensors can be computed without running a kernel.

#ifndef GK_LIB_ANALYSIS_GIVENNUMBERS_H
#define GK_LIB_ANALYSIS_GIVENNUMBERS_H

#include "gk/Dialect/Ops.h"

namespace gk {

/// A tensor, and the row-major position of one of its elements.
using ElementPlace = std::pair<mlir::Value, int64_t>;

/// The same element, before the kernels and views that only pass it on.
ElementPlace traceElement(ElementPlace place);

/// What a size follows from, besides constants.
struct GivenNumbers {
  llvm::SmallVector<ElementPlace, 1> ofArguments;
  /// Values of type `index`.
  llvm::SmallVector<mlir::Value, 2> sizes;
};

/// Nothing if only a kernel can give the size. None is needed for an element of an argument or a
/// constant, nor for elementwise ops on single such numbers and on sizes, as in floor(n * scale).
std::optional<GivenNumbers> findGivenNumbers(ReadSizeOp read);

} // namespace gk

#endif // GK_LIB_ANALYSIS_GIVENNUMBERS_H
