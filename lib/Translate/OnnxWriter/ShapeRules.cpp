// Ops that move data.

#include "Families.h"
#include "Operands.h"

#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/SequenceOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace gk::onnx_export {

//===----------------------------------------------------------------------===//
// Reshapes
//===----------------------------------------------------------------------===//

/// The result's shape, in which each dynamic size that stays at its place is a 0.
static Shape markKeptSizes(ReshapeOp op) {
  Shape shape(op.getType().getShape());
  auto value = op.getSizes().begin();
  for (auto [axis, size] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(size) && hasSize(op.getInput(), static_cast<int64_t>(axis), *value++))
      size = 0;
  return shape;
}

/// In a constant shape, -1 stands for the rest. That is ambiguous if the others turn out empty,
/// which `isExact` rules out.
template <bool isExact>
static Wire *writeConstantReshape(ReshapeOp op, Writer &out) {
  Wire *x = out[op.getInput()];
  Shape shape = markKeptSizes(op);
  if (x->type == op.getType() && (op.getSizes().size() < 2 || ShapedType::isStaticShape(shape)))
    return x;
  if (x->isConstant && op.getSizes().size() == 1 && x->type.getNumElements() > 0) {
    // Its count settles the one dynamic size.
    shape.assign(op.getType().getShape().begin(), op.getType().getShape().end());
    int64_t &unknown = *llvm::find(shape, ShapedType::kDynamic) = 1;
    unknown = x->type.getNumElements() / std::max<int64_t>(ShapedType::getNumElements(shape), 1);
    if (ShapedType::getNumElements(shape) == x->type.getNumElements())
      return out.reshape(x, shape);
  }
  if (llvm::is_contained(op.getType().getShape(), 0)) {
    if (op.getType().hasStaticShape() && out.getOpset() >= 14)
      return out.emit("Reshape", {x, out.integers(shape)}, {{"allowzero", 1}});
    std::ranges::replace(shape, 0, ShapedType::kDynamic);
  }
  int64_t unknown = llvm::count(shape, ShapedType::kDynamic);
  if (unknown > 1 || (isExact && unknown > 0 && llvm::is_contained(shape, 0)))
    return out.refuse("the shape of its 'Reshape' is not a constant");
  std::ranges::replace(shape, ShapedType::kDynamic, -1);
  return out.emit("Reshape", {x, out.integers(shape)});
}

/// Whether `size` is a quotient by a dynamic size, which is how a reader spells a -1.
static bool isInferred(Value size) {
  auto guard = size.getDefiningOp<arith::SelectOp>();
  return guard && matchPattern(guard.getTrueValue(), m_Zero()) &&
         guard.getFalseValue().getDefiningOp<arith::DivSIOp>();
}

static Wire *writeComputedReshape(ReshapeOp op, Writer &out) {
  if (op.getSizes().empty())
    return out.decline();
  Wire *x = out[op.getInput()];
  Shape shape(op.getType().getShape());
  SmallVector<Value> given;
  bool infers = llvm::count_if(op.getSizes(), isInferred) == 1;
  auto value = op.getSizes().begin();
  for (int64_t &size : shape)
    if (Value dynamic = ShapedType::isDynamic(size) ? *value++ : Value()) {
      if (infers && isInferred(dynamic))
        size = -1;
      else
        given.push_back(dynamic);
    }
  const Limit *limit = out.findLimit("Reshape", "allowzero");
  bool allowsZero = out.getOpset() >= 14 && !infers && (!limit || limit->admits(int64_t{1}));
  return out.emit("Reshape", {x, joinSizes(out, writeSizes(out, shape, given))},
                  {{"allowzero", allowsZero}});
}

static Wire *writeSqueeze(ReshapeOp op, Writer &out) {
  ShapeRef from = shapeOf(op.getInput()), to = op.getType().getShape();
  bool grows = to.size() > from.size();
  ShapeRef rest = grows ? from : to;
  Shape axes;
  for (auto [axis, size] : llvm::enumerate(grows ? to : from))
    if (!rest.empty() && rest.front() == size)
      rest = rest.drop_front();
    else
      axes.push_back(size == 1 ? static_cast<int64_t>(axis) : -1);
  if (!rest.empty() || axes.empty() || llvm::is_contained(axes, -1) || op.getSizes().size() > 1)
    return out.decline();
  return out.emit(grows ? "Unsqueeze" : "Squeeze", {out[op.getInput()]}, {{"axes", axes}});
}

static Wire *writeFlatten(ReshapeOp op, Writer &out) {
  ShapeRef from = shapeOf(op.getInput()), to = op.getType().getShape();
  if (to.size() == 2 && ShapedType::isStaticShape(from) && !llvm::is_contained(from, 0))
    for (int64_t axis = std::ssize(from); axis >= 0; --axis)
      if (ShapedType::getNumElements(from.take_front(axis)) == to.front())
        return out.emit("Flatten", {out[op.getInput()]}, {{"axis", axis}});
  return out.decline();
}

//===----------------------------------------------------------------------===//
// Other views
//===----------------------------------------------------------------------===//

static Wire *writeBroadcast(BroadcastToOp op, Writer &out) {
  Wire *x = out[op.getInput()];
  return out.emit("Expand",
                  {x, joinSizes(out, writeSizes(out, op.getType().getShape(), op.getSizes()))});
}

static Wire *writeTile(TileOp op, Writer &out) {
  Wire *x = out[op.getInput()];
  return out.emit("Tile",
                  {x, joinSizes(out, writeSizes(out, op.getRepeats(), op.getDynamicRepeats()))});
}

static Wire *writeTranspose(TransposeOp op, Writer &out) {
  return out.emit("Transpose", {out[op.getInput()]}, {{"perm", op.getPermutation()}});
}

static Wire *writeSlice(SliceOp op, Writer &out) {
  Value input = op.getInput();
  Wires starts, ends;
  Shape axes, steps;
  auto dynamicStart = op.getDynamicStarts().begin(), dynamicSize = op.getSizes().begin();
  for (int64_t axis = 0; axis < op.getType().getRank(); ++axis) {
    int64_t first = op.getStarts()[axis], count = op.getType().getDimSize(axis);
    Value start = ShapedType::isDynamic(first) ? *dynamicStart++ : Value();
    Value size = ShapedType::isDynamic(count) ? *dynamicSize++ : Value();
    int64_t step = count == 0 || count == 1 ? 1 : op.getSteps()[axis];
    Wire *begin = start ? out[start] : out.integers(first);
    if (findInteger(begin) == 0 && step == 1 &&
        (size ? hasSize(input, axis, size) : count == shapeOf(input)[axis]))
      continue;
    axes.push_back(axis);
    steps.push_back(step);
    starts.push_back(begin);
    Wire *span =
        combineSizes(out, "Mul", size ? out[size] : out.integers(count), out.integers(step));
    ends.push_back(combineSizes(out, "Add", starts.back(), span));
    // Going back, the end may lie before the axis, which only a count from its end can say.
    if (step < 0)
      ends.back() = combineSizes(out, "Sub", ends.back(), writeSize(out, input, axis));
  }
  if (axes.empty())
    return out[input];
  Settings settings = {{"starts", joinSizes(out, starts)},
                       {"ends", joinSizes(out, ends)},
                       {"axes", axes},
                       {"steps", steps}};
  return out.emit("Slice", {out[input]}, settings);
}

static Wire *writeStridedSlice(StridedSliceOp op, Writer &out) {
  if (op.getSteps().empty() || *llvm::min_element(op.getSteps()) < 0)
    return out.refuse("'Slice' clamps a start otherwise when it goes back");
  return out.emit("Slice", {out[op.getInput()]},
                  {{"starts", op.getBegins()},
                   {"ends", op.getEnds()},
                   {"axes", llvm::to_vector(llvm::seq(op.getType().getRank()))},
                   {"steps", op.getSteps()}});
}

static Wire *writeSplit(SplitOp op, Writer &out) {
  Settings settings = {{"axis", op.getAxis()}};
  if (out.getOpset() >= 18)
    settings.emplace_back("num_outputs", op->getNumResults());
  out.bind(op->getResults(), out.emit({.op = "Split", .inputs = {out[op.getInput()]}},
                                      op->getResultTypes(), settings));
  return nullptr;
}

static Wire *writeConcat(ConcatOp op, Writer &out) {
  return out.emit("Concat", out[op.getInputs()], {{"axis", op.getAxis()}});
}

static Wire *writePadding(Writer &out, Value input, ArrayRef<Wire *> counts, StringRef mode,
                          Value filler = {}) {
  if (mode == "wrap" && out.getOpset() < 19)
    return out.refuse("'Pad' wraps only from opset 19");
  return out.emit("Pad", {out[input]},
                  {{"pads", joinSizes(out, counts)},
                   {out.getOpset() < 11 ? "value" : "constant_value", out[filler]},
                   {"mode", mode}});
}

static Wires listCounts(auto op, Writer &out, ValueRange low = {}, ValueRange high = {}) {
  Wires counts = writeSizes(out, op.getLow(), low);
  counts.append(writeSizes(out, op.getHigh(), high));
  return counts;
}

static Wire *writePad(PadOp op, Writer &out) {
  return writePadding(out, op.getInput(), listCounts(op, out), "constant", op.getPadding());
}

static Wire *writeExtend(ExtendOp op, Writer &out) {
  for (auto [low, high, size] : llvm::zip(op.getLow(), op.getHigh(), shapeOf(op.getInput())))
    if (low + high > 0 && ShapedType::isStatic(size) &&
        (size == 0 || (op.getMode() != "edge" && std::max(low, high) >= size)))
      return out.refuse("'Pad' copies less than the whole axis");
  return writePadding(out, op.getInput(), listCounts(op, out), op.getMode());
}

static Wire *writeDynamicPad(DynamicPadOp op, Writer &out) {
  Wires counts = listCounts(op, out, op.getDynamicLow(), op.getDynamicHigh());
  return writePadding(out, op.getInput(), counts, op.getMode(), op.getPadding());
}

static Wire *writeTriangle(TriangleOp op, Writer &out) {
  Wires inputs = out[op->getOperands()];
  if (op.getDiagonal())
    inputs.back() = out.reshape(inputs.back(), {});
  return out.emit("Trilu", inputs, {{"upper", op.getUpper()}});
}

template <typename Op>
static Wire *writeBlocks(Op op, Writer &out) {
  Settings settings = {{"blocksize", op.getBlock()}};
  if (op.getChannelsFirst())
    settings.emplace_back("mode", "CRD");
  return out.emit(std::is_same_v<Op, DepthToSpaceOp> ? "DepthToSpace" : "SpaceToDepth",
                  {out[op.getInput()]}, settings);
}

/// A static one is a constant.
static Wire *writeIota(IotaOp op, Writer &out) {
  RankedTensorType type = op.getType();
  Wires sizes = writeSizes(out, type.getShape(), op.getSizes());
  Type i64 = IntegerType::get(op.getContext(), 64);
  int64_t count = type.getDimSize(op.getAxis());
  Wire *places =
      ShapedType::isStatic(count)
          ? out.integers(llvm::to_vector(llvm::seq(count)))
          : out.emit("Range",
                     {out.fill(0, i64), out.reshape(sizes[op.getAxis()], {}), out.fill(1, i64)},
                     RankedTensorType::get({count}, i64));
  Shape shape(type.getRank() - op.getAxis(), 1);
  shape.front() = count;
  places = out.reshape(places, shape);
  if (type.getRank() > 1)
    places = out.emit("Expand", {places, joinSizes(out, sizes)}, type.clone(i64));
  return places->type == type
             ? places
             : out.emit("Cast", {places}, {{"to", getTypeCode(type.getElementType())}});
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

/// For an op that has the node's operands, and an axis.
static Rule alongAxis(StringRef node) {
  return [node](Operation *op, Writer &out) {
    return out.emit(node, out[op->getOperands()],
                    {{"axis", op->getAttrOfType<IntegerAttr>("axis").getInt()}});
  };
}

static Wire *writeGatherNd(GatherNdOp op, Writer &out) {
  return out.emit("GatherND", out[op->getOperands()], {{"batch_dims", op.getBatchAxes()}});
}

static Wire *writeReverseSequence(ReverseSequenceOp op, Writer &out) {
  return out.emit("ReverseSequence", out[op->getOperands()],
                  {{"batch_axis", op.getTimeFirst()}, {"time_axis", !op.getTimeFirst()}});
}

static Wire *writeUpdateCache(UpdateCacheOp op, Writer &out) {
  return out.emit("TensorScatter", out[op->getOperands()],
                  {{"axis", op.getAxis()}, {"mode", op.getCircular() ? "circular" : "linear"}});
}

static Wire *writeUpdate(Operation *op, Writer &out, StringRef node, Settings settings,
                         std::optional<Combiner> combiner) {
  if (combiner >= Combiner::Max && out.getOpset() < 18)
    return out.refuse("'" + node + "' takes a maximum or a minimum only from opset 18");
  constexpr std::array<StringRef, 4> reductions = {"add", "mul", "max", "min"};
  if (combiner)
    settings.emplace_back("reduction", reductions[static_cast<size_t>(*combiner)]);
  return out.emit(node, out[op->getOperands()], settings);
}

void addShapeRules(Rules &rules) {
  rules.add(writeConstantReshape<true>);
  rules.add(writeSqueeze);
  rules.add(writeFlatten);
  rules.add(writeComputedReshape);
  rules.add(writeConstantReshape<false>);
  rules.add(writeBroadcast);
  rules.add(writeTile);
  rules.add(writeTranspose);
  rules.add(writeSlice);
  rules.add(writeStridedSlice);
  rules.add(writeSplit);
  rules.add(writeConcat);
  rules.add(writePad);
  rules.add(writeExtend);
  rules.add(writeDynamicPad);
  rules.add(writeTriangle);
  rules.add(writeBlocks<DepthToSpaceOp>);
  rules.add(writeBlocks<SpaceToDepthOp>);
  rules.add(writeIota);
  rules.add("gk.take", alongAxis("Gather"));
  rules.add("gk.gather_elements", alongAxis("GatherElements"));
  rules.add(writeGatherNd);
  rules.add(writeReverseSequence);
  rules.add(writeUpdateCache);
  rules.add([](ScatterElementsOp op, Writer &out) {
    return writeUpdate(op, out, out.getOpset() < 11 ? "Scatter" : "ScatterElements",
                       {{"axis", op.getAxis()}}, op.getCombiner());
  });
  rules.add([](ScatterNdOp op, Writer &out) {
    return writeUpdate(op, out, "ScatterND", {}, op.getCombiner());
  });
}

} // namespace gk::onnx_export
