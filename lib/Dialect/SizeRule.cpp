// Decides what static sizes can, and notes the rest.

#include "SizeRule.h"

using namespace mlir;
using namespace gk;

/// Saturating lets `checkShape` catch an overflow.
static SizeFormula combineFormulas(SizeFormula::Kind kind, int64_t identity, SizeFormula lhs,
                                   SizeFormula rhs, APInt (APInt::*evaluate)(const APInt &) const) {
  if (lhs.isStatic() && rhs.isStatic()) {
    APInt first(64, lhs.number, /*isSigned=*/true), second(64, rhs.number, true);
    return std::max((first.*evaluate)(second).getSExtValue(), -INT64_MAX);
  }
  if (lhs.getStatic() == identity)
    return rhs;
  if (rhs.getStatic() == identity)
    return lhs;
  // A long sum stays flat.
  if (lhs.kind != kind) {
    SizeFormula first = std::exchange(lhs, {kind, 0});
    lhs.operands.push_back(std::move(first));
  }
  lhs.operands.push_back(std::move(rhs));
  return lhs;
}

SizeFormula gk::operator+(SizeFormula lhs, SizeFormula rhs) {
  return combineFormulas(SizeFormula::Kind::Sum, 0, std::move(lhs), std::move(rhs),
                         &APInt::sadd_sat);
}

SizeFormula gk::operator*(SizeFormula lhs, SizeFormula rhs) {
  return combineFormulas(SizeFormula::Kind::Product, 1, std::move(lhs), std::move(rhs),
                         &APInt::smul_sat);
}

SizeFormula gk::countWindows(SizeFormula length, SizeFormula size, int64_t stride,
                             int64_t dilation) {
  SizeFormula starts = std::move(length) + (std::move(size) + -1) * -dilation;
  if (starts.isStatic())
    return llvm::divideCeilSigned(std::max<int64_t>(starts.number, 0), stride);
  SizeFormula blocks(SizeFormula::Kind::Blocks, stride);
  blocks.operands.push_back(std::move(starts));
  return blocks;
}

SizeFormula gk::countElements(const SizeFormulas &shape) {
  SizeFormula count = 1;
  for (const SizeFormula &size : shape) {
    if (size.getStatic() == 0)
      return 0;
    count = std::move(count) * size;
  }
  return count;
}

SizeFormulas gk::sizesOf(Value tensor) {
  SizeFormulas sizes;
  for (auto [axis, size] : llvm::enumerate(shapeOf(tensor)))
    sizes.push_back(
        ShapedType::isStatic(size) ? size : SizeFormula(SizeFormula::Kind::Axis, axis, tensor));
  return sizes;
}

Shape gk::staticShape(const SizeFormulas &sizes) {
  return llvm::map_to_vector(sizes, std::mem_fn(&SizeFormula::getStatic));
}

std::optional<SizeRule> SizeRule::of(Operation *op) {
  SizeRule rule;
  if (op->hasTrait<Elementwise>()) {
    rule.give(sizesOf(op->getOperand(0)));
    for (Value operand : op->getOperands().drop_front())
      for (auto [size, other] : llvm::zip(rule.result, sizesOf(operand)))
        rule.unify(size, other);
  } else if (auto primitive = dyn_cast<InfersSizes>(op)) {
    primitive.inferSizes(rule);
    rule.check(checkShape(staticShape(rule.result)));
  } else {
    return std::nullopt;
  }
  return rule;
}

LogicalResult gk::detail::verifySizeRule(Operation *op) {
  SizeRule rule = *SizeRule::of(op);
  if (!rule)
    return op->emitOpError(rule.getMistake());
  ShapeRef declared = shapeOf(op->getResult(0));
  Shape inferred = staticShape(rule.getResult());
  if (declared != ShapeRef(inferred))
    return op->emitOpError() << "result has shape " << formatShape(declared)
                             << ", but its operands give " << formatShape(inferred);
  return success();
}

llvm::Expected<Shape> SizeRule::getStaticResult() {
  Shape shape = staticShape(result);
  if (!check(checkShape(shape)))
    return llvm::createStringError(mistake);
  return shape;
}

bool SizeRule::check(llvm::Error error) {
  if (error && mistake.empty())
    mistake = llvm::toString(std::move(error));
  else
    llvm::consumeError(std::move(error));
  return mistake.empty();
}

void SizeRule::giveNew(SizeFormulas sizes) {
  isCountable(sizes);
  give(std::move(sizes));
}

bool SizeRule::giveDeclared(Value result, ValueRange sizes) {
  RankedTensorType type = tensorType(result);
  if (sizes.size() != type.getNumDynamicDims())
    fail("needs a size for each '?' of '{0}', but has {1}", type, sizes.size());
  if (!check(checkShape(type.getShape())))
    return false;
  SizeFormulas shape = fillIn("sizes", type.getShape(), sizes);
  for (const SizeFormula &size : shape)
    isNonNegative(size);
  giveNew(std::move(shape));
  return true;
}

SizeFormulas SizeRule::fillIn(StringRef name, ShapeRef list, ValueRange values) {
  SizeFormulas sizes = sizesOf(list);
  if (llvm::count_if(list, ShapedType::isDynamic) != std::ssize(values)) {
    fail("needs an operand for each dynamic entry of '{0}'", name);
    return sizes;
  }
  auto next = values.begin();
  for (SizeFormula &size : sizes)
    if (!size.isStatic())
      size = {SizeFormula::Kind::Index, 0, *next++};
  return sizes;
}

void SizeRule::require(SizeRequirement::Kind kind, SizeFormulas sizes, StringRef complaint) {
  if (!llvm::all_of(sizes, std::mem_fn(&SizeFormula::isStatic)))
    requirements.push_back({kind, std::move(sizes), complaint});
}

bool SizeRule::unify(SizeFormula &size, const SizeFormula &other, StringRef complaint) {
  if (size.isStatic() && other.isStatic())
    return size.number == other.number;
  require(SizeRequirement::Kind::Equal, {size, other}, complaint);
  if (other.isStatic())
    size = other;
  return true;
}

void SizeRule::broadcasts(const SizeFormulas &input, const SizeFormulas &target) {
  bool fits = input.size() <= target.size();
  for (auto [from, to] : llvm::zip(llvm::reverse(input), llvm::reverse(target))) {
    if (from.getStatic() == 1)
      continue;
    require(SizeRequirement::Kind::BroadcastTo, {from, to}, "a size does not broadcast to another");
    fits &= mayBeEqual(from.getStatic(), to.getStatic());
  }
  if (!fits)
    fail("shape {0} does not broadcast to {1}", formatSizes(input), formatSizes(target));
}

bool SizeRule::isNonNegative(const SizeFormula &size) {
  require(SizeRequirement::Kind::NonNegative, {size}, negativeSize);
  return !size.isStatic() || size.number >= 0;
}

bool SizeRule::isWithin(const SizeFormula &size, const SizeFormula &count, const SizeFormula &start,
                        int64_t step) {
  // The lowest step would pass for `?`, and the next reads the same: one element at most.
  require(SizeRequirement::Kind::Within, {size, count, start, std::max(step, -INT64_MAX)},
          "an index is outside the size");
  if (count.getStatic() <= 0 || !start.isStatic())
    return true;
  int64_t span = 0, last = 0;
  if (llvm::MulOverflow(count.number - 1, step, span) ||
      llvm::AddOverflow(start.number, span, last))
    return false;
  return std::min(start.number, last) >= 0 &&
         (!size.isStatic() || std::max(start.number, last) < size.number);
}

void SizeRule::isCountable(const SizeFormulas &sizes) {
  require(SizeRequirement::Kind::Countable, sizes,
          "the result has too many elements, against the limit");
}

llvm::Error gk::checkBroadcastTo(ShapeRef input, ShapeRef target) {
  SizeRule rule;
  rule.broadcasts(sizesOf(input), sizesOf(target));
  return rule ? checkShape(target) : llvm::createStringError(rule.getMistake());
}
