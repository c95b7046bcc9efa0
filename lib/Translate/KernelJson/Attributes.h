// The attributes that no rule needs: hints for other back ends, and what the tensors say already.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_ATTRIBUTES_H
#define GK_LIB_TRANSLATE_KERNELJSON_ATTRIBUTES_H

#include "JsonOp.h"

namespace gk::kernel_json {

/// Removes the op's attributes that have no effect on its results.
void dropHints(JsonOp &op);

/// Checks the attributes and operands that name an element type against the op's tensors.
void checkNamedTypes(JsonOp &op);

/// Checks an integer, or a list of them, that restates what the rule knows.
void checkRestated(JsonOp &op, llvm::StringRef name, ShapeRef actual);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_ATTRIBUTES_H
