// The tensors that a guess takes for the operands, and what their digits do in the formula.

#ifndef GK_LIB_EXPAND_RECOGNIZE_BINDING_H
#define GK_LIB_EXPAND_RECOGNIZE_BINDING_H

#include "Matcher.h"

namespace gk::recognition {

/// Each reduction has digits of its own. Those that index one axis of an operand are one here.
struct Binding {
  struct Operand {
    /// The tensor that all places read, and then those that it is a view of. None for a number.
    llvm::SmallVector<Access, 2> sources;
    double number = 1;
    /// Those of the last source, but for the ones that are fixed alike in all places.
    Digits digits;
  };

  llvm::SmallVector<Operand, 3> operands;
  Index result;
  Digits reduced, choosing;
};

/// Nothing, if the places that read an operand do not agree on its axes.
std::optional<Binding> bindOperands(TermReader &reader, const Roles &roles, const Access &root);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_BINDING_H
