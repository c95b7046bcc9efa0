// Hands the writers, which come after lib/Expand, to its profiles.

#include "Formats.h"

using namespace gk;

static llvm::SmallVector<const Format *> getFormats() { return {}; }

llvm::Expected<Target> gk::loadTarget(llvm::StringRef nameOrPath) {
  return Target::load(nameOrPath, getFormats());
}
