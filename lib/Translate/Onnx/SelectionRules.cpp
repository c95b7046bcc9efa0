// The rules for ops that choose elements by their values.

#include "Rules.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/SelectionOps.h"

using mlir::Type;

namespace gk::onnx_import {

static Results importTopK(Node &op) {
  Size count = op.getSize(op.opset < 10 ? "k" : "K");
  if (count.isStatic() && count.getStatic() < 0)
    return op.refuse("'K' is {0}, but must not be negative", count.getStatic());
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
  auto getScalar = [&](size_t at) { return op[at] ? reshape(op[at], {}) : Tensor(); };
  Tensor limit = op[2] ? getScalar(2) : op.emit.scalar(0, i64);
  Tensor threshold = op[3] ? getScalar(3) : op.emit.scalar(0, op.getElementType());
  int64_t format = op.getInt("center_point_box", 0);
  if (format != 0 && format != 1)
    return op.refuse("'center_point_box' is {0}, but must be 0 or 1", format);
  return op.create<NonMaxSuppressionOp>(i64, op[0], op[1], limit, threshold, getScalar(4),
                                        format == 1);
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
