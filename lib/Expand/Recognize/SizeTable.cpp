// Follows the ops' size rules, and names whatever is no polynomial.

#include "SizeTable.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace gk::recognition {

/// Past this, a formula gets a symbol of its own, so that none grows with the graph.
constexpr size_t maxFormulaParts = 8;

static bool isSmall(const Extent &size) {
  return size.isStatic() || (size.getTerms().size() <= maxFormulaParts &&
                             size.getTerms().front().symbols.size() <= maxFormulaParts);
}

Operation *SizeTable::findProducer(Value value) const {
  return isInGraph(value) && value.getParentBlock() != block ? nullptr : value.getDefiningOp();
}

Extent SizeTable::addSymbol(Source source) {
  source.isHidden = source.value ? !isInGraph(source.value)
                                 : llvm::any_of(source.broadcast,
                                                [&](const Extent &size) { return isHidden(size); });
  sources.push_back(std::move(source));
  return Extent::symbol(sources.size() - 1);
}

bool SizeTable::isHidden(const Extent &size) const {
  return llvm::any_of(size.getTerms(), [&](const Extent::Term &term) {
    return llvm::any_of(term.symbols, [&](SymbolId id) { return sources[id].isHidden; });
  });
}

Extent SizeTable::getSize(Value tensor, int64_t axis) {
  if (int64_t size = shapeOf(tensor)[axis]; ShapedType::isStatic(size))
    return size;
  if (auto found = known.find({tensor, axis}); found != known.end())
    return found->second;
  std::optional<Extent> size = derive(tensor, axis);
  if (!size || !isSmall(*size) || (isInGraph(tensor) && isHidden(*size)))
    size = addSymbol({tensor, axis});
  return known[{tensor, axis}] = *size;
}

Extents SizeTable::getShape(Value tensor) {
  return llvm::map_to_vector<4>(llvm::seq(tensorType(tensor).getRank()),
                                [&](int64_t axis) { return getSize(tensor, axis); });
}

Extent SizeTable::getSize(Value index) {
  if (APInt constant; matchPattern(index, m_ConstantInt(&constant)))
    return constant.getSExtValue();
  if (auto found = known.find({index, 0}); found != known.end())
    return found->second;
  Operation *op = findProducer(index);
  std::optional<Extent> size = op ? derive(op) : std::nullopt;
  if (!size || !isSmall(*size))
    size = addSymbol({index});
  return known[{index, 0}] = *size;
}

std::optional<Extent> SizeTable::derive(Value tensor, int64_t axis) {
  Operation *op = findProducer(tensor);
  if (!op)
    return std::nullopt;
  if (op->hasTrait<Elementwise>())
    return getSize(op->getOperand(0), axis);
  if (Value unfolded = unfolder.unfold(tensor))
    return getSize(unfolded, axis);
  std::optional<SizeRule> rule = op->getNumResults() == 1 ? SizeRule::of(op) : std::nullopt;
  if (!rule || !*rule || axis >= std::ssize(rule->getResult()))
    return std::nullopt;
  return evaluate(rule->getResult()[axis]);
}

std::optional<Extent> SizeTable::evaluate(const SizeFormula &formula) {
  using enum SizeFormula::Kind;
  if (formula.kind == Axis)
    return getSize(formula.value, formula.number);
  if (formula.kind == Index)
    return getSize(formula.value);
  if (formula.isStatic())
    return formula.number;
  if (formula.kind != Sum && formula.kind != Product)
    return std::nullopt;
  Extent total = formula.kind == Sum ? 0 : 1;
  for (const SizeFormula &operand : formula.operands) {
    std::optional<Extent> part = evaluate(operand);
    if (!part || !isSmall(total))
      return std::nullopt;
    total = formula.kind == Sum ? total + *part : total * *part;
  }
  return total;
}

std::optional<Extent> SizeTable::derive(Operation *op) {
  if (auto dim = dyn_cast<DimOp>(op))
    return getSize(dim.getInput(), dim.getAxis());
  if (!isa<SameSizeOp, BroadcastSizeOp, arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp,
           arith::CeilDivSIOp, arith::MinSIOp, arith::MaxSIOp, arith::CmpIOp, arith::SelectOp>(
          op) ||
      !op->getOperand(1).getType().isIndex())
    return std::nullopt;
  auto x = llvm::map_to_vector<4>(op->getOperands(), [&](Value size) { return getSize(size); });
  if (isa<BroadcastSizeOp>(op))
    return broadcast(x[0], x[1]);
  if (isa<SameSizeOp>(op) && (x[0] == x[1] || x[0].isStatic() || x[1].isStatic()))
    return x[x[1].isStatic()];
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return isa<arith::AddIOp>(op) ? x[0] + x[1] : x[0] - x[1];
  if (isa<arith::MulIOp>(op))
    return x[0] * x[1];
  if (isa<arith::DivSIOp>(op) && x[1].isStatic())
    if (std::optional<Extent> quotient = x[0].divideExactly(x[1]))
      return quotient;
  if (isa<arith::SelectOp>(op) && x[1] == x[2])
    return x[1];

  // The same op on the same sizes gives the same size.
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    x.emplace_back(static_cast<int64_t>(compare.getPredicate()));
  auto [entry, isNew] = derived.try_emplace(
      {op->getName().getAsOpaquePointer(), makeKey(isInGraph(op->getResult(0)), x)});
  if (isNew)
    entry->second = addSymbol({op->getResult(0)});
  return entry->second;
}

// Neither the order of the sizes matters, nor how often each comes.
Extent SizeTable::broadcast(const Extent &lhs, const Extent &rhs) {
  if (lhs == rhs || rhs == 1 || (lhs.isStatic() && lhs != 1))
    return lhs;
  if (lhs == 1 || rhs.isStatic())
    return rhs;
  Extents all;
  for (const Extent &size : {lhs, rhs}) {
    std::optional<SymbolId> id = size.asSymbol();
    bool isBroadcast = id && !sources[*id].value && sources[*id].broadcast.size() < maxFormulaParts;
    for (const Extent &part : isBroadcast ? ArrayRef(sources[*id].broadcast) : ArrayRef(size))
      if (!llvm::is_contained(all, part))
        all.push_back(part);
  }
  llvm::sort(all, [](const Extent &a, const Extent &b) { return makeKey(0, a) < makeKey(0, b); });
  auto [entry, isNew] = derived.try_emplace({nullptr, makeKey(0, all)});
  if (isNew)
    entry->second = addSymbol({.broadcast = all});
  return entry->second;
}

Size SizeTable::emit(Builder &builder, const Extent &size) const {
  if (isHidden(size)) {
    builder.fail("the graph does not compute this size");
    return 1;
  }
  auto emitSymbol = [&](const Source &source) -> Size {
    if (source.value)
      return source.value.getType().isIndex() ? Size(builder, source.value)
                                              : builder.tensor(source.value).getSize(source.axis);
    Size common = 1;
    for (const Extent &part : source.broadcast)
      common = builder.broadcastSize(common, emit(builder, part));
    return common;
  };
  Size sum = size.getConstant();
  for (const Extent::Term &term : size.getTerms()) {
    Size part = term.coefficient;
    for (SymbolId id : term.symbols)
      part = emitSymbol(sources[id]) * part;
    sum = part + sum;
  }
  return sum;
}

} // namespace gk::recognition
