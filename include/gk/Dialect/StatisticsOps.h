// Means and variances, and the gradients that are given them.

#ifndef GK_DIALECT_STATISTICSOPS_H
#define GK_DIALECT_STATISTICSOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/StatisticsOps.h.inc"

#endif // GK_DIALECT_STATISTICSOPS_H
