// Widens a profile, and spells the change.

#ifndef GK_LIB_EXPAND_TARGET_AMENDMENT_H
#define GK_LIB_EXPAND_TARGET_AMENDMENT_H

#include "Profile.h"

namespace gk {

/// Widens `profile` just enough that nothing has this violation, which is not `Unwritable`.
void amend(Profile &profile, const Violation &violation, mlir::MLIRContext *context);

/// The JSON merge patch that turns a profile into an amended one.
std::string spellAmendments(const Profile &before, const Profile &after);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_AMENDMENT_H
