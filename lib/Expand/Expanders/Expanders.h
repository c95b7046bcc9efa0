// The families of built-in expanders.

#ifndef GK_LIB_EXPAND_EXPANDERS_EXPANDERS_H
#define GK_LIB_EXPAND_EXPANDERS_EXPANDERS_H

#include "gk/Expand/Registry.h"

namespace gk {

// For composite ops.
void addActivationExpanders(ExpanderRegistry &registry);
void addArithmeticExpanders(ExpanderRegistry &registry);
void addAttentionExpanders(ExpanderRegistry &registry);
void addCodeExpanders(ExpanderRegistry &registry);
void addEinsumExpanders(ExpanderRegistry &registry);
void addGradientExpanders(ExpanderRegistry &registry);
void addLayerExpanders(ExpanderRegistry &registry);
void addLayoutExpanders(ExpanderRegistry &registry);
void addLookupExpanders(ExpanderRegistry &registry);
void addLossExpanders(ExpanderRegistry &registry);
void addNormExpanders(ExpanderRegistry &registry);
void addOptimizerExpanders(ExpanderRegistry &registry);
void addPatchExpanders(ExpanderRegistry &registry);
void addPoolExpanders(ExpanderRegistry &registry);
void addQuantExpanders(ExpanderRegistry &registry);
void addRandomExpanders(ExpanderRegistry &registry);
void addRecurrenceExpanders(ExpanderRegistry &registry);
void addReductionExpanders(ExpanderRegistry &registry);
void addResampleExpanders(ExpanderRegistry &registry);
void addResizeExpanders(ExpanderRegistry &registry);
void addSelectionExpanders(ExpanderRegistry &registry);
void addSequenceExpanders(ExpanderRegistry &registry);
void addShapeExpanders(ExpanderRegistry &registry);
void addSignalExpanders(ExpanderRegistry &registry);
void addStatisticsExpanders(ExpanderRegistry &registry);
void addSuppressionExpanders(ExpanderRegistry &registry);
void addTrainingExpanders(ExpanderRegistry &registry);

// For primitives that a target lacks.
void addComplexPrimitiveExpanders(ExpanderRegistry &registry);
void addMathPrimitiveExpanders(ExpanderRegistry &registry);
void addViewPrimitiveExpanders(ExpanderRegistry &registry);
void addMergedAxesExpanders(ExpanderRegistry &registry);

// For recognition.
void addSpellings(ExpanderRegistry &registry);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_EXPANDERS_H
