// Finds how much memory this process may have.

#include "Memory.h"

#include "gk/Runtime/Error.h"

#include <algorithm>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

namespace gk {

int64_t readGroupMemoryLimit(std::istream &groups, const std::filesystem::path &root) {
  int64_t limit = INT64_MAX;
  // Each line is "ID:CONTROLLERS:PATH", with no controllers in version 2.
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (!controllers.empty() && controllers != "memory")
      continue;
    // Every enclosing group's limit holds too.
    std::filesystem::path folder = root / controllers;
    for (const std::filesystem::path &part : std::filesystem::path(group)) {
      folder /= part.relative_path();
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (int64_t bytes = 0; file >> bytes)
        limit = std::min(limit, bytes);
    }
  }
  return limit;
}

void checkFitsInMemory(int64_t bytes, std::string_view purpose) {
  // Asking would cost more than such an allocation.
  if (bytes < (1 << 20))
    return;
  auto check = [&](uint64_t limit, const char *holder) {
    if (static_cast<uint64_t>(bytes) > limit)
      throw RuntimeError("cannot allocate " + std::to_string(bytes) + " bytes for " +
                         std::string(purpose) + ": " + holder + std::to_string(limit));
  };
  static const int64_t machine = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  check(machine, "this machine has ");
  static const int64_t group = [] {
    std::ifstream groups("/proc/self/cgroup");
    return readGroupMemoryLimit(groups, "/sys/fs/cgroup");
  }();
  check(group, "the memory limit of this control group is ");
  for (auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit limit = {}; getrlimit(resource, &limit) == 0)
      check(limit.rlim_cur, "the memory limit of this process is ");
}

bool fitsInMemory(int64_t bytes) noexcept {
  try {
    checkFitsInMemory(bytes, "");
    return true;
  } catch (const std::exception &) {
    return false;
  }
}

} // namespace gk
