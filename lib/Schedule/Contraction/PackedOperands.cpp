// Code reads a packed constant directly, so a schedule that expects another layout must be refused.

#include "PackedOperands.h"

#include "ContractionStep.h"
#include "Dialect/Resources.h"
#include "gk/Dialect/PackingOps.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

ElementsAttr gk::findConstantData(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  while (op && isAlias(op))
    op = op->getOperand(0).getDefiningOp();
  auto constant = dyn_cast_if_present<ConstantOp>(op);
  if (!constant)
    return nullptr;
  RankedTensorType type = tensorType(tensor);
  bool isWhole = type.hasStaticShape() && type.getElementType().isIntOrFloat() &&
                 type.getNumElements() * getElementBytes(type.getElementType()) ==
                     std::ssize(getRawBytes(constant.getValue()));
  return isWhole ? constant.getValue() : nullptr;
}

static OpOperand &findOperand(KernelOp kernel, const Buffer &input) {
  return kernel->getOpOperand(cast<BlockArgument>(input.value).getArgNumber());
}

void gk::markConstants(KernelPlan &plan, KernelOp kernel) {
  for (Buffer &buffer : plan.buffers)
    if (buffer.value) {
      Value operand = findOperand(kernel, buffer).get();
      buffer.isConstant = operand.getDefiningOp<UnpackOp>() || findConstantData(operand);
    }
}

/// The layouts in which the steps read each buffer. Null stands for the plain one.
static auto listLayouts(const KernelPlan &plan, ArrayRef<const KernelStep *> steps) {
  SmallVector<llvm::SmallSetVector<PackingAttr, 2>, 0> layouts(plan.buffers.size());
  for (const KernelStep *step : steps) {
    for (const Node &node : step->nest.nodes)
      if (node.readsMemory())
        layouts[node.buffer].insert(nullptr);
    if (const auto *contraction = dyn_cast<ContractionStep>(step)) {
      layouts[contraction->scalars.buffer].insert(nullptr);
      layouts[contraction->panel.buffer].insert(contraction->packing);
    }
  }
  return layouts;
}

static std::string describeLayout(PackingAttr packing) {
  return packing ? llvm::formatv("as {0}", Attribute(packing)).str() : "unpacked";
}

FailureOr<SmallVector<OperandToPack, 1>>
gk::findOperandsToPack(KernelOp kernel, const KernelPlan &plan,
                       ArrayRef<const KernelStep *> steps) {
  SmallVector<OperandToPack, 1> operands;
  for (auto [buffer, layouts] : llvm::zip_equal(plan.buffers, listLayouts(plan, steps))) {
    if (!buffer.isConstant || layouts.empty())
      continue;
    OpOperand &operand = findOperand(kernel, buffer);
    if (layouts.size() > 1)
      return kernel.emitOpError("has a schedule that reads operand ")
             << operand.getOperandNumber() << " both " << describeLayout(layouts[0]) << " and "
             << describeLayout(layouts[1])
             << ", but needs one layout: panels = packed with one width in every version, or in "
                "none";
    auto unpack = operand.get().getDefiningOp<UnpackOp>();
    if (unpack && unpack.getPacking() != layouts.front()) {
      InFlightDiagnostic error = kernel.emitOpError("has operand ");
      error << operand.getOperandNumber() << " packed " << describeLayout(unpack.getPacking())
            << ", but its schedule reads it " << describeLayout(layouts.front());
      error.attachNote(unpack.getLoc()) << "change a schedule before --gk-pack-constants: "
                                           "panel_factor, panels and the columns of "
                                           "tiles decide the layout";
      return error;
    }
    if (!unpack && layouts.front())
      operands.push_back({&operand, layouts.front()});
  }
  return operands;
}
