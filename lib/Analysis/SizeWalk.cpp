// Derives extents op by op, and notes each thing that the types leave to run time.

#include "SizeWalk.h"

#include "ControlFlow.h"
#include "Dialect/SizeRule.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;
using Check = SizeCheck::Kind;

SizeWalk::SizeWalk(Symbols &symbols, SizeChecks &checks, SizeWalk *outer, SizeWalk *earlier)
    : symbols(symbols), checks(checks), outer(outer), earlier(earlier),
      facts(symbols, [this](const Extent &lhs, const Extent &rhs) {
        this->checks.add({Check::Equal, {lhs, rhs}, op, SizeRule::unequalSizes});
      }) {
  if (outer)
    facts.inherit(outer->facts);
}

void SizeWalk::inherit(Value value) {
  if (!outer || shapes.contains(value) || sizes.contains(value) || !inherited.insert(value).second)
    return;
  for (SizeWalk *walk = outer; walk; walk = walk->outer) {
    if (auto shape = walk->shapes.find(value); shape != walk->shapes.end())
      return (void)shapes.insert(*shape);
    if (auto size = walk->sizes.find(value); size != walk->sizes.end())
      return (void)sizes.insert(*size);
  }
}

Extent SizeWalk::getSize(Value tensor, int64_t axis) {
  ShapeRef declared = shapeOf(tensor);
  if (ShapedType::isStatic(declared[axis]))
    return declared[axis];
  tensor = lookThroughKernels(tensor);
  inherit(tensor);
  auto [entry, isNew] = shapes.try_emplace(tensor);
  for (int64_t next = 0; isNew && next < std::ssize(declared); ++next)
    entry->second.push_back(
        ShapedType::isStatic(declared[next])
            ? declared[next]
            : symbols.get({.kind = Symbol::Kind::Dim, .value = tensor, .axis = next}));
  return facts.resolve(entry->second[axis]);
}

Extent SizeWalk::getSizeAsDefined(Value index) {
  index = lookThroughKernels(index);
  inherit(index);
  auto known = sizes.find(index);
  return known != sizes.end() ? known->second
                              : symbols.get({.kind = Symbol::Kind::Index, .value = index});
}

void SizeWalk::visit(FlowStep step) {
  op = step.op;
  for (Value operand : outer ? ValueRange(op->getOperands()) : ValueRange()) {
    if (operand.getType().isIndex())
      facts.watch(getSizeAsDefined(operand));
    forEachDynamicAxis(operand, [&](int64_t axis) { facts.watch(getSize(operand, axis)); });
  }
  if (step.original) {
    if (auto known = shapes.find(step.original->getResult(0)); known != shapes.end())
      shapes.try_emplace(op->getResult(0), Extents(known->second));
  } else if (isa<func::ReturnOp>(op)) {
    checkOverwrites();
  } else if (op->getNumResults() == 1 && op->getResult(0).getType().isIndex()) {
    if (std::optional<Extent> size = inferSize())
      sizes.try_emplace(op->getResult(0), *size);
  } else {
    applyRule();
  }
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

void SizeWalk::applyRule() {
  std::optional<SizeRule> rule = SizeRule::of(op);
  if (!rule)
    return;
  bool isNewShape = false;
  for (const SizeRequirement &requirement : rule->getRequirements()) {
    require(requirement);
    isNewShape |= requirement.kind == SizeRequirement::Kind::Countable;
  }
  auto shape =
      llvm::map_to_vector<4>(rule->getResult(), [&](auto &size) { return evaluate(size); });
  if (isNewShape)
    keepProductSmall(shape);
  shapes.try_emplace(op->getResult(0), std::move(shape));
}

Extent SizeWalk::evaluate(const SizeFormula &size) {
  auto parts = llvm::map_to_vector<4>(size.operands, [&](auto &part) { return evaluate(part); });
  switch (size.kind) {
  case SizeFormula::Kind::Number:
    return size.number;
  case SizeFormula::Kind::Axis:
    return getSize(size.value, size.number);
  case SizeFormula::Kind::Index:
    return getSize(size.value);
  case SizeFormula::Kind::Sum:
    return llvm::accumulate(parts, Extent(0));
  case SizeFormula::Kind::Product:
    return product(parts);
  case SizeFormula::Kind::Blocks:
    return countBlocks(parts.front(), size.number);
  }
  llvm_unreachable("every kind of formula is handled");
}

bool SizeWalk::isNonNegative(const Extent &size) const {
  return size.isKnownNonNegative() && !facts.isUncheckedIndex(size);
}

/// This is what shows that a padded convolution keeps its input's size.
Extent SizeWalk::countBlocks(const Extent &size, int64_t block) {
  std::optional<Extent> exact = isNonNegative(size) ? size.divideExactly(block) : std::nullopt;
  return exact ? *exact : derive(Symbol::Kind::Blocks, {size, block});
}

/// The product of n sums has 2^n terms, so past a few each sum gets a symbol of its own.
void SizeWalk::keepProductSmall(Extents &shape) {
  constexpr int maxSums = 4;
  auto isSum = [](const Extent &size) {
    return size.getTerms().size() + (size.getConstant() != 0) > 1;
  };
  if (llvm::count_if(shape, isSum) > maxSums)
    for (Extent &size : llvm::make_filter_range(shape, isSum))
      size = derive(Symbol::Kind::Blocks, {size, 1});
}

void SizeWalk::checkOverwrites() {
  auto function = cast<func::FuncOp>(op->getParentOp());
  for (auto [number, result] : llvm::enumerate(op->getOperands())) {
    auto target = function.getResultAttrOfType<IntegerAttr>(number, GkDialect::overwritesAttr);
    if (!target || !isa<RankedTensorType>(result.getType()))
      continue;
    for (int64_t axis = 0; axis < tensorType(result).getRank(); ++axis) {
      Extent old = getSize(function.getArgument(target.getInt()), axis);
      requireEqual(old, getSize(result, axis),
                   "overwrites an argument with a result of another size");
    }
  }
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

std::optional<Extent> SizeWalk::inferSize() {
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
    return constant.getSExtValue();
  if (auto dim = dyn_cast<DimOp>(op))
    return getSize(dim.getInput(), dim.getAxis());
  if (!isCheck(op))
    return inferArithmetic();

  for (Value operand : op->getOperands())
    requireNonNegative(getSize(operand));
  Extent lhs = getSize(op->getOperand(0)), rhs = getSize(op->getOperand(1));
  if (isa<SameSizeOp>(op)) {
    auto because = op->getAttrOfType<StringAttr>(GkDialect::becauseAttr);
    requireEqual(lhs, rhs, because ? because.getValue() : StringRef(SizeRule::unequalSizes));
    return lhs;
  }
  if (!facts.isKnownToBroadcast(rhs, lhs))
    check(Check::Broadcast, {lhs, rhs}, "sizes do not broadcast");
  return derive(Symbol::Kind::Broadcast, {lhs, rhs});
}

static std::optional<Extent> divide(const Extent &lhs, const Extent &rhs) {
  if (std::optional<Extent> quotient = lhs.divideExactly(rhs))
    return quotient;
  if (lhs.isStatic() && rhs.isStatic() && rhs != 0)
    return lhs.getConstant() / rhs.getConstant();
  return std::nullopt;
}

/// (a * b) / b is a only if b is not 0, and a + 1 > a only if nothing wraps. The checks take a size
/// as the first walk defined it, so any other formula that is found for it needs a check of its
/// own.
void SizeWalk::guardFormula(Operation *arithmetic, const Extent &formula) {
  Extent defined = (earlier ? earlier : this)->getSizeAsDefined(arithmetic->getResult(0));
  if (facts.resolve(defined) != formula)
    checks.add({Check::Equal,
                {defined, formula},
                arithmetic,
                isa<arith::DivSIOp>(arithmetic)
                    ? "divides a size by zero, or one that has overflowed, so two quotients differ"
                    : "compares a size that has overflowed"});
}

/// `x[0] predicate x[1] ? x[2] : x[3]`.
std::optional<Extent> SizeWalk::choose(arith::CmpIPredicate predicate, const Extents &x) const {
  auto pick = [&](int64_t lhs, int64_t rhs) {
    APInt left(64, lhs, /*isSigned=*/true), right(64, rhs, /*isSigned=*/true);
    return x[arith::applyCmpPredicate(predicate, left, right) ? 2 : 3];
  };
  if (x[0] == x[1] || (x[0].isStatic() && x[1].isStatic()))
    return pick(x[0].getConstant(), x[1].getConstant());
  // Exporters test sizes for -1, which is the greatest number to an unsigned comparison.
  auto isOrdered = [&](const Extent &size) { return size == -1 || isNonNegative(size); };
  if (!isOrdered(x[0]) || !isOrdered(x[1]) || predicate >= arith::CmpIPredicate::ult)
    return std::nullopt;
  for (int64_t sign : {1, -1}) {
    Extent gap = (x[0] - x[1]) * sign, ifApart = pick(sign, 0), ifEqual = pick(0, 0);
    // Where the two are equal, a minimum or a maximum may as well give either.
    bool isSame = ifApart == ifEqual || ifApart - ifEqual == gap || ifEqual - ifApart == gap;
    if (gap.isKnownNonNegative() && (gap.getConstant() > 0 || isSame))
      return ifApart;
  }
  return std::nullopt;
}

/// max(x, 0), and that divided by a number and rounded up, are how a rule's blocks are spelt out.
std::optional<Extent> SizeWalk::inferBlocks() {
  auto covered = dyn_cast<arith::MaxSIOp>(op);
  APInt block(64, 1);
  if (isa<arith::CeilDivSIOp>(op) && matchPattern(op->getOperand(1), m_ConstantInt(&block)))
    covered = op->getOperand(0).getDefiningOp<arith::MaxSIOp>();
  if (!covered || !matchPattern(covered.getRhs(), m_Zero()) || !block.isStrictlyPositive())
    return std::nullopt;
  Extent size = getSize(covered.getLhs());
  if (facts.isUncheckedIndex(size))
    return std::nullopt;
  Extent count = countBlocks(size, block.getSExtValue());
  if (earlier && isNonNegative(size))
    guardFormula(op, count);
  return count;
}

std::optional<Extent> SizeWalk::inferArithmetic() {
  if (std::optional<Extent> blocks = inferBlocks())
    return blocks;
  SmallVector<Value, 4> operands(op->getOperands());
  auto polynomial = [this](auto combine) -> SizeFacts::Function {
    return [this, combine](const Extents &x) -> std::optional<Extent> {
      // Proofs about polynomials need symbols that are 0 or more, and degrees that stay small.
      auto isUnfit = [&](const Extent &size) {
        return facts.isUncheckedIndex(size) || size.getTerms().size() > 16 ||
               (!size.isStatic() && size.getTerms().front().symbols.size() > 8);
      };
      if (llvm::any_of(x, isUnfit))
        return std::nullopt;
      return combine(x[0], x[1]);
    };
  };
  auto function = TypeSwitch<Operation *, SizeFacts::Function>(op)
                      .Case([&](arith::AddIOp) { return polynomial(std::plus<>()); })
                      .Case([&](arith::SubIOp) { return polynomial(std::minus<>()); })
                      .Case([&](arith::MulIOp) { return polynomial(std::multiplies<>()); })
                      .Case([&](arith::DivSIOp) { return polynomial(divide); })
                      .Case([&](arith::SelectOp select) -> SizeFacts::Function {
                        auto compare = select.getCondition().getDefiningOp<arith::CmpIOp>();
                        if (!compare || !compare.getLhs().getType().isIndex())
                          return nullptr;
                        operands = {compare.getLhs(), compare.getRhs(), operands[1], operands[2]};
                        return std::bind_front(&SizeWalk::choose, this, compare.getPredicate());
                      })
                      .Default([](Operation *) { return nullptr; });
  if (!function)
    return std::nullopt;
  auto known = llvm::map_to_vector<4>(operands, [&](Value operand) { return getSize(operand); });
  auto guarded = [this, function, arithmetic = op](const Extents &x) {
    std::optional<Extent> size = function(x);
    if (size && isa<arith::DivSIOp, arith::SelectOp>(arithmetic) &&
        !(x[0].isStatic() && x[1].isStatic()))
      guardFormula(arithmetic, *size);
    return size;
  };
  if (std::optional<Extent> size = earlier ? guarded(known) : function(known))
    return size;
  facts.assumeResult(getSizeAsDefined(op->getResult(0)), known, guarded);
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Requirements
//===----------------------------------------------------------------------===//

void SizeWalk::check(Check kind, Extents sizes, StringRef complaint) {
  if (!earlier)
    checks.add({kind, std::move(sizes), op, complaint});
}

void SizeWalk::require(const SizeRequirement &requirement) {
  auto x = llvm::map_to_vector<4>(requirement.sizes, [&](auto &size) { return evaluate(size); });
  StringRef complaint = requirement.complaint;
  switch (requirement.kind) {
  case SizeRequirement::Kind::Equal:
    return requireEqual(x[0], x[1], complaint);
  case SizeRequirement::Kind::BroadcastTo:
    if (x[0].isStatic() && x[0] != 1)
      return requireEqual(x[0], x[1], complaint);
    if (!facts.isKnownToBroadcast(x[0], x[1]))
      check(Check::BroadcastTo, x, complaint);
    return facts.assumeBroadcast(x[0], x[1]);
  case SizeRequirement::Kind::NonNegative:
    return requireNonNegative(x[0]);
  case SizeRequirement::Kind::Within:
    return requireWithin(x, complaint);
  case SizeRequirement::Kind::Countable:
    if (isa<ComplexType>(getElementTypeOrSelf(op->getResult(0))))
      x.emplace_back(2);
    return check(Check::Countable, x, complaint);
  }
}

void SizeWalk::requireEqual(const Extent &lhs, const Extent &rhs, StringRef complaint) {
  if (lhs == rhs)
    return;
  check(Check::Equal, {lhs, rhs}, complaint);
  facts.assumeEqual(lhs, rhs);
}

void SizeWalk::requireNonNegative(const Extent &size) {
  if (!isNonNegative(size))
    check(Check::AtMost, {0, size}, SizeRule::negativeSize);
  facts.assumeNonNegative(size);
}

void SizeWalk::requireWithin(const Extents &slice, StringRef complaint) {
  const Extent &size = slice[0], &count = slice[1], &start = slice[2];
  int64_t step = slice[3].getConstant();
  Extent last = start + (count - 1) * step;
  // A count that is too large for the axis could make `last` overflow.
  if (count != size && !(count.isStatic() && size.isStatic()))
    check(Check::AtMost, {count, derive(Symbol::Kind::Blocks, {size, std::abs(step)})},
          "it takes more elements than the axis has");
  for (const Extent &index : {start, last})
    if (!(index.isStatic() && size.isStatic() && index.isKnownNonNegative() &&
          index.getConstant() < size.getConstant()) &&
        !(count == size && (index == 0 || index == size - 1)))
      check(Check::IndexInRange, {index, size, count}, complaint);
}
