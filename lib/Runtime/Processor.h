// What code needs of the processor that runs it.

#ifndef GK_LIB_RUNTIME_PROCESSOR_H
#define GK_LIB_RUNTIME_PROCESSOR_H

#include <optional>
#include <string>
#include <vector>

namespace gk {

struct Processor {
  /// Why this host cannot run the code, if it cannot.
  std::optional<std::string> findObstacle() const;

  /// LLVM's names, for messages.
  std::string triple, cpu;
  /// The architecture and the format of object files, which stands for the calling convention, as
  /// in "x86_64 elf".
  std::string platform;
  /// Names from Extensions.h.
  std::vector<std::string> extensions;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_PROCESSOR_H
