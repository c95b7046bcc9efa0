// Shared libraries that add expanders to the tools.

#ifndef GK_EXPAND_PLUGIN_H
#define GK_EXPAND_PLUGIN_H

#include "gk/Expand/Registry.h"

/// What a plugin defines. It is called for each registry that the plugin is added to.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT void gkAddExpanders(gk::ExpanderRegistry &registry);

namespace gk {

/// Loads a plugin, for good, and lets it add its expanders. It must be built against this release,
/// and the program must export GraphKernel's symbols to it.
llvm::Error addPlugin(ExpanderRegistry &registry, llvm::StringRef path);

} // namespace gk

#endif // GK_EXPAND_PLUGIN_H
