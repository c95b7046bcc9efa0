// Helpers for emitting a composite, or an op again in another shape or type.

#ifndef GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_REBUILDING_H
#define GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_REBUILDING_H

#include "gk/Dialect/Composite.h"
#include "gk/Expand/Registry.h"

namespace gk {

/// A composite whose result has the type of `x`.
template <typename Op, typename... Args>
Tensor apply(Tensor x, Args &&...args) {
  return x.getBuilder().create<Op>(x.getType(), x.getValue(), std::forward<Args>(args)...);
}

/// A composite whose one result has the element type of `x`, its first operand.
template <typename Op, typename... Args>
Tensor compose(Tensor x, Args &&...args) {
  return createComposite<Op>(x.getBuilder(), x.getElementType(), x.getValue(),
                             std::forward<Args>(args)...)
      .front();
}

/// A copy of `op`, with other operands and result types.
mlir::Operation *rebuild(Emitter &emit, mlir::Operation *op, mlir::ValueRange operands,
                         mlir::TypeRange results);

/// Whether an expander that cures this limit is worth trying. Where a format cannot write the op
/// at all, any may help. A forced expander knows of no violation.
bool mayCure(Emitter &emit, llvm::StringRef role);

/// The largest number below `size` that the limit on `role` admits and that `suits`, or else 0.
/// If there is no such limit, it is taken to be half of `size`, rounded up.
int64_t findAdmitted(Emitter &emit, llvm::StringRef role, int64_t size,
                     llvm::function_ref<bool(int64_t)> suits = nullptr);

/// `x` as (all before, the axes, all after). Null unless the axes, which ascend, are neighbours.
Tensor isolateAxes(Tensor x, llvm::ArrayRef<int64_t> axes);

inline Sizes getStaticSizes(mlir::Value tensor) { return Sizes(tensorType(tensor).getShape()); }

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_REBUILDING_H
