// Solves equations between extents, to a fixed point.

#include "SizeFacts.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace mlir;
using namespace gk;

static SmallVector<SymbolId> listSymbols(const Extent &extent) {
  SmallVector<SymbolId> ids;
  for (const Extent::Term &term : extent.getTerms())
    llvm::append_range(ids, term.symbols);
  return ids;
}

void SizeFacts::inherit(const SizeFacts &outer) {
  replacements = outer.replacements;
  nonNegative = outer.nonNegative;
  derived = outer.derived;
}

void SizeFacts::watch(const Extent &extent) {
  for (SmallVector<SymbolId> ids = listSymbols(resolve(extent)); !ids.empty();) {
    SymbolId id = ids.pop_back_val();
    Symbol symbol = symbols[id];
    if (symbol.operands.empty() || watched.contains(id))
      continue;
    watchDerived(Extent::symbol(id), symbol.kind, symbol.operands);
    for (const Extent &operand : symbol.operands)
      ids.append(listSymbols(resolve(operand)));
  }
}

Extent SizeFacts::resolve(const Extent &extent) {
  auto isStale = [&](const Extent &size) {
    return llvm::any_of(listSymbols(size), [&](SymbolId id) { return replacements.contains(id); });
  };
  if (!isStale(extent))
    return extent;
  // Replacements are brought up to date from the far end of their chain, which may be long.
  SmallVector<SymbolId> stack;
  auto pushStale = [&](const Extent &size) {
    size_t depth = stack.size();
    for (SymbolId id : listSymbols(size))
      if (auto found = replacements.find(id); found != replacements.end() && isStale(found->second))
        stack.push_back(id);
    return stack.size() > depth;
  };
  auto replace = [&](SymbolId id) { return replacements.lookup_or(id, Extent::symbol(id)); };
  for (pushStale(extent); !stack.empty();)
    if (Extent &equal = replacements[stack.back()]; !pushStale(equal)) {
      equal = equal.substitute(replace);
      stack.pop_back();
    }
  return extent.substitute(replace);
}

void SizeFacts::add(Extents sizes, std::function<bool(const Extents &)> apply) {
  queue.push_back(&waiting.emplace_back(Waiting{std::move(sizes), std::move(apply)}));
  settle();
}

void SizeFacts::wake(SymbolId id) {
  for (Waiting *fact : std::exchange(waitingFor[id], {}))
    if (!fact->isDone && !std::exchange(fact->isQueued, true))
      queue.push_back(fact);
}

void SizeFacts::settle() {
  if (isSettling)
    return;
  llvm::SaveAndRestore settling(isSettling, true);
  for (; !queue.empty(); queue.pop_front()) {
    Waiting &fact = *queue.front();
    for (Extent &size : fact.sizes)
      size = resolve(size);
    fact.isDone = fact.apply(fact.sizes);
    fact.isQueued = false;
    if (fact.isDone)
      continue;
    for (const Extent &size : fact.sizes)
      for (SymbolId id : listSymbols(size))
        waitingFor[id].push_back(&fact);
  }
}

/// Replaces a symbol, by preference `rhs`, with the other extent.
bool SizeFacts::replaceEither(const Extent &lhs, const Extent &rhs) {
  auto replace = [&](const Extent &from, const Extent &to) {
    std::optional<SymbolId> id = from.asSymbol();
    if (!id || to.mentions(*id))
      return false;
    if (!isUncheckedIndex(from))
      assumeNonNegative(to);
    replacements[*id] = to;
    wake(*id);
    return true;
  };
  // Waking the same crowd again and again would take quadratic time.
  std::optional<SymbolId> left = lhs.asSymbol(), right = rhs.asSymbol();
  auto countWaiting = [&](SymbolId id) { return waitingFor[id].size(); };
  constexpr size_t crowd = 16;
  if (left && right && countWaiting(*right) > countWaiting(*left) + crowd)
    return replace(lhs, rhs);
  return replace(rhs, lhs) || replace(lhs, rhs);
}

bool SizeFacts::solve(const Extent &lhs, const Extent &rhs) {
  if (lhs == rhs || replaceEither(lhs, rhs))
    return true;
  // What both sides have cancels, and so does a common factor: 2n + 4 = 20 says that n = 8.
  Extent difference = lhs - rhs, left = std::max<int64_t>(difference.getConstant(), 0);
  if (difference.isStatic())
    return true; // The check fails.
  uint64_t factor = llvm::AbsoluteValue(difference.getConstant());
  for (const Extent::Term &term : difference.getTerms()) {
    factor = std::gcd(factor, llvm::AbsoluteValue(term.coefficient));
    if (term.coefficient > 0)
      left += term.coefficient * product(llvm::map_to_vector(term.symbols, Extent::symbol));
  }
  auto divisor = static_cast<int64_t>(factor);
  std::optional<Extent> first = left.divideExactly(divisor);
  std::optional<Extent> second = (left - difference).divideExactly(divisor);
  if (!first || !second || !replaceEither(*first, *second))
    return false;
  // Only an odd factor can be taken out of numbers that wrap.
  if (factor % 2 == 0)
    guard(*first, *second);
  return true;
}

void SizeFacts::assumeEqual(const Extent &lhs, const Extent &rhs) {
  add({lhs, rhs}, [this](const Extents &sides) { return solve(sides[0], sides[1]); });
}

void SizeFacts::assumeBroadcast(const Extent &from, const Extent &to) {
  add({from, to}, [this](const Extents &sizes) {
    if (sizes[0] == 1 || sizes[0] == sizes[1])
      return true;
    bool areEqual = sizes[0].isStatic() || sizes[1] == 1;
    if (areEqual)
      assumeEqual(sizes[0], sizes[1]);
    return areEqual;
  });
}

void SizeFacts::assumeNonNegative(const Extent &size) {
  if (!isUncheckedIndex(size))
    return;
  nonNegative.insert(*size.asSymbol());
  wake(*size.asSymbol());
  settle();
}

void SizeFacts::assumeResult(const Extent &symbol, Extents operands, Function function) {
  add(std::move(operands), [this, symbol, function = std::move(function)](const Extents &known) {
    std::optional<Extent> value = function(known);
    if (value)
      assumeEqual(*value, symbol);
    return value.has_value();
  });
}

bool SizeFacts::isUncheckedIndex(const Extent &size) const {
  std::optional<SymbolId> id = size.asSymbol();
  return id && symbols[*id].kind == Symbol::Kind::Index && !nonNegative.contains(*id);
}

bool SizeFacts::isKnownToBroadcast(const Extent &from, const Extent &to) {
  std::optional<SymbolId> id = to.asSymbol();
  return from == 1 || from == to ||
         (id && symbols[*id].kind == Symbol::Kind::Broadcast &&
          llvm::any_of(symbols[*id].operands,
                       [&](const Extent &operand) { return resolve(operand) == from; }));
}

/// The value of a derived symbol, if it needs no new one.
std::optional<Extent> SizeFacts::findDerived(Symbol::Kind kind, const Extents &operands) {
  auto find = [&](ArrayRef<Extent> key) -> std::optional<Extent> {
    auto found = derived.find(makeKey(llvm::to_underlying(kind), key));
    return found == derived.end() ? std::nullopt : std::optional(resolve(found->second));
  };
  const Extent &first = operands.front(), &last = operands.back();
  if (kind == Symbol::Kind::Blocks && first.isStatic())
    return llvm::divideCeilSigned(std::max<int64_t>(first.getConstant(), 0), last.getConstant());
  if (kind != Symbol::Kind::Broadcast)
    return find(operands);
  if (isKnownToBroadcast(last, first))
    return first;
  if (isKnownToBroadcast(first, last))
    return last;
  if (first.isStatic() || last.isStatic())
    return first.isStatic() ? first : last;
  std::optional<Extent> same = find(operands);
  return same ? same : find({last, first});
}

Extent SizeFacts::derive(Symbol::Kind kind, Extents operands) {
  for (Extent &operand : operands)
    operand = resolve(operand);
  if (std::optional<Extent> known = findDerived(kind, operands))
    return *known;
  Extent symbol = symbols.get({.kind = kind, .operands = operands});
  watchDerived(symbol, kind, operands);
  return symbol;
}

void SizeFacts::watchDerived(const Extent &symbol, Symbol::Kind kind, const Extents &operands) {
  watched.insert(*symbol.asSymbol());
  assumeResult(symbol, operands, [this, kind, symbol](const Extents &now) -> std::optional<Extent> {
    std::optional<Extent> known = findDerived(kind, now);
    if (!known) {
      derived.try_emplace(makeKey(llvm::to_underlying(kind), now), symbol);
      wake(*symbol.asSymbol()); // A broadcast of it may repeat one of its new operands.
    }
    return known == resolve(symbol) ? std::nullopt : known;
  });
}
