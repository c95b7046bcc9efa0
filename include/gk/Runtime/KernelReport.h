// What the compiler says of a kernel.

#ifndef GK_RUNTIME_KERNELREPORT_H
#define GK_RUNTIME_KERNELREPORT_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gk {

/// One launch, as `gk-run --explain` shows it. The wording may change between releases.
struct KernelReport {
  std::string ops, schedule;
  int64_t lanes = 1;
  /// What it reads and writes, unless that depends on dynamic sizes.
  std::optional<int64_t> bytes;
  /// Why it ends where it does.
  std::vector<std::string> boundaries;
  /// The part of `bytes` that is constants.
  int64_t constantBytes = 0;
  /// Its arithmetic, unless that depends on dynamic sizes. A multiply and an add count as two.
  std::optional<int64_t> operations;
};

} // namespace gk

#endif // GK_RUNTIME_KERNELREPORT_H
