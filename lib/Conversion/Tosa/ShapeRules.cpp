// Ops that move elements, and a vendor's own ops.

#include "Families.h"

#include "Analysis/Ranges.h"
#include "Dialect/Resources.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace gk::tosa_export {

static Node *writeReshape(ReshapeOp op, Writer &out) {
  return out.reshape(out[op.getInput()], op.getType().getShape());
}

static Node *writeTranspose(TransposeOp op, Writer &out) {
  return out.transpose(out[op.getInput()], op.getPermutation());
}

/// For a broadcast too.
static Node *writeTile(Operation *op, Writer &out) {
  RankedTensorType type = tensorType(op->getResult(0));
  Node *x = out[op->getOperand(0)];
  Shape shape(type.getRank() - x->getRank(), 1), multiples;
  llvm::append_range(shape, x->getShape());
  for (auto [from, to] : llvm::zip_equal(shape, type.getShape()))
    multiples.push_back(to / from);
  x = out.reshape(x, shape);
  return x->type == type ? x : out.emit("tosa.tile", {x, out.shape(multiples)}, type);
}

static Node *writeSlice(SliceOp op, Writer &out) {
  RankedTensorType type = op.getType();
  Shape starts(op.getStarts()), reversed;
  for (auto [axis, step, size] : llvm::enumerate(op.getSteps(), type.getShape())) {
    if (size == 1 || step == 1)
      continue;
    if (step != -1)
      return out.refuse("tosa.slice", "steps", step, 1);
    starts[axis] -= size - 1;
    reversed.push_back(static_cast<int64_t>(axis));
  }
  Node *x = out[op.getInput()];
  if (x->type != type)
    x = out.emit("tosa.slice", {x, out.shape(starts), out.shape(type.getShape())}, type);
  for (int64_t axis : reversed)
    x = out.emit("tosa.reverse", x, type, {{"axis", out.getAxisAttr(axis)}});
  return x;
}

static Node *concatenate(Writer &out, ArrayRef<Node *> parts, int64_t axis) {
  constexpr size_t maxListSize = 64;
  if (parts.size() > maxListSize) {
    SmallVector<Node *> groups;
    for (; !parts.empty(); parts = parts.drop_front(std::min(parts.size(), maxListSize)))
      groups.push_back(concatenate(out, parts.take_front(maxListSize), axis));
    return concatenate(out, groups, axis);
  }
  Shape shape(parts.front()->getShape());
  for (Node *part : parts.drop_front())
    shape[axis] += part->getShape()[axis];
  return parts.size() == 1 ? parts.front()
                           : out.emit("tosa.concat", parts, parts.front()->type.clone(shape),
                                      {{"axis", out.getAxisAttr(axis)}});
}

static SmallVector<Node *> readOperands(Operation *op, Writer &out) {
  return llvm::map_to_vector(op->getOperands(), [&](Value x) { return out[x]; });
}

static Node *writeConcat(ConcatOp op, Writer &out) {
  return concatenate(out, readOperands(op, out), op.getAxis());
}

static Node *writePad(PadOp op, Writer &out) {
  return out.pad(out[op.getInput()], Shape(op.getLow()), Shape(op.getHigh()), out[op.getPadding()]);
}

/// Constant indices as i32, with -1 for each that is not below `size`.
static Node *narrowConstant(Writer &out, Node *indices, int64_t size) {
  Node narrowed{.type = indices->type.clone(out.getI32Type()), .isConstant = true};
  if (DenseElementsAttr data = toDense(indices->data))
    narrowed.data = data.mapValues(out.getI32Type(), [&](const APInt &index) {
      bool isWithin = index.ult(size) && (isUnsigned(data.getElementType()) || !index.isNegative());
      return isWithin ? index.zextOrTrunc(32) : APInt::getAllOnes(32);
    });
  return out.graph.keep(narrowed);
}

/// TOSA takes rows of (batch, rows, columns), and leaves an index out of range undefined.
static Node *writeGather(GatherOp op, Writer &out) {
  Node *x = out[op.getInput()], *given = out[op.getIndices()];
  Type element = x->getElementType(), i32 = out.getI32Type();
  int64_t axis = op.getAxis(), rows = x->getShape()[axis], count = given->type.getNumElements();
  int64_t batch = computeProduct(x->getShape().take_front(axis));
  int64_t columns = computeProduct(x->getShape().drop_front(axis + 1));

  given = given->isConstant ? narrowConstant(out, given, rows) : out.cast(given, i32);
  bool isSafe = getRange(op.getIndices()).isWithin({0, static_cast<double>(rows - 1)});
  Node *places = given = out.reshape(given, {1, count});
  if (!isSafe) {
    places = out.emit("tosa.maximum", {places, out.number(0, i32, 2)}, places->type);
    Node *last = out.number(static_cast<double>(rows - 1), i32, 2);
    places = out.emit("tosa.minimum", {places, last}, places->type);
  }
  Node *repeated = batch == 1 ? places
                              : out.emit("tosa.tile", {places, out.shape({batch, 1})},
                                         places->type.clone({batch, count}));
  x = out.reshape(element.isInteger(1) ? out.cast(x, out.getI8Type()) : x, {batch, rows, columns});
  Node *y = out.emit("tosa.gather", {x, repeated}, x->type.clone({batch, count, columns}));
  if (!isSafe) {
    Node *isWithin = out.emit("tosa.equal", {places, given}, given->type.clone(out.getI1Type()));
    isWithin = out.reshape(isWithin, {1, count, 1});
    y = out.emit("tosa.select", {isWithin, y, out.number(0, y->getElementType(), 3)}, y->type);
  }
  return out.reshape(out.cast(y, element), op.getType().getShape());
}

static Node *writeVendorOp(OpaqueOp op, Writer &out) {
  if (op->getNumResults() != 1 || op.getOpName().starts_with("tosa."))
    return out.refuse("only a vendor's op with one result is written as 'tosa.custom'");
  SmallVector<std::pair<StringRef, Attribute>> attributes;
  if (DictionaryAttr given = op.getOpAttrsAttr())
    for (NamedAttribute attribute : given)
      attributes.emplace_back(attribute.getName(), attribute.getValue());
  return out.emit(op.getOpName(), readOperands(op, out), tensorType(op->getResult(0)), attributes);
}

Rows listShapeRules() {
  return {
      {"gk.broadcast_to", writeTile},
      {"gk.tile", writeTile},
      row(writeConcat),
      row(writeGather),
      row(writePad),
      row(writeReshape),
      row(writeSlice),
      row(writeTranspose),
      row(writeVendorOp),
  };
}

} // namespace gk::tosa_export
