// Instantiates a template: rebuilds its ops one by one, with the types that the operands give.

#include "Template.h"

#include "../Dialect/ErrorTrap.h"
#include "../Dialect/ExactNumbers.h"
#include "TemplateAttributes.h"

#include "gk/Dialect/Composite.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;
using namespace gk::templates;

/// A constant of that element type, as one op where it is small, so that no target meets the cast.
static Tensor emitConstant(gk::Builder &build, ElementsAttr value, Type element) {
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  bool isReal = dense && dense.getElementType().isIntOrFloat();
  if (isReal && element.isInteger() && dense.getElementType() != element)
    for (Attribute number : dense.getValues<Attribute>())
      if (!holdsExactly(element, number))
        build.fail(llvm::formatv("{0} does not fit {1}", number, element));
  if (!isReal || dense.getType().getRank() != 0)
    return gk::cast(build.constant(value), element);
  auto number = dense.getSplatValue<Attribute>();
  return isa<FloatAttr>(number) ? build.scalar(toReal(number), element)
                                : build.scalar(toInteger(number), element);
}

namespace {

/// One op of a template, with its real operands and attributes.
struct Step {
  Operation *pattern;
  SmallVector<Tensor> operands;
  NamedAttrList attributes;

  template <typename Attr>
  Attr get(StringRef name) const {
    return dyn_cast_or_null<Attr>(attributes.get(name));
  }
  template <typename Op>
  bool is(size_t operandCount) const {
    return isa<Op>(pattern) && operands.size() == operandCount && pattern->getNumResults() == 1;
  }
};

} // namespace

/// The shape of a result of an op that cannot infer it. Most have that of their first operand.
static llvm::Expected<Shape> inferShape(const Step &step, RankedTensorType declared) {
  if (step.operands.empty() || (declared.getRank() > 0 && !step.pattern->hasTrait<Elementwise>()))
    return Shape(declared.getShape());
  ShapeRef input = step.operands[0].getShape();
  auto list = [&](StringRef name) {
    auto attribute = step.get<DenseI64ArrayAttr>(name);
    return attribute ? attribute.asArrayRef() : ShapeRef();
  };
  if (step.is<ExpandDimsOp>(1))
    return inferExpandDimsShape(input, list("axis"));
  if (step.is<SqueezeOp>(1))
    return inferSqueezeShape(input, list("axis"));
  if (step.is<ExpandOp>(1) || step.is<ExpandAsOp>(1))
    return inferExpandShape(input, list(step.is<ExpandOp>(1) ? "shape" : "target_shape"));
  if (step.is<ExpandAsOp>(2))
    return inferExpandAsShape(input, step.operands[1].getShape());
  return Shape(input);
}

/// Whether the operands and attributes of `op`, whose results are no tensors yet, are safe to read.
static bool hasValidInputs(Operation *op) {
  // An ODS verifier checks those first, so its first complaint tells.
  ErrorTrap trap(op->getContext());
  return failed(verify(op)) && op->getNumResults() > 0 && trap.names(op->getResult(0).getType());
}

/// Turns the results of `op` from elements into tensors.
static void assignShapes(Operation *op, const Step &step, gk::Builder &build) {
  if (isa<InfersShapes>(op) && hasValidInputs(op)) {
    gk::detail::assignInferredShapes(build, op);
    return;
  }
  for (auto [result, declared] : llvm::zip(op->getResults(), step.pattern->getResults())) {
    Shape shape = build.check(inferShape(step, tensorType(declared))).value_or(Shape());
    result.setType(RankedTensorType::get(shape, result.getType()));
  }
}

namespace {

class Instantiation {
public:
  Instantiation(const Template &source, Operation *op, Emitter &emit)
      : source(source), op(op), emit(emit) {}

  Expansion run() {
    if (std::string misfit = source.findMisfit(op); !misfit.empty())
      return emit.decline(describe(source.body->getParentOp()->getLoc()) + ": " + misfit);
    at(source.body->getParentOp(), [&](gk::Builder &build) { bindArguments(build); });
    for (Operation &pattern : source.body->without_terminator())
      at(&pattern, [&](gk::Builder &build) { instantiate(&pattern, build); });
    if (!emit.getError().empty())
      return Tensor();
    return emit.narrow(getOperands(&source.body->back(), emit));
  }

private:
  static std::string describe(Location location) {
    auto place = location->findInstanceOf<FileLineColLoc>();
    if (!place)
      return "the library";
    return llvm::formatv("{0}:{1}:{2}", place.getFilename().getValue(), place.getLine(),
                         place.getColumn());
  }

  /// Runs `action` unless there has been a mistake, and blames one that it makes on `pattern`.
  void at(Operation *pattern, function_ref<void(gk::Builder &)> action) {
    if (!emit.getError().empty())
      return;
    gk::Builder build(emit.getOpBuilder(), emit.getLoc(), getRegistryName(op));
    Block *block = emit.getOpBuilder().getBlock();
    Operation *last = block->empty() ? nullptr : &block->back();
    action(build);
    ErrorTrap trap(op->getContext());
    for (Operation &made :
         llvm::make_range(last ? std::next(last->getIterator()) : block->begin(), block->end()))
      if (build.getError().empty() && failed(verify(&made)))
        build.fail(trap.getMessage());
    if (!build.getError().empty())
      emit.fail(describe(pattern->getLoc()) + ": " + build.getError());
  }

  Attribute findAttribute(StringAttr name, gk::Builder &build) const {
    for (Attribute found : {templates::getAttributes(op).get(name), source.defaults.get(name)})
      if (found)
        return found;
    build.fail("the op has no attribute '" + name.getValue() + "', and the template no default");
    return nullptr;
  }

  /// What an element type of the template stands for.
  Type resolve(Type declared) const {
    Type element = getElementTypeOrSelf(declared);
    return elementTypes.lookup_or(element, element);
  }

  void bindArguments(gk::Builder &build) {
    auto arguments = llvm::zip(source.body->getArguments(), source.argumentAttributes);
    auto operands = op->operand_begin();
    for (auto [argument, attributeName] : arguments) {
      if (attributeName)
        continue;
      Value operand = *operands++;
      Tensor x = source.widens ? build.widen(operand) : build.tensor(operand);
      elementTypes.try_emplace(getElementTypeOrSelf(argument), x.getElementType());
      values.map(argument, x.getValue());
    }
    for (auto [argument, attributeName] : arguments) {
      Attribute attribute = attributeName ? findAttribute(attributeName, build) : nullptr;
      if (!attribute)
        continue;
      ElementsAttr elements = toElements(attribute);
      if (!elements)
        return build.fail(llvm::formatv("attribute '{0}' is {1}, which holds no numbers",
                                        attributeName.getValue(), attribute));
      values.map(argument, emitConstant(build, elements, resolve(argument.getType())).getValue());
    }
  }

  SmallVector<Tensor> getOperands(Operation *pattern, gk::Builder &build) const {
    SmallVector<Tensor> operands;
    for (Value operand : pattern->getOperands())
      operands.push_back(build.tensor(values.lookup(operand)));
    return operands;
  }

  NamedAttrList bindAttributes(Operation *pattern, gk::Builder &build) const {
    NamedAttrList attributes(pattern->getAttrDictionary());
    auto bindings = cast_or_null<DictionaryAttr>(attributes.erase(bindAttr));
    if (!bindings)
      return attributes;
    auto opaque = dyn_cast<OpaqueOp>(pattern);
    NamedAttrList held(opaque ? opaque.getOpAttrsAttr() : nullptr);
    for (NamedAttribute binding : bindings) {
      auto name = llvm::cast<StringAttr>(binding.getValue());
      NamedAttrList &owner = held.get(binding.getName()) ? held : attributes;
      Attribute found = findAttribute(name, build), placeholder = owner.get(binding.getName());
      if (Attribute converted = found ? convertLike(placeholder, found) : nullptr)
        owner.set(binding.getName(), converted);
      else if (found)
        build.fail(llvm::formatv("attribute '{0}' is {1}, which cannot take the place of {2}",
                                 name.getValue(), found, placeholder));
    }
    if (!held.empty())
      attributes.set(opaque.getOpAttrsAttrName(), held.getDictionary(op->getContext()));
    return attributes;
  }

  /// The result of a primitive whose shape the formula builder infers, or else a null tensor.
  Tensor emitFormula(const Step &step, gk::Builder &build) const {
    auto axis = step.get<IntegerAttr>("axis");
    auto combiner = step.get<CombinerAttr>("combiner");
    ArrayRef<Tensor> x = step.operands;
    if (auto value = step.get<ElementsAttr>("value"); value && step.is<ConstantOp>(0))
      return emitConstant(build, source.unrounded.lookup_or(step.pattern, value),
                          resolve(value.getType()));
    if (auto axes = step.get<DenseI64ArrayAttr>("axes"); axes && combiner && step.is<ReduceOp>(1))
      return reduce(combiner.getValue(), x[0], Axes::of(axes));
    if (auto order = step.get<DenseI64ArrayAttr>("permutation"); order && step.is<TransposeOp>(1))
      return transpose(x[0], order);
    if (axis && combiner && step.is<ScanOp>(1))
      return scan(combiner.getValue(), x[0], toInteger(axis));
    if (axis && !x.empty() && step.is<ConcatOp>(x.size()))
      return concat(x, toInteger(axis));
    if (axis && step.is<GatherOp>(2))
      return gather(x[0], x[1], toInteger(axis));
    if (step.is<MatMulOp>(2))
      return matmul(x[0], x[1]);
    if (auto low = step.get<DenseI64ArrayAttr>("low"), high = step.get<DenseI64ArrayAttr>("high");
        low && high && step.is<PadOp>(2))
      return pad(x[0], x[1], low, high);
    return {};
  }

  /// A result that the template types like an operand has that operand's element type.
  Type inferElementType(const Step &step, Type declared) const {
    Type written = getElementTypeOrSelf(declared), element = resolve(declared);
    if (isa<CompareOp>(step.pattern))
      return written;
    for (auto [placeholder, operand] : llvm::zip(step.pattern->getOperands(), step.operands))
      if (getElementTypeOrSelf(placeholder) == written && !isa<CastOp>(step.pattern))
        element = operand.getElementType();
    return element;
  }

  Operation *emitCopy(Step &step, gk::Builder &build) const {
    if (step.pattern->hasTrait<Elementwise>() && !step.operands.empty())
      llvm::copy(build.broadcast(llvm::to_vector_of<Operand>(step.operands)),
                 step.operands.begin());
    OperationState state(build.getLoc(), step.pattern->getName());
    state.attributes = step.attributes;
    for (Tensor operand : step.operands)
      state.addOperands(operand.getValue());
    for (Type declared : step.pattern->getResultTypes())
      state.addTypes(inferElementType(step, declared));
    Operation *copy = build.getOpBuilder().create(state);
    assignShapes(copy, step, build);
    return copy;
  }

  void instantiate(Operation *pattern, gk::Builder &build) {
    Step step{pattern, getOperands(pattern, build), bindAttributes(pattern, build)};
    if (Tensor result = emitFormula(step, build))
      values.map(pattern->getResult(0), result.getValue());
    else
      values.map(pattern->getResults(), emitCopy(step, build)->getResults());
  }

  const Template &source;
  Operation *op;
  Emitter &emit;
  DenseMap<Type, Type> elementTypes;
  IRMapping values;
};

} // namespace

Expansion Template::operator()(Operation *op, Emitter &emit) const {
  return Instantiation(*this, op, emit).run();
}
