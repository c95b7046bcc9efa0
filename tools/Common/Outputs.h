// The files that a program writes. Failure is a `RuntimeError`.

#ifndef GK_TOOLS_COMMON_OUTPUTS_H
#define GK_TOOLS_COMMON_OUTPUTS_H

#include "Runtime/OutputFile.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <deque>
#include <vector>

namespace gk::tool {

/// Files that change together or not at all, even if a signal ends the program.
class Outputs {
public:
  /// `sources` are files that the program reads, which no output may replace.
  explicit Outputs(std::vector<std::string> sources = {}) : sources(std::move(sources)) {}

  /// One more source, which is found only while reading. Fails if an output names it.
  void addSource(const std::string &source);
  /// Fails if `add` would refuse the path as a source.
  void checkIsNoSource(const std::filesystem::path &path) const;
  OutputFile &add(const std::filesystem::path &path);
  /// Has `commit` delete a file.
  void remove(const std::filesystem::path &path);
  void commit();

private:
  std::vector<std::string> sources;
  std::deque<OutputFile> files;
  std::vector<std::filesystem::path> outdated;
};

/// Writes into `file` what `write` prints.
void printTo(OutputFile &file, llvm::function_ref<void(llvm::raw_fd_ostream &)> write);

/// Fails if anything that was printed is lost.
void flushStandardOutput();

/// The first bytes of a plain file, by which a program knows its own. Empty if there is nothing to
/// lose: no file, a device or a pipe.
std::string readOpening(const std::filesystem::path &path);

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_OUTPUTS_H
