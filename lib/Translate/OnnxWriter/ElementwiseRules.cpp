// Arithmetic, logic and activations.

#include "Families.h"
#include "Operands.h"

#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/ShapeOps.h"

using namespace mlir;

namespace gk::onnx_export {

static Type getElement(Operation *op) { return getElementTypeOrSelf(op->getResult(0)); }

static Rule broadcasting(StringRef node, const Settings &settings = {}) {
  return [=](Operation *op, Writer &out) {
    return out.emit(node, writeBroadcasting(out, op, node), settings);
  };
}

/// Max, Min and Sum broadcast only from opset 8.
static Rule variadic(StringRef node) {
  return [=](Operation *op, Writer &out) {
    return (out.getOpset() < 8 ? direct(node) : broadcasting(node))(op, out);
  };
}

/// One rule for i1, and one for other types.
static Rule byType(const Rule &logical, const Rule &other) {
  return [=](Operation *op, Writer &out) {
    return (getElement(op).isInteger(1) ? logical : other)(op, out);
  };
}

//===----------------------------------------------------------------------===//
// Logic
//===----------------------------------------------------------------------===//

static Wire *writeNot(Writer &out, Wire *x) { return out.emit("Not", {x}, x->type); }

/// Of two tensors of one shape.
static Wire *writeOr(Writer &out, Wire *lhs, Wire *rhs) {
  if (out.findRule("Or") || !out.findRule("And"))
    return out.emit("Or", {lhs, rhs});
  return writeNot(out, out.emit("And", {writeNot(out, lhs), writeNot(out, rhs)}));
}

/// `lhs < rhs`, or with `orEqual` `lhs <= rhs`, by whichever of the two nodes the target has.
static Wire *writeLess(Writer &out, Wire *lhs, Wire *rhs, bool orEqual, bool prefersGreater) {
  StringRef less = orEqual ? "LessOrEqual" : "Less",
            greater = orEqual ? "GreaterOrEqual" : "Greater";
  bool usesGreater = prefersGreater ? out.findRule(greater) || !out.findRule(less)
                                    : out.findRule(greater) && !out.findRule(less);
  return usesGreater ? out.emit(greater, {rhs, lhs}) : out.emit(less, {lhs, rhs});
}

/// With `isSpeltOut`, a strict order comes from the other kind, and so does one that is not.
template <bool isSpeltOut>
static Wire *writeCompare(CompareOp op, Writer &out) {
  using enum Comparison;
  Comparison predicate = op.getPredicate();
  Wires x = writeBroadcasting(out, op, predicate == Eq || predicate == Ne ? "Equal" : "Less");
  if (predicate == Eq || predicate == Ne)
    return predicate == Eq ? out.emit("Equal", x) : writeNot(out, out.emit("Equal", x));
  bool isGreater = predicate == Gt || predicate == Ge, orEqual = predicate == Le || predicate == Ge;
  Wire *low = x[isGreater], *high = x[!isGreater];
  if (!isSpeltOut)
    return writeLess(out, low, high, orEqual, isGreater);
  if (!low->type.getElementType().isFloat())
    return writeNot(out, writeLess(out, high, low, !orEqual, !isGreater));
  // No order holds of NaN, so neither is the negation of the other.
  Wire *other = writeLess(out, low, high, !orEqual, isGreater), *equal = out.emit("Equal", x);
  return orEqual ? writeOr(out, other, equal) : out.emit("And", {other, writeNot(out, equal)});
}

/// Few runtimes have a Where of booleans.
static Wire *writeLogicalSelect(SelectOp op, Writer &out) {
  if (!getElement(op).isInteger(1))
    return out.decline();
  Wires x = out[op->getOperands()];
  Wire *chosen = out.emit("And", {x[0], x[1]});
  return writeOr(out, chosen, out.emit("And", {writeNot(out, x[0]), x[2]}));
}

//===----------------------------------------------------------------------===//
// Ops with numbers
//===----------------------------------------------------------------------===//

static Rule converting(StringRef node) {
  return [node](Operation *op, Writer &out) {
    return out.emit(node, out[op->getOperands()], {{"to", getTypeCode(getElement(op))}});
  };
}

static Wire *writeAddN(AddNOp op, Writer &out) {
  if (out.getOpset() < 8 && !llvm::all_equal(op->getOperandTypes()))
    return out.refuse("'Sum' broadcasts only from opset 8");
  return out.emit("Sum", out[op->getOperands()]);
}

static Wire *writeFloorMod(FloorModOp op, Writer &out) {
  if (getElement(op).isFloat())
    return out.refuse("'Mod' gives floats the sign of the dividend");
  return out.emit("Mod", out[op->getOperands()]);
}

static Wire *writeClip(ClipOp op, Writer &out) {
  Wires inputs = {out[op.getInput()], out[op.getLow()], out[op.getHigh()]};
  if (inputs.front()->type != op.getType())
    return out.refuse("'Clip' does not broadcast its input");
  for (Wire *&bound : llvm::drop_begin(inputs))
    if (bound && bound->data && bound->data.isSplat())
      bound = out.constant(bound->data, {});
    else if (bound && llvm::count(bound->type.getShape(), 1) == bound->type.getRank())
      bound = out.reshape(bound, {});
    else if (bound)
      return out.refuse("each bound of 'Clip' is one number");
  // A bound that is left out is the type's extreme, which the profile may not allow.
  for (auto [name, bound, sign] : {std::tuple{"min", &inputs[1], -1}, {"max", &inputs[2], 1}})
    if (!*bound && getElement(op).isFloat() && (out.getOpset() < 11 || out.findLimit("Clip", name)))
      *bound = out.fill(sign * std::numeric_limits<double>::infinity(), getElement(op));
  return out.emit("Clip", {inputs[0]}, {{"min", inputs[1]}, {"max", inputs[2]}});
}

/// For an op whose second operand is the node's `alpha`.
static Rule withAlpha(StringRef node) {
  return [node](Operation *op, Writer &out) {
    std::optional<double> alpha = findNumber(op->getOperand(1));
    if (!alpha || op->getOperand(0).getType() != op->getResult(0).getType())
      return out.refuse("the 'alpha' of '" + node + "' is one constant number");
    return out.emit(node, {out[op->getOperand(0)]}, {{"alpha", *alpha}});
  };
}

static Wire *writePRelu(LeakyReluOp op, Writer &out) {
  if (op.getInput().getType() != op.getType())
    return out.refuse("'PRelu' does not broadcast its input");
  return out.emit("PRelu", out[op->getOperands()]);
}

/// `attributes` pairs the node's names with the op's.
static Rule tuned(StringRef node, const std::vector<std::pair<StringRef, StringRef>> &attributes) {
  return [=](Operation *op, Writer &out) {
    Settings settings;
    for (auto [name, ours] : attributes)
      settings.emplace_back(name, op->getAttrOfType<FloatAttr>(ours).getValueAsDouble());
    return out.emit(node, out[op->getOperands()], settings);
  };
}

static Wire *writeHardSigmoid(HardSigmoidOp op, Writer &out) {
  return out.emit("HardSigmoid", {out[op.getInput()]},
                  {{"alpha", op.getSlope()}, {"beta", op.getOffset()}});
}

static Wire *writeGelu(GeluOp op, Writer &out) {
  return out.emit("Gelu", {out[op.getInput()]},
                  {{"approximate", op.getApproximate() ? "tanh" : "none"}});
}

static Wire *writeOpaque(OpaqueOp op, Writer &out) {
  if (!op.getOpName().contains('.') || op->getNumResults() == 0)
    return out.refuse("a vendor's op is named 'domain.Name', and has a result");
  for (NamedAttribute attribute : op.getOpAttrs().value_or(DictionaryAttr::get(op.getContext()))) {
    auto isScalar = llvm::IsaPred<IntegerAttr, FloatAttr, StringAttr>;
    auto list = dyn_cast<ArrayAttr>(attribute.getValue());
    auto getKind = [](Attribute element) { return element.getTypeID(); };
    if (list ? !llvm::all_of(list, isScalar) || !llvm::all_equal(llvm::map_to_vector(list, getKind))
             : !isScalar(attribute.getValue()) &&
                   !isa<DenseI64ArrayAttr, DenseElementsAttr>(attribute.getValue()))
      return out.refuse("ONNX has no attribute like its '" + attribute.getName().getValue() + "'");
  }
  Node node{
      .op = op.getOpName().str(), .inputs = out[op.getInputs()], .attributes = op.getOpAttrsAttr()};
  out.bind(op->getResults(), out.emit(std::move(node), op->getResultTypes()));
  return nullptr;
}

void addElementwiseRules(Rules &rules) {
  constexpr std::pair<const char *, const char *> functions[] = {{"gk.abs", "Abs"},
                                                                 {"gk.acos", "Acos"},
                                                                 {"gk.acosh", "Acosh"},

                                                                 {"gk.asin", "Asin"},
                                                                 {"gk.asinh", "Asinh"},
                                                                 {"gk.atan", "Atan"},
                                                                 {"gk.atanh", "Atanh"},
                                                                 {"gk.ceil", "Ceil"},
                                                                 {"gk.cos", "Cos"},
                                                                 {"gk.cosh", "Cosh"},
                                                                 {"gk.erf", "Erf"},
                                                                 {"gk.exp", "Exp"},
                                                                 {"gk.expm1", "Expm1"},
                                                                 {"gk.floor", "Floor"},
                                                                 {"gk.hard_swish", "HardSwish"},
                                                                 {"gk.is_inf", "IsInf"},
                                                                 {"gk.is_nan", "IsNaN"},
                                                                 {"gk.log", "Log"},
                                                                 {"gk.log1p", "Log1p"},
                                                                 {"gk.mish", "Mish"},
                                                                 {"gk.neg", "Neg"},
                                                                 {"gk.reciprocal", "Reciprocal"},
                                                                 {"gk.relu", "Relu"},
                                                                 {"gk.round", "Round"},
                                                                 {"gk.sigmoid", "Sigmoid"},
                                                                 {"gk.sign", "Sign"},
                                                                 {"gk.silu", "Swish"},
                                                                 {"gk.sin", "Sin"},
                                                                 {"gk.sinh", "Sinh"},
                                                                 {"gk.softplus", "Softplus"},
                                                                 {"gk.softsign", "Softsign"},
                                                                 {"gk.sqrt", "Sqrt"},
                                                                 {"gk.tan", "Tan"},
                                                                 {"gk.tanh", "Tanh"}};
  for (auto [op, node] : functions)
    rules.add(op, direct(node));

  rules.add("gk.add", broadcasting("Add"));
  rules.add("gk.add", variadic("Sum"));
  rules.add("gk.sub", broadcasting("Sub"));
  rules.add("gk.mul", broadcasting("Mul"));
  rules.add("gk.div", broadcasting("Div"));
  rules.add("gk.pow", broadcasting("Pow"));
  rules.add("gk.rem", broadcasting("Mod", {{"fmod", 1}}));
  rules.add("gk.shift_left", broadcasting("BitShift", {{"direction", "LEFT"}}));
  rules.add("gk.shift_right", broadcasting("BitShift", {{"direction", "RIGHT"}}));
  rules.add("gk.max", byType(broadcasting("Or"), variadic("Max")));
  rules.add("gk.min", byType(broadcasting("And"), variadic("Min")));
  rules.add("gk.and", byType(broadcasting("And"), broadcasting("BitwiseAnd")));
  rules.add("gk.or", byType(broadcasting("Or"), broadcasting("BitwiseOr")));
  rules.add("gk.xor", byType(broadcasting("Xor"), broadcasting("BitwiseXor")));
  rules.add("gk.not", byType(direct("Not"), direct("BitwiseNot")));
  rules.add(writeCompare<false>);
  rules.add(writeCompare<true>);
  rules.add(writeLogicalSelect);
  rules.add("gk.select", broadcasting("Where"));

  rules.add("gk.cast", converting("Cast"));
  rules.add("gk.bitcast", converting("BitCast"));
  rules.add(writeAddN);
  rules.add(writeFloorMod);
  rules.add(writeClip);
  rules.add("gk.leaky_relu", withAlpha("LeakyRelu"));
  rules.add(writePRelu);
  rules.add("gk.elu", withAlpha("Elu"));
  rules.add("gk.celu", tuned("Celu", {{"alpha", "alpha"}}));
  rules.add("gk.selu", tuned("Selu", {{"alpha", "alpha"}, {"gamma", "gamma"}}));
  rules.add("gk.swish", tuned("Swish", {{"alpha", "alpha"}}));
  rules.add("gk.thresholded_relu", tuned("ThresholdedRelu", {{"alpha", "threshold"}}));
  rules.add("gk.shrink", tuned("Shrink", {{"lambd", "threshold"}, {"bias", "bias"}}));
  rules.add(writeHardSigmoid);
  rules.add(writeGelu);
  rules.add(writeOpaque);
}

} // namespace gk::onnx_export
