#ifndef GK_DIALECT_SCHEDULEATTRS_TD
#define GK_DIALECT_SCHEDULEATTRS_TD

include "gk/Dialect/Base.td"

def Gk_MapAttr : Gk_Attr<"Map", "map"> {
  let summary = "Loops with no reduction, in vectors along the innermost axes";
  let parameters = (ins "int64_t":$lanes);
}

#endif // GK_DIALECT_SCHEDULEATTRS_TD
