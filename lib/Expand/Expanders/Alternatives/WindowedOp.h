// A convolution or a pool, as data that an expander can change and emit again.

#ifndef GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_WINDOWEDOP_H
#define GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_WINDOWEDOP_H

#include "gk/Expand/Registry.h"

namespace gk {

/// All sizes are static. `axis` counts the spatial axes, so it is axis `axis + 2` of a tensor.
struct WindowedOp {
  enum class Kind : uint8_t { Conv, Max, Average };

  /// `op` is a gk.conv, a gk.max_pool or a gk.average_pool.
  WindowedOp(mlir::Operation *op, Emitter &emit);

  Tensor emit() const;

  int64_t getRank() const { return std::ssize(window); }
  int64_t getLength(int64_t axis) const { return x.getShape()[axis + 2]; }
  int64_t getSpan(int64_t axis) const { return (window[axis] - 1) * dilations[axis] + 1; }
  bool isPadded() const;
  /// What each window holds at `start`, and `span - 1` elements on, along one axis of `x`.
  Tensor cut(int64_t axis, int64_t start, int64_t span) const;
  /// For each place in the window, what every window holds there.
  llvm::SmallVector<Tensor> listTaps() const;
  Tensor addBias(Tensor y) const;

  Kind kind;
  Tensor x, filter, bias;
  Shape window, strides, dilations, low, high;
  /// The spatial sizes of the op's result, which `emit` does not read.
  Shape positions;
  int64_t groups = 1;
  bool ceil = false, countsPadding = false;
};

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_WINDOWEDOP_H
