// Composite arithmetic: elementwise formulas, and the parts of complex numbers.

#ifndef GK_DIALECT_ARITHMETICOPS_H
#define GK_DIALECT_ARITHMETICOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/ArithmeticOps.h.inc"

#endif // GK_DIALECT_ARITHMETICOPS_H
