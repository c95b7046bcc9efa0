// Expanders that build one way of moving data from another, for targets that lack it.

#include "../Views.h"
#include "Expanders.h"
#include "Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/FormatVariadic.h"

using namespace gk;

/// `count` copies of `x` along `axis`. Past a few it doubles, so 100,000 take 15 concats.
static Tensor concatCopies(Tensor x, int64_t axis, int64_t count) {
  constexpr int64_t maxOperands = 8;
  if (count <= maxOperands)
    return concat(llvm::SmallVector<Tensor>(count, x), axis);
  llvm::SmallVector<Tensor> parts(2, concatCopies(x, axis, count / 2));
  if (count % 2 == 1)
    parts.push_back(x);
  return concat(parts, axis);
}

static Tensor tileByConcat(Tensor x, ShapeRef counts) {
  Sizes sizes = x.getSizes();
  if (llvm::is_contained(counts, 0)) {
    for (auto [size, count] : llvm::zip(sizes, counts))
      size = size * count;
    mlir::RankedTensorType type = x.getType().clone(getStaticShape(sizes));
    if (type.hasStaticShape())
      return x.getBuilder().constant(mlir::DenseElementsAttr::getFromRawBuffer(type, {}));
    return reshape(sliceAxis(x, llvm::find(counts, 0) - counts.begin(), 0, 0), sizes);
  }
  for (int64_t axis = x.getRank() - 1; axis >= 0; --axis)
    x = concatCopies(x, axis, counts[axis]);
  return x;
}

static Expansion declineDynamicCount(Emitter &emit, int64_t axis) {
  return emit.decline(llvm::formatv("the number of copies along axis {0} is dynamic", axis));
}

static Expansion expandBroadcastByConcat(BroadcastToOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes target = getResultSizes(emit, op);
  Sizes sizes = alignSizes(x, target.size());
  Shape counts(target.size(), 1);
  for (int64_t axis : findRepeatedAxes(x, target)) {
    if (sizes[axis].getStatic() != 1 || !target[axis].isStatic())
      return declineDynamicCount(emit, axis);
    counts[axis] = target[axis].getStatic();
  }
  return tileByConcat(reshape(x, sizes), counts);
}

// Only a size of 1 repeats. The last reshape checks any other against the target at run time.
static Expansion expandBroadcastByTile(BroadcastToOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes target = getResultSizes(emit, op);
  Sizes sizes = alignSizes(x, target.size());
  Sizes repeats(target.size(), 1);
  for (int64_t axis : findRepeatedAxes(x, target))
    repeats[axis] = selectSize(Comparison::Eq, sizes[axis], 1, target[axis], 1);
  return reshape(tile(reshape(x, sizes), repeats), target);
}

static Expansion expandTileByConcat(TileOp op, Emitter &emit) {
  ShapeRef counts = op.getRepeats();
  if (!op.getDynamicRepeats().empty())
    return declineDynamicCount(emit,
                               llvm::find(counts, mlir::ShapedType::kDynamic) - counts.begin());
  return tileByConcat(emit.tensor(op.getInput()), counts);
}

// An axis of size n that repeats r times is (1, n) broadcast to (r, n).
static Expansion expandTileByBroadcast(TileOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Sizes repeats = mixSizes(emit, op.getRepeats(), op.getDynamicRepeats());
  Sizes before, after, result;
  for (auto [size, count] : llvm::zip(x.getSizes(), repeats)) {
    if (count.getStatic() != 1) {
      before.push_back(1);
      after.push_back(count);
    }
    if (count.getStatic() == 1 || size.getStatic() != 1) {
      before.push_back(size);
      after.push_back(size);
    }
    result.push_back(size * count);
  }
  return reshape(broadcastTo(reshape(x, before), after), result);
}

static Expansion expandPadByConcat(PadOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  for (int64_t axis = x.getRank() - 1; axis >= 0; --axis) {
    auto border = [&](int64_t width) {
      Sizes sizes = x.getSizes();
      sizes[axis] = width;
      return broadcastTo(emit.tensor(op.getPadding()), sizes);
    };
    llvm::SmallVector<Tensor> parts;
    if (op.getLow()[axis] > 0)
      parts.push_back(border(op.getLow()[axis]));
    parts.push_back(x);
    if (op.getHigh()[axis] > 0)
      parts.push_back(border(op.getHigh()[axis]));
    x = concat(parts, axis);
  }
  return x;
}

// Place k of every window is one strided slice.
static Expansion expandWindowsBySlices(WindowsOp op, Emitter &emit) {
  constexpr int64_t maxSlices = 256;
  int64_t axis = op.getAxis(), count = op.getType().getDimSize(axis);
  if (op.getSize() > maxSlices)
    return emit.decline(llvm::formatv("a window has more than {0} elements", maxSlices));
  if (mlir::ShapedType::isDynamic(count))
    return emit.decline("the number of windows is dynamic");
  Tensor x = emit.tensor(op.getInput());
  llvm::SmallVector<Tensor> places;
  for (int64_t k = 0; k < op.getSize(); ++k) {
    int64_t start = count == 0 ? 0 : k * op.getDilation();
    places.push_back(insertAxis(sliceAxis(x, axis, start, count, op.getStride()), axis + 1));
  }
  return concat(places, axis + 1);
}

// Place k of window w is element w * stride + k * dilation.
static Expansion expandWindowsByGather(WindowsOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Size length = x.getSize(op.getAxis());
  Size span = Size(op.getSize() - 1) * op.getDilation() + 1;
  Size count = max(length - span + op.getStride(), Size(0)) / op.getStride();
  mlir::Type counter = getCounterType(emit, length);
  Tensor starts = emit.iota(counter, {count, 1}, 0) * op.getStride();
  Tensor places = emit.iota(counter, {op.getSize()}, 0) * op.getDilation();
  return gather(x, starts + places, op.getAxis());
}

static Expansion expandIotaByConstant(IotaOp op, Emitter &emit) {
  constexpr int64_t maxLength = 1 << 20;
  int64_t length = op.getType().getDimSize(op.getAxis());
  if (mlir::ShapedType::isDynamic(length) || length > maxLength)
    return emit.decline(llvm::formatv("its axis is dynamic, or longer than {0}", maxLength));

  mlir::Type element = op.getType().getElementType();
  llvm::SmallVector<llvm::APInt> bits;
  for (int64_t index = 0; index < length; ++index) {
    llvm::APInt integer(64, index);
    if (auto floatType = llvm::dyn_cast<mlir::FloatType>(element)) {
      llvm::APFloat real(floatType.getFloatSemantics());
      real.convertFromAPInt(integer, /*IsSigned=*/true, llvm::APFloat::rmNearestTiesToEven);
      integer = real.bitcastToAPInt();
    }
    bits.push_back(integer.trunc(element.getIntOrFloatBitWidth()));
  }
  Shape shape(op.getType().getRank(), 1);
  shape[op.getAxis()] = length;
  auto bitsType = op.getType().clone(
      shape, emit.getOpBuilder().getIntegerType(element.getIntOrFloatBitWidth()));
  Tensor indices = emit.constant(mlir::DenseElementsAttr::get(bitsType, bits).bitcast(element));
  return broadcastTo(indices, getResultSizes(emit, op));
}

// The running sum of ones, less 1.
static Expansion expandIotaByScan(IotaOp op, Emitter &emit) {
  Sizes sizes = getResultSizes(emit, op), line(sizes.size(), 1);
  Size length = line[op.getAxis()] = sizes[op.getAxis()];
  Tensor indices = scan(Combiner::Sum, emit.fill(1, getCounterType(emit, length), length), 0) - 1;
  return broadcastTo(reshape(cast(indices, op.getType().getElementType()), line), sizes);
}

/// A size as the sum of that many ones. The factors of a product are counted apart, which is less
/// work, and needs only the sizes that tensors have.
static Tensor countOnes(Emitter &emit, Size size, int depth = 0) {
  constexpr int maxDepth = 8;
  mlir::Type i64 = emit.getOpBuilder().getI64Type();
  if (size.isStatic())
    return emit.scalar(size.getStatic(), i64);
  if (auto product = size.getValue().getDefiningOp<mlir::arith::MulIOp>();
      product && depth < maxDepth) {
    Tensor first = countOnes(emit, Size(emit, product.getLhs()), depth + 1);
    return first * countOnes(emit, Size(emit, product.getRhs()), depth + 1);
  }
  return reshape(reduceSum(emit.fill(1, i64, size), Axes::all()), {});
}

static Expansion expandFromSize(FromSizeOp op, Emitter &emit) {
  return countOnes(emit, Size(emit, op.getSize()));
}

void gk::addViewPrimitiveExpanders(ExpanderRegistry &registry) {
  registry.add("tile", expandBroadcastByTile);
  registry.add("concat", expandBroadcastByConcat);
  registry.add("broadcast", expandTileByBroadcast);
  registry.add("concat", expandTileByConcat);
  registry.add("concat", expandPadByConcat);
  registry.add("slices", expandWindowsBySlices);
  registry.add("gather", expandWindowsByGather);
  registry.add("constant", expandIotaByConstant);
  registry.add("scan", expandIotaByScan);
  registry.add("count", expandFromSize);
}
