// The checks that composite ops' shape inference is made of, and the interface that runs it.

#include "ShapeRule.h"

#include "SizeRule.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;
using llvm::formatv;

#include "gk/Dialect/Composite.cpp.inc"

llvm::Expected<Shapes> gk::detail::inferCommonShapes(Operation *op) {
  ShapeRule rule;
  return rule.give(Shapes(op->getNumResults(), rule.broadcast(op->getOperands())));
}

// A declared result may know more or less than inference does, but may not contradict it.
LogicalResult gk::detail::verifyInferredShapes(Operation *op) {
  llvm::Expected<Shapes> shapes = llvm::cast<InfersShapes>(op).inferShapes();
  if (!shapes)
    return verify(op, shapes.takeError());
  for (auto [result, inferred] : llvm::zip(op->getResults(), *shapes)) {
    if (failed(verifyCompatibleShape(shapeOf(result), inferred)))
      return op->emitOpError() << "result " << result.getResultNumber() << " has shape "
                               << formatShape(shapeOf(result)) << ", but should have "
                               << formatShape(inferred);
    if (failed(verify(op, checkShape(shapeOf(result)))))
      return failure();
  }
  return success();
}

SmallVector<Tensor, 3> gk::detail::assignInferredShapes(Builder &builder, Operation *op) {
  Shapes shapes = builder.check(llvm::cast<InfersShapes>(op).inferShapes()).value_or(Shapes());
  shapes.resize(op->getNumResults());
  SmallVector<Tensor, 3> results;
  for (auto [result, shape] : llvm::zip_equal(op->getResults(), shapes)) {
    result.setType(RankedTensorType::get(shape, result.getType()));
    results.push_back(builder.tensor(result));
  }
  return results;
}

llvm::Expected<Shapes> ShapeRule::give(Shapes shapes) {
  for (ShapeRef shape : shapes)
    check(checkShape(shape));
  if (!mistake.empty())
    return llvm::createStringError(mistake);
  return shapes;
}

void ShapeRule::fail(const Twine &message) {
  if (mistake.empty())
    mistake = message.str();
}

void ShapeRule::check(llvm::Error error) {
  if (error)
    fail(llvm::toString(std::move(error)));
}

void ShapeRule::atLeast(StringRef name, ArrayRef<int64_t> numbers, int64_t lowest) {
  for (int64_t number : numbers) {
    if (number < lowest)
      fail("'" + name + "' must be at least " + Twine(lowest) + ", not " + Twine(number));
    if (llvm::errorToBool(checkShape(number)))
      fail("'" + name + "' must be at most 2^56, not " + Twine(number));
  }
}

void ShapeRule::hasEntries(StringRef name, ArrayRef<int64_t> list, size_t count) {
  if (list.size() != count)
    fail("'" + name + "' has length " + Twine(list.size()) + ", but should have " + Twine(count));
}

void ShapeRule::listsSizes(StringRef name, ShapeRef list, ValueRange values) {
  atLeast(name, llvm::filter_to_vector(list, ShapedType::isStatic), 0);
  if (std::cmp_not_equal(llvm::count(list, unknownSize), values.size()))
    fail("'" + name + "' needs one operand for each dynamic entry");
}

void ShapeRule::isProbability(StringRef name, double number) {
  if (std::isnan(number) || number <= 0 || number > 1)
    fail(formatv("'{0}' must lie in (0, 1], not {1:e}", name, number));
}

void ShapeRule::isPositive(StringRef name, double number) {
  if (!std::isfinite(number) || number <= 0)
    fail(formatv("'{0}' must be positive and finite, not {1:e}", name, number));
}

void ShapeRule::isMaxOrMin(Combiner combiner) {
  if (combiner != Combiner::Max && combiner != Combiner::Min)
    fail("the combiner must be max or min, not " + stringifyCombiner(combiner));
}

int64_t ShapeRule::boundary(int64_t axis, ShapeRef shape) {
  int64_t rank = std::ssize(shape);
  if (axis >= -rank && axis <= rank)
    return axis < 0 ? axis + rank : axis;
  fail(formatv("axis {0} is outside [{1}, {2}] for rank {2}", axis, -rank, rank));
  return 0;
}

int64_t ShapeRule::sizeAlong(int64_t axis, ShapeRef shape) {
  int64_t position = check(normalizeAxis(axis, std::ssize(shape)));
  return *this ? shape[position] : unknownSize;
}

static std::string describe(StringRef name, Value tensor) {
  return ("'" + name + "' has shape " + formatShape(shapeOf(tensor))).str();
}

void ShapeRule::hasRank(StringRef name, Value tensor, size_t rank) {
  if (tensor && shapeOf(tensor).size() != rank)
    fail(describe(name, tensor) + ", but should have rank " + Twine(rank));
}

void ShapeRule::hasRankFrom(StringRef name, Value tensor, size_t lowest) {
  if (tensor && shapeOf(tensor).size() < lowest)
    fail(describe(name, tensor) + ", but should have rank " + Twine(lowest) + " or more");
}

Shape ShapeRule::hasShape(StringRef name, Value tensor, ShapeRef shape) {
  Shape known(shape);
  if (!tensor)
    return known;
  if (failed(verifyCompatibleShape(shapeOf(tensor), shape)))
    fail(describe(name, tensor) + ", but should have " + formatShape(shape));
  for (auto [size, other] : llvm::zip(known, shapeOf(tensor)))
    if (size == unknownSize)
      size = other;
  return known;
}

void ShapeRule::broadcastsTo(StringRef name, Value tensor, ShapeRef shape) {
  check(checkShape(shape));
  if (tensor && llvm::errorToBool(checkBroadcastTo(shapeOf(tensor), shape)))
    fail(describe(name, tensor) + ", which does not broadcast to " + formatShape(shape));
}

void ShapeRule::holdsOneElement(StringRef name, Value tensor) {
  if (tensor && !allAre(shapeOf(tensor), 1))
    fail(describe(name, tensor) + ", but should hold one element");
}

int64_t ShapeRule::divide(int64_t size, int64_t parts, StringRef what) {
  if (size == unknownSize || parts == unknownSize)
    return unknownSize;
  if (parts > 0 && size % parts == 0)
    return size / parts;
  fail(Twine(size) + " " + what + " do not divide into " + Twine(parts) + " equal parts");
  return unknownSize;
}

Shape ShapeRule::broadcast(ValueRange tensors) {
  Shape common;
  for (Value tensor : tensors)
    common = check(inferBroadcastShape(common, shapeOf(tensor)));
  return common;
}

Shape ShapeRule::reduce(ShapeRef shape, ArrayRef<int64_t> axes, bool keepDims) {
  SmallVector<int64_t> reduced = check(normalizeAxes(axes, std::ssize(shape)));
  Shape result;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (!llvm::is_contained(reduced, static_cast<int64_t>(axis)))
      result.push_back(size);
    else if (keepDims)
      result.push_back(1);
  }
  return result;
}

Shape ShapeRule::insert(ShapeRef shape, int64_t axis, int64_t size) {
  Shape result(shape);
  result.insert(result.begin() + check(normalizeAxis(axis, std::ssize(shape) + 1)), size);
  return result;
}

Shape ShapeRule::slide(ShapeRef space, ShapeRef window, ShapeRef strides, ShapeRef dilations,
                       ShapeRef low, ShapeRef high, bool ceil) {
  auto checkList = [&](StringRef name, ShapeRef list, int64_t lowest) {
    hasEntries(name, list, space.size());
    atLeast(name, list, lowest);
  };
  checkList("window", window, 1);
  checkList("strides", strides, 1);
  checkList("dilations", dilations, 1);
  checkList("low", low, 0);
  checkList("high", high, 0);
  Shape positions;
  for (size_t axis = 0; *this && axis < space.size(); ++axis) {
    int64_t stride = strides[axis];
    SizeFormula padded =
        SizeFormula(space[axis]) + low[axis] + high[axis] + (ceil ? stride - 1 : 0);
    check(checkShape(padded.getStatic()));
    int64_t count = countWindows(padded, window[axis], stride, dilations[axis]).getStatic();
    if (*this && ceil && count != unknownSize)
      count = std::min(count, llvm::divideCeilSigned(space[axis] + low[axis], stride));
    check(checkShape({count, window[axis]}));
    positions.push_back(count);
  }
  positions.resize(space.size(), unknownSize);
  return positions;
}

int64_t gk::multiplyAll(ShapeRef sizes) {
  if (ShapedType::isDynamicShape(sizes))
    return unknownSize;
  uint64_t total = 1;
  for (int64_t size : sizes)
    total = llvm::SaturatingMultiply<uint64_t>(total, size);
  return static_cast<int64_t>(std::min<uint64_t>(total, INT64_MAX));
}
