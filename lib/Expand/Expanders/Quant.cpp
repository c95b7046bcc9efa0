// Expanders for quantised numbers.

#include "Expanders.h"
#include "Formulas.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/QuantOps.h"

using namespace gk;

/// Calls `formula` on the op's input, scale and zero, which broadcast together and have the type
/// that the op computes in.
template <typename Op>
static Expansion applyScales(Op op, Emitter &emit,
                             llvm::function_ref<Tensor(Tensor, Tensor, Tensor)> formula) {
  Tensor x = emit.tensor(op.getInput()), scale = emit.tensor(op.getScale());
  Tensor zero = op.getZero() ? exactly(scale.getSizes(), emit.tensor(op.getZero())) : Tensor();
  auto apply = [&](Tensor input, llvm::function_ref<Tensor(Tensor)> align) {
    auto lift = [&](Tensor y) { return cast(y, getComputeType(op)); };
    Tensor factor = lift(align(scale)), offset = zero ? lift(align(zero)) : zero;
    return cast(formula(lift(input), factor, offset), op.getType().getElementType());
  };
  if (scale.getRank() == 0)
    return apply(x, [](Tensor part) { return part; });
  int64_t axis = Axes::only(op.getAxis()).resolve(x).front();
  if (op.getBlock() == 0)
    return apply(x, [&](Tensor part) { return along(x, axis, part); });

  Tensor blocks = splitIntoBlocks(x, axis, op.getBlock());
  Sizes sizes = x.getSizes();
  sizes[axis] = blocks.getSize(axis);
  Tensor y = apply(blocks, [&](Tensor part) { return insertAxis(exactly(sizes, part), axis + 1); });
  return sliceAxis(joinAxes(y, axis, axis + 2), axis, 0, x.getSize(axis));
}

// The cast to the result's type saturates.
static Expansion expandQuantize(QuantizeOp op, Emitter &emit) {
  return applyScales(op, emit, [&](Tensor x, Tensor scale, Tensor zero) {
    Tensor quotient = cast(x / scale, op.getInput().getType().getElementType());
    Tensor y = emit.widen(quotient.getValue());
    y = op.getType().getElementType().isFloat() ? y : round(y);
    y = zero ? y + zero : y;
    if (op.getBits() == 0)
      return y;
    int64_t count = int64_t{1} << op.getBits();
    int64_t lowest = op.getType().getElementType().isUnsignedInteger() ? 0 : -count / 2;
    return clamp(y, lowest, lowest + count - 1);
  });
}

static Expansion expandDequantize(DequantizeOp op, Emitter &emit) {
  return applyScales(
      op, emit, [](Tensor x, Tensor scale, Tensor zero) { return (zero ? x - zero : x) * scale; });
}

static Expansion expandDynamicQuantize(DynamicQuantizeOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Tensor low = min(reshape(reduceMin(x, Axes::all()), {}), 0);
  Tensor range = max(reshape(reduceMax(x, Axes::all()), {}), 0) - low;
  Tensor step = range / 255;
  Tensor scale = select(equal(range, 0), 1, step);
  auto quantize = [&](Tensor y, Tensor zero) {
    return createComposite<QuantizeOp>(emit, op.getZero().getType().getElementType(), y.getValue(),
                                       scale.getValue(), zero.getValue())
        .front();
  };
  Tensor zero = quantize(-low, {});
  return {quantize(x, zero), scale, zero};
}

/// x - zero, in i32. As a factor of a product, `x` stays 8-bit in memory.
static Tensor subtractZero(Tensor x, Tensor zero) {
  mlir::Type i32 = x.getBuilder().getOpBuilder().getI32Type();
  Tensor wide = cast(x, i32);
  return wide - like(wide, cast(zero, i32));
}

static Expansion expandIntegerMatMul(IntegerMatMulOp op, Emitter &emit) {
  Tensor lhs = subtractZero(emit.tensor(op.getLhs()), emit.tensor(op.getLhsZero()));
  return matmul(lhs, subtractZero(emit.tensor(op.getRhs()), emit.tensor(op.getRhsZero())));
}

static Expansion expandIntegerConv(IntegerConvOp op, Emitter &emit) {
  Tensor zero = emit.tensor(op.getInputZero()), filterZero = emit.tensor(op.getFilterZero());
  Tensor x = padSpace(emit.tensor(op.getInput()), zero, op.getLow(), op.getHigh());
  Tensor filter = emit.tensor(op.getFilter());
  x = subtractZero(x, zero);
  filter =
      subtractZero(filter, filterZero.getRank() == 0 ? filterZero : along(filter, 0, filterZero));
  return createSized<ConvolveOp>(x, x.getElementType(), x.getValue(), filter.getValue(),
                                 op.getStrides(), op.getDilations(), op.getGroups());
}

void gk::addQuantExpanders(ExpanderRegistry &registry) {
  registry.add("divide", expandQuantize);
  registry.add("multiply", expandDequantize);
  registry.add("range", expandDynamicQuantize);
  registry.add("matmul", expandIntegerMatMul);
  registry.add("convolve", expandIntegerConv);
}
