// Comparisons, logic and choices in terms of each other, and as arithmetic on 0 and 1.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Carriers.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "Expand/Views.h"
#include "gk/Dialect/ArithmeticOps.h"

using namespace gk;

static std::array<Tensor, 2> getPair(mlir::Operation *op, Emitter &emit) {
  return {emit.tensor(op->getOperand(0)), emit.tensor(op->getOperands().back())};
}

static bool givesBooleans(mlir::Operation *op) {
  return mlir::getElementTypeOrSelf(op->getResult(0)).isInteger(1);
}

static Expansion declineNumbers(Emitter &emit) { return emit.decline("it is not on booleans"); }

static Tensor isNan(Tensor x) {
  return x.getBuilder().create<IsNanOp>(getMaskType(x.getType()), x.getValue());
}

static Expansion expandCompareBySwap(CompareOp op, Emitter &emit) {
  using enum Comparison;
  constexpr std::array swapped{Eq, Ne, Gt, Ge, Lt, Le};
  auto [a, b] = getPair(op, emit);
  return compare(swapped[static_cast<size_t>(op.getPredicate())], b, a);
}

// With a NaN, neither an order nor its opposite holds.
static Expansion expandCompareByOpposite(CompareOp op, Emitter &emit) {
  using enum Comparison;
  constexpr std::array opposites{Ne, Eq, Ge, Gt, Le, Lt};
  auto [a, b] = getPair(op, emit);
  Tensor fails = compare(opposites[static_cast<size_t>(op.getPredicate())], a, b);
  for (Tensor x : {a, b})
    if (op.getPredicate() != Eq && op.getPredicate() != Ne && getRange(x).mayBeNan)
      fails = fails | isNan(getUnrepeated(x));
  return ~fails;
}

static Expansion expandCompareByParts(CompareOp op, Emitter &emit) {
  using enum Comparison;
  auto [a, b] = getPair(op, emit);
  Comparison predicate = op.getPredicate();
  if (predicate == Ne && a.getValue() == b.getValue() && a.getElementType().isFloat())
    return isNan(a);
  if (predicate == Le || predicate == Ge) {
    Tensor isPast = compare(predicate == Le ? Lt : Gt, a, b);
    return isPast | equal(a, b);
  }
  Tensor isAtMost = a <= b, isAtLeast = a >= b;
  if (predicate == Lt || predicate == Gt)
    return predicate == Lt ? isAtMost & ~isAtLeast : isAtLeast & ~isAtMost;
  return predicate == Eq ? isAtMost & isAtLeast : ~(isAtMost & isAtLeast);
}

// Rounding keeps the order, and keeps a large integer apart from every small one.
static Expansion expandCompareInFloats(CompareOp op, Emitter &emit) {
  auto [a, b] = getPair(op, emit);
  mlir::Builder &types = emit.getOpBuilder();
  mlir::Type real = emit.computesNarrow() ? types.getF16Type() : types.getF32Type();
  ElementRange small = ElementRange::ofWholeNumbers(real);
  if (a.getElementType().isFloat() || !(getRange(a).isWithin(small) || getRange(b).isWithin(small)))
    return emit.decline("neither operand is known to hold small integers");
  a = cast(a, real);
  return compare(op.getPredicate(), a, cast(b, real));
}

// Two factors take the smallest difference past 1.
static Expansion expandCompareByStep(CompareOp op, Emitter &emit) {
  using enum Comparison;
  auto [a, b] = getPair(op, emit);
  ElementRange first = getRange(a), second = getRange(b);
  if (!a.getElementType().isFloat() || first.mayBeNan || second.mayBeNan ||
      !(first.isFinite() || second.isFinite()))
    return emit.decline("the difference of its operands may be NaN");
  Comparison predicate = op.getPredicate();
  Tensor excess = predicate == Lt || predicate == Ge ? b - a : a - b;
  excess = predicate == Eq || predicate == Ne ? abs(excess) : max(excess, 0);
  Tensor step = min(excess * getLargest(a) * getLargest(a), 1);
  bool isOpposite = predicate == Eq || predicate == Le || predicate == Ge;
  return convert(emit, isOpposite ? 1 - step : step, op.getType().getElementType());
}

static Expansion expandIsNanByOrder(IsNanOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), isBelow = x < 1;
  return ~(isBelow | (x > 0));
}

static Expansion expandIsInfByOrder(IsInfOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput()), isAbove = x > getLargest(x);
  return isAbove | (x < -getLargest(x));
}

static Expansion expandByDeMorgan(mlir::Operation *op, Emitter &emit) {
  auto [a, b] = getPair(op, emit);
  Tensor notA = ~a, notB = ~b;
  return ~(llvm::isa<AndOp>(op) ? notA | notB : notA & notB);
}

static Expansion expandXorByParts(XorOp op, Emitter &emit) {
  auto [a, b] = getPair(op, emit);
  Tensor either = a | b;
  return either & ~(a & b);
}

static Expansion expandLogicBySelect(mlir::Operation *op, Emitter &emit) {
  if (!givesBooleans(op))
    return declineNumbers(emit);
  auto [a, b] = getPair(op, emit);
  if (llvm::isa<NotOp>(op))
    return select(a, emit.scalar(0, a.getElementType()), 1);
  return llvm::isa<AndOp>(op) ? select(a, b, 0) : select(a, 1, b);
}

static Expansion expandLogicByArithmetic(mlir::Operation *op, Emitter &emit) {
  auto [a, b] = getPair(op, emit);
  if (!givesBooleans(op))
    return llvm::isa<NotOp>(op) ? -1 - a : declineNumbers(emit);
  mlir::Type boolean = a.getElementType(), number = getCarrier(emit, boolean);
  if (number == boolean)
    number =
        emit.computesNarrow() ? emit.getOpBuilder().getF16Type() : emit.getOpBuilder().getF32Type();
  a = convert(emit, a, number);
  if (llvm::isa<NotOp>(op))
    return convert(emit, 1 - a, boolean);
  b = convert(emit, b, number);
  Tensor both = a * b;
  if (llvm::isa<AndOp>(op))
    return convert(emit, both, boolean);
  Tensor either = a + b - both;
  return convert(emit, llvm::isa<OrOp>(op) ? either : either - both, boolean);
}

// The low bits of a number are its remainder by a power of 2.
static Expansion expandMaskByRemainder(AndOp op, Emitter &emit) {
  auto [x, mask] = getPair(op, emit);
  if (!findNumber(mask))
    std::swap(x, mask);
  double modulus = findNumber(mask).value_or(-1) + 1;
  if (modulus < 2 || modulus > std::min(ElementRange::of(x.getElementType()).high, 0x1p52) ||
      !llvm::isPowerOf2_64(static_cast<uint64_t>(modulus)))
    return emit.decline("it does not keep some of the low bits");
  if (getRange(x).low >= 0)
    return x % modulus;
  return apply<FloorModOp>(x, emit.scalar(modulus, x.getElementType()).getValue());
}

static Expansion expandShiftByArithmetic(mlir::Operation *op, Emitter &emit) {
  auto [x, count] = getPair(op, emit);
  double bits = findNumber(count).value_or(-1);
  if (bits < 0 || bits > x.getElementType().getIntOrFloatBitWidth() - 2)
    return emit.decline("the count is not a small number");
  int64_t factor = int64_t(1) << static_cast<int>(bits);
  if (llvm::isa<ShiftLeftOp>(op))
    return x * factor;
  Tensor quotient = x / factor;
  return getRange(x).low >= 0 ? quotient
                              : quotient - cast(quotient * factor > x, x.getElementType());
}

// A negative number is the complement of one that is not, which shifts zeros in.
static Expansion expandShiftWithoutSign(mlir::Operation *op, Emitter &emit) {
  auto [x, count] = getPair(op, emit);
  mlir::Type own = x.getElementType();
  if (isUnsigned(own))
    return emit.decline("it has no sign");
  mlir::Type plain = emit.getOpBuilder().getIntegerType(own.getIntOrFloatBitWidth(), false);
  count = cast(count, plain);
  if (llvm::isa<ShiftLeftOp>(op))
    return cast(cast(x, plain) << count, own);
  if (getRange(x).low >= 0)
    return cast(cast(x, plain) >> count, own);
  Tensor isNegative = x < 0;
  Tensor y = cast(cast(select(isNegative, -1 - x, x), plain) >> count, own);
  return select(isNegative, -1 - y, y);
}

static Expansion expandExtremumByItsTwin(mlir::Operation *op, Emitter &emit) {
  auto [a, b] = getPair(op, emit);
  bool isMax = llvm::isa<MaxOp>(op);
  if (givesBooleans(op))
    return isMax ? a | b : a & b;
  auto flip = [](Tensor x) { return x.getElementType().isFloat() ? -x : -1 - x; };
  a = flip(a);
  b = flip(b);
  return flip(isMax ? min(a, b) : max(a, b));
}

// A NaN loses the comparison, and so is kept.
static Expansion expandExtremumByOneSelect(mlir::Operation *op, Emitter &emit) {
  auto [x, bound] = getPair(op, emit);
  if (!findNumber(bound))
    return emit.decline("its second operand is not a number");
  return select(llvm::isa<MaxOp>(op) ? x < bound : x > bound, bound, x);
}

// For a target whose only maximum is a reduction or a pool.
static Expansion expandExtremumByReduce(mlir::Operation *op, Emitter &emit) {
  auto [a, b] = getPair(op, emit);
  Tensor first = insertAxis(flatten(a), 0);
  Tensor both = concat({first, insertAxis(flatten(b), 0)}, 0);
  Combiner combiner = llvm::isa<MaxOp>(op) ? Combiner::Max : Combiner::Min;
  return reshape(reduce(combiner, both, Axes::only(0)), a.getSizes());
}

static Expansion expandSelectByArithmetic(SelectOp op, Emitter &emit) {
  Tensor condition = emit.tensor(op.getCondition());
  Tensor a = emit.tensor(op.getOnTrue()), b = emit.tensor(op.getOnFalse());
  if (givesBooleans(op)) {
    Tensor first = condition & a;
    return first | (~condition & b);
  }
  if (!getRange(a).isFinite() || !getRange(b).isFinite())
    return emit.decline("0 times a value that is not known to be finite may be NaN");
  Tensor mask = convert(emit, condition, a.getElementType()), first = mask * a;
  return first + (1 - mask) * b;
}

// Each choice is clamped to -inf where it is not wanted.
static Expansion expandSelectByExtremes(SelectOp op, Emitter &emit) {
  Tensor a = emit.tensor(op.getOnTrue()), b = emit.tensor(op.getOnFalse());
  if (!a.getElementType().isFloat() || getRange(a).mayBeNan || getRange(b).mayBeNan)
    return emit.decline("its values are not known to be floats other than NaN");
  Tensor mask = convert(emit, emit.tensor(op.getCondition()), a.getElementType());
  Tensor limit = (mask - 0.5) * infinity, first = min(a, limit);
  return max(first, min(b, -limit));
}

// The choices are joined along the axes in which the condition varies, and it picks from those.
static Expansion expandSelectByGather(SelectOp op, Emitter &emit) {
  Tensor condition = getUnrepeated(emit.tensor(op.getCondition()));
  Tensor a = emit.tensor(op.getOnTrue()), b = emit.tensor(op.getOnFalse());
  if (std::optional<Shape> known = findIntegers(condition); known && llvm::all_equal(*known))
    return known->front() ? a : b;
  Sizes sizes = a.getSizes(), own = alignSizes(condition, sizes.size());
  int64_t first = 0, last = a.getRank();
  while (first < last && own[first].getStatic() == 1)
    ++first;
  while (first < last && own[last - 1].getStatic() == 1)
    --last;
  std::copy(sizes.begin() + first, sizes.begin() + last, own.begin() + first);
  Size count = product(own);
  mlir::Type counter = getCounterType(emit, count * 2);
  Tensor offsets = flatten(broadcastTo(cast(condition, counter), own)) * count.getStatic();
  Sizes view{countAlong(a, Axes::before(first)), count, countAlong(a, Axes::startingAt(last))};
  Tensor both = concat({reshape(b, view), reshape(a, view)}, 1);
  return reshape(gather(both, offsets + emit.iota(counter, count, 0), 1), sizes);
}

static Expansion expandCastByLogic(CastOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  if (givesBooleans(op))
    return notEqual(x, 0);
  if (!x.getElementType().isInteger(1))
    return declineNumbers(emit);
  return select(x, emit.scalar(1, op.getType().getElementType()), 0);
}

void gk::addLogicAlternatives(Alternatives &forms) {
  forms.add("swapped", expandCompareBySwap);
  forms.add("opposite", expandCompareByOpposite);
  forms.add("parts", expandCompareByParts);
  forms.add("floats", expandCompareInFloats);
  forms.add("step", expandCompareByStep);
  forms.add("order", expandIsNanByOrder);
  forms.add("order", expandIsInfByOrder);
  forms.addFor<AndOp, OrOp>("de-morgan", expandByDeMorgan);
  forms.add("parts", expandXorByParts);
  forms.addFor<AndOp, OrOp, NotOp>("select", expandLogicBySelect);
  forms.addFor<AndOp, OrOp, XorOp, NotOp>("arithmetic", expandLogicByArithmetic);
  forms.add("remainder", expandMaskByRemainder);
  forms.addFor<ShiftLeftOp, ShiftRightOp>("arithmetic", expandShiftByArithmetic);
  forms.addFor<ShiftLeftOp, ShiftRightOp>("unsigned", expandShiftWithoutSign);
  forms.addFor<MaxOp, MinOp>("twin", expandExtremumByItsTwin);
  forms.addFor<MaxOp, MinOp>("one-select", expandExtremumByOneSelect);
  forms.addFor<MaxOp, MinOp>("reduce", expandExtremumByReduce, Demands::StaticSizes);
  forms.add("arithmetic", expandSelectByArithmetic);
  forms.add("extremes", expandSelectByExtremes);
  forms.add("gather", expandSelectByGather, Demands::StaticSizes);
  forms.add("logic", expandCastByLogic);
}
