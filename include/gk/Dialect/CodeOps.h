// Small numbers that are packed into bytes.

#ifndef GK_DIALECT_CODEOPS_H
#define GK_DIALECT_CODEOPS_H

#include "gk/Dialect/Composite.h"

#define GET_OP_CLASSES
#include "gk/Dialect/CodeOps.h.inc"

#endif // GK_DIALECT_CODEOPS_H
