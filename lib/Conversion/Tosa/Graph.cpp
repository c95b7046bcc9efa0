// Each layer's rule transposes to TOSA's layout and back. The way back is put off for as long as
// the ops after it do not care, and so mostly meets the next layer's transpose.

#include "Graph.h"

#include "Schemas.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-tosa"

using namespace mlir;

namespace gk::tosa_export {

Node *Graph::keep(Node node) {
  node.number = nodes.size();
  return &nodes.emplace_back(std::move(node));
}

Node *Graph::makeShape(MLIRContext *context, ShapeRef numbers) {
  DenseIntElementsAttr data = mlir::Builder(context).getIndexTensorAttr(numbers);
  return keep({.type = cast<RankedTensorType>(data.getType()), .isConstant = true, .data = data});
}

Node Graph::draftReshape(Node *x, ShapeRef shape) {
  return {.op = "tosa.reshape",
          .inputs = {x, makeShape(x->type.getContext(), shape)},
          .type = x->type.clone(shape),
          .isConstant = x->isConstant,
          .location = x->location};
}

Node Graph::draftTranspose(Node *x, ShapeRef permutation) {
  Node node{.op = "tosa.transpose",
            .inputs = {x},
            .type = x->type.clone(applyPermutation(x->getShape(), permutation)),
            .isConstant = x->isConstant,
            .location = x->location};
  node.attributes.set("perms", DenseI32ArrayAttr::get(x->type.getContext(),
                                                      llvm::to_vector_of<int32_t>(permutation)));
  return node;
}

bool Graph::accepts(const Node &node) const {
  Verdict verdict;
  if (!node.isConstant)
    node.judge(profile, verdict);
  return verdict.isLegal();
}

static bool isTranspose(const Node &node) { return node.op == "tosa.transpose"; }

/// Whether a transpose moves only axes of size 1.
static bool keepsOrder(const Node &node) {
  Shape moved = node.getNumbers();
  llvm::erase_if(moved, [&](int64_t axis) { return node.inputs[0]->getShape()[axis] == 1; });
  return llvm::is_sorted(moved);
}

Node Graph::withoutMoving(const Node &node) {
  if (!isTranspose(node) || !keepsOrder(node))
    return node;
  Node reshaped = draftReshape(node.inputs[0], node.getShape());
  return accepts(reshaped) ? reshaped : node;
}

Node *Graph::addTranspose(const Node &node) {
  Node *x = node.inputs[0];
  if (isIdentityPermutation(node.getNumbers()))
    return x;
  if (isTranspose(*x)) {
    Shape both = applyPermutation(x->getNumbers(), node.getNumbers());
    Node direct = draftTranspose(x->inputs[0], both);
    if (isIdentityPermutation(both) || accepts(direct))
      return addTranspose(direct);
  }
  Node *&known = transposes[{x, node.attributes.get("perms")}];
  return known ? known : known = keep(node);
}

Node *Graph::addReshape(const Node &node) {
  Node *x = node.inputs[0];
  if (x->type == node.type)
    return x;
  if (x->op == node.op || (isTranspose(*x) && keepsOrder(*x)))
    if (Node direct = draftReshape(x->inputs[0], node.getShape());
        direct.type == x->inputs[0]->type || accepts(direct))
      return addReshape(direct);
  return keep(node);
}

/// `node` on what `restoring` transposes, and then such a transpose. Null if that gains nothing.
Node *Graph::addInLayoutOf(const Node &restoring, Node node) {
  Shape back = restoring.getNumbers(), there = invertPermutationVector(back);
  int64_t rank = node.getRank(), gain = 0;
  for (Node *&input : node.inputs) {
    if (input->isShape()) {
      input = makeShape(node.type.getContext(), applyPermutation(input->getNumbers(), there));
    } else if (input->getRank() == rank) {
      Node moved = draftTranspose(input, there);
      bool cancels = isTranspose(*input) && input->getNumbers() == back;
      if (!cancels && !accepts(moved))
        return nullptr;
      gain += cancels ? 1 : moved.isConstant || keepsOrder(moved) ? 0 : -1;
      input = addTranspose(moved);
    }
  }
  if (auto axis = dyn_cast_or_null<IntegerAttr>(node.attributes.get("axis")))
    node.attributes.set("axis", IntegerAttr::get(axis.getType(), back[axis.getInt()]));
  node.type = node.type.clone(applyPermutation(node.getShape(), there));
  if (gain < 0 || !accepts(node))
    return nullptr;
  Node restored = draftTranspose(keep(node), back);
  restored.restoresLayout = true;
  return accepts(restored) ? addTranspose(restored) : nullptr;
}

Node *Graph::add(const Node &node) {
  if (isTranspose(node))
    return addTranspose(node);
  if (node.op == "tosa.reshape")
    return addReshape(node);
  const Schema *schema = findSchema(node.op);
  const auto *restoring = llvm::find_if(node.inputs, [](Node *x) { return x->restoresLayout; });
  auto perChannel = dyn_cast_or_null<BoolAttr>(node.attributes.get("per_channel"));
  if (!schema || !schema->suitsAnyLayout || restoring == node.inputs.end() ||
      (perChannel && perChannel.getValue()))
    return keep(node);
  Node *moved = addInLayoutOf(**restoring, node);
  LDBG() << node.op << " at " << node.location << (moved ? " stays" : " is not")
         << " channels-last";
  return moved ? moved : keep(node);
}

} // namespace gk::tosa_export

#undef DEBUG_TYPE
