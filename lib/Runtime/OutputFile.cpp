// Writes under a temporary name, and then renames.

#include "Runtime/OutputFile.h"

#include "gk/Runtime/Array.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gk {

OutputFile::OutputFile(std::filesystem::path path) : given(std::move(path)) {
  struct stat old = {};
  bool exists = stat(given.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || !given.has_filename()))
    fail(errno);
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor = open(given.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // Renaming would replace a read-only file, and a symbolic link rather than its target.
    if (exists && access(given.c_str(), W_OK) != 0)
      fail(errno);
    std::error_code error;
    destination = std::filesystem::weakly_canonical(given, error);
    if (error)
      fail(error.value());
    temporary = destination.parent_path() / (".gk-" + std::to_string(std::random_device()()));
    descriptor = open(temporary.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL,
                      exists ? old.st_mode & 0777 : 0666);
  }
  if (descriptor < 0)
    fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor >= 0)
    close(descriptor);
  if (!temporary.empty())
    unlink(temporary.c_str());
}

void OutputFile::write(std::string_view bytes) {
  constexpr size_t largestWrite = 1 << 30;
  while (!bytes.empty()) {
    ssize_t written = ::write(descriptor, bytes.data(), std::min(bytes.size(), largestWrite));
    if (written >= 0)
      bytes.remove_prefix(written);
    else if (errno != EINTR)
      fail(errno);
  }
}

void OutputFile::commit() {
  if (close(std::exchange(descriptor, -1)) != 0 ||
      (!temporary.empty() && std::rename(temporary.c_str(), destination.c_str()) != 0))
    fail(errno);
  temporary.clear();
}

void OutputFile::fail(int code) const {
  throw RuntimeError(given.string() + ": cannot write: " + std::generic_category().message(code));
}

} // namespace gk
