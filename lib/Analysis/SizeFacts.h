// What is known of the symbols, and all that follows from it.

#ifndef GK_LIB_ANALYSIS_SIZEFACTS_H
#define GK_LIB_ANALYSIS_SIZEFACTS_H

#include "Symbols.h"

#include <deque>
#include <functional>

namespace gk {

/// An equation replaces a symbol with its equal. What cannot be used yet waits for a change to one
/// of its symbols, so a fact also reaches whatever came before it. Each change uses up a symbol,
/// and waiting makes no new ones, so this ends.
class SizeFacts {
public:
  /// Is told of two extents that are taken to be equal, but may differ if a size has wrapped.
  using Guard = std::function<void(const Extent &, const Extent &)>;
  /// The value that some extents give, if enough is known of them.
  using Function = std::function<std::optional<Extent>(const Extents &)>;

  SizeFacts(Symbols &symbols, Guard guard) : symbols(symbols), guard(std::move(guard)) {}

  /// Starts from all that `outer` has established. What still waits there is not taken over.
  void inherit(const SizeFacts &outer);
  /// Lets later facts simplify the derived symbols of an extent that was inherited.
  void watch(const Extent &extent);

  /// `extent`, without the symbols that have been replaced.
  Extent resolve(const Extent &extent);

  void assumeEqual(const Extent &lhs, const Extent &rhs);
  /// They are equal, or `from` is 1.
  void assumeBroadcast(const Extent &from, const Extent &to);
  void assumeNonNegative(const Extent &size);
  /// `symbol` is `function(operands)`, as soon as that has a value.
  void assumeResult(const Extent &symbol, Extents operands, Function function);

  /// The value of a symbol that is defined by extents.
  Extent derive(Symbol::Kind kind, Extents operands);

  // These two take resolved extents.
  /// Whether it is a value of the graph, and no check has yet shown it to be 0 or more.
  bool isUncheckedIndex(const Extent &size) const;
  bool isKnownToBroadcast(const Extent &from, const Extent &to);

private:
  /// `apply` takes `sizes`, resolved, and says whether it has nothing more to give.
  struct Waiting {
    Extents sizes;
    std::function<bool(const Extents &)> apply;
    bool isQueued = true, isDone = false;
  };

  void add(Extents sizes, std::function<bool(const Extents &)> apply);
  void wake(SymbolId id);
  void settle();
  void watchDerived(const Extent &symbol, Symbol::Kind kind, const Extents &operands);
  bool solve(const Extent &lhs, const Extent &rhs);
  bool replaceEither(const Extent &lhs, const Extent &rhs);
  std::optional<Extent> findDerived(Symbol::Kind kind, const Extents &operands);

  Symbols &symbols;
  Guard guard;
  llvm::DenseMap<SymbolId, Extent> replacements;
  llvm::DenseSet<SymbolId> nonNegative;
  /// Each derived symbol, under what its operands have become.
  std::map<ExtentsKey, Extent> derived;
  llvm::DenseSet<SymbolId> watched;

  std::deque<Waiting> waiting;
  llvm::DenseMap<SymbolId, llvm::SmallVector<Waiting *, 2>> waitingFor;
  std::deque<Waiting *> queue;
  bool isSettling = false;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_SIZEFACTS_H
