// Ops that order elements, or choose them by their values.

#include "Families.h"
#include "Operands.h"

#include "gk/Dialect/SelectionOps.h"
#include "gk/Dialect/SortingOps.h"

using namespace mlir;

namespace gk::onnx_export {

/// The op's results are the last of the node's: the values, and their indices.
static Wire *writeLargest(Operation *op, Writer &out, Wire *count, int64_t axis, bool isLargest) {
  Wire *x = out[op->getOperand(0)];
  RankedTensorType indices = tensorType(op->getResults().back());
  SmallVector<Type> types = {indices.clone(x->type.getElementType()), indices};
  Settings settings = {{"axis", axis},
                       out.getOpset() < 10 ? Setting("k", out.reshape(count, {}))
                                           : Setting("K", count)};
  if (out.getOpset() >= 11)
    settings.emplace_back("largest", isLargest);
  else if (!isLargest)
    return out.refuse("'TopK' finds the smallest only from opset 11");
  Wires results = out.emit({.op = "TopK", .inputs = {x}}, types, settings);
  out.bind(op->getResults(), ArrayRef(results).take_back(op->getNumResults()));
  return nullptr;
}

static Wire *writeTopK(TopKOp op, Writer &out) {
  Wire *count = writeSizes(out, op.getCount(), op.getDynamicCount()).front();
  return writeLargest(op, out, count, op.getAxis(), !op.getSmallest());
}

static Wire *writeArgsort(ArgsortOp op, Writer &out) {
  Wire *count = writeSizes(out, op.getCount(), op.getDynamicCount()).front();
  return writeLargest(op, out, count, op.getAxis(), op.getDescending());
}

static Wire *writeSort(SortOp op, Writer &out) {
  int64_t axis = op.getAxis() + (op.getAxis() < 0 ? op.getInput().getType().getRank() : 0);
  return writeLargest(op, out, writeSize(out, op.getInput(), axis), axis, op.getDescending());
}

static Wire *writeNonZero(NonZeroOp op, Writer &out) {
  if (op.getInput().getType().getRank() == 0)
    return out.refuse("runtimes differ on the 'NonZero' of one number");
  return out.emit("NonZero", {out[op.getInput()]});
}

static Wire *writeCompress(CompressOp op, Writer &out) {
  return out.emit("Compress", out[op->getOperands()], {{"axis", op.getAxis()}});
}

static Wire *writeUnique(UniqueOp op, Writer &out) {
  out.bind(op->getResults(),
           out.emit({.op = "Unique", .inputs = {out[op.getInput()]}}, op->getResultTypes(),
                    {{"axis", op.getAxis()}, {"sorted", op.getSorted()}}));
  return nullptr;
}

static Wire *writeNonMaxSuppression(NonMaxSuppressionOp op, Writer &out) {
  return out.emit("NonMaxSuppression", out[op->getOperands()],
                  {{"center_point_box", op.getCentres()}});
}

void addSelectionRules(Rules &rules) {
  rules.add(writeTopK);
  rules.add(writeArgsort);
  rules.add(writeSort);
  rules.add(writeNonZero);
  rules.add(writeCompress);
  rules.add(writeUnique);
  rules.add(writeNonMaxSuppression);
}

} // namespace gk::onnx_export
