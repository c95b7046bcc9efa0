// The attributes that no rule needs: hints for other back ends, and what the tensors say already.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_ATTRIBUTES_H
#define GK_LIB_TRANSLATE_KERNELJSON_ATTRIBUTES_H

#include "JsonOp.h"

namespace gk::kernel_json {

/// Removes the op's attributes that have no effect on its results.
void dropHints(JsonOp &op);

/// Checks the attributes and operands that name an element type against the op's tensors.
void checkNamedTypes(JsonOp &op);

/// The first of an attribute's names that the op uses, or else the first.
llvm::StringRef findSpelling(JsonOp &op, llvm::ArrayRef<llvm::StringRef> names);

/// A member of an enumeration, given as its word or as its place among `words`.
int64_t getCode(JsonOp &op, llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> words,
                int64_t fallback);

/// Checks an integer, or a list of them, that restates what the rule knows.
void checkRestated(JsonOp &op, llvm::StringRef name, ShapeRef actual);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_ATTRIBUTES_H
