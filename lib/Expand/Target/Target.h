// Target profiles: what a back end can run.

#ifndef GK_LIB_EXPAND_TARGET_TARGET_H
#define GK_LIB_EXPAND_TARGET_TARGET_H

#include "Format.h"

#include "llvm/Support/Error.h"

#include <memory>

namespace gk {

/// A parsed target profile, cheap to copy. docs/targets.md describes the format.
class Target {
public:
  /// The `cpu` profile.
  Target() = default;
  /// `format` is the one that the profile names, or null for gk.
  explicit Target(Profile read, const Format *format = nullptr)
      : profile(std::make_shared<const Profile>(std::move(read))), format(format) {}

  /// A built-in profile, or else the profile in the file of that name. It may name gk or one of
  /// `formats`.
  static llvm::Expected<Target> load(llvm::StringRef nameOrPath,
                                     llvm::ArrayRef<const Format *> formats = {});
  /// Errors begin with `source`, which is also the name of a profile that states none.
  static llvm::Expected<Target> parse(llvm::StringRef json, llvm::StringRef source,
                                      llvm::ArrayRef<const Format *> formats = {});
  /// The target that runs what the writer of a format can emit.
  static Target forWriter(llvm::StringRef format, WriterTest test);
  static llvm::SmallVector<llvm::StringRef> getBuiltinNames();

  const Profile &getProfile() const;
  const Format &getFormat() const;
  /// The same target, with a profile in the same format.
  Target withProfile(Profile other) const { return Target(std::move(other), format); }
  llvm::StringRef getName() const { return getProfile().name; }
  /// One for each entry of the profile that can never apply.
  llvm::ArrayRef<std::string> getWarnings() const { return getProfile().warnings; }
  /// Whether this is the built-in `cpu` profile, whose output the code generator takes as it is.
  bool isCpu() const { return !profile; }

private:
  std::shared_ptr<const Profile> profile;
  const Format *format = nullptr;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_TARGET_H
