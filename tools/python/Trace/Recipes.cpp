// Most ops are made by their shape rule alone. One that needs more names its formula here.

#include "Recipes.h"

#include "Dialect/BuilderSupport.h"
#include "gk/Dialect/Composite.h"
#include "gk/Dialect/ShapeOps.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk::python {
namespace {

/// A request, in the builder's terms.
struct Arguments {
  Tensor tensor(size_t group = 0) const { return builder.tensor(request.operands[group].front()); }
  Size size(size_t group) const { return {builder, request.operands[group].front()}; }
  SmallVector<Tensor> tensors(size_t group) const {
    return llvm::map_to_vector(request.operands[group], [&](Value x) { return builder.tensor(x); });
  }
  Sizes sizes(size_t group) const {
    return llvm::map_to_vector<6>(request.operands[group],
                                  [&](Value x) { return Size(builder, x); });
  }
  bool has(size_t group) const { return !request.operands[group].empty(); }
  Type element() const { return request.elements.front(); }

  int64_t integer(StringRef name) const {
    return request.attributes.getAs<IntegerAttr>(name).getInt();
  }
  ShapeRef list(StringRef name) const {
    auto list = request.attributes.getAs<DenseI64ArrayAttr>(name);
    return list ? list.asArrayRef() : ShapeRef();
  }
  std::optional<Combiner> combiner() const {
    auto combiner = request.attributes.getAs<CombinerAttr>("combiner");
    return combiner ? std::optional(combiner.getValue()) : std::nullopt;
  }
  Operand number() const {
    auto real = request.attributes.getAs<FloatAttr>("value");
    return real ? Operand(real.getValue()) : Operand(integer("value"));
  }

  OperationState describeOp(ValueRange operands, TypeRange results) const {
    OperationState state(builder.getLoc(), ("gk." + request.name).str(), operands, results,
                         request.attributes.getValue());
    if (state.name.hasTrait<OpTrait::AttrSizedOperandSegments>())
      state.addAttribute(
          "operandSegmentSizes",
          builder.getOpBuilder().getDenseI32ArrayAttr(llvm::map_to_vector(
              request.operands, [](auto &group) -> int32_t { return group.size(); })));
    return state;
  }
  Operation *createOp(ValueRange operands, TypeRange results) const {
    return builder.getOpBuilder().create(describeOp(operands, results));
  }
  SmallVector<Value> listOperands() const {
    SmallVector<Value> operands;
    for (const std::vector<Value> &group : request.operands)
      llvm::append_range(operands, group);
    return operands;
  }
  Operation *createOp(TypeRange results) const { return createOp(listOperands(), results); }
  Tensor createShaped(llvm::Expected<Shape> inferred) const {
    Shape shape = builder.check(std::move(inferred)).value_or(Shape());
    return builder.tensor(createOp(RankedTensorType::get(shape, element()))->getResult(0));
  }

  Builder &builder;
  const Request &request;
};
using In = const Arguments &;

} // namespace

static Shape getExpandTarget(In in) {
  if (!in.has(1))
    return Shape(in.list("shape"));
  RankedTensorType sizes = in.tensor(1).getType();
  if (sizes.getRank() == 1 && sizes.hasStaticShape())
    return Shape(sizes.getDimSize(0), ShapedType::kDynamic);
  in.builder.fail("the shape must be a vector of static length");
  return {};
}

static Tensor concatenate(In in) {
  if (in.has(0))
    return concat(in.tensors(0), in.integer("axis"));
  in.builder.fail("there is no tensor to join");
  return {};
}

// clang-format off
constexpr std::pair<StringLiteral, Tensor (*)(In)> tensorRecipes[] = {
    {"as_complex",   [](In in) { return asComplex(in.tensor()); }},
    {"as_real",      [](In in) { return asReal(in.tensor()); }},
    {"broadcast_to", [](In in) { return broadcastTo(in.tensor(), in.sizes(1)); }},
    {"cast",         [](In in) { return cast(in.tensor(), in.element()); }},
    {"check_index",  [](In in) { return in.builder.tensor(in.createOp(in.tensor().getType())->getResult(0)); }},
    {"concat",       concatenate},
    {"expand",       [](In in) { return in.createShaped(
                                     inferExpandShape(in.tensor().getShape(), getExpandTarget(in))); }},
    {"expand_as",    [](In in) { return in.createShaped(inferExpandAsShape(in.tensor().getShape(),
                                     in.has(1) ? in.tensor(1).getShape() : in.list("target_shape"))); }},
    {"expand_dims",  [](In in) { return in.createShaped(
                                     inferExpandDimsShape(in.tensor().getShape(), in.list("axis"))); }},
    {"from_size",    [](In in) { return in.builder.fromSize(in.size(0), in.element()); }},
    {"gather",       [](In in) { return gather(in.tensor(), in.tensor(1), in.integer("axis")); }},
    {"iota",         [](In in) { return in.builder.iota(in.element(), in.sizes(0), in.integer("axis")); }},
    {"matmul",       [](In in) { return matmul(in.tensor(), in.tensor(1), in.element()); }},
    {"pad",          [](In in) { return pad(in.tensor(), in.tensor(1), in.list("low"), in.list("high")); }},
    {"reduce",       [](In in) { return reduce(*in.combiner(), in.tensor(), Axes::of(in.list("axes"))); }},
    {"reshape",      [](In in) { return reshape(in.tensor(), in.sizes(1)); }},
    {"scalar",       [](In in) { return in.builder.scalar(in.number(), in.element()); }},
    {"scan",         [](In in) { return scan(*in.combiner(), in.tensor(), in.integer("axis")); }},
    {"scatter",      [](In in) { return scatter(in.combiner(), in.tensor(), in.tensor(1), in.tensor(2)); }},
    {"slice",        [](In in) { return slice(in.tensor(), in.sizes(1), in.sizes(2), in.list("steps")); }},
    {"squeeze",      [](In in) { return in.createShaped(
                                     inferSqueezeShape(in.tensor().getShape(), in.list("axis"))); }},
    {"tile",         [](In in) { return tile(in.tensor(), in.sizes(1)); }},
    {"transpose",    [](In in) { return transpose(in.tensor(), in.list("permutation")); }},
    {"windows",      [](In in) { return windows(in.tensor(), in.integer("axis"), in.integer("size"),
                                                in.integer("stride"), in.integer("dilation")); }},
};

constexpr std::pair<StringLiteral, Size (*)(In)> sizeRecipes[] = {
    {"broadcast_size", [](In in) { return in.builder.broadcastSize(in.size(0), in.size(1)); }},
    {"dim",            [](In in) { return in.tensor().getSize(in.integer("axis")); }},
    {"read_size",      [](In in) { return readSize(in.tensor(), in.integer("position")); }},
    {"same_size",      [](In in) { return Size(in.builder, in.createOp(in.builder.getOpBuilder().getIndexType())->getResult(0)); }},
    {"size",           [](In in) { return Size(in.integer("value")); }},
    {"size+",          [](In in) { return in.size(0) + in.size(1); }},
    {"size-",          [](In in) { return in.size(0) - in.size(1); }},
    {"size*",          [](In in) { return in.size(0) * in.size(1); }},
    {"size/",          [](In in) { return in.size(0) / in.size(1); }},
    {"size>",          [](In in) { return max(in.size(0), in.size(1)); }},
    {"size<",          [](In in) { return min(in.size(0), in.size(1)); }},
};
// clang-format on

static Value createElementwise(In in) {
  SmallVector<Operand> operands;
  for (size_t group = 0; group < in.request.operands.size(); ++group)
    operands.push_back(in.tensor(group));
  SmallVector<Tensor, 3> tensors = in.builder.broadcast(operands);
  // The verifier would only say that some types differ.
  Type last = tensors.back().getElementType();
  if (tensors.size() > 1 && tensors.end()[-2].getElementType() != last)
    in.builder.fail(llvm::formatv("element types {0} and {1} differ",
                                  tensors.end()[-2].getElementType(), last));
  auto values = llvm::map_to_vector(tensors, [](Tensor x) { return x.getValue(); });
  return in.createOp(values, tensors.back().getType().clone(in.element()))->getResult(0);
}

/// An op with a list of `sizes`, or a `count`, has an attribute for it, and operands only for the
/// dynamic entries. They follow its input.
static Request splitSizes(In in, OperationName op) {
  Request request = in.request;
  OpBuilder &ir = in.builder.getOpBuilder();
  StringAttr name = ir.getStringAttr("count");
  if (!llvm::is_contained(op.getAttributeNames(), name))
    name = ir.getStringAttr("sizes");
  if (!llvm::is_contained(op.getAttributeNames(), name) || request.operands.size() < 2 ||
      !llvm::all_of(request.operands[1], [](Value size) { return size.getType().isIndex(); }))
    return request;
  Shape list;
  request.operands[1].clear();
  for (Size size : in.sizes(1)) {
    list.push_back(size.getStatic());
    if (!size.isStatic())
      request.operands[1].push_back(size.getValue());
  }
  NamedAttrList attributes(request.attributes);
  attributes.set(name, ir.getDenseI64ArrayAttr(list));
  request.attributes = attributes.getDictionary(ir.getContext());
  return request;
}

SmallVector<Value> create(Builder &builder, const Request &request) {
  Arguments in{builder, request};
  for (auto [name, recipe] : tensorRecipes)
    if (name == request.name)
      return {recipe(in).getValue()};
  for (auto [name, recipe] : sizeRecipes)
    if (name == request.name)
      return {builder.materialize(recipe(in))};

  OperationName op(("gk." + request.name).str(), builder.getLoc().getContext());
  if (op.hasTrait<Elementwise>())
    return {createElementwise(in)};
  Request split = splitSizes(in, op);
  Arguments given{builder, split};
  if (op.hasInterface<InfersSizes>()) {
    OperationState state = given.describeOp(given.listOperands(), in.element());
    return {gk::detail::insertSized(in.tensor(), state).getValue()};
  }
  if (!op.hasInterface<InfersShapes>()) {
    builder.fail("Python has no way to create this op");
    return {};
  }
  Operation *composite = given.createOp(request.elements);
  gk::detail::assignInferredShapes(builder, composite);
  return composite->getResults();
}

} // namespace gk::python
