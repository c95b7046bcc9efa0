// Chooses carriers, and converts to and from them.

#include "Carriers.h"

#include "Expand/Seams.h"
#include "Expand/Target/Constants.h"
#include "Expand/Views.h"

using namespace gk;
using mlir::Type;

Type gk::getCarrier(Emitter &emit, Type element) {
  if (emit.hasType(element))
    return element;
  mlir::Builder &types = emit.getOpBuilder();
  Type i32 = types.getI32Type(), i64 = types.getI64Type(), f64 = types.getF64Type();
  Type usual = emit.computesNarrow() ? types.getF16Type() : types.getF32Type();
  llvm::SmallVector<Type> candidates;
  if (element.isFloat())
    candidates = {types.getF32Type(), f64};
  else if (element.isInteger(1))
    candidates = {usual, types.getBF16Type(), i32, types.getI8Type(), i64, f64};
  else if (element.getIntOrFloatBitWidth() < 32)
    candidates = {i32, i64, usual, f64};
  else
    candidates = {i64, i32, f64, usual};
  for (Type candidate : candidates)
    if (emit.hasType(candidate) && !element.isF64())
      return candidate;
  return element;
}

Tensor gk::convert(Emitter &emit, Tensor x, Type element) {
  if (x.getElementType() == element)
    return x;
  if (auto broadcast = x.getValue().getDefiningOp<BroadcastToOp>()) {
    Tensor source = convert(emit, emit.tensor(broadcast.getInput()), element);
    return broadcastTo(source, getResultSizes(emit, broadcast));
  }
  if (isConstant(x.getValue()))
    return cast(x, element);
  auto join = [](Tensor y, Type type) {
    return y.getElementType() == type ? y : createTypeSeam(y, type);
  };
  Tensor carried = join(x, getCarrier(emit, x.getElementType()));
  return join(cast(carried, getCarrier(emit, element)), element);
}
