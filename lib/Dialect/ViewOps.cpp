// Constants, iota and the views.

#include "Dialect/Sizes.h"
#include "Families.h"
#include "SizeRule.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/ViewOps.cpp.inc"

template <>
void GkDialect::addFamily<ViewFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ViewOps.cpp.inc"
      >();
}

/// Folds a view of a constant, given the input index that each result index reads.
static Attribute foldView(Attribute input, RankedTensorType type,
                          function_ref<Shape(ShapeRef)> inputIndex) {
  auto constant = dyn_cast_or_null<DenseElementsAttr>(input);
  if (!constant)
    return {};
  if (Attribute splat = foldSplat(constant, type))
    return splat;
  return foldByIndex(type, [&](ShapeRef index) { return elementAt(constant, inputIndex(index)); });
}

/// Whether the view's result has the very type and sizes of its input.
static bool keepsShape(Operation *view) {
  Value input = view->getOperand(0), result = view->getResult(0);
  return input.getType() == result.getType() && haveSameShape(input, result);
}

/// Makes `op` read past an op of its own kind.
template <typename Op>
static OpFoldResult skipInner(Op op) {
  auto inner = op.getInput().template getDefiningOp<Op>();
  // The inner op may check a dynamic size.
  if (!inner || inner.getInput().getType().hasStaticShape() != inner.getType().hasStaticShape())
    return {};
  // A check that nothing uses is erased.
  for (Value size : inner.getSizes())
    if (size.getDefiningOp<SameSizeOp>() && !llvm::is_contained(op.getSizes(), size) &&
        llvm::all_equal(size.getUsers()))
      return {};
  op.getInputMutable().assign(inner.getInput());
  return op.getResult();
}

LogicalResult ConstantOp::verify() {
  if (!isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(getValue()))
    return emitOpError("needs a dense or dense_resource value");
  if (!getType().hasStaticShape())
    return emitOpError("needs a static shape");
  return gk::verify(*this, checkShape(getType().getShape()));
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

void IotaOp::inferSizes(SizeRule &rule) {
  rule.giveDeclared(getResult(), getSizes());
  rule.check(checkAxis(getAxis(), getType().getRank()));
}

void ReshapeOp::inferSizes(SizeRule &rule) {
  if (!rule.giveDeclared(getResult(), getSizes()) || !rule.check(checkShape(shapeOf(getInput()))))
    return;
  SizeFormulas input = sizesOf(getInput());
  SizeFormula before = countElements(input), after = countElements(rule.getResult());
  if (!rule.unify(before, after, "element counts differ"))
    rule.fail("shape {0} has {1} elements, but {2} has {3}", formatSizes(input), before.number,
              formatSizes(rule.getResult()), after.number);
}

OpFoldResult ReshapeOp::fold(FoldAdaptor adaptor) {
  if (keepsShape(*this))
    return getInput();
  auto constant = dyn_cast_or_null<DenseElementsAttr>(adaptor.getInput());
  if (constant && getType().hasStaticShape() &&
      (constant.isSplat() || constant.size() <= maxFoldedElements))
    return constant.reshape(getType());
  return skipInner(*this);
}

void BroadcastToOp::inferSizes(SizeRule &rule) {
  if (rule.giveDeclared(getResult(), getSizes()))
    rule.broadcasts(sizesOf(getInput()), rule.getResult());
}

OpFoldResult BroadcastToOp::fold(FoldAdaptor adaptor) {
  if (keepsShape(*this))
    return getInput();
  if (Attribute splat = foldSplat(adaptor.getInput(), getType()))
    return splat;
  return skipInner(*this);
}

void TransposeOp::inferSizes(SizeRule &rule) {
  SizeFormulas input = sizesOf(getInput());
  if (getPermutation().size() != input.size() || !isPermutationVector(getPermutation()))
    return rule.fail("{0} is no permutation of the axes of {1}", formatShape(getPermutation()),
                     formatSizes(input));
  rule.give(llvm::map_to_vector<4>(getPermutation(), [&](int64_t axis) { return input[axis]; }));
}

OpFoldResult TransposeOp::fold(FoldAdaptor adaptor) {
  if (isIdentityPermutation(getPermutation()))
    return getInput();
  if (auto inner = getInput().getDefiningOp<TransposeOp>()) {
    setPermutation(applyPermutation(inner.getPermutation(), getPermutation()));
    getInputMutable().assign(inner.getInput());
    return getResult();
  }
  return foldView(adaptor.getInput(), getType(), [&](ShapeRef index) {
    return Shape(applyPermutation(index, invertPermutationVector(getPermutation())));
  });
}

void SliceOp::inferSizes(SizeRule &rule) {
  rule.giveDeclared(getResult(), getSizes());
  SizeFormulas input = sizesOf(getInput()),
               starts = rule.fillIn("starts", getStarts(), getDynamicStarts());
  if (!llvm::all_equal({input.size(), rule.getResult().size(), starts.size(), getSteps().size()}))
    return rule.fail("needs a start, a step and a result size for each axis of {0}",
                     formatSizes(input));
  for (auto [axis, size, count, start, step] :
       llvm::enumerate(input, rule.getResult(), starts, getSteps())) {
    if (step == 0)
      return rule.fail("has step 0 on axis {0}", axis);
    if (!rule.isWithin(size, count, start, step))
      return rule.fail("reads {0} elements from index {1} in steps of {2}, past axis {3} of {4}",
                       count.number, start.number, step, axis, formatSizes(input));
  }
}

OpFoldResult SliceOp::fold(FoldAdaptor adaptor) {
  if (!getDynamicStarts().empty())
    return {};
  if (allAre(getStarts(), 0) && allAre(getSteps(), 1) && keepsShape(*this))
    return getInput();
  return foldView(adaptor.getInput(), getType(), [&](ShapeRef index) {
    Shape source;
    for (auto [at, start, step] : llvm::zip_equal(index, getStarts(), getSteps()))
      source.push_back(start + at * step);
    return source;
  });
}

void TileOp::inferSizes(SizeRule &rule) {
  SizeFormulas sizes = sizesOf(getInput());
  SizeFormulas repeats = rule.fillIn("repeats", getRepeats(), getDynamicRepeats());
  if (repeats.size() != sizes.size() ||
      !llvm::all_of(repeats, [&](const SizeFormula &count) { return rule.isNonNegative(count); }))
    return rule.fail("repeats {0} need a count of 0 or more for each axis of {1}",
                     formatSizes(repeats), formatSizes(sizes));
  // Each factor counts alone, or the size of an axis could wrap unseen.
  rule.isCountable(llvm::to_vector<4>(llvm::concat<SizeFormula>(sizes, repeats)));
  for (auto [size, count] : llvm::zip_equal(sizes, repeats))
    size = size * count;
  rule.give(sizes);
}

OpFoldResult TileOp::fold(FoldAdaptor adaptor) {
  if (allAre(getRepeats(), 1))
    return getInput();
  return foldSplat(adaptor.getInput(), getType());
}

void WindowsOp::inferSizes(SizeRule &rule) {
  SizeFormulas sizes = sizesOf(getInput());
  if (!rule.check(checkAxis(getAxis(), std::ssize(sizes))))
    return;
  if (getSize() < 1 || getStride() < 1 || getDilation() < 1)
    return rule.fail("a window's size, stride and dilation are positive, not {0}",
                     formatShape({getSize(), getStride(), getDilation()}));
  sizes[getAxis()] = countWindows(sizes[getAxis()], getSize(), getStride(), getDilation());
  sizes.insert(sizes.begin() + getAxis() + 1, getSize());
  rule.giveNew(sizes);
}

static LogicalResult verifyPartType(Operation *op, Value complex, Value real) {
  auto element = dyn_cast<ComplexType>(getElementTypeOrSelf(complex));
  if (!element || element.getElementType() != getElementTypeOrSelf(real))
    return op->emitOpError() << real.getType() << " does not hold the parts of "
                             << complex.getType();
  return success();
}

LogicalResult AsRealOp::verify() { return verifyPartType(*this, getInput(), getResult()); }

void AsRealOp::inferSizes(SizeRule &rule) {
  SizeFormulas sizes = sizesOf(getInput());
  sizes.emplace_back(2);
  rule.give(sizes);
}

OpFoldResult AsRealOp::fold(FoldAdaptor) {
  auto inverse = getInput().getDefiningOp<AsComplexOp>();
  return inverse ? inverse.getInput() : OpFoldResult();
}

LogicalResult AsComplexOp::verify() { return verifyPartType(*this, getResult(), getInput()); }

void AsComplexOp::inferSizes(SizeRule &rule) {
  SizeFormulas sizes = sizesOf(getInput());
  if (sizes.empty() || sizes.back().getStatic() != 2)
    return rule.fail("shape {0} does not end in 2, for the real and imaginary parts",
                     formatSizes(sizes));
  sizes.pop_back();
  rule.give(sizes);
}

OpFoldResult AsComplexOp::fold(FoldAdaptor) {
  auto inverse = getInput().getDefiningOp<AsRealOp>();
  return inverse ? inverse.getInput() : OpFoldResult();
}
