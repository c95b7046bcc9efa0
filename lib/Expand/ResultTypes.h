// The types that templates give to an op whose source declares none.

#ifndef GK_LIB_EXPAND_RESULTTYPES_H
#define GK_LIB_EXPAND_RESULTTYPES_H

#include "gk/Expand/Registry.h"

namespace gk {

/// The result types of the first template that takes a `gk.opaque` of that name, with these
/// operands and attributes, which may be null. Otherwise, why none does.
llvm::Expected<llvm::SmallVector<mlir::RankedTensorType>>
inferResultTypes(const ExpanderRegistry &registry, llvm::StringRef name, mlir::ValueRange operands,
                 mlir::DictionaryAttr attributes, mlir::Location location);

} // namespace gk

#endif // GK_LIB_EXPAND_RESULTTYPES_H
