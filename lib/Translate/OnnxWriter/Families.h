// The rules, in a file for each family, and what the families share.

#ifndef GK_LIB_TRANSLATE_ONNXWRITER_FAMILIES_H
#define GK_LIB_TRANSLATE_ONNXWRITER_FAMILIES_H

#include "Writer.h"

namespace gk::onnx_export {

void addElementwiseRules(Rules &rules);
void addFlowRules(Rules &rules);
void addLayerRules(Rules &rules);
void addRecurrenceRules(Rules &rules);
void addReductionRules(Rules &rules);
void addSelectionRules(Rules &rules);
void addShapeRules(Rules &rules);

/// A rule that writes one node, whose inputs are the op's operands.
inline Rule direct(llvm::StringRef node) {
  return
      [node](mlir::Operation *op, Writer &out) { return out.emit(node, out[op->getOperands()]); };
}

} // namespace gk::onnx_export

#endif // GK_LIB_TRANSLATE_ONNXWRITER_FAMILIES_H
