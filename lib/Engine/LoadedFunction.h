// What an `Executable` holds.

#ifndef GK_LIB_ENGINE_LOADEDFUNCTION_H
#define GK_LIB_ENGINE_LOADEDFUNCTION_H

#include "LoweredFunction.h"
#include "gk/Runtime/ABI.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace gk::detail {

struct LoadedFunction {
  LoweredFunction function;
  std::vector<const void *> constants;
  std::unique_ptr<llvm::orc::LLJIT> jit;
  GkShapesFunction shapes = nullptr;
  GkRunFunction run = nullptr;
};

} // namespace gk::detail

#endif // GK_LIB_ENGINE_LOADEDFUNCTION_H
