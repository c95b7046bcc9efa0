// Writes under a temporary name, and then renames.

#include "Runtime/OutputFile.h"

#include "gk/Runtime/Array.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gk {

namespace fs = std::filesystem;

static fs::path makeNameBeside(const fs::path &path) {
  std::random_device random;
  return path.parent_path() / (".gk-" + std::to_string(uint64_t{random()} << 32 | random()));
}

/// The last link's target need not exist. `stat` has shown that the links do not loop.
static fs::path followLinks(fs::path path) {
  std::error_code isNoLink;
  while (true) {
    fs::path target = fs::read_symlink(path, isNoLink);
    if (isNoLink)
      return path;
    path = path.parent_path() / target;
  }
}

/// Renaming over such a file would lose what the shell has put there, and all that is printed.
static int findStandardStream(const struct stat &file) {
  for (int stream : {STDOUT_FILENO, STDERR_FILENO})
    if (struct stat own = {}; fstat(stream, &own) == 0)
      if (own.st_dev == file.st_dev && own.st_ino == file.st_ino)
        return stream;
  return -1;
}

OutputFile::OutputFile(fs::path path) : given(std::move(path)) {
  struct stat old = {};
  bool exists = stat(given.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || !given.has_filename()))
    fail(errno);
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor = open(given.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (int stream = exists ? findStandardStream(old) : -1; stream >= 0) {
    descriptor = fcntl(stream, F_DUPFD_CLOEXEC, 0);
  } else {
    // Renaming would replace a read-only file, and a symbolic link rather than its target.
    if (exists && access(given.c_str(), W_OK) != 0)
      fail(errno);
    destination = followLinks(given);
    temporary = makeNameBeside(destination);
    descriptor =
        open(temporary.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, exists ? 0600 : 0666);
    if (exists && descriptor >= 0) {
      // Anyone may keep a group of theirs, but only root another's ownership.
      std::ignore = fchown(descriptor, static_cast<uid_t>(-1), old.st_gid);
      fchmod(descriptor, old.st_mode & 0777);
      std::ignore = fchown(descriptor, old.st_uid, static_cast<gid_t>(-1));
    }
  }
  if (descriptor < 0)
    fail(errno);
}

OutputFile::~OutputFile() {
  if (descriptor >= 0)
    ::close(descriptor);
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

void OutputFile::close() {
  if (descriptor >= 0 && ::close(std::exchange(descriptor, -1)) != 0)
    fail(errno);
}

void OutputFile::commit() {
  close();
  if (!temporary.empty() && std::rename(temporary.c_str(), destination.c_str()) != 0)
    fail(errno);
  temporary.clear();
}

namespace {
/// A path whose file has been moved aside, if it had one.
struct Vacancy {
  explicit Vacancy(const fs::path &path) : path(path), backup(makeNameBeside(path)) {
    if (std::rename(path.c_str(), backup.c_str()) == 0)
      return;
    if (int code = errno; code != ENOENT)
      throw RuntimeError(path.string() +
                         ": cannot replace: " + std::generic_category().message(code));
    backup.clear();
  }

  void undo() const {
    if (backup.empty())
      unlink(path.c_str());
    else
      std::ignore = std::rename(backup.c_str(), path.c_str());
  }

  fs::path path, backup;
};
} // namespace

void OutputFile::commitAll(std::span<OutputFile *const> files, std::span<const fs::path> outdated) {
  for (OutputFile *file : files)
    file->close();
  std::vector<Vacancy> vacancies;
  try {
    for (const fs::path &path : outdated)
      vacancies.emplace_back(path);
    for (OutputFile *file : files) {
      // Nothing can fail after the last.
      if (!file->temporary.empty() && file != files.back())
        vacancies.emplace_back(file->destination);
      file->commit();
    }
  } catch (const RuntimeError &) {
    std::for_each(vacancies.rbegin(), vacancies.rend(), [](const Vacancy &last) { last.undo(); });
    throw;
  }
  for (const Vacancy &vacancy : vacancies)
    if (!vacancy.backup.empty())
      unlink(vacancy.backup.c_str());
}

void OutputFile::fail(int code, const std::string &step) const {
  throw RuntimeError(given.string() + ": cannot write: " + std::generic_category().message(code) +
                     (step.empty() ? "" : ", in the temporary file " + step));
}

} // namespace gk
