// Shape inference, verifiers and syntax of the composite shape ops.

#include "gk/Dialect/ShapeOps.h"

#include "Families.h"
#include "OpSupport.h"

using namespace mlir;
using namespace gk;

llvm::Expected<Shape> gk::inferExpandDimsShape(ShapeRef input, ArrayRef<int64_t> axes) {
  Shape result(input);
  for (int64_t axis : axes) {
    int64_t rank = std::ssize(result);
    if (axis < -rank - 1 || axis > rank)
      return mistake("axis {0} is outside [{1}, {2}] for shape {3}", axis, -rank - 1, rank,
                     formatShape(result));
    result.insert(result.begin() + (axis < 0 ? axis + rank + 1 : axis), 1);
  }
  return result;
}

static llvm::Expected<SmallVector<int64_t>> listSqueezeAxes(ShapeRef input,
                                                            ArrayRef<int64_t> axes) {
  if (axes.empty())
    return llvm::to_vector(llvm::seq<int64_t>(std::ssize(input)));
  return normalizeAxes(axes, std::ssize(input));
}

llvm::Expected<Shape> gk::inferSqueezeShape(ShapeRef input, ArrayRef<int64_t> axes) {
  auto listed = listSqueezeAxes(input, axes);
  if (!listed)
    return listed.takeError();
  Shape result(input);
  for (int64_t axis : llvm::reverse(*listed)) {
    if (ShapedType::isDynamic(input[axis]))
      return mistake("the result's rank depends on whether axis {0} of {1} has size 1", axis,
                     formatShape(input));
    if (input[axis] == 1)
      result.erase(result.begin() + axis);
  }
  return result;
}

llvm::Expected<SmallVector<int64_t>> gk::inferSqueezedAxes(ShapeRef input, ArrayRef<int64_t> axes,
                                                           ShapeRef result) {
  auto listed = listSqueezeAxes(input, axes);
  if (!listed)
    return listed.takeError();
  auto isListed = [&](size_t axis) { return llvm::binary_search(*listed, int64_t(axis)); };
  auto mayDrop = [&](size_t axis) { return isListed(axis) && mayBeEqual(input[axis], 1); };
  auto mayKeep = [&](size_t axis, size_t place) {
    return place < result.size() && mayBeEqual(input[axis], result[place]) &&
           !(isListed(axis) && input[axis] == 1);
  };

  // ways[axis][place]: whether input[axis...] becomes result[place...] in no, one or more ways.
  std::vector ways(input.size() + 1, std::vector<uint8_t>(result.size() + 1));
  ways.back().back() = 1;
  for (size_t axis = input.size(); axis-- > 0;)
    for (size_t place = 0; place <= result.size(); ++place)
      ways[axis][place] = std::min(2, (mayDrop(axis) ? ways[axis + 1][place] : 0) +
                                          (mayKeep(axis, place) ? ways[axis + 1][place + 1] : 0));
  if (ways[0][0] == 0)
    return mistake("dropping the listed axes of size 1 from {0} cannot give {1}",
                   formatShape(input), formatShape(result));
  if (ways[0][0] > 1)
    return mistake("the result's shape {0} leaves open which dynamic axes of {1} are dropped; "
                   "list only those",
                   formatShape(result), formatShape(input));

  SmallVector<int64_t> dropped;
  for (size_t axis = 0; axis < input.size(); ++axis)
    if (mayDrop(axis) && ways[axis + 1][axis - dropped.size()])
      dropped.push_back(int64_t(axis));
  return dropped;
}

llvm::Expected<Shape> gk::inferExpandShape(ShapeRef input, ShapeRef target) {
  if (target.size() < input.size())
    return mistake("the target {0} has fewer axes than the input {1}", formatShape(target),
                   formatShape(input));
  Shape result(target);
  size_t added = target.size() - input.size();
  for (auto [axis, size] : llvm::enumerate(result)) {
    if (size < -1 && ShapedType::isStatic(size))
      return mistake("target size {0} is negative, and only -1 may be", size);
    if (axis < added) {
      if (size == -1)
        return mistake("-1 keeps a size of the input {0}, but axis {1} is new", formatShape(input),
                       axis);
      continue;
    }
    int64_t old = input[axis - added];
    if (size == -1 || (ShapedType::isDynamic(size) && old != 1))
      size = old;
    else if (old != 1 && !mayBeEqual(old, size))
      return mistake("cannot expand {0} to {1}: size {2} would become {3}, and only 1 may change",
                     formatShape(input), formatShape(target), old, size);
  }
  if (llvm::Error error = checkShape(result))
    return error;
  return result;
}

llvm::Expected<Shape> gk::inferExpandAsShape(ShapeRef input, ShapeRef other) {
  if (llvm::Error error = checkShape(other))
    return error;
  return inferExpandShape(input, other);
}

/// The declared result may know more or less than inference does, but may not contradict it.
static LogicalResult verifyResult(Operation *op, llvm::Expected<Shape> inferred) {
  if (!inferred)
    return op->emitOpError(llvm::toString(inferred.takeError()));
  ShapeRef declared = tensorType(op->getResult(0)).getShape();
  if (failed(verifyCompatibleShape(declared, *inferred)))
    return op->emitOpError() << "result has shape " << formatShape(declared) << ", but should have "
                             << formatShape(*inferred);
  if (llvm::Error error = checkShape(declared))
    return op->emitOpError(llvm::toString(std::move(error)));
  return success();
}

LogicalResult ExpandDimsOp::verify() {
  return verifyResult(*this, inferExpandDimsShape(getInput().getType().getShape(), getAxis()));
}

static llvm::Expected<SmallVector<int64_t>> findDroppedAxes(SqueezeOp op) {
  return inferSqueezedAxes(op.getInput().getType().getShape(),
                           op.getAxis().value_or(ArrayRef<int64_t>()), op.getType().getShape());
}

SmallVector<int64_t> SqueezeOp::getDroppedAxes() { return llvm::cantFail(findDroppedAxes(*this)); }

LogicalResult SqueezeOp::verify() {
  if (llvm::Error error = findDroppedAxes(*this).takeError())
    return emitOpError(llvm::toString(std::move(error)));
  return success();
}

static LogicalResult verifyStaticTarget(Operation *op, ShapeRef target) {
  // Inference would read this one negative number as a dynamic size.
  if (ShapedType::isDynamicShape(target))
    return op->emitOpError() << "target size " << ShapedType::kDynamic
                             << " is negative, and only -1 may be";
  return verifyResult(op, inferExpandShape(tensorType(op->getOperand(0)).getShape(), target));
}

LogicalResult ExpandOp::verify() {
  if (static_cast<bool>(getShapeTensor()) == getShape().has_value())
    return emitOpError("needs either a shape tensor or the attribute 'shape', and not both");
  if (getShape())
    return verifyStaticTarget(*this, *getShape());
  int64_t rank = getType().getRank();
  RankedTensorType target = tensorType(getShapeTensor());
  if (target.getDimSize(0) != rank)
    return emitOpError() << "the shape tensor is " << target << ", but the result has " << rank
                         << " axes";
  return verifyResult(
      *this, inferExpandShape(getInput().getType().getShape(), Shape(rank, ShapedType::kDynamic)));
}

LogicalResult ExpandAsOp::verify() {
  if (static_cast<bool>(getOther()) == getTargetShape().has_value())
    return emitOpError(
        "needs either a second tensor or the attribute 'target_shape', and not both");
  if (getTargetShape())
    return verifyStaticTarget(*this, *getTargetShape());
  return verifyResult(*this, inferExpandAsShape(getInput().getType().getShape(),
                                                tensorType(getOther()).getShape()));
}

LogicalResult OpaqueOp::verify() {
  if (getOpName().empty())
    return emitOpError("needs a name");
  // The expanders listed under such a name expect the op itself.
  if (getOpName().starts_with("gk.") ||
      RegisteredOperationName::lookup(getOpName(), getContext()).has_value())
    return emitOpError() << "name '" << getOpName() << "' belongs to a dialect";
  return success();
}

/// One integer, or a list in square brackets.
static ParseResult parseAxisList(OpAsmParser &parser, DenseI64ArrayAttr &attribute) {
  SmallVector<int64_t> axes;
  auto parseAxis = [&] { return parser.parseInteger(axes.emplace_back()); };
  if (parser.parseOptionalLSquare()) {
    if (parseAxis())
      return failure();
  } else if (parser.parseOptionalRSquare()) {
    if (parser.parseCommaSeparatedList(parseAxis) || parser.parseRSquare())
      return failure();
  }
  attribute = parser.getBuilder().getDenseI64ArrayAttr(axes);
  return success();
}

static void printAxisList(OpAsmPrinter &printer, Operation *, DenseI64ArrayAttr axes) {
  if (axes.size() == 1)
    printer << axes[0];
  else
    printer.printStrippedAttrOrType(axes);
}

#define GET_OP_CLASSES
#include "gk/Dialect/ShapeOps.cpp.inc"

template <>
void GkDialect::addFamily<ShapeFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ShapeOps.cpp.inc"
      >();
}
