// The flags that turn on `LDBG()` and `LLVM_DEBUG`.

#ifndef GK_TOOLS_COMMON_DEBUGFLAGS_H
#define GK_TOOLS_COMMON_DEBUGFLAGS_H

namespace gk::tool {

/// Adds --debug and --debug-only, which LLVM itself offers only if it was built with assertions.
/// With NDEBUG our code has no logging, and this does nothing.
void registerDebugFlags();

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_DEBUGFLAGS_H
