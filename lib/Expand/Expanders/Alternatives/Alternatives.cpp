// Lists the families, and checks what each expander needs.

#include "Alternatives.h"

using namespace gk;

/// Why an op with a value of this type must be declined, or null.
static const char *findUnmetDemand(mlir::Type type, Demands demands) {
  auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(type);
  if (!tensor)
    return demands == Demands::StaticSizes ? "a size is not a constant" : nullptr;
  if (!tensor.getElementType().isIntOrFloat())
    return "its elements are complex";
  if (demands == Demands::Floats && !tensor.getElementType().isFloat())
    return "its elements are not floats";
  if (demands == Demands::StaticSizes && (!tensor.hasStaticShape() || tensor.getNumElements() == 0))
    return "a size is dynamic, or 0";
  return nullptr;
}

void Alternatives::add(llvm::StringRef opName, llvm::StringRef name,
                       const Expander::Function &function, Demands demands) {
  auto checked = [=](mlir::Operation *op, Emitter &emit) {
    for (mlir::TypeRange types :
         {mlir::TypeRange(op->getOperands()), mlir::TypeRange(op->getResults())})
      for (mlir::Type type : types)
        if (const char *reason = findUnmetDemand(type, demands))
          return emit.decline(reason);
    return function(op, emit);
  };
  registry.add(opName, name, checked, Precedence::Alternative);
}

void gk::addAlternatives(ExpanderRegistry &registry) {
  Alternatives forms(registry);
  for (auto add :
       {addActivationAlternatives, addFunctionAlternatives, addIndexingAlternatives,
        addLogicAlternatives, addNormAlternatives, addProductAlternatives, addReductionAlternatives,
        addAxisAlternatives, addWindowAlternatives, addTypeAlternatives})
    add(forms);
}
