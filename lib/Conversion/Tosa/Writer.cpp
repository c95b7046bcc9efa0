// Applies the rules, and judges each node that they make.

#include "Writer.h"

#include "Schemas.h"

#include "Expand/Target/Constants.h"
#include "gk/Dialect/Dialect.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace gk::tosa_export {

/// Why TOSA has no such value, if it has none.
static StringRef findFlaw(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape())
    return "TOSA needs static sizes: fix them, as with --dim";
  return tensor.getNumElements() == 0 ? "TOSA has no empty tensors" : "";
}

Verdict Writer::write(Operation *op, const Rules &rules) {
  auto rule = rules.find(op->getName().getStringRef());
  for (TypeRange types : {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (StringRef flaw = findFlaw(type); !flaw.empty() && op->getNumRegions() == 0)
        return Verdict::unwritable(flaw);
  if (rule == rules.end())
    return Verdict::unwritable("TOSA has no such op");
  current = op;
  verdict = {};
  if (Node *result = rule->second(op, *this))
    bind(op->getResult(0), result);
  return verdict;
}

Node *Writer::operator[](Value value) {
  Node *&node = bound[value];
  if (!node) {
    node = graph.keep(
        {.type = tensorType(value), .isConstant = isConstant(value), .location = value.getLoc()});
    if (!matchPattern(value, m_Constant(&node->data)))
      node->value = value;
  }
  return node;
}

Node *Writer::add(Node node) {
  node.location = current->getLoc();
  if (!node.isConstant)
    node.judge(profile, verdict);
  return graph.add(node);
}

Node *Writer::emit(StringRef op, ArrayRef<Node *> inputs, RankedTensorType type,
                   Attributes attributes) {
  Node node{.op = op, .inputs = llvm::to_vector(inputs), .type = type};
  for (auto [name, attribute] : attributes)
    node.attributes.set(name, attribute);
  if (const Schema *schema = findSchema(op); schema && schema->attributes.contains("nan_mode"))
    node.attributes.set("nan_mode", getStringAttr("PROPAGATE"));
  return add(node);
}

Node *Writer::reshape(Node *x, ShapeRef shape) {
  return x->getShape() == shape ? x : add(graph.draftReshape(x, shape));
}

Node *Writer::transpose(Node *x, ShapeRef permutation, bool restoresLayout) {
  Node node = Graph::draftTranspose(x, permutation);
  node.restoresLayout = restoresLayout;
  return isIdentityPermutation(permutation) ? x : add(node);
}

// MLIR 22 takes the length of `padding` for a rank, and so refuses a pad of more than three axes.
// An axis that is not padded can join the one before it.
Node *Writer::pad(Node *x, Shape low, Shape high, Node *value) {
  if (x->restoresLayout) {
    Shape back = x->getNumbers(), there = invertPermutationVector(back);
    x = pad(x->inputs[0], applyPermutation(low, there), applyPermutation(high, there), value);
    return transpose(x, back, /*restoresLayout=*/true);
  }
  constexpr size_t maxRank = 3;
  Shape padded(x->getShape()), from, to, padding;
  bool isDone = true;
  for (auto [size, before, after] : llvm::zip_equal(padded, low, high)) {
    bool isPadded = before != 0 || after != 0;
    if (from.size() < maxRank && (isPadded || from.empty() || padded.size() <= maxRank)) {
      from.push_back(size);
      size += before + after;
      to.push_back(size);
      padding.append({std::exchange(before, 0), std::exchange(after, 0)});
    } else {
      isDone &= !isPadded;
      for (int64_t *joined : {&from.back(), &to.back(), &padding.end()[-2], &padding.back()})
        *joined *= size;
    }
  }
  if (from != to)
    x = reshape(emit("tosa.pad", {reshape(x, from), shape(padding), reshape(value, {1})},
                     x->type.clone(to)),
                padded);
  return isDone ? x : pad(x, low, high, value);
}

Node *Writer::cast(Node *x, Type element) {
  return x->getElementType() == element ? x : emit("tosa.cast", x, x->type.clone(element));
}

Node *Writer::constant(DenseElementsAttr data) {
  return graph.keep(
      {.type = llvm::cast<RankedTensorType>(data.getType()), .isConstant = true, .data = data});
}

Node *Writer::fill(Attribute value, ShapeRef shape) {
  auto type = RankedTensorType::get(shape, llvm::cast<TypedAttr>(value).getType());
  return constant(DenseElementsAttr::get(type, value));
}

Node *Writer::number(double value, Type element, int64_t rank) {
  return fill(element.isFloat() ? Attribute(getFloatAttr(element, value))
                                : getIntegerAttr(element, static_cast<int64_t>(value)),
              Shape(rank, 1));
}

Node *Writer::refuse(const Twine &reason) {
  llvm::append_range(verdict.violations, Verdict::unwritable(reason).violations);
  return nullptr;
}

Node *Writer::refuse(StringRef op, StringRef role, int64_t value, int64_t only) {
  refuse("'" + op + "' has no " + role + " of " + Twine(value));
  // It tells the expanders what to change.
  verdict.violations.push_back(
      {.kind = Violation::Limit,
       .op = op.str(),
       .subject = role.str(),
       .role = role.str(),
       .values = {static_cast<double>(value)},
       .limit = {.min = static_cast<double>(only), .max = static_cast<double>(only)}});
  return nullptr;
}

Type Writer::getAccumulator(Type element) {
  return element.isFloat() && contains(profile.getAllTypes(), getF32Type()) ? getF32Type()
                                                                            : element;
}

} // namespace gk::tosa_export
