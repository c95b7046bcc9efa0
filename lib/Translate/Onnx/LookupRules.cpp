// Each rule checks its indices, and then uses an op that would ignore those out of range.

#include "LookupRules.h"

#include "../TransformerRules.h"
#include "Dialect/OpSupport.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/TrainingOps.h"

namespace gk::onnx_import {

/// `indices`, checked against `count` axes of `x` from `first` on. Operands that do not fit
/// together are left to the verifier of the op that reads them.
static Tensor checkAxes(Node &op, Tensor indices, Tensor x, int64_t first, int64_t count,
                        bool fromEnd = true, std::optional<int64_t> ignore = {}) {
  if (first < 0 || count < 1 || first > x.getRank() - count ||
      !indices.getElementType().isInteger() || indices.getElementType().isInteger(1))
    return indices;
  ShapeRef shape = x.getShape().slice(first, count);
  // Known indices may pick a size, which cannot wait for a call.
  auto known = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(op.getConstant(indices));
  if (known && mlir::ShapedType::isStaticShape(shape))
    if (auto bad = findBadIndex(known, shape, fromEnd, ignore))
      op.refuse("an index is outside the size: {0} and {1}", bad->first, bad->second);
  auto sizes = llvm::map_to_vector(llvm::seq(first, first + count),
                                   [&](int64_t axis) { return x.getSize(axis); });
  return checkIndex(indices, sizes, fromEnd, ignore, op.getKind().split(' ').first);
}

static int64_t getLookupAxis(Node &op) {
  return op.getAxis("axis", op[0].getRank(), 0).value_or(0);
}

/// Along the other axes an element's own place is its index, so those must fit in the data too.
static Tensor checkElements(Node &op, int64_t axis) {
  Tensor x = op[0], indices = op[1];
  Sizes sizes = indices.getSizes();
  for (int64_t other = 0; other < std::min(x.getRank(), indices.getRank()); ++other) {
    Size size = sizes[other], room = x.getSize(other);
    if (other == axis || size.isKnownToEqual(room))
      continue;
    if (!size.isStatic() || !room.isStatic())
      sizes[other] = op.emit.sameSize(size, min(size, room));
    else if (size.getStatic() > room.getStatic())
      op.refuse("along axis {0} the indices have size {1}, but the data has only {2}", other,
                size.getStatic(), room.getStatic());
  }
  return checkAxes(op, reshape(indices, sizes), x, axis, 1);
}

static Tensor checkSlices(Node &op, int64_t batchAxes) {
  return checkAxes(op, op[1], op[0], batchAxes, op[1].getRank() > 0 ? op[1].getShape().back() : 0);
}

Results importGather(Node &op) {
  int64_t axis = getLookupAxis(op);
  return op.create<TakeOp>(op.getElementType(), op[0], checkAxes(op, op[1], op[0], axis, 1), axis);
}

Results importGatherElements(Node &op) {
  int64_t axis = getLookupAxis(op);
  return op.create<GatherElementsOp>(op.getElementType(), op[0], checkElements(op, axis), axis);
}

Results importGatherNd(Node &op) {
  int64_t batchAxes = op.getInt("batch_dims", 0);
  return op.create<GatherNdOp>(op.getElementType(), op[0], checkSlices(op, batchAxes), batchAxes);
}

Results importScatterElements(Node &op, CombinerAttr combiner) {
  int64_t axis = getLookupAxis(op);
  return op.create<ScatterElementsOp>(op.getElementType(), op[0], checkElements(op, axis), op[2],
                                      axis, combiner);
}

Results importScatterNd(Node &op, CombinerAttr combiner) {
  return op.create<ScatterNdOp>(op.getElementType(), op[0], checkSlices(op, 0), op[2], combiner);
}

Tensor importLoss(Node &op, Tensor logProbabilities) {
  std::optional<int64_t> ignore;
  if (op.has("ignore_index"))
    ignore = op.getInt("ignore_index");
  Tensor targets = checkAxes(op, op[1], op[0], 1, 1, /*fromEnd=*/false, ignore);
  mlir::IntegerAttr ignored = ignore ? op.emit.getOpBuilder().getI64IntegerAttr(*ignore) : nullptr;
  return op
      .create<NllLossOp>(op.getElementType(), logProbabilities, targets, op[2],
                         op.getString("reduction", "mean"), ignored)
      .front();
}

Results importCheckedRotaryEmbedding(Node &op) {
  if (op[3])
    for (Tensor cache : {op[1], op[2]})
      op.operands[3] = checkAxes(op, op[3], cache, 0, 1, /*fromEnd=*/false);
  return importRotaryEmbedding(op);
}

} // namespace gk::onnx_import
