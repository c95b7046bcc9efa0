// Reads target profiles from JSON. docs/targets.md describes the format.

#ifndef GK_LIB_EXPAND_TARGET_PROFILEREADER_H
#define GK_LIB_EXPAND_TARGET_PROFILEREADER_H

#include "Profile.h"

#include "llvm/Support/Error.h"

namespace gk {

/// Errors begin with `source`, which is also the name of a profile that states none.
llvm::Expected<Profile> readProfile(llvm::StringRef json, llvm::StringRef source);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_PROFILEREADER_H
