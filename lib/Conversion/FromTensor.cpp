// Expanders for ops of the tensor dialect.

#include "FromTensor.h"

#include "FromArith.h"
#include "Importer.h"

#include "Dialect/RequireSizes.h"
#include "Expand/Expanders/Formulas.h"
#include "Expand/Views.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace gk;

static Sizes importEach(Emitter &emit, ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector<6>(sizes, [&](OpFoldResult size) { return importSize(emit, size); });
}

Expansion gk::expandReshape(Operation *op, Emitter &emit) {
  Tensor x = importTensor(emit, op->getOperand(0));
  ShapeRef shape = tensorType(op->getResult(0)).getShape();
  Sizes sizes(shape);
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (ShapedType::isStatic(shape[axis]))
      continue;
    if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
      sizes[axis] = importSize(emit, expand.getMixedOutputShape()[axis]);
    else if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
      sizes[axis] = countAlong(x, Axes::of(collapse.getReassociationIndices()[axis]));
    else if (isa<tensor::CastOp>(op))
      sizes[axis] = x.getSize(axis);
    else if (auto list = op->getOperand(1).getDefiningOp<tensor::FromElementsOp>();
             list && list.getType().getElementType().isIndex())
      sizes[axis] = importSize(emit, list.getElements()[axis]);
    else if (isRealTensor(op->getOperand(1).getType()))
      sizes[axis] = readSize(importTensor(emit, op->getOperand(1)), axis);
    else
      return emit.decline("gk cannot read its shape");
  }
  // With one dynamic axis, the reshape's own check of the count is enough.
  bool hasSeveral = x.getType().getNumDynamicDims() > 1;
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op); expand && hasSeveral)
    x = requireSizes(x, llvm::map_to_vector<6>(expand.getReassociationIndices(),
                                               [&](const ReassociationIndices &group) {
                                                 return product(pick<Size>(sizes, group));
                                               }));
  else if (isa<tensor::CastOp>(op) && hasSeveral)
    x = requireSizes(x, sizes);
  return reshape(x, sizes);
}

/// offset + stride * index along each axis, in a nest with a loop for each.
static std::optional<Subscripts> followSlice(OffsetSizeAndStrideOpInterface op, Emitter &emit,
                                             const IndexSpace &loops) {
  Scalars scalars(emit);
  Subscripts at;
  for (auto [offset, stride] : llvm::zip_equal(op.getMixedOffsets(), op.getMixedStrides())) {
    std::optional<Subscript> start = scalars.follow(offset), step = scalars.follow(stride);
    if (!start || !step)
      return std::nullopt;
    at.push_back(loops.add(*start, loops.multiply(Subscript::ofLoop(std::ssize(at)), *step)));
  }
  return at;
}

Expansion gk::expandExtractSlice(Operation *op, Emitter &emit) {
  auto part = cast<tensor::ExtractSliceOp>(op);
  IndexSpace loops(emit, importEach(emit, part.getMixedSizes()));
  std::optional<Subscripts> at = followSlice(part, emit, loops);
  Tensor x = at ? loops.read(importTensor(emit, part.getSource()), *at) : Tensor();
  if (!x)
    return emit.decline("gk cannot compute its places");
  llvm::SmallBitVector dropped = part.getDroppedDims();
  return dropAxes(broadcastTo(x, loops.getExtents()),
                  Axes::of(llvm::to_vector_of<int64_t>(dropped.set_bits())));
}

/// `x` between so many copies of `padding` along each axis.
static Tensor surround(Tensor x, Tensor padding, ArrayRef<Size> low, ArrayRef<Size> high) {
  auto isMargin = [](Size size) { return size.getStatic() >= 0; };
  if (llvm::all_of(low, isMargin) && llvm::all_of(high, isMargin))
    return pad(x, padding, getStaticShape(low), getStaticShape(high));
  for (int64_t axis = 0; axis < x.getRank(); ++axis) {
    SmallVector<Tensor> parts{x};
    Sizes sizes = x.getSizes();
    if (sizes[axis] = low[axis]; low[axis].getStatic() != 0)
      parts.insert(parts.begin(), broadcastTo(padding, sizes));
    if (sizes[axis] = high[axis]; high[axis].getStatic() != 0)
      parts.push_back(broadcastTo(padding, sizes));
    x = concat(parts, axis);
  }
  return x;
}

/// `x` with `step - 1` copies of `padding` between neighbours along `axis`.
static Tensor dilate(Tensor x, Tensor padding, int64_t axis, int64_t step) {
  Size length = max((x.getSize(axis) - 1) * step + 1, 0);
  Shape low(x.getRank() + 1, 0), high = low;
  high[axis + 1] = step - 1;
  x = joinAxes(pad(insertAxis(x, axis + 1), padding, low, high), axis, axis + 2);
  return sliceAxis(x, axis, 0, length);
}

/// Appends the slice of `x` along `axis` to `parts`. It looks into a concat, so that a chain of
/// insertions becomes one.
static void appendSlice(SmallVectorImpl<Tensor> &parts, Tensor x, int64_t axis, Size start,
                        Size end) {
  auto joined = x.getValue().getDefiningOp<ConcatOp>();
  if (!joined || joined.getAxis() != axis || !start.isStatic() || !end.isStatic() ||
      !x.getSize(axis).isStatic()) {
    if (Size length = end - start; length.getStatic() != 0)
      parts.push_back(sliceAxis(x, axis, start, length));
    return;
  }
  for (Value input : joined.getInputs()) {
    Tensor part = x.getBuilder().tensor(input);
    Size size = part.getSize(axis), first = max(start, 0), last = min(end, size);
    if (first.getStatic() < last.getStatic())
      parts.push_back(sliceAxis(part, axis, first, last - first));
    start = start - size;
    end = end - size;
  }
}

/// `x` with `block` in place of the elements from `starts` on. Their axes before `axis` agree.
static Tensor splice(Tensor x, Tensor block, ArrayRef<Size> starts, int64_t axis = 0) {
  if (axis == x.getRank())
    return block;
  Size start = starts[axis], length = block.getSize(axis);
  SmallVector<Tensor> parts;
  appendSlice(parts, x, axis, 0, start);
  parts.push_back(splice(sliceAxis(x, axis, start, length), block, starts, axis + 1));
  if (!length.isKnownToEqual(x.getSize(axis)))
    appendSlice(parts, x, axis, start + length, x.getSize(axis));
  return concat(parts, axis);
}

Expansion gk::expandInsertSlice(Operation *op, Emitter &emit) {
  auto insertion = cast<tensor::InsertSliceOp>(op);
  IndexSpace loops(emit, importEach(emit, insertion.getMixedSizes()));
  std::optional<Subscripts> at = followSlice(insertion, emit, loops);
  if (!at)
    return emit.decline("gk cannot compute its places");
  Tensor x = importTensor(emit, insertion.getDest());
  Tensor block = reshape(importTensor(emit, insertion.getSource()), loops.getExtents());

  // In a loop, a scatter costs only its rows, and has the same sizes in every turn.
  Sizes starts;
  Shape steps;
  bool isInLoop = op->getParentOfType<LoopLikeOpInterface>() != nullptr;
  for (const Subscript &subscript : *at) {
    if (subscript.computed || subscript.terms.empty() || subscript.terms[0].factor < 1 ||
        (isInLoop && !subscript.offset.isStatic()))
      return loops.write(std::nullopt, x, *at, block);
    starts.push_back(subscript.offset);
    steps.push_back(subscript.terms[0].factor);
  }
  if (llvm::all_of(steps, [](int64_t step) { return step == 1; }))
    return reshape(splice(x, block, starts), x.getSizes());
  Attribute number = findSplat(x);
  if (!number)
    return loops.write(std::nullopt, x, *at, block);
  Tensor padding = emit.constant(DenseElementsAttr::get(x.getType().clone(Shape()), number));
  Sizes high;
  for (int64_t axis = 0; axis < x.getRank(); ++axis) {
    if (steps[axis] > 1)
      block = dilate(block, padding, axis, steps[axis]);
    high.push_back(x.getSize(axis) - starts[axis] - block.getSize(axis));
  }
  return reshape(surround(block, padding, starts, high), x.getSizes());
}

Expansion gk::expandPad(Operation *op, Emitter &emit) {
  auto padded = cast<tensor::PadOp>(op);
  Value value = padded.getConstantPaddingValue();
  Tensor padding = value && isMemoryEffectFree(op) ? Scalars(emit).lift(value) : Tensor();
  if (!padding)
    return emit.decline("its padding is not one value that gk can compute");
  Tensor x = importTensor(emit, padded.getSource());
  Sizes low = importEach(emit, padded.getMixedLowPad());
  return surround(x, padding, low, importEach(emit, padded.getMixedHighPad()));
}

Expansion gk::expandConcat(Operation *op, Emitter &emit) {
  auto parts =
      llvm::map_to_vector(op->getOperands(), [&](Value x) { return importTensor(emit, x); });
  return concat(parts, static_cast<int64_t>(cast<tensor::ConcatOp>(op).getDim()));
}

Expansion gk::expandFromElements(Operation *op, Emitter &emit) {
  Scalars scalars(emit);
  SmallVector<Tensor> elements;
  for (Value scalar : op->getOperands())
    if (Tensor element = scalars.lift(scalar))
      elements.push_back(reshape(element, {1}));
  if (elements.empty() || elements.size() != op->getNumOperands())
    return emit.decline("gk cannot compute its elements");
  return reshape(concat(elements, 0), Sizes(tensorType(op->getResult(0)).getShape()));
}

Expansion gk::expandSplat(Operation *op, Emitter &emit) {
  auto splat = cast<tensor::SplatOp>(op);
  Tensor element = Scalars(emit).lift(splat.getInput());
  if (!element)
    return emit.decline("gk cannot compute its element");
  return broadcastTo(element, mixSizes(emit, splat.getType().getShape(), splat.getDynamicSizes()));
}

void gk::convertSignChange(UnrealizedConversionCastOp mark) {
  if (mark.getNumOperands() != 1 || mark.getNumResults() != 1 ||
      !isRealTensor(mark.getOperand(0).getType()) || !isRealTensor(mark.getType(0)))
    return;
  RankedTensorType from = tensorType(mark.getOperand(0)), to = tensorType(mark.getResult(0));
  if (from.getShape() != to.getShape() || !from.getElementType().isInteger() ||
      !to.getElementType().isInteger(from.getElementTypeBitWidth()))
    return;
  gk::Builder emit(OpBuilder(mark), mark.getLoc());
  Tensor x = cast(importTensor(emit, mark.getOperand(0)), to.getElementType());
  if (x.getType() != to)
    return;
  mark.getResult(0).replaceAllUsesWith(x.getValue());
  mark.erase();
}
