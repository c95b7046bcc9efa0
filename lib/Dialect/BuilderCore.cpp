// The builder's constants, sizes and broadcasts.

#include "gk/Dialect/Builder.h"

#include "BuilderSupport.h"
#include "Dialect/Sizes.h"
#include "SizeRule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;

namespace gk {

Size::Size(Builder &builder, Value value) {
  SizeSource source = findSizeSource(value);
  if (!source.value && ShapedType::isStatic(source.number)) {
    constant = source.number;
    return;
  }
  this->builder = &builder;
  this->value = value;
}

bool Size::isKnownToEqual(Size other) const {
  if (isStatic() || other.isStatic())
    return constant == other.constant;
  return findSizeSource(value) == findSizeSource(other.value);
}

static Builder &builderOf(Size lhs, Size rhs) { return *(lhs.isStatic() ? rhs : lhs).getBuilder(); }

template <typename Op, typename... Args>
static Size createSize(Builder &builder, Size lhs, Size rhs, Args... args) {
  Value first = builder.materialize(lhs), second = builder.materialize(rhs);
  return {builder,
          builder.getOpBuilder().createOrFold<Op>(builder.getLoc(), first, second, args...)};
}

template <typename Op>
static Size combine(Size lhs, Size rhs, APInt (APInt::*evaluate)(const APInt &) const) {
  if (!lhs.isStatic() || !rhs.isStatic())
    return createSize<Op>(builderOf(lhs, rhs), lhs, rhs);
  // Saturating lets the shape check that follows catch an overflow.
  APInt first(64, lhs.getStatic(), /*isSigned=*/true), second(64, rhs.getStatic(), true);
  return std::max((first.*evaluate)(second).getSExtValue(), -INT64_MAX);
}

Size operator+(Size lhs, Size rhs) { return combine<arith::AddIOp>(lhs, rhs, &APInt::sadd_sat); }
Size operator-(Size lhs, Size rhs) { return combine<arith::SubIOp>(lhs, rhs, &APInt::ssub_sat); }
Size operator*(Size lhs, Size rhs) { return combine<arith::MulIOp>(lhs, rhs, &APInt::smul_sat); }

Size operator/(Size lhs, Size rhs) {
  Size divisor = selectSize(Comparison::Eq, rhs, 0, 1, rhs);
  Size quotient = combine<arith::DivSIOp>(lhs, divisor, &APInt::sdiv);
  return selectSize(Comparison::Eq, rhs, 0, 0, quotient);
}

Size max(Size lhs, Size rhs) { return selectSize(Comparison::Gt, lhs, rhs, lhs, rhs); }
Size min(Size lhs, Size rhs) { return selectSize(Comparison::Lt, lhs, rhs, lhs, rhs); }

Size selectSize(Comparison predicate, Size lhs, Size rhs, Size onTrue, Size onFalse) {
  using enum arith::CmpIPredicate;
  constexpr std::array predicates{eq, ne, slt, sle, sgt, sge};
  arith::CmpIPredicate relation = predicates[static_cast<size_t>(predicate)];
  if (lhs.isStatic() && rhs.isStatic()) {
    APInt first(64, lhs.getStatic(), /*isSigned=*/true), second(64, rhs.getStatic(), true);
    return arith::applyCmpPredicate(relation, first, second) ? onTrue : onFalse;
  }
  Builder &builder = builderOf(lhs, rhs);
  OpBuilder &ir = builder.getOpBuilder();
  std::array values{builder.materialize(lhs), builder.materialize(rhs), builder.materialize(onTrue),
                    builder.materialize(onFalse)};
  Value holds = ir.createOrFold<arith::CmpIOp>(builder.getLoc(), relation, values[0], values[1]);
  return {builder, ir.createOrFold<arith::SelectOp>(builder.getLoc(), holds, values[2], values[3])};
}

Size product(ArrayRef<Size> sizes) { return llvm::accumulate(sizes, Size(1), std::multiplies<>()); }

Size Tensor::getSize(int64_t axis) const {
  std::optional<int64_t> position = builder->check(normalizeAxis(axis, getRank()));
  if (!position)
    return 1;
  if (!getType().isDynamicDim(*position))
    return getShape()[*position];
  OpBuilder &ir = builder->getOpBuilder();
  Value size = ir.createOrFold<DimOp>(builder->getLoc(), ir.getIndexType(), value, *position);
  return {*builder, size};
}

Sizes Tensor::getSizes() const {
  return llvm::map_to_vector<6>(llvm::seq(getRank()), [&](int64_t axis) { return getSize(axis); });
}

Size readSize(Tensor x, int64_t position) {
  Builder &builder = x.getBuilder();
  if (!x.getType().hasStaticShape() || position < 0 || position >= x.getType().getNumElements() ||
      !x.getElementType().isInteger()) {
    builder.fail("a tensor of shape " + formatShape(x.getShape()) + " holds no size at position " +
                 Twine(position));
    return 1;
  }
  OpBuilder &ir = builder.getOpBuilder();
  return {builder,
          ir.createOrFold<ReadSizeOp>(builder.getLoc(), ir.getIndexType(), x.getValue(), position)};
}

SmallVector<int64_t> Axes::resolve(Tensor tensor) const {
  Builder &builder = tensor.getBuilder();
  int64_t rank = tensor.getRank();
  bool isPastEnd = (kind == Kind::From || kind == Kind::Before) && axes.front() == rank;
  std::optional<SmallVector<int64_t>> named =
      isPastEnd ? axes : builder.check(normalizeAxes(axes, rank));
  if (!named)
    return {};
  return llvm::filter_to_vector(llvm::seq(rank), [&](int64_t axis) {
    if (kind == Kind::From || kind == Kind::Before)
      return (axis >= named->front()) == (kind == Kind::From);
    return llvm::is_contained(*named, axis) == (kind == Kind::Listed);
  });
}

void Builder::fail(const Twine &message) {
  if (error.empty())
    error = message.str();
}

Tensor Builder::widen(Value value) {
  if (value && isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(value)))
    return cast(tensor(value), ir.getF32Type());
  return tensor(value);
}

Tensor Builder::constant(ElementsAttr value) { return create<ConstantOp>(value.getType(), value); }

Tensor Builder::scalar(Operand value, Type element) {
  if (value.tensor)
    return cast(reshape(value.tensor, {}), element);
  Attribute number = value.integer ? Attribute(ir.getI64IntegerAttr(*value.integer))
                                   : Attribute(ir.getF64FloatAttr(value.real));
  auto type = RankedTensorType::get({}, element);
  auto complex = dyn_cast<ComplexType>(element);
  if (!complex)
    return constant(DenseElementsAttr::get(type, convertElement(number, element)));
  APFloat real = llvm::cast<FloatAttr>(convertElement(number, complex.getElementType())).getValue();
  return constant(DenseElementsAttr::get(
      type, std::complex<APFloat>(real, APFloat::getZero(real.getSemantics()))));
}

Tensor Builder::fill(Operand value, Type element, ArrayRef<Size> sizes) {
  return broadcastTo(scalar(value, element), sizes);
}

Tensor Builder::iota(Type element, ArrayRef<Size> sizes, int64_t axis) {
  std::optional<int64_t> position = check(normalizeAxis(axis, std::ssize(sizes)));
  if (!position || !check(checkedShape(sizes)))
    return scalar(0, element);
  return create<IotaOp>(RankedTensorType::get(staticShape(sizes), element), *position,
                        dynamicValues(sizes));
}

Tensor Builder::fromSize(Size size, Type element) {
  if (size.isStatic())
    return scalar(size.getStatic(), element);
  return cast(create<FromSizeOp>(RankedTensorType::get({}, ir.getI64Type()), size.getValue()),
              element);
}

StringAttr Builder::getOriginAttr() { return origin.empty() ? nullptr : ir.getStringAttr(origin); }

Size Builder::sameSize(Size lhs, Size rhs) {
  if (lhs.isKnownToEqual(rhs))
    return lhs;
  if (lhs.isStatic() && rhs.isStatic()) {
    fail("sizes " + Twine(lhs.getStatic()) + " and " + Twine(rhs.getStatic()) + " must be equal");
    return lhs;
  }
  Value first = materialize(lhs), second = materialize(rhs);
  return {*this,
          SameSizeOp::create(ir, location, ir.getIndexType(), first, second, getOriginAttr())};
}

Size Builder::broadcastSize(Size lhs, Size rhs) {
  if (lhs.isKnownToEqual(rhs) || rhs.getStatic() == 1)
    return lhs;
  if (lhs.getStatic() == 1)
    return rhs;
  if (lhs.isStatic() && rhs.isStatic())
    fail("sizes " + Twine(lhs.getStatic()) + " and " + Twine(rhs.getStatic()) +
         " do not broadcast");
  // The gk.broadcast_to that follows checks a dynamic size against a static one.
  if (lhs.isStatic() || rhs.isStatic())
    return lhs.isStatic() ? lhs : rhs;
  return {*this, ir.createOrFold<BroadcastSizeOp>(location, ir.getIndexType(), lhs.getValue(),
                                                  rhs.getValue(), getOriginAttr())};
}

Value Builder::materialize(Size size) {
  if (!size.isStatic())
    return size.getValue();
  return arith::ConstantIndexOp::create(ir, location, size.getStatic());
}

SmallVector<Tensor, 3> Builder::broadcast(ArrayRef<Operand> operands) {
  Sizes common;
  Type element;
  for (const Operand &operand : operands) {
    if (!operand.tensor)
      continue;
    element = operand.tensor.getElementType();
    check(inferBroadcastShape(staticShape(common), operand.tensor.getShape()));
    Sizes sizes = operand.tensor.getSizes();
    if (sizes.size() > common.size())
      common.insert(common.begin(), sizes.size() - common.size(), 1);
    for (auto [size, other] : llvm::zip(llvm::reverse(common), llvm::reverse(sizes)))
      size = broadcastSize(size, other);
  }
  return llvm::map_to_vector<3>(operands, [&](const Operand &operand) {
    return broadcastTo(operand.tensor ? operand.tensor : scalar(operand, element), common);
  });
}

Tensor detail::insertSized(Tensor x, OperationState &state) {
  Builder &builder = x.getBuilder();
  Operation *op = Operation::create(state);
  SizeRule rule = *SizeRule::of(op);
  if (!rule) {
    builder.fail(rule.getMistake());
    op->erase();
    return x;
  }
  Value result = op->getResult(0);
  result.setType(
      RankedTensorType::get(staticShape(rule.getResult()), getElementTypeOrSelf(result)));
  builder.getOpBuilder().insert(op);
  return builder.tensor(result);
}

Builder &getBuilderOf(const Operand &lhs, const Operand &rhs) {
  assert((lhs.tensor || rhs.tensor) && "a formula needs a tensor");
  return (lhs.tensor ? lhs : rhs).tensor.getBuilder();
}

} // namespace gk
