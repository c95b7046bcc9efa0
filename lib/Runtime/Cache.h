// The folder of compiled models that all of a user's processes share.

#ifndef GK_LIB_RUNTIME_CACHE_H
#define GK_LIB_RUNTIME_CACHE_H

#include "LoadedModel.h"

#include <filesystem>

namespace gk {

/// It needs no lock: an entry appears by a rename, is checked when it is read, and stays mapped
/// after it is deleted. No fault of the disk makes it throw.
class Cache {
public:
  /// Nothing if GK_CACHE_MB is 0, or if there can be no folder that is this user's alone. It throws
  /// if that variable is no number.
  static std::optional<Cache> open();

  /// Null unless the entry is there and whole. A key can be part of a file's name.
  std::shared_ptr<const LoadedModel> find(const std::string &key) const;
  /// Makes room by deleting the entries that were used longest ago.
  void store(const std::string &key, const CompiledModel &model) const;

private:
  Cache(std::filesystem::path folder, uint64_t mostBytes)
      : folder(std::move(folder)), mostBytes(mostBytes) {}

  void shrinkTo(uint64_t bytes) const;

  std::filesystem::path folder;
  uint64_t mostBytes;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_CACHE_H
