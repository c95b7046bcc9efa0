// Turns nodes into ops of MLIR's tosa dialect.

#include "Build.h"

#include "Schemas.h"

#include "Dialect/Resources.h"

#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace gk::tosa_export {

static std::vector<char> transposeBytes(ArrayRef<char> from, const Node &transpose) {
  int64_t width = getElementBytes(transpose.getElementType());
  ShapeRef shape = transpose.getShape();
  Shape strides =
      applyPermutation(computeStrides(transpose.inputs[0]->getShape()), transpose.getNumbers());
  std::vector<char> to(from.size());
  int64_t columns = shape.back(), step = strides.back() * width;
  Shape rowStrides = computeStrides(shape.drop_back());
  char *place = to.data();
  for (int64_t row = 0, rows = computeProduct(shape.drop_back()); row < rows; ++row) {
    const char *source = from.data();
    for (size_t axis = 0; axis < rowStrides.size(); ++axis)
      source += row / rowStrides[axis] % shape[axis] * strides[axis] * width;
    for (int64_t column = 0; column < columns; ++column, place += width)
      std::memcpy(place, source + column * step, width);
  }
  return to;
}

/// The elements of a constant, which may be reshaped and transposed. They are dense, since not
/// every reader of TOSA takes MLIR's resources.
static DenseElementsAttr evaluate(const Node &node) {
  SmallVector<const Node *> transposes;
  const Node *source = &node;
  for (; !source->op.empty(); source = source->inputs[0])
    if (source->op == "tosa.transpose")
      transposes.push_back(source);
  auto dense = dyn_cast_if_present<DenseElementsAttr>(source->data);
  if (dense && dense.isSplat())
    return dense.resizeSplat(node.type);
  if (!source->data)
    return {};
  ArrayRef<char> bytes = getRawBytes(source->data);
  std::vector<char> moved;
  if (dense && node.getElementType().isInteger(1))
    bytes = moved = {dense.value_begin<bool>(), dense.value_end<bool>()};
  if (std::ssize(bytes) != node.type.getNumElements() * getElementBytes(node.getElementType()))
    return {};
  for (const Node *transpose : llvm::reverse(transposes))
    bytes = moved = transposeBytes(bytes, *transpose);
  return getDense(node.type, bytes);
}

static Value buildConstant(OpBuilder &ir, Location location, Graph &graph, const Node &node) {
  DenseElementsAttr data = node.isShape() ? cast<DenseElementsAttr>(node.data) : evaluate(node);
  Value &stored = graph.stored[data];
  if (stored)
    return stored;
  if (node.isShape())
    return stored = tosa::ConstShapeOp::create(
               ir, location, tosa::shapeType::get(ir.getContext(), node.getShape()[0]),
               cast<DenseIntElementsAttr>(data));
  if (data && node.type.getNumElements() > 0 &&
      findSchema("tosa.const")->takes(node.getElementType(), node.getElementType()))
    return stored = tosa::ConstOp::create(ir, location, node.type, data);
  emitError(location) << "cannot write TOSA: "
                      << (data ? "it has no constant of type " : "there is no data for a ")
                      << node.type;
  return {};
}

static Value buildOp(OpBuilder &ir, Location location, const Node &node) {
  auto inputs = llvm::map_to_vector(node.inputs, [](Node *input) { return input->value; });
  NamedAttrList attributes = node.attributes;
  if (!findSchema(node.op)) {
    auto [domain, name] =
        node.op.contains('.') ? node.op.rsplit('.') : std::pair(StringRef(), node.op);
    std::string printed;
    llvm::raw_string_ostream(printed) << attributes.getDictionary(ir.getContext());
    return tosa::CustomOp::create(ir, location, node.type, name, domain, printed, inputs)
        .getResult(0);
  }
  attributes.erase("nan_mode"); // It has the default.
  if (auto mode = dyn_cast_or_null<StringAttr>(attributes.get("mode")))
    attributes.set("mode",
                   tosa::ResizeModeAttr::get(ir.getContext(), *tosa::symbolizeResizeMode(mode)));
  if (auto mode = dyn_cast_or_null<StringAttr>(attributes.get("rounding_mode")))
    attributes.set("rounding_mode", tosa::RoundingModeAttr::get(
                                        ir.getContext(), *tosa::symbolizeRoundingMode(mode)));
  return ir.create(location, ir.getStringAttr(node.op), inputs, node.type, attributes)
      ->getResult(0);
}

Value build(OpBuilder &ir, Graph &graph, Node *node) {
  llvm::SetVector<Node *> needed;
  needed.insert(node);
  for (size_t next = 0; next < needed.size(); ++next)
    if (!needed[next]->value && !needed[next]->isConstant)
      needed.insert_range(needed[next]->inputs);
  SmallVector<Node *> ordered = needed.takeVector();
  llvm::sort(ordered, [](Node *a, Node *b) { return a->number < b->number; });

  auto create = [&](Node &made) {
    Location location = made.location ? Location(made.location) : ir.getUnknownLoc();
    if (!made.value)
      made.value =
          made.isConstant ? buildConstant(ir, location, graph, made) : buildOp(ir, location, made);
    return made.value;
  };
  for (Node *step : ordered) {
    if (step->value)
      continue;
    Node cheapest = step->isConstant ? *step : graph.withoutMoving(*step);
    if (cheapest.op != step->op)
      create(*cheapest.inputs.back());
    step->value = create(cheapest);
    if (!step->value)
      return {};
  }
  return node->value;
}

void attachEnvironment(ModuleOp module, const Profile &profile) {
  using enum tosa::Extension;
  llvm::SmallSetVector<tosa::Extension, 2> extensions;
  module.walk([&](tosa::TosaOp op) {
    for (TypeRange types : {TypeRange(op->getOperands()), TypeRange(op->getResults())})
      for (Type type : types)
        if (Type element = getElementTypeOrSelf(type); element.isBF16() || element.isInteger(64))
          extensions.insert(element.isBF16() ? bf16 : int64);
  });
  // MLIR 22 cannot read an empty list of extensions back. Its default is TOSA 1.0 without any.
  if (extensions.empty())
    return;
  tosa::SpecificationVersion version = extensions.contains(int64)
                                           ? tosa::SpecificationVersion::V_1_1_DRAFT
                                           : tosa::SpecificationVersion::V_1_0;
  tosa::Level level =
      profile.maxRank <= tosa::TOSA_LEVEL_EIGHTK.MAX_RANK ? tosa::Level::eightK : tosa::Level::none;
  module->setAttr(tosa::TargetEnvAttr::name,
                  tosa::TargetEnvAttr::get(module.getContext(), version, level,
                                           {tosa::Profile::pro_int, tosa::Profile::pro_fp},
                                           extensions.getArrayRef()));
}

void loadDialect(MLIRContext *context) { context->loadDialect<tosa::TosaDialect>(); }

void addDialect(DialectRegistry &registry) { registry.insert<tosa::TosaDialect>(); }

} // namespace gk::tosa_export
