// The families of ops, and the attributes. Each one's .cpp file defines how it joins the dialect.

#ifndef GK_LIB_DIALECT_FAMILIES_H
#define GK_LIB_DIALECT_FAMILIES_H

#include "gk/Dialect/Dialect.h"

#define GK_FOR_EACH_FAMILY(X)                                                                      \
  X(Activation)                                                                                    \
  X(Arithmetic)                                                                                    \
  X(Attribute)                                                                                     \
  X(Bit)                                                                                           \
  X(Code)                                                                                          \
  X(Block)                                                                                         \
  X(Combining)                                                                                     \
  X(Convolution)                                                                                   \
  X(Elementwise)                                                                                   \
  X(Gradient)                                                                                      \
  X(Indexing)                                                                                      \
  X(Kernel)                                                                                        \
  X(Layer)                                                                                         \
  X(Layout)                                                                                        \
  X(Lookup)                                                                                        \
  X(Loss)                                                                                          \
  X(Norm)                                                                                          \
  X(Optimizer)                                                                                     \
  X(Packing)                                                                                       \
  X(Patch)                                                                                         \
  X(Pool)                                                                                          \
  X(Quant)                                                                                         \
  X(Random)                                                                                        \
  X(Recurrence)                                                                                    \
  X(Reduction)                                                                                     \
  X(Resample)                                                                                      \
  X(Selection)                                                                                     \
  X(Sequence)                                                                                      \
  X(Shape)                                                                                         \
  X(Signal)                                                                                        \
  X(Size)                                                                                          \
  X(Sorting)                                                                                       \
  X(Statistics)                                                                                    \
  X(Training)                                                                                      \
  X(View)

namespace gk {
#define GK_DECLARE_FAMILY(Name)                                                                    \
  struct Name##Family;                                                                             \
  template <>                                                                                      \
  void GkDialect::addFamily<Name##Family>();
GK_FOR_EACH_FAMILY(GK_DECLARE_FAMILY)
#undef GK_DECLARE_FAMILY
} // namespace gk

#endif // GK_LIB_DIALECT_FAMILIES_H
