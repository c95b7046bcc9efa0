// Numbers symbols as they are first asked for.

#include "Symbols.h"

using namespace gk;

ExtentsKey gk::makeKey(uint8_t kind, llvm::ArrayRef<Extent> extents) {
  ExtentsKey key{kind};
  for (const Extent &extent : extents) {
    key.insert(key.end(), {extent.getConstant(), std::ssize(extent.getTerms())});
    for (const Extent::Term &term : extent.getTerms()) {
      key.insert(key.end(), {term.coefficient, std::ssize(term.symbols)});
      llvm::append_range(key, term.symbols);
    }
  }
  return key;
}

Extent Symbols::get(const Symbol &symbol) {
  if (symbol.kind == Symbol::Kind::Dim)
    if (std::optional<Extent> size = findDefinedSize(symbol.value, symbol.axis))
      return *size;
  SymbolId next = symbols.size();
  SymbolId id =
      symbol.value
          ? ofValues.try_emplace({symbol.value, symbol.axis}, next).first->second
          : ofExtents.try_emplace(makeKey(llvm::to_underlying(symbol.kind), symbol.operands), next)
                .first->second;
  if (id == next)
    symbols.push_back(symbol);
  return Extent::symbol(id);
}
