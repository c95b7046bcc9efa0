// Joins the runtime's output files to LLVM's streams and signal handlers.

#include "Common/Outputs.h"

#include "Common/Signals.h"
#include "gk/Runtime/Array.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Signals.h"

#include <fstream>

namespace gk::tool {

void Outputs::checkIsNoSource(const std::filesystem::path &path) const {
  std::error_code absent;
  for (const std::string &source : sources)
    if (std::filesystem::is_regular_file(path, absent) &&
        std::filesystem::equivalent(path, source, absent))
      throw RuntimeError(path.string() + ": cannot write: this command reads it, as " + source);
}

void Outputs::addSource(const std::string &source) {
  sources.push_back(source);
  for (const OutputFile &file : files)
    checkIsNoSource(file.getPath());
}

OutputFile &Outputs::add(const std::filesystem::path &path) {
  checkIsNoSource(path);
  OutputFile &file = files.emplace_back(path);
  if (!file.getTemporaryPath().empty())
    llvm::sys::RemoveFileOnSignal(file.getTemporaryPath().native());
  return file;
}

void Outputs::remove(const std::filesystem::path &path) {
  checkIsNoSource(path);
  outdated.push_back(path);
}

void Outputs::commit() {
  DeferredSignals signals;
  OutputFile::commitAll(llvm::to_vector(llvm::make_pointer_range(files)), outdated);
}

/// A stream that ends with an error ends the program.
static std::error_code flushAndTakeError(llvm::raw_fd_ostream &stream) {
  stream.flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

void printTo(OutputFile &file, llvm::function_ref<void(llvm::raw_fd_ostream &)> write) {
  llvm::raw_fd_ostream stream(file.getDescriptor(), /*shouldClose=*/false);
  write(stream);
  if (std::error_code error = flushAndTakeError(stream))
    file.fail(error.value());
}

void flushStandardOutput() {
  if (std::error_code error = flushAndTakeError(llvm::outs()))
    throw RuntimeError("standard output: cannot write: " + error.message());
}

std::string readOpening(const std::filesystem::path &path) {
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent))
    return "";
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw RuntimeError(path.string() + ": cannot read: " + std::generic_category().message(errno));
  std::string opening(1 << 16, '\0');
  opening.resize(file.read(opening.data(), std::ssize(opening)).gcount());
  return opening;
}

} // namespace gk::tool
