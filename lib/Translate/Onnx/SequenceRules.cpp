// The rules for scans, caches, gates and experts.

#include "Rules.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/SequenceOps.h"

namespace gk::onnx_import {

/// `indices`, which must lie in [0, size).
static Tensor checkBelow(Node &op, Tensor indices, Size size) {
  // The verifier of the op that reads them refuses another type.
  if (!indices.getElementType().isInteger() || indices.getElementType().isInteger(1))
    return indices;
  return checkIndex(indices, size, /*fromEnd=*/false, {}, op.getKind().split(' ').first);
}

template <typename Activation, typename Option>
static Results gated(Node &op, Option option) {
  Tensor value = op.getOperandLike(1, op[0].getElementType(), op[0].getSizes());
  Tensor gate = op.emit.widen(op[0].getValue());
  gate = op.create<Activation>(gate.getElementType(), gate, option).front();
  return cast(gate * op.emit.widen(value.getValue()), op.getElementType());
}

static Results importReverseSequence(Node &op) {
  int64_t time = op.getInt("time_axis", 0), batch = op.getInt("batch_axis", 1);
  if (std::min(time, batch) != 0 || std::max(time, batch) != 1)
    return op.refuse("'time_axis' and 'batch_axis' are {0} and {1}, but must be 0 and 1 in either "
                     "order",
                     time, batch);
  return function<ReverseSequenceOp>(op, checkBelow(op, op[1], op[0].getSize(time) + 1), time == 0);
}

static Results importTensorScatter(Node &op) {
  int64_t axis = op.getInt("axis", -2);
  bool isCircular = getChoice(op, "mode", {"linear", "circular"}) == 1;
  Size room = op[0].getSize(axis), steps = op[1].getSize(axis);
  if (room.isStatic() && steps.isStatic() && steps.getStatic() > room.getStatic())
    return op.refuse("the update has {0} steps, but the cache only {1}", steps.getStatic(),
                     room.getStatic());
  Sizes sizes = op[1].getSizes();
  if (std::optional<int64_t> place = op.getAxis("axis", op[1].getRank(), -2))
    sizes[*place] = op.emit.sameSize(steps, min(steps, room));
  Tensor starts = op[2] ? op[2] : op.emit.fill(0, op.getIntegerType(64), op[0].getSize(0));
  if (op[2] && !isCircular)
    starts = checkBelow(op, starts, max(room - steps + 1, 0));
  return function<UpdateCacheOp>(op, reshape(op[1], sizes), starts, axis, isCircular);
}

static Results importGroupedMatMul(Node &op) {
  return function<GroupedMatMulOp>(op, op[1], checkBelow(op, op[2], op[1].getSize(0)), op[3],
                                   op.getFlag("transB"));
}

static Results importCausalConv(Node &op) {
  Tensor x = op[0];
  ShapeRef filter = op[1].getShape();
  int64_t dilation = op.getInt("dilation", 1), history = 0;
  if (x.getRank() != 3 || filter.size() != 3 || filter[0] < 1 || filter[1] != 1 || filter[2] < 1)
    return op.refuse("the input must be (B, C, L) and the weight a static (C, 1, K), but they are "
                     "{0} and {1}",
                     formatShape(x.getShape()), formatShape(filter));
  if (dilation < 1 || llvm::MulOverflow(filter[2] - 1, dilation, history))
    return op.refuse("'dilation' {0} is out of range", dilation);
  Sizes state{x.getSize(0), x.getSize(1), history};
  Tensor all = op[3] ? concat({op.getOperandLike(3, op.getElementType(), state), x}, 2)
                     : pad(x, 0, {0, 0, history}, {0, 0, 0});
  mlir::Type wide = op.emit.widen(x.getValue()).getElementType();
  Tensor y = op.create<ConvOp>(wide, all, op[1], op[2], Shape{1}, Shape{dilation}, Shape{0},
                               Shape{0}, filter[0])
                 .front();
  if (getChoice(op, "activation", {"none", "silu", "swish"}) != 0)
    y = op.create<SiluOp>(wide, y).front();
  return {cast(reshape(y, x.getSizes()), op.getElementType()),
          sliceAxis(all, 2, x.getSize(2), history)};
}

// clang-format off
static const Rule sequenceRules[] = {
  {"CausalConvWithState", "input weight bias? past_state?", importCausalConv, "The shape of `weight` is static"},
  {"CumProd", "x axis",
   RULE(function<CumProdOp>(op, op.getInt("axis"), op.getFlag("exclusive"), op.getFlag("reverse"))), "`axis` is static"},
  {"GeGLU", "A B", RULE(gated<GeluOp>(op, getChoice(op, "approximate", {"none", "tanh"}) == 1))},
  {"GroupedMatMul", "input weights group_indices bias?", importGroupedMatMul},
  {"LogCumSumExp", "X", RULE(function<LogCumSumExpOp>(op, op.getInt("axis", 0)))},
  {"ReverseSequence", "input sequence_lens", importReverseSequence},
  {"SwiGLU", "A B", RULE(gated<SwishOp>(op, op.getReal("alpha", 1)))},
  {"TensorScatter", "past_cache update write_indices?", importTensorScatter, "Not on complex numbers"},
};
// clang-format on

llvm::ArrayRef<Rule> getSequenceRules() { return sequenceRules; }

} // namespace gk::onnx_import
