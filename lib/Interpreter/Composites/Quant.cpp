// Quantised numbers.

#include "../Elements.h"
#include "Formulas.h"
#include "gk/Dialect/QuantOps.h"

namespace gk::interpreter {

/// The scale or the zero of each element of the op's input.
template <typename Op>
static Dense spreadOverInput(Op op, const Frame &in, mlir::Value operand) {
  Dense x = in[op.getInput()], part = operand ? in[operand] : Dense(0);
  if (part.rank() == 0)
    return part;
  if (op.getBlock() == 0)
    return alongAxis(part, x, op.getAxis());
  int64_t axis = x.axis(op.getAxis()), blocks = llvm::divideCeilSigned(x.size(axis), op.getBlock());
  for (auto [size, expected] : llvm::zip_equal(part.shape(), x.shapeWith(axis, blocks)))
    sameSize(size, expected);
  return gather(part, iota(x.size(axis), 0) / op.getBlock(), axis);
}

static Dense countSteps(const Dense &x, const Dense &scale, mlir::Type element) {
  return map([](double steps) { return std::nearbyint(steps); }, convert(x / scale, element));
}

static Dense evaluateQuantize(QuantizeOp op, const Frame &in) {
  Dense x = in[op.getInput()], scale = spreadOverInput(op, in, op.getScale());
  mlir::Type real = op.getInput().getType().getElementType();
  Dense y = op.getType().getElementType().isFloat() ? convert(x / scale, real)
                                                    : countSteps(x, scale, real);
  y = y + spreadOverInput(op, in, op.getZero());
  if (op.getBits() == 0)
    return y;
  auto signedness = llvm::cast<mlir::IntegerType>(op.getType().getElementType()).getSignedness();
  IntegerRange range(mlir::IntegerType::get(op.getContext(), op.getBits(), signedness));
  return min(max(y, static_cast<double>(range.lowest)), static_cast<double>(range.highest));
}

static Results evaluateDynamicQuantize(DynamicQuantizeOp op, const Frame &in) {
  mlir::Type real = op.getInput().getType().getElementType();
  Dense x = in[op.getInput()], withZero = concat({flatten(x), Dense(Kind::Real, 1)}, 0);
  Dense low = reduce(Combiner::Min, withZero, 0).reshape({});
  Dense range = convert(reduce(Combiner::Max, withZero, 0).reshape({}) - low, real);
  Dense scale = select(compare(Comparison::Eq, range, 0), 1.0, convert(range / 255, real));
  Dense zero = convert(countSteps(-low, scale, real), op.getZero().getType().getElementType());
  return {countSteps(x, scale, real) + zero, scale, zero};
}

static Dense evaluateIntegerConv(IntegerConvOp op, const Frame &in) {
  Dense filter = in[op.getFilter()], zero = in[op.getFilterZero()];
  Ints low{0, 0}, high{0, 0};
  llvm::append_range(low, op.getLow());
  llvm::append_range(high, op.getHigh());
  Dense sums = convolve(pad(in[op.getInput()] - in[op.getInputZero()], 0, low, high),
                        filter - (zero.rank() == 0 ? zero : alongAxis(zero, filter, 0)),
                        op.getStrides(), op.getDilations(), op.getGroups());
  return op.getBias() ? sums + alongAxis(in[op.getBias()], sums, 1) : sums;
}

static Dense evaluateRescale(RescaleOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  auto spread = [&](IntsRef numbers) {
    Dense vector(Kind::Integer, std::ssize(numbers));
    llvm::copy(numbers, vector.data<Integer>());
    return numbers.size() == 1 ? vector.reshape({}) : alongAxis(vector, x, op.getAxis());
  };
  IntegerRange range(op.getType().getElementType());
  auto scale = [&](Integer steps, Integer multiplier, Integer shift) {
    Integer rounded = (steps * multiplier + (Integer{1} << (shift - 1))) >> shift;
    return std::clamp<Integer>(rounded + op.getResultZero(), range.lowest, range.highest);
  };
  return map<Integer>(scale, x - op.getInputZero(), spread(op.getMultipliers()),
                      spread(op.getShifts()));
}

void defineQuantization(Definitions &ops) {
  ops.add(evaluateQuantize);
  ops.add([](DequantizeOp op, const Frame &in) {
    return (in[op.getInput()] - spreadOverInput(op, in, op.getZero())) *
           spreadOverInput(op, in, op.getScale());
  });
  ops.add(evaluateDynamicQuantize);
  ops.add([](IntegerMatMulOp op, const Frame &in) {
    Dense lhs = in[op.getLhs()], rhs = in[op.getRhs()];
    return matmul(lhs - broadcastTo(in[op.getLhsZero()], lhs.shape()),
                  rhs - broadcastTo(in[op.getRhsZero()], rhs.shape()));
  });
  ops.add(evaluateIntegerConv);
  ops.add(evaluateRescale);
}

} // namespace gk::interpreter
