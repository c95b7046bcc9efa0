// Refuses what this process has no memory for.

#ifndef GK_LIB_RUNTIME_MEMORY_H
#define GK_LIB_RUNTIME_MEMORY_H

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string_view>

namespace gk {

/// Throws, naming `purpose`, if the machine, the control group or `ulimit` allows less than
/// `bytes`. The system would often grant such a request, and kill the process when it came to use
/// it.
void checkFitsInMemory(int64_t bytes, std::string_view purpose);
/// The same as a question.
bool fitsInMemory(int64_t bytes) noexcept;

/// The lowest limit of the `groups`, listed as in /proc/self/cgroup and mounted at `root`.
int64_t readGroupMemoryLimit(std::istream &groups, const std::filesystem::path &root);

} // namespace gk

#endif // GK_LIB_RUNTIME_MEMORY_H
