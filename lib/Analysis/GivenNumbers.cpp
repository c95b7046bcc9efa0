// It looks through kernels, so the answer does not depend on how the ops are fused.

#include "GivenNumbers.h"

#include "Dialect/OpSupport.h"
#include "Dialect/Resources.h"
#include "FlowOrder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

static bool hasOneElement(Value tensor) {
  return llvm::all_of(shapeOf(tensor), [](int64_t size) { return size == 1; });
}

ElementPlace gk::traceElement(ElementPlace place) {
  auto &[tensor, position] = place;
  while (Operation *op = (tensor = lookThroughKernels(tensor)).getDefiningOp()) {
    auto slice = dyn_cast<SliceOp>(op);
    if (slice && hasOneElement(tensor) && slice.getDynamicStarts().empty() &&
        slice.getInput().getType().hasStaticShape())
      position = linearize(slice.getStarts(), computeStrides(shapeOf(slice.getInput())));
    else if (!isa<ReshapeOp>(op) && !(isa<BroadcastToOp>(op) && hasOneElement(tensor)))
      break;
    tensor = op->getOperand(0);
  }
  return place;
}

std::optional<GivenNumbers> gk::findGivenNumbers(ReadSizeOp read) {
  // Code for a longer formula would be emitted by too deep a recursion.
  constexpr size_t maxPlaces = 256;
  GivenNumbers given;
  llvm::SmallSetVector<ElementPlace, 8> places;
  places.insert(traceElement({read.getInput(), read.getPosition()}));
  for (size_t next = 0; next < places.size(); ++next) {
    Value tensor = places[next].first;
    Operation *op = tensor.getDefiningOp();
    if (places.size() > maxPlaces || isa<ComplexType>(getElementTypeOrSelf(tensor)))
      return std::nullopt;
    if (!op && isa<FunctionOpInterface>(tensor.getParentBlock()->getParentOp()))
      given.ofArguments.push_back(places[next]);
    else if (isa_and_present<FromSizeOp>(op))
      given.sizes.push_back(lookThroughKernels(op->getOperand(0)));
    else if (op && op->hasTrait<Elementwise>() && hasOneElement(tensor))
      for (Value operand : op->getOperands())
        places.insert(traceElement({operand, 0}));
    else if (!isa_and_present<ConstantOp>(op) || !toDense(cast<ConstantOp>(op).getValue()))
      return std::nullopt;
  }
  return given;
}
