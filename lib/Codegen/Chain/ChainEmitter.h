// Emits `#gk.chain`.

#ifndef GK_LIB_CODEGEN_CHAIN_CHAINEMITTER_H
#define GK_LIB_CODEGEN_CHAIN_CHAINEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Chain/ChainStep.h"

namespace gk {

class ChainEmitter : public StepEmitter {
public:
  using Factory = std::unique_ptr<StepEmitter> (*)(const KernelStep &, const KernelPlan &);

  /// `createInner` gives the emitters of a tile's steps.
  ChainEmitter(const ChainStep &step, const KernelPlan &plan, Factory createInner)
      : StepEmitter(step, plan), step(step), createInner(createInner) {}

  Tiling divide(Code &code) const override;

private:
  void emitUnit(Code &code, const Box &unit) const override;

  const ChainStep &step;
  Factory createInner;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_CHAIN_CHAINEMITTER_H
