// The rules for recurrent layers, linear attention and determinants.

#include "MicrosoftOperands.h"
#include "Rules.h"

#include "Dialect/RecurrentActivations.h"
#include "gk/Dialect/QuantOps.h"
#include "gk/Dialect/RecurrenceOps.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace gk::onnx_import {

/// ONNX lists only the numbers that the activations take. Our ops have one for each.
static void addActivations(Node &op, NamedAttrList &attributes, ArrayRef<Attribute> given) {
  OpBuilder &ir = op.emit.getOpBuilder();
  SmallVector<RecurrentActivation> functions;
  for (Attribute entry : given) {
    StringRef name = isa<StringAttr>(entry) ? llvm::cast<StringAttr>(entry).getValue() : "";
    const auto *known = llvm::find_if(recurrentActivations, [&](const RecurrentActivation &f) {
      return name.equals_insensitive(llvm::convertToCamelFromSnakeCase(f.name));
    });
    if (known == std::end(recurrentActivations))
      op.refuse("the activation {0} is unknown", quote(name));
    else
      functions.push_back(*known);
  }
  auto addNumbers = [&](StringRef from, StringRef to, auto RecurrentActivation::*member) {
    SmallVector<double> listed = op.has(from) ? op.getReals(from) : SmallVector<double>();
    ArrayRef<double> rest = listed;
    auto numbers = llvm::map_to_vector(functions, [&](const RecurrentActivation &f) {
      return f.*member && !rest.empty() ? static_cast<float>(rest.consume_front())
                                        : (f.*member).value_or(0);
    });
    if (llvm::any_of(functions, [&](const RecurrentActivation &f) { return f.*member; }))
      attributes.set(to, ir.getDenseF32ArrayAttr(numbers));
  };
  addNumbers("activation_alpha", "alphas", &RecurrentActivation::alpha);
  addNumbers("activation_beta", "betas", &RecurrentActivation::beta);
  if (!functions.empty())
    attributes.set("activations", ir.getStrArrayAttr(llvm::map_to_vector(
                                      functions, [](auto f) { return f.name; })));
}

/// The operands are those of the op, in order. `flag` is an attribute that only this op has.
template <typename Op>
static Results importLayer(Node &op, size_t operandCount, StringRef flag = {}) {
  OpBuilder &ir = op.emit.getOpBuilder();
  NamedAttrList attributes;
  constexpr std::array<StringRef, 3> directions{"forward", "reverse", "bidirectional"};
  StringRef direction = directions[getChoice(op, "direction", directions)];
  attributes.set("direction", ir.getStringAttr(direction));
  int64_t layout = op.getInt("layout", 0);
  if (layout != 0 && layout != 1)
    return op.refuse("'layout' is {0}, but must be 0 or 1", layout);
  if (layout == 1)
    attributes.set("batch_first", ir.getUnitAttr());
  if (!flag.empty() && op.getFlag(flag))
    attributes.set(flag, ir.getUnitAttr());
  if (op.has("clip"))
    attributes.set("clip", ir.getF64FloatAttr(op.getReal("clip")));
  auto listed = op.getAttribute<ArrayAttr>("activations");
  ArrayRef<Attribute> names = listed ? listed.getValue() : ArrayRef<Attribute>();
  // RNN's default has two, whatever the direction, and some exporters write it out.
  bool hasSpare = Op::gateCount == 1 && names.size() == 2 && direction != "bidirectional";
  addActivations(op, attributes, names.drop_back(hasSpare));
  // Before opset 7, a hint that the first output is not needed.
  op.ignore({"output_sequence"});

  Results operands(llvm::map_range(llvm::seq(operandCount), [&](size_t at) { return op[at]; }));
  if (op.has("hidden_size"))
    operands[2] = getSized(op, "R", {-1, -1, op.getInt("hidden_size")});
  if (operands[4])
    operands[4] = requireWithin(op, operands[4], op[0].getSize(layout) + 1);
  if (op.hasFailed())
    return {};
  auto present = llvm::map_to_vector(operands, [](Tensor x) -> int32_t { return x ? 1 : 0; });
  attributes.set(Op::getOperandSegmentSizeAttr(), ir.getDenseI32ArrayAttr(present));
  SmallVector<Type> elements(std::is_same_v<Op, LstmOp> ? 3 : 2, op.getElementType());
  return createComposite<Op>(op.emit, elements, ValueRange(Node::getValues(operands)),
                             attributes.getAttrs());
}

static Results importLstm(Node &op) { return importLayer<LstmOp>(op, 8, "input_forget"); }

/// Its weights are transposed, and have a scale for each direction or for each of its columns.
static Results importQuantizedLstm(Node &op) {
  for (size_t position : {1, 2}) {
    Tensor weights = op[position], scale = op[2 * position + 6], zero = op[2 * position + 7];
    if (weights.getRank() != 3 || scale.getRank() < 1 || scale.getRank() > 2)
      return op.refuse("the weights must have rank 3, and their scales rank 1 or 2");
    auto spread = [&](Tensor x) {
      x = x.getRank() == 1 ? insertAxis(x, 1) : x;
      return insertAxis(broadcastTo(x, {weights.getSize(0), weights.getSize(2)}), 1);
    };
    scale = spread(scale);
    zero = spread(zero);
    int64_t block = std::max<int64_t>(weights.getShape()[1], 1);
    weights = op.create<DequantizeOp>(op.getElementType(), weights, scale, zero, 1, block).front();
    op.operands[position] = swapAxes(weights, 1, 2);
  }
  return op.hasFailed() ? Results() : importLstm(op);
}

static Results importLinearAttention(Node &op) {
  int64_t queryHeads = getCount(op, "q_num_heads"), keyHeads = getCount(op, "kv_num_heads");
  bool hasOwnHeads = op.getInt("v_num_heads", 0) != 0;
  int64_t heads = hasOwnHeads ? getCount(op, "v_num_heads") : keyHeads;
  size_t rule = getChoice(op, "update_rule", {"gated_delta", "gated", "delta", "linear"});
  op.ignore({"chunk_size"});
  if (op.has("decay") != (rule <= 1) || op.has("beta") != (rule % 2 == 0))
    return op.refuse("needs 'decay' if and only if 'update_rule' is gated, and 'beta' if and only "
                     "if it is delta");
  if (op.hasFailed())
    return {};
  if (hasOwnHeads ? queryHeads != keyHeads : queryHeads % keyHeads != 0)
    return op.refuse("'q_num_heads' is {0}, but must be {1} 'kv_num_heads', {2}", queryHeads,
                     hasOwnHeads ? "equal to" : "a multiple of", keyHeads);
  Size batch = op[0].getSize(0), steps = op[0].getSize(1);
  auto split = [&](StringRef name, int64_t count) {
    Tensor x = getSized(op, name, {batch, steps, -1});
    return x ? reshape(x, {batch, steps, count, x.getSize(2) / count}) : x;
  };
  Tensor query = split("query", queryHeads), key = split("key", keyHeads);
  Tensor value = split("value", heads), decay = split("decay", heads);
  Tensor rate = getSized(op, "beta", {batch, steps, -1});
  Size depth = query.getSize(3), width = value.getSize(3);
  double scale = op.getReal("scale", 0);
  if (scale == 0 && !depth.isStatic())
    return op.refuse("without a 'scale', the width of the query must be static");
  Tensor state = op[3] ? op[3] : op.emit.fill(0, op.getElementType(), {batch, heads, depth, width});
  if (op.hasFailed())
    return {};
  SmallVector<Type> elements(op.resultCount > 2 ? 3 : 2, state.getElementType());
  elements.front() = op.getElementType();
  Results results = op.create<LinearAttentionOp>(
      elements, query, key, value, state, decay, rate,
      scale == 0 ? 1 / std::sqrt(static_cast<double>(depth.getStatic())) : scale);
  results[0] = reshape(results[0], {batch, steps, width * std::max(queryHeads, heads)});
  return results;
}

// clang-format off
static const Rule recurrenceRules[] = {
  {"Det", "X", function<DetOp>},
  {"GRU", "X W R B? sequence_lens? initial_h?", RULE(importLayer<GruOp>(op, 6, "linear_before_reset"))},
  {"LinearAttention", "query key value past_state? decay? beta?", importLinearAttention},
  {"LSTM", "X W R B? sequence_lens? initial_h? initial_c? P?", importLstm,
   "As in ONNX Runtime, `clip` limits the sums of the gates, and not the cell"},
  {"RNN", "X W R B? sequence_lens? initial_h?", RULE(importLayer<RnnOp>(op, 6))},
  {"com.microsoft.DynamicQuantizeLSTM",
   "X W R B? sequence_lens? initial_h? initial_c? P? W_scale W_zero_point R_scale R_zero_point", importQuantizedLstm,
   "The input and the state are not rounded to 8 bits, so results differ from ONNX Runtime's by that rounding"},
};
// clang-format on

ArrayRef<Rule> getRecurrenceRules() { return recurrenceRules; }

} // namespace gk::onnx_import
