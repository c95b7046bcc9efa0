// The builder's views and indexing ops.

#include "BuilderSupport.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace gk {

/// Whether `x` has these sizes, and a type that says as much about them.
static bool hasSizes(Tensor x, ArrayRef<Size> sizes) {
  return x.getShape() == ShapeRef(staticShape(sizes)) &&
         llvm::equal(x.getSizes(), sizes, [](Size a, Size b) { return a.isKnownToEqual(b); });
}

/// Creates an op on `x` that declares these sizes.
template <typename Op, typename... Args>
static Tensor createDeclared(Tensor x, ArrayRef<Size> sizes, Args &&...args) {
  std::optional<Shape> shape = x.getBuilder().check(checkedShape(sizes));
  if (!shape)
    return x;
  return createSized<Op>(x, x.getType().clone(*shape), x.getValue(), std::forward<Args>(args)...);
}

template <typename Op>
static Tensor resize(Tensor x, ArrayRef<Size> sizes) {
  return hasSizes(x, sizes) ? x : createDeclared<Op>(x, sizes, dynamicValues(sizes));
}

/// `axis` in [0, rank). A mistake is left for shape inference to refuse.
static int64_t resolveAxis(Tensor x, int64_t axis) {
  return x.getBuilder().check(normalizeAxis(axis, x.getRank())).value_or(-1);
}

Tensor reshape(Tensor x, ArrayRef<Size> sizes) { return resize<ReshapeOp>(x, sizes); }

Tensor broadcastTo(Tensor x, ArrayRef<Size> sizes) { return resize<BroadcastToOp>(x, sizes); }

Tensor dropAxes(Tensor x, const Axes &axes) {
  Sizes sizes = x.getSizes();
  SmallVector<int64_t> dropped = axes.resolve(x);
  for (int64_t axis : llvm::reverse(dropped))
    sizes.erase(sizes.begin() + axis);
  return reshape(x, sizes);
}

Tensor insertAxis(Tensor x, int64_t axis) {
  Sizes sizes = x.getSizes();
  if (std::optional<int64_t> place = x.getBuilder().check(normalizeAxis(axis, x.getRank() + 1)))
    sizes.insert(sizes.begin() + *place, 1);
  return reshape(x, sizes);
}

Tensor transpose(Tensor x, ArrayRef<int64_t> permutation) {
  if (std::ssize(permutation) == x.getRank() && isIdentityPermutation(permutation))
    return x;
  return createSized<TransposeOp>(x, x.getElementType(), x.getValue(), permutation);
}

Tensor swapAxes(Tensor x, int64_t first, int64_t second) {
  auto permutation = llvm::to_vector(llvm::seq(x.getRank()));
  first = resolveAxis(x, first);
  second = resolveAxis(x, second);
  if (first >= 0 && second >= 0)
    std::swap(permutation[first], permutation[second]);
  return transpose(x, permutation);
}

Tensor slice(Tensor x, ArrayRef<Size> starts, ArrayRef<Size> sizes, ArrayRef<int64_t> steps) {
  if (!llvm::all_equal({x.getShape().size(), starts.size(), sizes.size(), steps.size()})) {
    x.getBuilder().fail("a slice needs a start, a size and a step for each axis of " +
                        formatShape(x.getShape()));
    return x;
  }
  if (allAre(staticShape(starts), 0) && allAre(steps, 1) && hasSizes(x, sizes))
    return x;
  return createDeclared<SliceOp>(x, sizes, dynamicValues(starts), dynamicValues(sizes),
                                 staticShape(starts), steps);
}

Tensor sliceAxis(Tensor x, int64_t axis, Size start, Size size, int64_t step) {
  axis = resolveAxis(x, axis);
  if (axis < 0)
    return x;
  Sizes starts(x.getRank(), 0), sizes = x.getSizes();
  SmallVector<int64_t> steps(x.getRank(), 1);
  starts[axis] = start;
  sizes[axis] = size;
  steps[axis] = step;
  return slice(x, starts, sizes, steps);
}

Tensor tile(Tensor x, ArrayRef<Size> repeats) {
  Shape counts = staticShape(repeats);
  if (counts == Shape(x.getRank(), 1))
    return x;
  return createSized<TileOp>(x, x.getElementType(), x.getValue(), dynamicValues(repeats), counts);
}

Tensor windows(Tensor x, int64_t axis, int64_t size, int64_t stride, int64_t dilation) {
  axis = resolveAxis(x, axis);
  return createSized<WindowsOp>(x, x.getElementType(), x.getValue(), axis, size, stride, dilation);
}

Tensor concat(ArrayRef<Tensor> parts, int64_t axis) {
  Tensor first = parts.front();
  axis = resolveAxis(first, axis);
  if (parts.size() == 1)
    return first;
  auto values = llvm::map_to_vector(parts, [](Tensor part) { return part.getValue(); });
  return createSized<ConcatOp>(first, first.getElementType(), values, axis);
}

Tensor pad(Tensor x, Operand padding, ShapeRef low, ShapeRef high) {
  Shape none(x.getRank(), 0);
  if (low == ShapeRef(none) && high == ShapeRef(none))
    return x;
  Tensor value = x.getBuilder().scalar(padding, x.getElementType());
  return createSized<PadOp>(x, x.getElementType(), x.getValue(), value.getValue(), low, high);
}

Tensor gather(Tensor x, Tensor indices, int64_t axis) {
  axis = resolveAxis(x, axis);
  return createSized<GatherOp>(x, x.getElementType(), x.getValue(), indices.getValue(), axis);
}

Tensor scatter(std::optional<Combiner> combiner, Tensor x, Tensor indices, Tensor updates) {
  CombinerAttr attribute =
      combiner ? CombinerAttr::get(x.getType().getContext(), *combiner) : nullptr;
  return createSized<ScatterOp>(x, x.getElementType(), x.getValue(), indices.getValue(),
                                updates.getValue(), attribute);
}

Tensor checkIndex(Tensor indices, ArrayRef<Size> sizes, bool fromEnd, std::optional<int64_t> ignore,
                  StringRef origin) {
  Builder &build = indices.getBuilder();
  OpBuilder &ir = build.getOpBuilder();
  auto values = llvm::map_to_vector(sizes, [&](Size size) { return build.materialize(size); });
  return build.tensor(ir.createOrFold<CheckIndexOp>(
      build.getLoc(), indices.getType(), indices.getValue(), values, fromEnd, /*nonzero=*/false,
      ignore ? ir.getI64IntegerAttr(*ignore) : nullptr, ir.getStringAttr(origin)));
}

Tensor asReal(Tensor x) {
  auto complex = dyn_cast<ComplexType>(x.getElementType());
  if (!complex) {
    x.getBuilder().fail("only a complex tensor has real and imaginary parts");
    return x;
  }
  return createSized<AsRealOp>(x, complex.getElementType(), x.getValue());
}

Tensor asComplex(Tensor x) {
  if (!isa<Float32Type, Float64Type>(x.getElementType()) || x.getRank() == 0) {
    x.getBuilder().fail("only f32 or f64 pairs make complex numbers");
    return x;
  }
  return createSized<AsComplexOp>(x, ComplexType::get(x.getElementType()), x.getValue());
}

} // namespace gk
