// Turns guesses into ops, and keeps those whose expansion is the graph's formula.

#ifndef GK_LIB_EXPAND_RECOGNIZE_MATCH_H
#define GK_LIB_EXPAND_RECOGNIZE_MATCH_H

#include "Pattern.h"

#include "llvm/ADT/SetVector.h"

namespace gk::recognition {

/// An op that can take the place of a part of the graph.
struct Match {
  const Pattern *pattern;
  /// The last op of that part.
  mlir::Operation *root;
  /// Its ops that do more than move or round elements, and `root`.
  llvm::SetVector<mlir::Operation *> covered;
  /// The op, with the views around it.
  Draft *draft;
  /// Null for an idiom.
  mlir::Operation *op;
};

/// `element` is any element of the result of an op of the graph.
std::optional<Match> findMatch(Pattern &pattern, TermReader &reader, const Edge &element);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_MATCH_H
