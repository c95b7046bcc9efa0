// The built-in registry.

#include "Expanders.h"

#include "Alternatives/Alternatives.h"

gk::ExpanderRegistry gk::ExpanderRegistry::builtin() {
  ExpanderRegistry registry;
  addActivationExpanders(registry);
  addArithmeticExpanders(registry);
  addAttentionExpanders(registry);
  addCodeExpanders(registry);
  addEinsumExpanders(registry);
  addGradientExpanders(registry);
  addLayerExpanders(registry);
  addLayoutExpanders(registry);
  addLookupExpanders(registry);
  addLossExpanders(registry);
  addNormExpanders(registry);
  addOptimizerExpanders(registry);
  addPatchExpanders(registry);
  addPoolExpanders(registry);
  addQuantExpanders(registry);
  addRandomExpanders(registry);
  addRecurrenceExpanders(registry);
  addReductionExpanders(registry);
  addResampleExpanders(registry);
  addResizeExpanders(registry);
  addSelectionExpanders(registry);
  addSequenceExpanders(registry);
  addShapeExpanders(registry);
  addSignalExpanders(registry);
  addStatisticsExpanders(registry);
  addSuppressionExpanders(registry);
  addTrainingExpanders(registry);
  addSpellings(registry);

  addMathPrimitiveExpanders(registry);
  addViewPrimitiveExpanders(registry);
  addComplexPrimitiveExpanders(registry);
  addMergedAxesExpanders(registry);
  addAlternatives(registry);
  return registry;
}
