// What a signal does to a program that is writing files.

#ifndef GK_TOOLS_COMMON_SIGNALS_H
#define GK_TOOLS_COMMON_SIGNALS_H

#include "llvm/Support/InitLLVM.h"

#include <csignal>
#include <optional>
#include <utility>
#include <vector>

#include <sys/types.h>

namespace gk::tool {

/// `InitLLVM`, except that what the caller ignores, as nohup does, stays ignored. LLVM would remove
/// the unfinished files and then let the program go on. A write past `ulimit -f` fails like any.
class InitProgram {
public:
  InitProgram(int &argc, char **&argv);

private:
  std::optional<llvm::InitLLVM> llvm;
};

/// While this lives, a signal that would end the program waits.
class DeferredSignals {
public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals &) = delete;
  DeferredSignals &operator=(const DeferredSignals &) = delete;
  ~DeferredSignals();

  /// Has such a signal kill a group of processes at once, or with 0 none.
  void setVictim(pid_t group);

private:
  std::vector<std::pair<int, struct sigaction>> previous;
};

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_SIGNALS_H
