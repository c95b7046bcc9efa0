// Compares an expander's formula with one of the graph.
//
// Sums and products match in any order and grouping, and a constant factor may stand anywhere that
// it can move to: in a product, around a sum, or within a sum over axes.

#ifndef GK_LIB_EXPAND_RECOGNIZE_MATCHER_H
#define GK_LIB_EXPAND_RECOGNIZE_MATCHER_H

#include "Pattern.h"

namespace gk::recognition {

/// The constant factor of a part of the pattern, and that of its match.
struct Scales {
  Number wanted, found;
};

/// What one of two matching formulas reads, and which of its digits play a part.
struct Roles {
  /// For each operand of the pattern, every place that reads it. Null where the graph has none.
  llvm::SmallVector<llvm::SmallVector<const Edge *>> operands;
  /// The terms with digits of their own: reductions and choices.
  llvm::SmallVector<const Term *> binders;
};

/// A match of the ops alone, whatever the numbers and the axes.
struct Guess {
  Roles pattern, graph;
  llvm::SmallVector<Scales> numbers;
};

/// Calls `accept` with each way in which `root` has the ops of `pattern`, until it returns true.
void guess(Pattern &pattern, TermReader &reader, const Edge &root,
           llvm::function_ref<bool(const Guess &)> accept);

/// If a draft's `formula` computes what `root` does, the terms of `root` that it stands for.
std::optional<llvm::SmallVector<const Term *>> prove(TermReader &reader, const Edge &formula,
                                                     const Edge &root);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_MATCHER_H
