// Refuses what this machine has no memory for.

#ifndef GK_LIB_RUNTIME_MEMORY_H
#define GK_LIB_RUNTIME_MEMORY_H

#include <cstdint>
#include <string_view>

namespace gk {

/// Throws, naming `purpose`, if this machine has less memory than `bytes`. The system would often
/// grant such a request, and kill the process when it came to use it.
void checkFitsInMemory(int64_t bytes, std::string_view purpose);

} // namespace gk

#endif // GK_LIB_RUNTIME_MEMORY_H
