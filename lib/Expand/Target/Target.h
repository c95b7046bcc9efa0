// Target profiles: what a back end can run.

#ifndef GK_LIB_EXPAND_TARGET_TARGET_H
#define GK_LIB_EXPAND_TARGET_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace gk {

struct Profile;

/// A parsed target profile, cheap to copy. docs/targets.md describes the format.
class Target {
public:
  /// The `cpu` profile.
  Target();

  /// A built-in profile, or else the profile in the file of that name.
  static llvm::Expected<Target> load(llvm::StringRef nameOrPath);
  /// Errors begin with `source`, which is also the name of a profile that states none.
  static llvm::Expected<Target> parse(llvm::StringRef json, llvm::StringRef source);
  static llvm::SmallVector<llvm::StringRef> getBuiltinNames();

  llvm::StringRef getName() const;
  /// One for each entry of the profile that can never apply.
  llvm::ArrayRef<std::string> getWarnings() const;
  /// Whether this is the built-in `cpu` profile, whose output the code generator takes as it is.
  bool isCpu() const { return !profile; }

private:
  friend const Profile &getProfile(const Target &target);

  std::shared_ptr<const Profile> profile;
};

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_TARGET_H
