// The base of the passes that take `machineOptions`.

#ifndef GK_PASSES_MACHINEPASS_H
#define GK_PASSES_MACHINEPASS_H

#include "Nest/Machine.h"

#include "mlir/IR/Diagnostics.h"

namespace gk {

template <typename Base>
struct MachinePass : Base {
  using Base::Base;

  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    if (llvm::Error error = Machine::get(this->cpu, this->triple).moveInto(machine))
      return emitError(mlir::UnknownLoc::get(context), llvm::toString(std::move(error)));
    return mlir::success();
  }

  Machine machine;
};

} // namespace gk

#endif // GK_PASSES_MACHINEPASS_H
