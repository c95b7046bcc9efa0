// Derives extents op by op, and notes each thing that the types leave to run time.

#include "SizeAnalysis.h"

#include "Dialect/SizeRule.h"
#include "Dialect/Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;
using Check = SizeCheck::Kind;

static void walkAround(Block &current, const DenseSet<Block *> &enclosing,
                       function_ref<void(Operation *)> visit) {
  for (Operation &op : current) {
    visit(&op);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        if (isa<KernelOp>(op) || enclosing.contains(&inner))
          walkAround(inner, enclosing, visit);
  }
}

SizeAnalysis::SizeAnalysis(Operation *function, Block *block) {
  Block &entry = function->getRegion(0).front();
  DenseSet<Block *> enclosing;
  Block *outermost = &entry;
  for (; block;
       block = block->getParentOp() == function ? nullptr : block->getParentOp()->getBlock())
    enclosing.insert(outermost = block);
  // Fusion reorders ops, and what is known of a size must not depend on their order. So each walk
  // derives the sizes again, from the ties and signs that the one before it found.
  constexpr int maxWalks = 4;
  for (int walk = 0; walk < maxWalks && (walk == 0 || std::exchange(hasNewFacts, false)); ++walk) {
    for (Block *top :
         llvm::SmallSetVector<Block *, 2>(llvm::from_range, std::array{&entry, outermost}))
      walkAround(*top, enclosing, [&](Operation *op) { visit(op); });
    hasAllChecks = true;
  }
}

/// The product of n sums has 2^n terms, so past a few each sum gets a symbol of its own.
Extents SizeAnalysis::keepProductSmall(Extents shape) {
  constexpr int maxSums = 4;
  auto isSum = [](const Extent &size) {
    return size.getTerms().size() + (size.getConstant() != 0) > 1;
  };
  if (llvm::count_if(shape, isSum) > maxSums)
    for (Extent &size : llvm::make_filter_range(shape, isSum))
      size = countBlocks(size, 1);
  return shape;
}

Extent SizeAnalysis::addSymbol(Symbol symbol) {
  symbols.push_back(std::move(symbol));
  return Extent::symbol(symbols.size() - 1);
}

Extent SizeAnalysis::getDerivedSymbol(Symbol::Kind kind, const Extents &operands) {
  for (auto [id, symbol] : llvm::enumerate(symbols))
    if (symbol.kind == kind && symbol.operands == operands)
      return resolve(Extent::symbol(id));
  return addSymbol({.kind = kind, .operands = operands});
}

Extent SizeAnalysis::resolve(const Extent &extent) const {
  return extent.substitute([&](SymbolId id) {
    const std::optional<Extent> &equal = symbols[id].equal;
    return equal ? resolve(*equal) : Extent::symbol(id);
  });
}

Extent SizeAnalysis::isNotOne(const Extent &size) {
  if (size.isStatic())
    return size == 1 ? 0 : 1;
  return getDerivedSymbol(Symbol::Kind::IsNotOne, {size});
}

Extent SizeAnalysis::countBlocks(const Extent &size, int64_t block) {
  if (size.isStatic())
    return llvm::divideCeilSigned(std::max<int64_t>(size.getConstant(), 0), block);
  return getDerivedSymbol(Symbol::Kind::Blocks, {size, block});
}

Extent SizeAnalysis::isWithin(const Extent &size, int64_t least, int64_t most) {
  int64_t smallest = size.substitute([](SymbolId) { return 1; }).getConstant();
  if (size.isStatic() || smallest > most)
    return least <= smallest && smallest <= most ? 1 : 0;
  return getDerivedSymbol(Symbol::Kind::IsWithin, {size, least, most});
}

bool SizeAnalysis::isZeroOrOne(const Extent &stride) const {
  if (stride.getConstant() != 0 || stride.getTerms().size() != 1)
    return false;
  const Extent::Term &term = stride.getTerms().front();
  return term.coefficient == 1 && llvm::all_of(term.symbols, [&](SymbolId id) {
           return symbols[id].kind == Symbol::Kind::IsNotOne;
         });
}

bool SizeAnalysis::isKnownToBroadcast(const Extent &from, const Extent &to) const {
  std::optional<SymbolId> id = to.asSymbol();
  return from == 1 || from == to ||
         (id && symbols[*id].kind == Symbol::Kind::Broadcast &&
          llvm::is_contained(symbols[*id].operands, from));
}

double SizeAnalysis::estimate(const Extent &extent) const {
  constexpr double typicalSize = 256;
  auto sum = static_cast<double>(extent.getConstant());
  for (const Extent::Term &term : extent.getTerms()) {
    auto value = static_cast<double>(term.coefficient);
    for (SymbolId id : term.symbols)
      value *= symbols[id].kind == Symbol::Kind::IsNotOne ? 1 : typicalSize;
    sum += value;
  }
  return sum;
}

Extents SizeAnalysis::getShape(Value tensor) {
  RankedTensorType type = tensorType(tensor);
  Extents shape(type.getShape());
  if (isa<ComplexType>(type.getElementType()))
    shape.push_back(2);
  if (type.hasStaticShape())
    return shape;
  auto [entry, isNew] = shapes.try_emplace(tensor, shape);
  for (int64_t axis = 0; axis < type.getRank(); ++axis) {
    if (!type.isDynamicDim(axis))
      continue;
    if (isNew)
      entry->second[axis] = addSymbol({.kind = Symbol::Kind::Dim, .value = tensor, .axis = axis});
    shape[axis] = resolve(entry->second[axis]);
  }
  return shape;
}

Extent SizeAnalysis::getSizeAsDefined(Value index) {
  auto [entry, isNew] = sizes.try_emplace(index);
  if (isNew) {
    maybeNegative.insert(symbols.size());
    entry->second = addSymbol({.kind = Symbol::Kind::Index, .value = index});
  }
  return entry->second;
}

Extents SizeAnalysis::getSizes(ArrayRef<int64_t> mixed, ValueRange values) {
  auto next = values.begin();
  return llvm::map_to_vector<4>(mixed, [&](int64_t size) {
    return ShapedType::isDynamic(size) ? getSize(*next++) : Extent(size);
  });
}

void SizeAnalysis::require(Check kind, Extents sizes, Operation *op, StringRef rule) {
  if (!hasAllChecks &&
      llvm::none_of(checks, [&](const SizeCheck &c) { return c.kind == kind && c.sizes == sizes; }))
    checks.push_back({kind, std::move(sizes), op, rule});
}

void SizeAnalysis::requireEqual(const Extent &lhs, const Extent &rhs, Operation *op,
                                StringRef rule) {
  Extent left = resolve(lhs), right = resolve(rhs);
  if (left == right)
    return;
  require(Check::Equal, {left, right}, op, rule);
  tie(left, right);
}

void SizeAnalysis::tie(const Extent &lhs, const Extent &rhs) {
  auto replace = [&](const Extent &from, const Extent &to) {
    std::optional<SymbolId> id = from.asSymbol();
    if (!id || to.mentions(*id))
      return false;
    symbols[*id].equal = to;
    return true;
  };
  Extent left = resolve(lhs), right = resolve(rhs);
  hasNewFacts |= replace(right, left) || replace(left, right);
}

void SizeAnalysis::requireNonNegative(const Extent &size, Operation *op) {
  std::optional<SymbolId> id = size.asSymbol();
  bool wasInDoubt = id && maybeNegative.erase(*id);
  hasNewFacts |= wasInDoubt;
  if (wasInDoubt || !size.isKnownNonNegative())
    require(Check::AtMost, {0, size}, op, "a size is below the least allowed");
}

void SizeAnalysis::checkOverwrites(Operation *terminator) {
  auto function = cast<func::FuncOp>(terminator->getParentOp());
  for (auto [number, result] : llvm::enumerate(terminator->getOperands())) {
    auto target = function.getResultAttrOfType<IntegerAttr>(number, GkDialect::overwritesAttr);
    if (!target || !isa<RankedTensorType>(result.getType()))
      continue;
    for (auto [old, size] :
         llvm::zip_equal(getShape(function.getArgument(target.getInt())), getShape(result)))
      requireEqual(old, size, terminator, "overwrites an argument with a result of another size");
  }
}

void SizeAnalysis::visit(Operation *op) {
  if (auto kernel = dyn_cast<KernelOp>(op)) {
    for (auto [outer, inner] : llvm::zip_equal(op->getOperands(), kernel.getBody()->getArguments()))
      if (outer.getType().isIndex())
        sizes.try_emplace(inner, getSize(outer));
      else
        shapes.try_emplace(inner, getShape(outer));
  } else if (isa<YieldOp>(op)) {
    for (auto [inner, outer] : llvm::zip_equal(op->getOperands(), op->getParentOp()->getResults()))
      shapes.try_emplace(outer, getShape(inner));
  } else if (isa<func::ReturnOp>(op)) {
    checkOverwrites(op);
  } else if (op->getNumResults() == 1 && op->getResult(0).getType().isIndex()) {
    if (std::optional<Extent> size = inferSize(op))
      tie(*size, sizes.try_emplace(op->getResult(0), *size).first->second);
  } else if (std::optional<Extents> shape = inferShape(op)) {
    const Extents &known = shapes.try_emplace(op->getResult(0), *shape).first->second;
    for (auto [size, earlier] : llvm::zip_equal(*shape, known))
      tie(size, earlier);
  }
}

std::optional<Extent> SizeAnalysis::inferSize(Operation *op) {
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
    return constant.getSExtValue();
  if (auto dim = dyn_cast<DimOp>(op))
    return getShape(dim.getInput())[dim.getAxis()];
  if (!isa<SameSizeOp, BroadcastSizeOp, arith::AddIOp, arith::SubIOp, arith::MulIOp,
           arith::DivSIOp>(op))
    return std::nullopt;

  Extent lhs = getSize(op->getOperand(0)), rhs = getSize(op->getOperand(1));
  if (isa<SameSizeOp, BroadcastSizeOp>(op)) {
    requireNonNegative(lhs, op);
    requireNonNegative(rhs, op);
    if (isa<SameSizeOp>(op))
      requireEqual(lhs, rhs, op);
    if (isa<SameSizeOp>(op) || lhs == rhs || rhs == 1)
      return lhs;
    require(Check::Broadcast, {lhs, rhs}, op, "sizes do not broadcast");
    return lhs == 1 ? rhs : getDerivedSymbol(Symbol::Kind::Broadcast, {lhs, rhs});
  }
  // Proofs about polynomials need symbols that are 0 or more, and degrees that stay small.
  auto isUnfit = [&](const Extent &size) {
    std::optional<SymbolId> id = size.asSymbol();
    return (id && maybeNegative.contains(*id)) || size.getTerms().size() > 16 ||
           (!size.isStatic() && size.getTerms().front().symbols.size() > 8);
  };
  if (isUnfit(lhs) || isUnfit(rhs))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Extent>>(op)
      .Case([&](arith::AddIOp) { return lhs + rhs; })
      .Case([&](arith::SubIOp) { return lhs - rhs; })
      .Case([&](arith::MulIOp) { return lhs * rhs; })
      .Default([&](Operation *) { return lhs.divideExactly(rhs); });
}

Extent SizeAnalysis::evaluate(const SizeFormula &size) {
  auto parts = llvm::map_to_vector<4>(size.operands, [&](auto &part) { return evaluate(part); });
  switch (size.kind) {
  case SizeFormula::Kind::Number:
    return size.number;
  case SizeFormula::Kind::Axis:
    return getShape(size.value)[size.number];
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

void SizeAnalysis::require(const SizeRequirement &requirement, Operation *op) {
  using enum SizeRequirement::Kind;
  auto all = llvm::map_to_vector<4>(requirement.sizes, [&](auto &size) { return evaluate(size); });
  StringRef rule = requirement.complaint;
  if (requirement.kind == NonNegative)
    return requireNonNegative(all[0], op);
  if (requirement.kind == Countable) {
    if (isa<ComplexType>(getElementTypeOrSelf(op->getResult(0))))
      all.push_back(2);
    return require(Check::Countable, all, op, rule);
  }
  if (requirement.kind == Equal ||
      (requirement.kind == BroadcastTo && all[0].isStatic() && all[0] != 1))
    return requireEqual(all[0], all[1], op, rule);
  if (requirement.kind == BroadcastTo) {
    if (!isKnownToBroadcast(all[0], all[1]))
      require(Check::BroadcastTo, all, op, rule);
    return;
  }
  const Extent &size = all[0], &count = all[1], &start = all[2];
  int64_t step = all[3].getConstant();
  Extent last = start + (count - 1) * step;
  // A count that is too large for the axis could make `last` overflow.
  if (count != size && !(count.isStatic() && size.isStatic()))
    require(Check::AtMost, {count, countBlocks(size, std::abs(step))}, op,
            "it takes more elements than the axis has");
  for (const Extent &index : {start, last})
    if (!(index.isStatic() && size.isStatic() && index.isKnownNonNegative() &&
          index.getConstant() < size.getConstant()) &&
        !(count == size && (index == 0 || index == size - 1)))
      require(Check::IndexInRange, {index, size, count}, op, rule);
}

std::optional<Extents> SizeAnalysis::inferShape(Operation *op) {
  std::optional<SizeRule> rule = hasDynamicSize(op) ? SizeRule::of(op) : std::nullopt;
  if (!rule)
    return std::nullopt;
  for (const SizeRequirement &requirement : rule->getRequirements())
    require(requirement, op);
  auto shape =
      llvm::map_to_vector<4>(rule->getResult(), [&](auto &size) { return evaluate(size); });
  if (isa<ComplexType>(getElementTypeOrSelf(op->getResult(0))))
    shape.push_back(2);
  return keepProductSmall(shape);
}
