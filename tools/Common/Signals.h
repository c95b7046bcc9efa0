// What a signal does to a program that is writing files.

#ifndef GK_TOOLS_COMMON_SIGNALS_H
#define GK_TOOLS_COMMON_SIGNALS_H

#include "Runtime/OutputFile.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <optional>
#include <vector>

namespace gk::tool {

/// `InitLLVM`, except that what the caller ignores, as nohup does, stays ignored. LLVM would remove
/// the unfinished files and then let the program go on.
class InitProgram {
public:
  InitProgram(int &argc, char **&argv) {
    std::vector<int> ignored;
    for (int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
      if (struct sigaction action; !sigaction(number, nullptr, &action))
        if (action.sa_handler == SIG_IGN)
          ignored.push_back(number);
    llvm.emplace(argc, argv);
    for (int number : ignored)
      std::ignore = std::signal(number, SIG_IGN);
  }

private:
  std::optional<llvm::InitLLVM> llvm;
};

/// Leaves nothing behind if a signal ends the program.
struct InterruptibleFile : OutputFile {
  explicit InterruptibleFile(const std::filesystem::path &path) : OutputFile(path) {
    llvm::sys::RemoveFileOnSignal(getTemporaryPath().native());
  }
};

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_SIGNALS_H
