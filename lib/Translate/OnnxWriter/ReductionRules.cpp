// Reductions, running totals and normalisations.

#include "Families.h"
#include "Operands.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/NormOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/SequenceOps.h"

using namespace mlir;

namespace gk::onnx_export {

/// The op's `axes`, ascending from 0.
static Shape getSortedAxes(Operation *op) {
  int64_t rank = tensorType(op->getOperand(0)).getRank();
  Shape axes(op->getAttrOfType<DenseI64ArrayAttr>("axes").asArrayRef());
  for (int64_t &axis : axes)
    axis += axis < 0 ? rank : 0;
  llvm::sort(axes);
  return axes;
}

static Wire *writeReduction(Operation *op, Writer &out, StringRef node) {
  Shape axes = getSortedAxes(op);
  if (axes.empty())
    return out.refuse("'" + node + "' takes no axes to mean all");
  Wire *x = out[op->getOperand(0)];
  RankedTensorType type = tensorType(op->getResult(0));
  bool keeps = type.getRank() == x->type.getRank();
  const Limit *limit = out.findLimit(node, "keepdims");
  if (!limit || limit->admits(int64_t{keeps}) || !type.hasStaticShape())
    return out.emit(node, {x}, {{"axes", axes}, {"keepdims", keeps}});
  // A reshape makes up for the other setting.
  Shape shape(type.getShape());
  for (auto [index, axis] : llvm::enumerate(axes))
    keeps ? shape.erase(shape.begin() + axis - index) : shape.insert(shape.begin() + axis, 1);
  return out.reshape(out.emit(node, {x}, type.clone(shape), {{"axes", axes}, {"keepdims", !keeps}}),
                     type.getShape());
}

static Wire *writeGlobalPool(Operation *op, Writer &out, StringRef node, int64_t leastRank) {
  Wire *x = out[op->getOperand(0)];
  Shape axes = getSortedAxes(op), pooled(x->type.getShape());
  if (x->type.getRank() < leastRank || axes.empty() || axes.front() != 2 ||
      std::ssize(axes) + 2 != x->type.getRank())
    return out.decline();
  std::fill(pooled.begin() + 2, pooled.end(), 1);
  return out.reshape(out.emit(node, {x}, x->type.clone(pooled)), shapeOf(op->getResult(0)));
}

static Wire *writeReduce(ReduceOp op, Writer &out) {
  constexpr std::array<StringRef, 4> nodes = {"ReduceSum", "ReduceProd", "ReduceMax", "ReduceMin"};
  auto index = static_cast<size_t>(op.getCombiner());
  return writeReduction(op, out,
                        nodes[op.getType().getElementType().isInteger(1) ? index % 2 + 2 : index]);
}

static Wire *writeMean(MeanOp op, Writer &out) {
  if (!op.getType().getElementType().isFloat())
    return out.refuse("'ReduceMean' does not add integers in 64 bits");
  return writeReduction(op, out, "ReduceMean");
}

static Wire *writeLpNorm(LpNormOp op, Writer &out) {
  if (op.getP() != 1 && op.getP() != 2)
    return out.refuse("ONNX has only the norms L1 and L2");
  return writeReduction(op, out, op.getP() == 1 ? "ReduceL1" : "ReduceL2");
}

static Wire *writeArgReduce(ArgReduceOp op, Writer &out) {
  bool isMax = op.getCombiner() == Combiner::Max;
  Wire *x = out[op.getInput()];
  if (!op.getValue().use_empty())
    out.bind(op.getValue(),
             out.emit(isMax ? "ReduceMax" : "ReduceMin", {x}, op.getValue().getType(),
                      {{"axes", ShapeRef(op.getAxis())}, {"keepdims", op.getKeepDims()}}));
  if (op.getIndex().use_empty())
    return nullptr;
  RankedTensorType type = op.getIndex().getType();
  Wire *index =
      out.emit(isMax ? "ArgMax" : "ArgMin", {x}, type.clone(IntegerType::get(op.getContext(), 64)),
               {{"axis", op.getAxis()},
                {"keepdims", op.getKeepDims()},
                {"select_last_index", op.getLast()}});
  return index->type == type
             ? index
             : out.emit("Cast", {index}, {{"to", getTypeCode(type.getElementType())}});
}

static Wire *writeScan(ScanOp op, Writer &out) {
  if (op.getCombiner() >= Combiner::Max)
    return out.refuse("ONNX has no running maximum or minimum");
  return out.emit(op.getCombiner() == Combiner::Sum ? "CumSum" : "CumProd", {out[op.getInput()]},
                  {{"axis", op.getAxis()}});
}

template <typename Op>
static Wire *writeRunningTotal(Op op, Writer &out) {
  return out.emit(
      std::is_same_v<Op, CumSumOp> ? "CumSum" : "CumProd", {out[op.getInput()]},
      {{"axis", op.getAxis()}, {"exclusive", op.getExclusive()}, {"reverse", op.getReverse()}});
}

/// Before opset 13, the node runs over its axis and all later ones.
static Wire *writeSoftmaxLike(Operation *op, Writer &out, StringRef node, ShapeRef axes) {
  Wire *x = out[op->getOperand(0)];
  int64_t rank = x->type.getRank();
  if (axes.empty())
    return out.refuse("'" + node + "' needs an axis");
  int64_t first = (axes.front() + rank) % rank;
  if (out.getOpset() >= 13 ? axes.size() == 1 : first + std::ssize(axes) == rank)
    return out.emit(node, {x}, {{"axis", first}});
  return out.refuse("'" + node + "' runs over " +
                    (out.getOpset() >= 13 ? "one axis" : "the last axes"));
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

template <typename Op>
static Wire *writeTrailingNorm(Op op, Writer &out) {
  Wires inputs = out[op->getOperands()];
  ShapeRef shape = shapeOf(op.getInput());
  if (op.getAxis() == std::ssize(shape))
    return out.refuse("it normalises no axis");
  // Older runtimes want exactly the normalised shape.
  ShapeRef normalized = shape.drop_front(op.getAxis() + (op.getAxis() < 0 ? shape.size() : 0));
  if (ShapedType::isStaticShape(normalized))
    for (Wire *&factor : llvm::drop_begin(inputs)) {
      if (factor->data && factor->data.isSplat())
        factor = out.constant(factor->data, normalized);
      else if (factor->isConstant &&
               factor->type.getShape().take_back(normalized.size()) == normalized &&
               factor->type.getNumElements() == ShapedType::getNumElements(normalized))
        factor = out.reshape(factor, normalized);
    }
  return out.emit(std::is_same_v<Op, LayerNormOp> ? "LayerNormalization" : "RMSNormalization",
                  inputs, {{"axis", op.getAxis()}, {"epsilon", op.getEpsilon()}});
}

static Wire *writeInstanceNorm(GroupNormOp op, Writer &out) {
  if (shapeOf(op.getInput()).size() < 3 || shapeOf(op.getInput())[1] != op.getGroups())
    return out.decline();
  return out.emit("InstanceNormalization", out[op->getOperands()], {{"epsilon", op.getEpsilon()}});
}

static Wire *writeGroupNorm(GroupNormOp op, Writer &out) {
  return out.emit("GroupNormalization", out[op->getOperands()],
                  {{"num_groups", op.getGroups()}, {"epsilon", op.getEpsilon()}});
}

static Wire *writeBatchNorm(BatchNormOp op, Writer &out) {
  if (op.getAxis() + (op.getAxis() < 0 ? op.getType().getRank() : 0) != 1)
    return out.refuse("the channels of 'BatchNormalization' are axis 1");
  return out.emit("BatchNormalization", out[op->getOperands()], {{"epsilon", op.getEpsilon()}});
}

static Wire *writeLpNormalize(LpNormalizeOp op, Writer &out) {
  if (op.getAxes().size() != 1 || (op.getP() != 1 && op.getP() != 2))
    return out.refuse("'LpNormalization' has one axis, and a 'p' of 1 or 2");
  return out.emit("LpNormalization", {out[op.getInput()]},
                  {{"axis", op.getAxes().front()}, {"p", static_cast<int64_t>(op.getP())}});
}

static Wire *writeLocalResponseNorm(LocalResponseNormOp op, Writer &out) {
  return out.emit("LRN", {out[op.getInput()]},
                  {{"size", op.getSize()},
                   {"alpha", op.getAlpha()},
                   {"beta", op.getBeta()},
                   {"bias", op.getBias()}});
}

void addReductionRules(Rules &rules) {
  // A pool is the first choice for images, and the last for other tensors.
  auto addPools = [&](int64_t leastRank) {
    rules.add([=](ReduceOp op, Writer &out) {
      return op.getCombiner() == Combiner::Max
                 ? writeGlobalPool(op, out, "GlobalMaxPool", leastRank)
                 : out.decline();
    });
    rules.add([=](MeanOp op, Writer &out) {
      return writeGlobalPool(op, out, "GlobalAveragePool", leastRank);
    });
  };
  addPools(4);
  rules.add(writeReduce);
  rules.add(writeMean);
  addPools(3);
  rules.add(writeLpNorm);
  for (auto [op, node] :
       {std::pair{"gk.log_sum_exp", "ReduceLogSumExp"}, {"gk.square_sum", "ReduceSumSquare"}})
    rules.add(op, [node](Operation *op, Writer &out) { return writeReduction(op, out, node); });
  rules.add(writeArgReduce);
  rules.add(writeScan);
  rules.add(writeRunningTotal<CumSumOp>);
  rules.add(writeRunningTotal<CumProdOp>);
  for (auto [op, node] : {std::pair{"gk.softmax", "Softmax"}, {"gk.log_softmax", "LogSoftmax"}})
    rules.add(op, [node](Operation *op, Writer &out) {
      return writeSoftmaxLike(op, out, node, getSortedAxes(op));
    });
  rules.add(
      [](HardmaxOp op, Writer &out) { return writeSoftmaxLike(op, out, "Hardmax", op.getAxis()); });
  rules.add(writeTrailingNorm<LayerNormOp>);
  rules.add(writeTrailingNorm<RmsNormOp>);
  rules.add(writeInstanceNorm);
  rules.add(writeGroupNorm);
  rules.add(writeBatchNorm);
  rules.add(writeLpNormalize);
  rules.add(writeLocalResponseNorm);
}

} // namespace gk::onnx_export
