// Any bytes are either an array whose every element can be read, or a RuntimeError.

#include "Runtime/Npy.h"

#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::istringstream stream(std::string(data, data + size));
  try {
    gk::readNpy(stream).clone();
  } catch (const gk::RuntimeError &) {
    return 0;
  }
  return 0;
}
