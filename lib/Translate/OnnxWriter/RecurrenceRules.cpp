// Recurrent layers.

#include "Families.h"

#include "gk/Dialect/RecurrenceOps.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace gk::onnx_export {

/// The node lists an alpha or a beta only for the functions that take one.
static void addActivations(auto op, Node &node) {
  if (!op.getActivations())
    return;
  mlir::Builder build(op.getContext());
  SmallVector<Attribute> names, alphas, betas;
  for (auto [index, word] :
       llvm::enumerate(op.getActivations()->template getAsValueRange<StringAttr>())) {
    names.push_back(build.getStringAttr(llvm::convertToCamelFromSnakeCase(word, true)));
    bool hasBeta = llvm::is_contained<StringRef>({"affine", "scaled_tanh", "hard_sigmoid"}, word);
    if (hasBeta || llvm::is_contained<StringRef>({"leaky_relu", "elu", "thresholded_relu"}, word))
      alphas.push_back(build.getF32FloatAttr((*op.getAlphas())[index]));
    if (hasBeta)
      betas.push_back(build.getF32FloatAttr((*op.getBetas())[index]));
  }
  for (auto [name, list] : {std::pair{"activations", &names},
                            {"activation_alpha", &alphas},
                            {"activation_beta", &betas}})
    if (!list->empty())
      node.attributes.set(name, build.getArrayAttr(*list));
}

/// `own` are the inputs that follow those of every such layer.
static Wire *writeRecurrent(auto op, Writer &out, StringRef name, Settings settings,
                            ArrayRef<Value> own = {}) {
  int64_t hidden = op.getRecurrence().getType().getShape().back();
  // Few runtimes take the other layout.
  if (ShapedType::isDynamic(hidden) || op.getBatchFirst())
    return out.refuse("'" + name + "' has a static hidden size, and its steps first");
  Node node{.op = name.str()};
  node.inputs = out[ArrayRef<Value>{op.getInput(), op.getWeights(), op.getRecurrence(),
                                    op.getBias(), op.getLengths(), op.getInitialHidden()}];
  node.inputs.append(out[own]);
  addActivations(op, node);
  settings.append({{"hidden_size", hidden}, {"direction", op.getDirection()}});
  if (std::optional<double> clip = op.getClip())
    settings.emplace_back("clip", *clip);
  out.bind(op->getResults(), out.emit(std::move(node), op->getResultTypes(), settings));
  return nullptr;
}

void addRecurrenceRules(Rules &rules) {
  rules.add([](RnnOp op, Writer &out) { return writeRecurrent(op, out, "RNN", {}); });
  rules.add([](GruOp op, Writer &out) {
    return writeRecurrent(op, out, "GRU", {{"linear_before_reset", op.getLinearBeforeReset()}});
  });
  rules.add([](LstmOp op, Writer &out) {
    return writeRecurrent(op, out, "LSTM", {{"input_forget", op.getInputForget()}},
                          {op.getInitialCell(), op.getPeepholes()});
  });
  rules.add("gk.det", direct("Det"));
}

} // namespace gk::onnx_export
