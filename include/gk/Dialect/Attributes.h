// The attributes in which passes write down their decisions.

#ifndef GK_DIALECT_ATTRIBUTES_H
#define GK_DIALECT_ATTRIBUTES_H

#include "gk/Dialect/Dialect.h"
#include "gk/Dialect/Place.h"
#include "gk/Dialect/TileShape.h"
#include "gk/Dialect/Versions.h"

#define GET_ATTRDEF_CLASSES
#include "gk/Dialect/Attributes.h.inc"

#endif // GK_DIALECT_ATTRIBUTES_H
