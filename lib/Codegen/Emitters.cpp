// One line for each kind of step.

#include "Emitters.h"

#include "Chain/ChainEmitter.h"
#include "Contraction/ContractionEmitter.h"
#include "Map/MapEmitter.h"
#include "Map/TileEmitter.h"
#include "Reduction/ReductionEmitter.h"
#include "Reduction/WindowEmitter.h"
#include "Scan/ScanEmitter.h"
#include "Scatter/CrowdedRows.h"
#include "Sort/SortEmitter.h"

using namespace mlir;
using namespace gk;

static std::unique_ptr<StepEmitter> createScatterEmitter(const ScatterStep &step,
                                                         const KernelPlan &plan) {
  if (step.job == ScatterStep::Job::Update)
    return std::make_unique<ScatterEmitter>(step, plan);
  if (step.job == ScatterStep::Job::UpdateAllWide)
    return std::make_unique<AllRowsWide>(step, plan);
  return createCrowdedRowsEmitter(step, plan);
}

std::unique_ptr<StepEmitter> gk::createEmitter(const KernelStep &step, const KernelPlan &plan) {
  switch (step.kind) {
  case KernelStep::Kind::Map:
    return std::make_unique<MapEmitter>(cast<MapStep>(step), plan);
  case KernelStep::Kind::Tile:
    return std::make_unique<TileEmitter>(cast<TileStep>(step), plan);
  case KernelStep::Kind::Reduction:
    return std::make_unique<ReductionEmitter>(cast<ReductionStep>(step), plan);
  case KernelStep::Kind::Window:
    return std::make_unique<WindowEmitter>(cast<WindowStep>(step), plan);
  case KernelStep::Kind::Scan:
    return std::make_unique<ScanEmitter>(cast<ScanStep>(step), plan);
  case KernelStep::Kind::Scatter:
    return createScatterEmitter(cast<ScatterStep>(step), plan);
  case KernelStep::Kind::Sort:
    return std::make_unique<SortEmitter>(cast<SortStep>(step), plan);
  case KernelStep::Kind::Contraction:
    return createContractionEmitter(cast<ContractionStep>(step), plan);
  case KernelStep::Kind::Chain:
    return std::make_unique<ChainEmitter>(cast<ChainStep>(step), plan, createEmitter);
  }
  llvm_unreachable("every kind has an emitter");
}
