#ifndef GK_DIALECT_ATTRIBUTES_TD
#define GK_DIALECT_ATTRIBUTES_TD

// One file, because TableGen writes one parser for all the attributes that it sees.
include "gk/Dialect/BufferAttrs.td"
include "gk/Dialect/ContractionAttrs.td"
include "gk/Dialect/ScheduleAttrs.td"

#endif // GK_DIALECT_ATTRIBUTES_TD
