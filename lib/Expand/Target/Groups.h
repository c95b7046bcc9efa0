// The groups of ops that a profile of version 1 can name.

#ifndef GK_LIB_EXPAND_TARGET_GROUPS_H
#define GK_LIB_EXPAND_TARGET_GROUPS_H

#include "llvm/ADT/StringRef.h"

namespace gk {

/// Keys of `Profile::ops` that stand for many ops.
inline constexpr llvm::StringLiteral primitivesGroup = "primitives";
inline constexpr llvm::StringLiteral elementwiseGroup = "elementwise";

bool isInElementwiseGroup(llvm::StringRef opName);
/// The elementwise ops are in this group too.
bool isInPrimitivesGroup(llvm::StringRef opName);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_GROUPS_H
