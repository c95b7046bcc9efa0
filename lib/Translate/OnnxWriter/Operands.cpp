// ONNX computes sizes with ordinary nodes, and broadcasts as NumPy does.

#include "Operands.h"

#include "Dialect/Sizes.h"
#include "gk/Dialect/Ops.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;
using namespace gk::onnx_export;

/// The sizes that checks have found equal to `size`, as far as a short search goes.
static SmallVector<SizeSource> listEqualSizes(SizeSource size) {
  constexpr size_t maxSizes = 32;
  SmallVector<SizeSource> equal = {size};
  for (size_t next = 0; next < equal.size() && equal.size() < maxSizes; ++next)
    if (auto same = equal[next].value ? equal[next].value.getDefiningOp<SameSizeOp>() : nullptr)
      equal.append({findSizeSource(same.getLhs()), findSizeSource(same.getRhs())});
  return equal;
}

static bool areEqual(SizeSource lhs, SizeSource rhs) {
  SmallVector<SizeSource> others = listEqualSizes(rhs);
  return llvm::any_of(listEqualSizes(lhs),
                      [&](SizeSource size) { return llvm::is_contained(others, size); });
}

bool onnx_export::areEqualSizes(Value lhs, Value rhs) {
  return areEqual(findSizeSource(lhs), findSizeSource(rhs));
}

bool onnx_export::hasSize(Value tensor, int64_t axis, Value size) {
  return axis < tensorType(tensor).getRank() &&
         areEqual(findSizeSource(tensor, axis), findSizeSource(size));
}

Wire *onnx_export::writeSize(Writer &out, Value tensor, int64_t axis) {
  SizeSource source = findSizeSource(tensor, axis);
  if (!source.value)
    return out.integers(source.number);
  if (source.value.getType().isIndex())
    return out[source.value];
  Wire *whole = out[source.value], *place = out.integers(source.number);
  Wire *shape = out.emit("Shape", {whole}, place->type.clone({whole->type.getRank()}));
  if (out.findRule("Gather") || !out.findRule("Slice"))
    return out.emit("Gather", {shape, place}, place->type);
  return out.emit("Slice", {shape}, place->type,
                  {{"starts", place}, {"ends", out.integers(source.number + 1)}});
}

Wires onnx_export::writeSizes(Writer &out, ShapeRef numbers, ValueRange values) {
  auto value = values.begin();
  return llvm::map_to_vector<3>(numbers, [&](int64_t number) {
    return ShapedType::isDynamic(number) ? out[*value++] : out.integers(number);
  });
}

std::optional<int64_t> onnx_export::findInteger(Wire *size) {
  return size->data ? std::optional(*cast<DenseElementsAttr>(size->data).value_begin<int64_t>())
                    : std::nullopt;
}

Wire *onnx_export::combineSizes(Writer &out, StringRef op, Wire *lhs, Wire *rhs) {
  std::optional<int64_t> left = findInteger(lhs), right = findInteger(rhs);
  int64_t neutral = op == "Mul" ? 1 : 0;
  if (left && right) {
    auto a = static_cast<uint64_t>(*left), b = static_cast<uint64_t>(*right);
    return out.integers(static_cast<int64_t>(op == "Mul" ? a * b : op == "Add" ? a + b : a - b));
  }
  if (right == neutral)
    return lhs;
  return left == neutral && op != "Sub" ? rhs : out.emit(op, {lhs, rhs}, lhs->type);
}

Wire *onnx_export::joinSizes(Writer &out, ArrayRef<Wire *> sizes) {
  if (llvm::all_of(sizes, findInteger))
    return out.integers(llvm::map_to_vector(sizes, [](Wire *size) { return *findInteger(size); }));
  if (sizes.size() == 1)
    return sizes.front();
  return out.emit("Concat", Wires(sizes), sizes.front()->type.clone({std::ssize(sizes)}),
                  {{"axis", 0}});
}

std::optional<double> onnx_export::findNumber(Value value) {
  FloatAttr::ValueType number(0.0);
  return matchPattern(value, m_ConstantFloat(&number)) ? std::optional(number.convertToDouble())
                                                       : std::nullopt;
}

/// Whether broadcasting `sources` against each other gives `size` to the axis `fromEnd`.
static bool givesSize(ArrayRef<Value> sources, int64_t fromEnd, SizeSource size, int depth = 8) {
  for (Value source : sources)
    if (int64_t rank = source ? tensorType(source).getRank() : 0; rank >= fromEnd)
      if (areEqual(findSizeSource(source, rank - fromEnd), size))
        return true;
  auto both = size.value ? size.value.getDefiningOp<BroadcastSizeOp>() : nullptr;
  return both && depth > 0 &&
         givesSize(sources, fromEnd, findSizeSource(both.getLhs()), depth - 1) &&
         givesSize(sources, fromEnd, findSizeSource(both.getRhs()), depth - 1);
}

/// The least shape that a constant needs, for it and `sources` to broadcast to `result`.
static Shape findLacking(ArrayRef<Value> sources, Value result, int64_t ownAxes) {
  ShapeRef shape = shapeOf(result);
  Shape lacking(shape.size(), 1);
  int64_t rank = std::ssize(shape), lackingRank = 0;
  for (int64_t fromEnd = ownAxes + 1; fromEnd <= rank; ++fromEnd)
    if (!givesSize(sources, fromEnd, findSizeSource(result, rank - fromEnd))) {
      lacking[rank - fromEnd] = shape[rank - fromEnd];
      lackingRank = fromEnd;
    }
  return Shape(ShapeRef(lacking).take_back(lackingRank));
}

Wires onnx_export::writeBroadcasting(Writer &out, Operation *op, StringRef node, int64_t ownAxes) {
  // What each operand repeats, which is null for a splat.
  SmallVector<Value> sources;
  for (Value operand : op->getOperands()) {
    auto broadcast = operand.getDefiningOp<BroadcastToOp>();
    ShapeRef own = broadcast ? shapeOf(broadcast.getInput()) : ShapeRef();
    SplatElementsAttr splat;
    if (ownAxes == 0 && matchPattern(operand, m_Constant(&splat)))
      sources.emplace_back();
    else if (broadcast && std::ssize(own) >= ownAxes &&
             own.take_back(ownAxes) == shapeOf(operand).take_back(ownAxes))
      sources.push_back(broadcast.getInput());
    else
      sources.push_back(operand);
  }
  Shape lacking;
  if (!llvm::any_of(op->getOperands(),
                    [&](Value operand) { return llvm::is_contained(sources, operand); }))
    lacking = findLacking(sources, op->getResult(0), ownAxes);
  if (!lacking.empty() && !llvm::is_contained(sources, Value()))
    sources.front() = op->getOperand(0);

  const OpRule *rule = out.findRule(node);
  int64_t leastRank = rule ? static_cast<int64_t>(std::max(rule->ranks.min, 0.0)) : 0;
  Wires inputs;
  for (auto [operand, source] : llvm::zip(op->getOperands(), sources)) {
    if (!source) {
      inputs.push_back(out.constant(out[operand]->data, std::exchange(lacking, {})));
      continue;
    }
    if (source != operand)
      out.absorb(operand);
    Wire *input = out[source];
    Shape shape(input->type.getShape());
    if (!input->isConstant && input->type.getNumDynamicDims() < 2 &&
        leastRank <= tensorType(operand).getRank())
      shape.insert(shape.begin(), std::max<int64_t>(leastRank - std::ssize(shape), 0), 1);
    inputs.push_back(out.reshape(input, shape));
  }
  return inputs;
}
