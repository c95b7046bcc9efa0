// The rules for ops that choose elements by their values.

#include "Rules.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/SelectionOps.h"

using mlir::Type;

namespace gk::onnx_import {

static Results importTopK(Node &op) {
  Sizes count = op.getSizes(op.opset < 10 ? "k" : "K");
  if (count.size() != 1 || (count[0].isStatic() && count[0].getStatic() < 0))
    return op.refuse("'K' must be one number, and not negative");
  // Any order is right for elements that need not be sorted.
  op.ignore({"sorted"});
  return op.create<TopKOp>({op.getElementType(), op.getIntegerType(64)}, op[0],
                           dynamicValues(count), staticShape(count), op.getInt("axis", -1),
                           !op.getFlag("largest", true));
}

/// Without an axis, the slices of the first operand are its elements.
static Tensor getSliced(Node &op) {
  return op.has("axis") ? op[0] : reshape(op[0], product(op[0].getSizes()));
}

static Results importCompress(Node &op) {
  return op.create<CompressOp>(op.getElementType(), getSliced(op), op[1], op.getInt("axis", 0));
}

static Results importUnique(Node &op) {
  Type i64 = op.getIntegerType(64);
  return op.create<UniqueOp>({op.getElementType(), i64, i64, i64}, getSliced(op),
                             op.getInt("axis", 0), op.getFlag("sorted", true));
}

static Results importNonMaxSuppression(Node &op) {
  Type i64 = op.getIntegerType(64);
  Tensor limit = op[2] ? op[2] : op.emit.scalar(0, i64);
  Tensor threshold = op[3] ? op[3] : op.emit.scalar(0, op.getElementType());
  int64_t format = op.getInt("center_point_box", 0);
  if (format != 0 && format != 1)
    return op.refuse("'center_point_box' is {0}, but must be 0 or 1", format);
  return op.create<NonMaxSuppressionOp>(i64, op[0], op[1], limit, threshold, op[4], format == 1);
}

// clang-format off
static const Rule selectionRules[] = {
  {"Compress", "input condition", importCompress},
  {"NonMaxSuppression", "boxes scores max_output_boxes_per_class? iou_threshold? score_threshold?", importNonMaxSuppression},
  {"NonZero", "X", RULE(op.create<NonZeroOp>(op.getIntegerType(64), op[0]))},
  {"TopK", "X K?", importTopK, "NaN is the largest. The results are always sorted"},
  {"Unique", "X", importUnique, "All NaNs count as one value, which is the largest"},
};
// clang-format on

llvm::ArrayRef<Rule> getSelectionRules() { return selectionRules; }

} // namespace gk::onnx_import
