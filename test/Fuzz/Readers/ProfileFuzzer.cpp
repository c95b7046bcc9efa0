// Any bytes are either a target profile or an error.

#include "Expand/Target/Target.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::StringRef json(reinterpret_cast<const char *>(data), size);
  llvm::consumeError(gk::Target::parse(json, "profile.json").takeError());
  return 0;
}
