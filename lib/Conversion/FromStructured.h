// The expander of linalg's structured ops, named or generic.

#ifndef GK_LIB_CONVERSION_FROMSTRUCTURED_H
#define GK_LIB_CONVERSION_FROMSTRUCTURED_H

#include "gk/Expand/Registry.h"

namespace gk {

Expansion expandStructured(mlir::Operation *op, Emitter &emit);

} // namespace gk

#endif // GK_LIB_CONVERSION_FROMSTRUCTURED_H
