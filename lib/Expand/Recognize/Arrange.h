// Emits the views that bring a tensor's digits into another order.

#ifndef GK_LIB_EXPAND_RECOGNIZE_ARRANGE_H
#define GK_LIB_EXPAND_RECOGNIZE_ARRANGE_H

#include "Terms.h"

namespace gk::recognition {

Sizes emitSizes(Builder &builder, TermReader &reader, const Index &index);

/// `x`, whose axes have the digits `from`, with those of `to`. It repeats along a digit that it
/// lacks. Of one that `to` lacks, only the fixed value stays, or else 0. A mistake is the
/// builder's.
Tensor arrange(Tensor x, TermReader &reader, Index from, const Index &to);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_ARRANGE_H
