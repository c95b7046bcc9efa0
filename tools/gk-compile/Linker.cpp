// A C compiler starts more programs, which make more files. So it gets a group of processes and a
// temporary folder of its own, neither of which LLVM's ExecuteAndWait can give.

#include "Linker.h"

#include "Common/Outputs.h"
#include "Common/Signals.h"
#include "Common/Tool.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <fstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" char **environ;

namespace gk::tool {

constexpr llvm::StringLiteral linkerAdvice =
    "--linker must name a C compiler for the target, such as aarch64-linux-gnu-gcc";

Linker::Linker(std::string given) : name(std::move(given)) {
  if (!name.empty())
    if (llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name))
      program = *found;
  if (program.empty())
    fail("cannot find '" + name + "': " + linkerAdvice);
}

/// Returns whether the command succeeded. All that it prints goes to `log`.
static bool runInGroup(std::vector<std::string> command, const std::string &log,
                       DeferredSignals &signals) {
  std::vector<char *> arguments(command.size() + 1);
  llvm::transform(command, arguments.begin(), [](std::string &word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, log.c_str(), O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail("cannot run '" + command[0] + "': " + std::generic_category().message(error));
  signals.setVictim(child);
  int status = 0;
  bool hasEnded = waitpid(child, &status, 0) == child;
  signals.setVictim(0);
  return hasEnded && status == 0;
}

/// The library stays open after its folder has gone.
static std::ifstream runLinker(const std::string &name, const std::string &program,
                               const std::string &object, const OutputFile &library) {
  DeferredSignals signals;
  llvm::SmallString<64> folder;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("gk", folder))
    fail("cannot create a temporary folder: " + error.message());
  llvm::scope_exit removeFolder([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  setenv("TMPDIR", folder.c_str(), /*overwrite=*/1);
  setenv("LC_ALL", "C", /*overwrite=*/1); // Its messages are searched below.
  std::string linked = (folder + "/linked.so").str(), log = (folder + "/log").str();
  if (!runInGroup({program, "-shared", object, "-o", linked, "-lm"}, log, signals)) {
    std::string said = readOpening(log);
    for (int code : {EFBIG, ENOSPC, EDQUOT})
      if (llvm::StringRef(said).contains(std::generic_category().message(code)))
        library.fail(code);
    fail("'" + name + "' could not link: " + linkerAdvice + "\n" + llvm::StringRef(said).rtrim());
  }
  return std::ifstream(linked, std::ios::binary);
}

void Linker::link(const std::string &object, OutputFile &library) const {
  std::ifstream file = runLinker(name, program, object, library);
  // In pieces, since the weights are in memory already.
  for (std::string piece(1 << 20, '\0'); file.read(piece.data(), std::ssize(piece)).gcount() > 0;)
    library.write({piece.data(), static_cast<size_t>(file.gcount())});
  if (!file.eof())
    fail("cannot read the library that '" + name + "' was to write");
}

} // namespace gk::tool
