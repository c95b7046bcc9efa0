// Target profiles: what a back end can run.

#ifndef GK_LIB_EXPAND_TARGET_TARGET_H
#define GK_LIB_EXPAND_TARGET_TARGET_H

#include "Profile.h"

#include "llvm/Support/Error.h"

#include <memory>

namespace gk {

/// A parsed target profile, cheap to copy. docs/targets.md describes the format.
class Target {
public:
  /// The `cpu` profile.
  Target() = default;

  /// A built-in profile, or else the profile in the file of that name.
  static llvm::Expected<Target> load(llvm::StringRef nameOrPath);
  /// Errors begin with `source`, which is also the name of a profile that states none.
  static llvm::Expected<Target> parse(llvm::StringRef json, llvm::StringRef source);
  /// The target that runs what the writer of a format can emit.
  static Target forWriter(llvm::StringRef format, WriterTest test);
  static llvm::SmallVector<llvm::StringRef> getBuiltinNames();

  const Profile &getProfile() const;
  llvm::StringRef getName() const { return getProfile().name; }
  /// One for each entry of the profile that can never apply.
  llvm::ArrayRef<std::string> getWarnings() const { return getProfile().warnings; }
  /// Whether this is the built-in `cpu` profile, whose output the code generator takes as it is.
  bool isCpu() const { return !profile; }

private:
  explicit Target(Profile read) : profile(std::make_shared<const Profile>(std::move(read))) {}

  std::shared_ptr<const Profile> profile;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_TARGET_H
