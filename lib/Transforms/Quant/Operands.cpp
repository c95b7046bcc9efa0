// These rules run before constants are computed, so a weight may still be a short formula.

#include "Operands.h"

#include "Dialect/Resources.h"
#include "Expand/Expanders/Formulas.h"
#include "gk/Dialect/Loops.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

bool gk::isConstantData(Value tensor) {
  constexpr size_t maxValues = 64;
  llvm::SetVector<Value> values;
  values.insert(tensor);
  for (size_t next = 0; next < values.size(); ++next) {
    Operation *op = values[next].getDefiningOp();
    if (!op || !isa_and_present<GkDialect>(op->getDialect()) || isMarked(op) || next == maxValues)
      return false;
    values.insert_range(op->getOperands());
  }
  return tensorType(tensor).hasStaticShape();
}

DequantizeOp gk::findDequantizedBytes(Value tensor) {
  auto op = findProducer<DequantizeOp>(tensor);
  return op && getElementTypeOrSelf(op.getInput()).isInteger(8) ? op : nullptr;
}

bool gk::scalesOnlyAlong(DequantizeOp op, int64_t axis) {
  int64_t rank = op.getType().getRank();
  return hasOneScale(op) || (op.getBlock() == 0 && (op.getAxis() + rank) % rank == axis);
}

std::optional<double> gk::findTameScale(Value scale) {
  auto constant = findProducer<ConstantOp>(scale);
  auto splat = constant ? dyn_cast<SplatElementsAttr>(constant.getValue()) : nullptr;
  if (!splat || splat.getType().getRank() != 0 || !splat.getElementType().isF32())
    return std::nullopt;
  double value = splat.getSplatValue<float>();
  return 0x1p-60 < value && value < 0x1p60 ? std::optional(value) : std::nullopt;
}

DenseElementsAttr gk::findElements(Value tensor) {
  auto constant = findProducer<ConstantOp>(tensor);
  return constant ? toDense(constant.getValue()) : nullptr;
}

static Tensor getZeroOf(auto op, Value integers, gk::Builder &build) {
  if (op.getZero())
    return build.tensor(op.getZero());
  return build.fill(0, getElementTypeOrSelf(integers), build.tensor(op.getScale()).getSizes());
}

Tensor gk::getZeroPoint(DequantizeOp op, gk::Builder &build) {
  return getZeroOf(op, op.getInput(), build);
}

Tensor gk::getZeroPoint(QuantizeOp op, gk::Builder &build) {
  return getZeroOf(op, op.getResult(), build);
}

static Type getOtherByte(Type element) {
  return IntegerType::get(element.getContext(), 8,
                          isUnsigned(element) ? IntegerType::Signless : IntegerType::Unsigned);
}

Tensor gk::changeSign(Tensor x) {
  Type other = getOtherByte(x.getElementType());
  return isUnsigned(other) ? cast(x ^ -128, other) : cast(x, other) ^ -128;
}

Tensor gk::changeSignOfZero(Tensor zero) {
  DenseElementsAttr bytes = findElements(zero.getValue());
  if (!bytes)
    return changeSign(zero);
  return zero.getBuilder().constant(bytes.mapValues(getOtherByte(zero.getElementType()),
                                                    [](const APInt &byte) { return byte ^ 128; }));
}

Tensor gk::replaceFactor(Operation *layer, unsigned side, Value factor, gk::Builder &build) {
  Tensor zero = changeSignOfZero(build.tensor(layer->getOperand(side + 2)));
  Operation *copy = build.getOpBuilder().clone(*layer);
  copy->setOperand(side, factor);
  copy->setOperand(side + 2, zero.getValue());
  return build.tensor(copy->getResult(0));
}

WeightShape gk::findWeightShape(DenseOp op) {
  ShapeRef shape = op.getRhs().getType().getShape();
  int64_t resultAxis = std::ssize(shape) - 1, termAxis = resultAxis - 1;
  if (op.getTransposeRhs())
    std::swap(resultAxis, termAxis);
  return {resultAxis, shape[termAxis]};
}

WeightShape gk::findWeightShape(ConvOp op) {
  RankedTensorType filter = op.getFilter().getType();
  bool hasTerms = filter.hasStaticShape() && filter.getNumElements() > 0;
  return {0, hasTerms ? filter.getNumElements() / filter.getDimSize(0) : 0};
}

Tensor gk::sumIntegers(DenseOp op, Bytes lhs, Bytes rhs, gk::Builder &build) {
  Tensor a = build.tensor(lhs.integers), b = build.tensor(rhs.integers);
  a = op.getTransposeLhs() ? swapAxes(a, -2, -1) : a;
  b = op.getTransposeRhs() ? swapAxes(b, -2, -1) : b;
  return createComposite<IntegerMatMulOp>(build, build.getOpBuilder().getI32Type(), a.getValue(),
                                          b.getValue(), lhs.zero, rhs.zero)
      .front();
}

Tensor gk::sumIntegers(ConvOp op, Bytes input, Bytes filter, Value bias, gk::Builder &build) {
  return createComposite<IntegerConvOp>(build, build.getOpBuilder().getI32Type(), input.integers,
                                        filter.integers, input.zero, filter.zero, bias,
                                        op.getStrides(), op.getDilations(), op.getLow(),
                                        op.getHigh(), op.getGroups())
      .front();
}

LogicalResult gk::replaceLoosely(PatternRewriter &rewriter, Operation *op,
                                 function_ref<Tensor(gk::Builder &)> formula) {
  return replaceByFormula(rewriter, op, [&](gk::Builder &build) {
    Tensor y = formula(build);
    return y && build.getError().empty() ? loosen(y, tensorType(op->getResult(0)).getShape()) : y;
  });
}
