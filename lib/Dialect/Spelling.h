// The one wording for a name that nothing has.

#ifndef GK_LIB_DIALECT_SPELLING_H
#define GK_LIB_DIALECT_SPELLING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

namespace gk {

/// "unknown <kind> '<name>'; did you mean '<the nearest of valid>'?"
inline std::string describeUnknown(const llvm::Twine &kind, llvm::StringRef name,
                                   llvm::ArrayRef<llvm::StringRef> valid) {
  std::string message = ("unknown " + kind + " '" + name + "'").str();
  if (valid.empty())
    return message;
  // A missing dialect prefix is the commonest slip, and costs nothing.
  auto distance = [typed = name.take_front(64)](llvm::StringRef other) {
    return std::min(typed.edit_distance_insensitive(other),
                    typed.edit_distance_insensitive(other.substr(other.find('.') + 1)));
  };
  llvm::StringRef nearest =
      *llvm::min_element(valid, [&](llvm::StringRef lhs, llvm::StringRef rhs) {
        return distance(lhs) < distance(rhs);
      });
  return (message + "; did you mean '" + nearest + "'?").str();
}

} // namespace gk

#endif // GK_LIB_DIALECT_SPELLING_H
