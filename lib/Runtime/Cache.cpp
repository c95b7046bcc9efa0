// An entry is a saved model, and its time of change says when it was last used.

#include "Cache.h"

#include "ModelFile.h"

#include <algorithm>
#include <charconv>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace gk {

namespace fs = std::filesystem;

static std::string_view readVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

static uint64_t readCacheLimit() {
  std::string text(readVariable("GK_CACHE_MB"));
  uint32_t megabytes = 4096;
  const char *end = text.data() + text.size();
  if (auto [rest, error] = std::from_chars(text.data(), end, megabytes);
      !text.empty() && (error != std::errc() || rest != end))
    throw RuntimeError("GK_CACHE_MB is '" + text +
                       "', but must be a number of megabytes, or 0 for no cache");
  return uint64_t{megabytes} << 20;
}

/// Entries are code, and hold the user's weights.
static bool makePrivateFolder(const fs::path &folder) {
  fs::path part;
  for (const fs::path &name : folder)
    mkdir((part /= name).c_str(), 0700);
  struct stat status = {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & 0077) == 0;
}

std::optional<Cache> Cache::open() {
  uint64_t mostBytes = readCacheLimit();
  fs::path root = readVariable("XDG_CACHE_HOME");
  if (!root.is_absolute())
    root = fs::path(readVariable("HOME")) / ".cache";
  fs::path folder = root / "graphkernel" / "compiled";
  if (mostBytes == 0 || !root.is_absolute() || !makePrivateFolder(folder))
    return std::nullopt;
  return Cache(folder, mostBytes);
}

std::shared_ptr<const LoadedModel> Cache::find(const std::string &key) const {
  fs::path path = folder / key;
  if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) != 0 && errno == ENOENT)
    return nullptr;
  try {
    return loadSavedModel(path, key);
  } catch (const RuntimeError &) {
    unlink(path.c_str());
    return nullptr;
  }
}

// What a killed writer has left counts as an entry, and so goes in its turn.
void Cache::shrinkTo(uint64_t bytes) const {
  // Each store lists them all.
  constexpr size_t mostEntries = 2000;
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
    std::error_code isGone;
    if (uint64_t size = entry.file_size(isGone); !isGone)
      entries.emplace_back(entry.last_write_time(isGone), size, entry.path());
  }
  std::ranges::sort(entries, std::greater());
  uint64_t total = 0;
  for (size_t count = 0; const auto &[time, size, path] : entries)
    if (total += size; total > bytes || ++count >= mostEntries)
      unlink(path.c_str());
}

void Cache::store(const std::string &key, const CompiledModel &model) const {
  uint64_t bytes = countSavedBytes(model);
  // Passing the second limit would end the process.
  if (rlimit limit = {};
      bytes > mostBytes || getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur)
    return;
  try {
    shrinkTo(mostBytes - bytes);
    if (fs::space(folder).available < 2 * bytes)
      return;
    OutputFile file(folder / key);
    writeSavedModel(model, file, key);
    file.commit();
  } catch (const std::runtime_error &) { // NOLINT(bugprone-empty-catch): the model works anyway.
  }
}

} // namespace gk
