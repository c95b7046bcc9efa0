// The attributes of an op that a template expands.

#ifndef GK_LIB_EXPAND_TEMPLATEATTRIBUTES_H
#define GK_LIB_EXPAND_TEMPLATEATTRIBUTES_H

#include "mlir/IR/Operation.h"

namespace gk::templates {

/// All that a template may read, wherever the op keeps them.
mlir::NamedAttrList getAttributes(mlir::Operation *op);
/// Those of them that may change the op's results, and do not have the op's default value.
llvm::SmallVector<mlir::NamedAttribute> findSettings(mlir::Operation *op);

int64_t toInteger(mlir::Attribute number);
double toReal(mlir::Attribute number);
/// Numbers and lists of them compare by value, whatever their types. A unit attribute is true.
bool isSameValue(mlir::Attribute lhs, mlir::Attribute rhs);

/// `source` in the form of `placeholder`, or null if it has none such.
mlir::Attribute convertLike(mlir::Attribute placeholder, mlir::Attribute source);
/// A tensor of the numbers in `attribute`, or null if it holds something else.
mlir::ElementsAttr toElements(mlir::Attribute attribute);

} // namespace gk::templates

#endif // GK_LIB_EXPAND_TEMPLATEATTRIBUTES_H
