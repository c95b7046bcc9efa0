// Constants, iota and the views.

#include "Dialect/Sizes.h"
#include "Families.h"
#include "OpSupport.h"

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

LogicalResult IotaOp::verify() {
  if (failed(verifySizes(*this, getSizes())))
    return failure();
  return gk::verify(*this, checkAxis(getAxis(), getType().getRank()));
}

LogicalResult ReshapeOp::verify() {
  if (failed(verifySizes(*this, getSizes())))
    return failure();
  return gk::verify(*this, checkReshape(shapeOf(getInput()), getType().getShape()));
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

LogicalResult BroadcastToOp::verify() {
  if (failed(verifySizes(*this, getSizes())))
    return failure();
  return gk::verify(*this, checkBroadcastTo(shapeOf(getInput()), getType().getShape()));
}

OpFoldResult BroadcastToOp::fold(FoldAdaptor adaptor) {
  if (keepsShape(*this))
    return getInput();
  if (Attribute splat = foldSplat(adaptor.getInput(), getType()))
    return splat;
  return skipInner(*this);
}

LogicalResult TransposeOp::verify() {
  return verifyResultShape(*this, inferTransposeShape(shapeOf(getInput()), getPermutation()));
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

/// Checks that each `?` of a mixed list has its operand.
static LogicalResult verifyMixedList(Operation *op, StringRef name, ShapeRef list,
                                     ValueRange operands) {
  if (llvm::count_if(list, ShapedType::isDynamic) != std::ssize(operands))
    return op->emitOpError() << "needs an operand for each dynamic entry of '" << name << "'";
  return success();
}

LogicalResult SliceOp::verify() {
  ShapeRef input = shapeOf(getInput()), result = getType().getShape();
  if (failed(verifySizes(*this, getSizes())) ||
      failed(verifyMixedList(*this, "starts", getStarts(), getDynamicStarts())))
    return failure();
  if (!llvm::all_equal({input.size(), result.size(), getStarts().size(), getSteps().size()}))
    return emitOpError() << "needs a start, a step and a result size for each axis of "
                         << formatShape(input);
  for (auto [axis, size, count, start, step] :
       llvm::enumerate(input, result, getStarts(), getSteps())) {
    if (step == 0)
      return emitOpError() << "has step 0 on axis " << axis;
    if (count <= 0 || ShapedType::isDynamic(start))
      continue;
    int64_t span = 0, last = 0;
    bool overflows =
        llvm::MulOverflow(count - 1, step, span) || llvm::AddOverflow(start, span, last);
    if (overflows || std::min(start, last) < 0 ||
        (ShapedType::isStatic(size) && std::max(start, last) >= size))
      return emitOpError() << "reads " << count << " elements from index " << start
                           << " in steps of " << step << ", past axis " << axis << " of "
                           << formatShape(input);
  }
  return success();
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

LogicalResult TileOp::verify() {
  if (failed(verifyMixedList(*this, "repeats", getRepeats(), getDynamicRepeats())))
    return failure();
  return verifyResultShape(*this, inferTileShape(shapeOf(getInput()), getRepeats()));
}

OpFoldResult TileOp::fold(FoldAdaptor adaptor) {
  if (allAre(getRepeats(), 1))
    return getInput();
  return foldSplat(adaptor.getInput(), getType());
}

LogicalResult WindowsOp::verify() {
  return verifyResultShape(*this, inferWindowsShape(shapeOf(getInput()), getAxis(), getSize(),
                                                    getStride(), getDilation()));
}

static LogicalResult verifyComplexView(Operation *op, Value complex, Value real) {
  auto element = dyn_cast<ComplexType>(getElementTypeOrSelf(complex));
  Shape parts(shapeOf(complex));
  parts.push_back(2);
  if (!element || real.getType() != RankedTensorType::get(parts, element.getElementType()))
    return op->emitOpError() << real.getType() << " does not hold the parts of "
                             << complex.getType();
  return success();
}

LogicalResult AsRealOp::verify() { return verifyComplexView(*this, getInput(), getResult()); }

OpFoldResult AsRealOp::fold(FoldAdaptor) {
  auto inverse = getInput().getDefiningOp<AsComplexOp>();
  return inverse ? inverse.getInput() : OpFoldResult();
}

LogicalResult AsComplexOp::verify() { return verifyComplexView(*this, getResult(), getInput()); }

OpFoldResult AsComplexOp::fold(FoldAdaptor) {
  auto inverse = getInput().getDefiningOp<AsRealOp>();
  return inverse ? inverse.getInput() : OpFoldResult();
}
