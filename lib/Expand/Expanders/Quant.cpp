// Expanders for quantised numbers.

#include "Expanders.h"
#include "Formulas.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/BlockOps.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/QuantOps.h"

#include "mlir/IR/Matchers.h"

using namespace gk;

/// Calls `formula` on the op's input, scale and zero, which broadcast together and have the type
/// that the op computes in.
template <typename Op>
static Expansion applyScales(Op op, Emitter &emit,
                             llvm::function_ref<Tensor(Tensor, Tensor, Tensor)> formula) {
  Tensor x = emit.tensor(op.getInput()), scale = emit.tensor(op.getScale());
  Tensor zero = op.getZero() ? exactly(scale.getSizes(), emit.tensor(op.getZero())) : Tensor();
  auto apply = [&](Tensor input, llvm::function_ref<Tensor(Tensor)> align) {
    auto lift = [&](Tensor y) { return cast(y, getComputeType(op, emit)); };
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

static bool mayBeNonZero(mlir::Value zero) {
  mlir::DenseResourceElementsAttr stored;
  if (mlir::matchPattern(zero, mlir::m_Constant(&stored)))
    return stored.getData().empty() || llvm::any_of(stored.getData(), std::identity());
  return !mlir::matchPattern(zero, mlir::m_Zero());
}

// The cast to the result's type saturates. A target's own cast need not, so it gets a clamp.
static Expansion expandQuantize(QuantizeOp op, Emitter &emit) {
  mlir::Type element = op.getType().getElementType();
  int64_t bits = op.getBits();
  if (bits == 0 && element.isInteger() && !emit.getViolations().empty())
    bits = element.getIntOrFloatBitWidth();
  return applyScales(op, emit, [&](Tensor x, Tensor scale, Tensor zero) {
    Tensor quotient = cast(x / scale, op.getInput().getType().getElementType());
    Tensor y = emit.widen(quotient.getValue());
    y = element.isFloat() ? y : round(y);
    y = zero && (element.isFloat() || mayBeNonZero(op.getZero())) ? y + zero : y;
    if (bits == 0)
      return y;
    int64_t count = int64_t{1} << bits;
    int64_t lowest = element.isUnsignedInteger() ? 0 : -count / 2;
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

static Tensor toSummand(Emitter &emit, mlir::Value operand) {
  return cast(emit.tensor(operand), emit.getOpBuilder().getI32Type());
}

// sum (a - p)(b - q) = sum a b - p sum (b - q) - q sum a. So the product reads 8-bit factors, and
// the zeros only correct its result.
static Expansion expandIntegerMatMul(IntegerMatMulOp op, Emitter &emit) {
  Tensor a = toSummand(emit, op.getLhs()), b = toSummand(emit, op.getRhs());
  Tensor y = matmul(a, b);
  auto getZero = [&](mlir::Value zero, Tensor sums) { return like(sums, toSummand(emit, zero)); };
  Tensor rows = reduceSum(toSummand(emit, op.getLhs()), Axes::only(-1));
  Tensor columns = reduceSum(toSummand(emit, op.getRhs()), Axes::only(-2));
  Tensor p = getZero(op.getLhsZero(), rows), q = getZero(op.getRhsZero(), columns);
  if (mayBeNonZero(op.getLhsZero()))
    y = y - p * (columns - q * emit.fromSize(a.getSize(-1), q.getElementType()));
  return mayBeNonZero(op.getRhsZero()) ? y - q * rows : y;
}

// The same, where the sums of a window are a convolution with ones.
static Expansion expandIntegerConv(IntegerConvOp op, Emitter &emit) {
  Tensor padded = padSpace(emit.tensor(op.getInput()), emit.tensor(op.getInputZero()), op.getLow(),
                           op.getHigh());
  auto convolve = [&](Tensor filter) {
    Tensor x = toSummand(emit, padded.getValue());
    return createSized<ConvolveOp>(x, x.getElementType(), x.getValue(), filter.getValue(),
                                   op.getStrides(), op.getDilations(), op.getGroups());
  };
  Tensor y = convolve(toSummand(emit, op.getFilter())), filter = toSummand(emit, op.getFilter());
  Sizes sizes = filter.getSizes();
  Size outputs = std::exchange(sizes.front(), op.getGroups());
  Tensor q = toSummand(emit, op.getFilterZero());
  q = q.getRank() == 0 ? broadcastTo(q, outputs) : exactly(outputs, q);
  if (mayBeNonZero(op.getInputZero())) {
    Tensor sums = flatten(reduceSum(filter, Axes::startingAt(1)));
    sums = sums - q * countAlong(filter, Axes::startingAt(1)).getStatic();
    y = y - along(y, 1, sums * toSummand(emit, op.getInputZero()));
  }
  if (op.getBias())
    y = y + along(y, 1, emit.tensor(op.getBias()));
  if (!mayBeNonZero(op.getFilterZero()))
    return y;
  Tensor windows = insertAxis(convolve(emit.fill(1, y.getElementType(), sizes)), 2);
  windows = like(splitAxis(y, 1, {op.getGroups(), outputs / op.getGroups()}), windows);
  windows = joinAxes(windows, 1, 3);
  return y - windows * along(y, 1, q);
}

static Expansion expandRescale(RescaleOp op, Emitter &emit) {
  mlir::Type i64 = emit.getOpBuilder().getI64Type(), element = op.getType().getElementType();
  Tensor x = cast(emit.tensor(op.getInput()), i64) - op.getInputZero();
  auto spread = [&](llvm::ArrayRef<int64_t> numbers) {
    if (numbers.size() == 1)
      return emit.scalar(numbers.front(), i64);
    Tensor vector = emit.constant(emit.getOpBuilder().getI64TensorAttr(numbers));
    return along(x, Axes::only(op.getAxis()).resolve(x).front(), vector);
  };
  Tensor product = x * spread(op.getMultipliers());
  Tensor halves = product >> (spread(op.getShifts()) - 1);
  Tensor y = ((halves + 1) >> 1) + op.getResultZero();
  int64_t highest = llvm::maxIntN(element.getIntOrFloatBitWidth());
  return cast(clamp(y, -highest - 1, highest), element);
}

// A product for each panel and block, and then their sum over the blocks.
static Expansion expandBlockMatMul(BlockMatMulOp op, Emitter &emit) {
  Tensor words = emit.tensor(op.getWords()), scales = insertAxis(emit.widen(op.getScales()), 2);
  mlir::Type real = scales.getElementType();
  Tensor code = emit.iota(words.getElementType(), {op.countCodesInWord(), 1}, 0);
  Tensor low = code % 4 * 8, shift = low + code / 4 * 4;
  Tensor codes = cast((insertAxis(words, 2) >> shift) & ((1 << op.getBits()) - 1), real);
  Size blocks = scales.getSize(1), terms = emit.tensor(op.getLhs()).getSize(1) / blocks;
  codes = splitAxis(joinAxes(codes, 1, 3), 1, {blocks, terms});
  auto byBlock = [&](mlir::Value x, Size count) {
    x = exactly({emit.tensor(op.getLhs()).getSize(0), blocks * count}, emit.tensor(x)).getValue();
    return swapAxes(splitAxis(cast(emit.tensor(x), real), 1, {blocks, count}), 0, 1);
  };
  Tensor zeros = insertAxis(cast(emit.tensor(op.getZeros()), real), 2);
  Tensor lhs = byBlock(op.getLhs(), terms), sums;
  if (mlir::ValueRange more = op.getLhsBlocks(); more.empty()) {
    sums = matmul(lhs, codes - zeros);
  } else {
    sums = matmul(lhs, codes);
    sums = sums - zeros * byBlock(more[1], 1);
    sums = sums * byBlock(more[0], 1);
  }
  return swapAxes(dropAxes(reduceSum(sums * scales, Axes::only(1)), Axes::only(1)), 0, 1);
}

void gk::addQuantExpanders(ExpanderRegistry &registry) {
  registry.add("matmul", expandBlockMatMul);
  registry.add("divide", expandQuantize);
  registry.add("multiply", expandDequantize);
  registry.add("range", expandDynamicQuantize);
  registry.add("matmul", expandIntegerMatMul);
  registry.add("convolve", expandIntegerConv);
  registry.add("shift", expandRescale);
}
