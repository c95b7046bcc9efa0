// Checks a profile's names against the schemas, and applies the rules.

#include "Translate/OnnxWriter/Format.h"

#include "Dialect/Spelling.h"
#include "Families.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk::onnx_export {
namespace {

const Rules &getRules() {
  static const Rules rules = [] {
    Rules all;
    for (auto add : {addElementwiseRules, addFlowRules, addLayerRules, addRecurrenceRules,
                     addReductionRules, addSelectionRules, addShapeRules})
      add(all);
    return all;
  }();
  return rules;
}

class OnnxFormat : public Format {
public:
  StringRef getName() const override { return "onnx"; }

  llvm::Error check(const Profile &profile) const override {
    if (profile.opset < oldestOpset || profile.opset > newestOpset)
      return llvm::createStringError(llvm::formatv(
          "the format 'onnx' needs an 'opset' from {0} to {1}", oldestOpset, newestOpset));
    SmallVector<StringRef> known = listStandardOps();
    known.push_back(standardGroup);
    for (const auto &[op, rule] : profile.rules) {
      if (StringRef(op).starts_with("gk.") ||
          (!StringRef(op).contains('.') && !llvm::is_contained(known, op)))
        return llvm::createStringError("in 'ops': " + describeUnknown("ONNX op", op, known));
      const Schema *schema = findSchema(op, profile.opset);
      if (!schema)
        continue;
      auto inputs =
          llvm::map_to_vector(schema->inputs, [](Schema::Port port) { return port.name; });
      if (llvm::Error error = checkSubjects(
              op, rule, inputs,
              llvm::to_vector_of<StringRef>(llvm::make_first_range(schema->attributes))))
        return error;
    }
    return llvm::Error::success();
  }

  std::vector<std::string> findIdleEntries(const Profile &profile) const override {
    std::vector<std::string> idle;
    for (StringRef op : listStandardOps())
      if (profile.rules.contains(op) && !findSchema(op, profile.opset))
        idle.push_back(llvm::formatv("'ops/{0}' has no effect, since opset {1} has no such op", op,
                                     profile.opset));
    return idle;
  }

  Verdict judge(Operation *op, const Profile &profile) const override {
    return Writer(getRules(), profile, /*isRehearsal=*/true).choose(op).second;
  }
};

/// Erases the nodes whose outputs are not `used`, and adds what the others read.
void eraseUnused(Graph &graph, DenseSet<Wire *> &used) {
  used.insert_range(graph.outputs);
  auto isUnused = [&](const Node &node) {
    return llvm::none_of(node.outputs, [&](Wire *output) { return used.contains(output); });
  };
  for (Node &node : llvm::reverse(graph.nodes)) {
    if (isUnused(node))
      continue;
    used.insert_range(node.inputs);
    for (Graph &body : llvm::make_second_range(node.bodies))
      eraseUnused(body, used);
  }
  std::erase_if(graph.nodes, isUnused);
}

} // namespace

const Format &getFormat() {
  static const OnnxFormat format;
  return format;
}

FailureOr<Model> buildModel(func::FuncOp function, const Profile &profile, const Profile *host) {
  Writer out(getRules(), profile, /*isRehearsal=*/false, host);
  for (TypeRange types : {function.getArgumentTypes(), function.getResultTypes()})
    for (Type type : types)
      if (auto tensor = dyn_cast<RankedTensorType>(type);
          !tensor || !contains(~TypeSet(), tensor.getElementType()))
        return emitError(function.getLoc())
               << "cannot write ONNX: it has no input or output of type " << type;
  if (!function.getBody().hasOneBlock() || function.getNumResults() == 0)
    return emitError(function.getLoc())
           << "cannot write ONNX: the function needs one block, and a result";
  out.write(function);
  if (out.hasFailed())
    return failure();
  DenseSet<Wire *> used;
  eraseUnused(out.model.graph, used);
  return std::move(out.model);
}

} // namespace gk::onnx_export
