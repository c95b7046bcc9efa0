// The tables of rules, one for each family of ops.

#ifndef GK_LIB_CONVERSION_TOSA_FAMILIES_H
#define GK_LIB_CONVERSION_TOSA_FAMILIES_H

#include "Writer.h"

namespace gk::tosa_export {

using Rows = std::vector<std::pair<llvm::StringRef, Rule>>;

Rows listElementwiseRules();
Rows listLayerRules();
Rows listShapeRules();

} // namespace gk::tosa_export

#endif // GK_LIB_CONVERSION_TOSA_FAMILIES_H
