// The rules for ops that make or change shapes.

#include "ShapeRules.h"

#include "Dialect/BuilderSupport.h"
#include "Dialect/Resources.h"
#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/IR/Matchers.h"

#include <cmath>

using mlir::ArrayRef;
using mlir::RankedTensorType;
using mlir::ShapedType;
using mlir::SmallVector;
using mlir::Type;

namespace gk::onnx_import {

static Tensor createList(Builder &emit, Type element, ArrayRef<mlir::Attribute> numbers) {
  auto type = RankedTensorType::get(std::ssize(numbers), element);
  return emit.constant(mlir::DenseElementsAttr::get(type, numbers));
}

Results importConstant(Node &op) {
  mlir::OpBuilder &ir = op.emit.getOpBuilder();
  if (Tensor value = op.getTensorAttribute("value"))
    return value;
  if (auto value = op.getAttribute<mlir::IntegerAttr>("value_int"))
    return op.emit.scalar(value.getInt(), ir.getI64Type());
  if (op.has("value_float"))
    return op.emit.scalar(op.getReal("value_float"), ir.getF32Type());
  if (auto list = op.getAttribute<mlir::ArrayAttr>("value_ints");
      list && llvm::all_of(list, llvm::IsaPred<mlir::IntegerAttr>))
    return createList(op.emit, ir.getI64Type(), list.getValue());
  if (auto list = op.getAttribute<mlir::ArrayAttr>("value_floats");
      list && llvm::all_of(list, llvm::IsaPred<mlir::FloatAttr>))
    return cast(createList(op.emit, ir.getF64Type(), list.getValue()), ir.getF32Type());
  return op.refuse("needs a dense value of numbers");
}

Results importConstantOfShape(Node &op) {
  Tensor value = op.getTensorAttribute("value");
  value = value ? value : op.emit.scalar(0, op.emit.getOpBuilder().getF32Type());
  return op.withNarrowType(op.emit.fill(value, value.getElementType(), op.getSizes("input")),
                           op.getNarrowType(value));
}

/// How many steps from `start` stay short of `limit`.
static Size countSteps(Size start, Size limit, Size step) {
  if (start.getStatic() == 0 && step.getStatic() == 1 && isExtent(limit))
    return limit;
  Size span = selectSize(Comparison::Lt, step, 0, start - limit, limit - start);
  return selectSize(Comparison::Gt, span, 0, (span - 1) / max(step, Size(0) - step) + 1, 0);
}

Results importRange(Node &op) {
  Size count = 0;
  if (op.getConstant(op[2]) && op.getReal("delta") == 0)
    return op.refuse("'delta' is 0");
  if (op.getElementType().isInteger()) {
    Size start = op.getSize("start"), limit = op.getSize("limit");
    count = countSteps(start, limit, requireNonZero(op.getSize("delta")));
  } else {
    auto get = [&](size_t at) {
      return cast(reshape(op[at], {}), op.emit.getOpBuilder().getF64Type());
    };
    Tensor start = get(0), limit = get(1), delta = get(2);
    count = op.toSize(min(max(ceil((limit - start) / delta), 0), 0x1p62));
    count = op.require(count, op.toSize(notEqual(delta, 0)), "'delta' must not be 0");
  }
  Type element = op.getElementType(), stash = op.getStashType();
  Type wide = element.isF16() || element.isBF16() ? stash : element;
  Tensor start = cast(reshape(op[0], {}), wide), delta = cast(reshape(op[2], {}), wide);
  return cast(start + op.emit.iota(wide, count, 0) * delta, element);
}

Results importShape(Node &op) {
  int64_t rank = op[0].getRank();
  auto getBound = [&](const char *name, int64_t fallback) {
    int64_t bound = op.getInt(name, fallback);
    return std::clamp<int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
  };
  Type i64 = op.getIntegerType(64);
  SmallVector<Tensor> entries;
  for (int64_t axis = getBound("start", 0); axis < getBound("end", rank); ++axis)
    entries.push_back(reshape(op.emit.fromSize(op[0].getSize(axis), i64), {1}));
  return entries.empty() ? createList(op.emit, i64, {}) : concat(entries, 0);
}

/// `x`, in a call that fails unless `axis` has the size `expected`. The check is the start of a
/// slice, which is 0: so it is not dead, and the result is known to have the sizes of `x`.
static Tensor requireSize(Tensor x, int64_t axis, Size expected) {
  Size size = x.getSize(axis);
  return sliceAxis(x, axis, x.getBuilder().sameSize(size, expected) - size, size);
}

/// `x` in the shape `target`, where it is known only at run time which size is the -1.
static Tensor reshapeInferringLate(Tensor x, const Sizes &target) {
  auto replaceOpen = [&](Size with) {
    return llvm::map_to_vector<6>(
        target, [&](Size size) { return selectSize(Comparison::Eq, size, -1, with, size); });
  };
  Size count = product(x.getSizes());
  return reshape(x, replaceOpen(count / product(replaceOpen(1))));
}

/// A 0 in the shape copies the size that the input has on that axis.
Results importReshape(Node &op) {
  Sizes target = op.getSizes("shape"), own = op[0].getSizes();
  bool areSettled =
      llvm::all_of(target, [](Size size) { return size.isStatic() || isExtent(size); });
  bool allowsZero = op.getFlag("allowzero");
  SmallVector<std::pair<int64_t, Size>> checks;
  for (auto [axis, size] : llvm::enumerate(target)) {
    if (!allowsZero && axis >= own.size() && size.getStatic() == 0)
      return op.refuse("the 0 at position {0} of the shape names no axis of {1}", axis,
                       formatShape(op[0].getShape()));
    if (allowsZero || axis >= own.size() || size.isKnownToEqual(own[axis]))
      continue;
    Size copied = selectSize(Comparison::Eq, size, 0, own[axis], size);
    // Fusion needs to know that such a size is kept, and a 0 there means an empty input. So a call
    // in which the copy would change it fails.
    if (!size.isStatic() && isExtent(size) && mayShareSource(size, own))
      checks.emplace_back(axis, copied);
    else
      size = copied;
  }
  Tensor y = areSettled ? reshapeInferring(op[0], target) : reshapeInferringLate(op[0], target);
  if (op.hasFailed())
    return {};
  for (auto [axis, copied] : checks)
    y = requireSize(y, axis, copied);
  return y;
}

/// Unlike gk.expand, ONNX's broadcasts both ways.
Results importExpand(Node &op) {
  Sizes target = op.getSizes("shape");
  Tensor x = raiseRank(op[0], std::ssize(target));
  Sizes sizes = x.getSizes();
  for (auto [size, other] : llvm::zip(llvm::reverse(sizes), llvm::reverse(target)))
    size = op.emit.broadcastSize(size, other);
  return broadcastTo(x, sizes);
}

/// Unlike gk.squeeze, ONNX's refuses an axis of another size than 1.
Results importSqueeze(Node &op) {
  Shape axes = op.getInts("axes", {}), shape(op[0].getShape());
  for (int64_t axis : Axes::of(axes).resolve(op[0])) {
    if (shape[axis] != 1 && ShapedType::isStatic(shape[axis]))
      return op.refuse("axis {0} of {1} does not have size 1", axis, formatShape(shape));
    shape[axis] = 1;
  }
  std::optional<Shape> result = op.emit.check(inferSqueezeShape(shape, axes));
  if (!result)
    return {};
  if (!op[0].getType().hasStaticShape() && !axes.empty())
    return dropAxes(op[0], Axes::of(axes));
  return op.emit.create<SqueezeOp>(op[0].getType().clone(*result), op[0].getValue(),
                                   op.emit.getOpBuilder().getDenseI64ArrayAttr(axes));
}

/// Unlike gk.expand_dims, ONNX counts the axes in the result.
Results importUnsqueeze(Node &op) {
  Shape axes = op.getInts("axes");
  Sizes sizes = op[0].getSizes();
  for (int64_t axis :
       op.emit.check(normalizeAxes(axes, op[0].getRank() + std::ssize(axes))).value_or(Shape()))
    sizes.insert(sizes.begin() + axis, 1);
  return reshape(op[0], sizes);
}

Results importTranspose(Node &op) {
  Shape reversed = llvm::to_vector(llvm::reverse(llvm::seq(op[0].getRank())));
  return transpose(op[0], op.getInts("perm", reversed));
}

/// The operand or attribute `axes`, each in [0, rank), or else the first `count`.
static Shape getListedAxes(Node &op, int64_t count) {
  Shape axes = op.getInts("axes", llvm::to_vector(llvm::seq(count)));
  if (!op.emit.check(normalizeAxes(axes, op[0].getRank())))
    return {};
  for (int64_t &axis : axes)
    axis += axis < 0 ? op[0].getRank() : 0;
  return axes;
}

/// A bound of a slice, counted from the start and brought into [lowest, highest].
static Size clampBound(Size bound, Size size, Size lowest, Size highest) {
  // No axis is this long, and exporters write such bounds for open ones.
  constexpr int64_t far = int64_t{1} << 56;
  if (bound.isStatic() && std::abs(bound.getStatic()) >= far)
    return bound.getStatic() > 0 ? highest : lowest;
  if (bound.isKnownToEqual(lowest) && lowest.getStatic() == 0)
    return lowest;
  if (!isExtent(bound))
    bound = max(selectSize(Comparison::Lt, bound, 0, bound + size, bound), lowest);
  return bound.isKnownToEqual(highest) ? highest : min(bound, highest);
}

/// `count` elements along `axis`. A view needs a static step, so this gathers them.
static Tensor gatherSteps(Tensor x, int64_t axis, Size start, Size count, Size step) {
  Builder &emit = x.getBuilder();
  Type i64 = emit.getOpBuilder().getI64Type();
  Tensor numbers = emit.iota(i64, count, 0);
  Tensor offsets = numbers * emit.fromSize(step, i64);
  return gather(x, offsets + emit.fromSize(start, i64), axis);
}

Results importSlice(Node &op) {
  Sizes begins = op.getSizes("starts"), ends = op.getSizes("ends");
  Shape axes = getListedAxes(op, std::ssize(begins));
  Sizes strides = op.has("steps") ? op.getSizes("steps") : Sizes(begins.size(), 1);
  if (!llvm::all_equal({begins.size(), ends.size(), axes.size(), strides.size()}))
    return op.refuse("'starts', 'ends', 'axes' and 'steps' must have one length");
  Tensor x = op[0];
  Sizes sizes = x.getSizes(), starts(sizes.size(), 0);
  Shape steps(sizes.size(), 1);
  for (auto [axis, begin, end, stride] : llvm::zip_equal(axes, begins, ends, strides)) {
    if (stride.getStatic() == 0)
      return op.refuse("has step 0 on axis {0}", axis);
    Size step = op.require(max(stride, -INT64_MAX), selectSize(Comparison::Eq, stride, 0, 0, 1),
                           "a step must not be 0");
    Size size = sizes[axis], lowest = selectSize(Comparison::Gt, step, 0, 0, -1);
    Size highest = size + lowest, start = clampBound(begin, size, 0, highest);
    // An empty axis has no element to start from.
    if (lowest.getStatic() != 0)
      start = min(start, highest);
    sizes[axis] = countSteps(start, clampBound(end, size, lowest, highest), step);
    if (!step.isStatic()) {
      x = gatherSteps(x, axis, start, sizes[axis], step);
      continue;
    }
    starts[axis] = start;
    // A huge step could overflow an offset, and with one element no step is taken.
    if (sizes[axis].getStatic() != 0 && sizes[axis].getStatic() != 1)
      steps[axis] = step.getStatic();
  }
  return slice(x, starts, sizes, steps);
}

/// A constant may be longer than other lists of sizes, as where PyTorch unbinds a long axis.
static Sizes getPieceSizes(Node &op) {
  mlir::Attribute constant;
  if (Tensor listed = op[1]; listed && listed.getElementType().isSignlessInteger(64))
    matchPattern(listed.getValue(), mlir::m_Constant(&constant));
  mlir::DenseElementsAttr sizes = toDense(constant);
  if (!sizes || sizes.size() <= maxFoldedElements ||
      std::cmp_not_equal(sizes.size(), op.resultCount))
    return op.getSizes("split");
  op.ignore({"split"});
  return Sizes(sizes.getValues<int64_t>());
}

Results importSplit(Node &op) {
  int64_t axis = op.getAxis("axis", op[0].getRank(), 0).value_or(0);
  if (op.hasFailed())
    return {};
  int64_t count = op.getInt("num_outputs", static_cast<int64_t>(op.resultCount));
  Size whole = op[0].getSize(axis);
  Sizes sizes;
  if (std::cmp_not_equal(count, op.resultCount))
    return op.refuse("'num_outputs' is {0}, but it has {1} outputs", count, op.resultCount);
  if (count == 0)
    return op.refuse("has no output");
  if (op.has("split")) {
    sizes = getPieceSizes(op);
    if (std::ssize(sizes) != count)
      return op.refuse("'split' has {0} entries for {1} outputs", sizes.size(), count);
  } else if (!op.has("num_outputs")) {
    sizes.assign(count, whole / count);
  } else {
    // The last pieces may be smaller.
    Size piece = (whole + (count - 1)) / count;
    for (int64_t index = 0; index < count; ++index)
      sizes.push_back(min(max(whole - piece * index, Size(0)), piece));
  }
  Size total = llvm::accumulate(sizes, Size(0), std::plus<>()), start = 0;
  if (total.isStatic() && whole.isStatic() && !total.isKnownToEqual(whole))
    return op.refuse("the pieces add up to {0}, but axis {1} has size {2}", total.getStatic(), axis,
                     whole.getStatic());
  Sizes checked = op[0].getSizes();
  checked[axis] = op.emit.sameSize(whole, total);
  Tensor x = reshape(op[0], checked);
  Results pieces;
  for (Size size : sizes) {
    pieces.push_back(sliceAxis(x, axis, start, size));
    start = start + size;
  }
  return pieces;
}

/// A negative count removes elements.
static Tensor crop(Tensor x, int64_t axis, int64_t before, int64_t after) {
  Size start = std::max<int64_t>(-before, 0), end = std::max<int64_t>(-after, 0);
  return before < 0 || after < 0 ? sliceAxis(x, axis, start, x.getSize(axis) - start - end) : x;
}

/// Pads `x` with its own elements, so it must have some.
static Results extend(Node &op, Tensor x, llvm::StringRef mode, ShapeRef low, ShapeRef high) {
  for (int64_t axis = 0; axis < x.getRank(); ++axis) {
    Size size = x.getSize(axis);
    if (low[axis] == 0 && high[axis] == 0)
      continue;
    if (size.getStatic() == 0)
      return op.refuse("axis {0} has no element to pad with in mode {1}", axis, quote(mode));
    x = requireSize(x, axis, max(size, Size(1)));
  }
  return op.create<ExtendOp>(op.getElementType(), x, mode, low, high);
}

static Results padStatically(Node &op, llvm::StringRef mode, Tensor value, ShapeRef befores,
                             ShapeRef afters) {
  auto dropNegative = [](int64_t count) { return std::max<int64_t>(count, 0); };
  Shape low = llvm::map_to_vector(befores, dropNegative);
  Shape high = llvm::map_to_vector(afters, dropNegative);
  // A constant is added first, since one side may remove what the other has added.
  Tensor x = value ? pad(op[0], value, low, high) : op[0];
  for (auto [axis, before, after] : llvm::zip_equal(llvm::seq(x.getRank()), befores, afters)) {
    if (Size size = x.getSize(axis);
        size.isStatic() &&
        (size + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0)).getStatic() < 0)
      return op.refuse("'pads' removes more than the {0} elements of axis {1}", size.getStatic(),
                       axis);
    x = crop(x, axis, before, after);
  }
  return value ? x : extend(op, x, mode, low, high);
}

Tensor padDynamically(Tensor x, llvm::StringRef mode, Tensor value, ArrayRef<Size> low,
                      ArrayRef<Size> high) {
  return createComposite<DynamicPadOp>(x.getBuilder(), x.getElementType(), x.getValue(),
                                       value.getValue(), dynamicValues(low), dynamicValues(high),
                                       mode, staticShape(low), staticShape(high))
      .front();
}

Results importPad(Node &op) {
  Sizes pads = op.getSizes(op.has("paddings") ? "paddings" : "pads");
  Shape axes = getListedAxes(op, op[0].getRank());
  if (pads.size() != 2 * axes.size())
    return op.refuse("'pads' has {0} entries for {1} axes", pads.size(), axes.size());
  Sizes low(op[0].getRank(), 0), high = low;
  for (auto [entry, axis] : llvm::enumerate(axes)) {
    low[axis] = pads[entry];
    high[axis] = pads[axes.size() + entry];
  }
  llvm::StringRef mode = op.getString("mode", "constant");
  op.ignore({"value", "constant_value"});
  Tensor value;
  if (mode == "constant") {
    value = op.getOperand("constant_value");
    bool isGiven = value && !llvm::is_contained(value.getShape(), 0);
    value = op.emit.scalar(isGiven ? Operand(value) : Operand(op.getReal("value", 0)),
                           op.getElementType());
  }
  if (dynamicValues(pads).empty())
    return padStatically(op, mode, value, staticShape(low), staticShape(high));
  return padDynamically(op[0], mode, value, low, high);
}

Results importOneHot(Node &op) {
  // Both may be floats, which are cast.
  Size depth = min(op.toSize(op[1]), int64_t{1} << 62);
  Type i64 = op.getIntegerType(64);
  Tensor indices = cast(op[0], i64);
  if (op.opset >= 11) {
    Tensor wrapped = indices + op.emit.fromSize(depth, i64);
    indices = select(indices < 0, wrapped, indices);
  }
  Tensor values = reshape(op[2], {2});
  Tensor off = sliceAxis(values, 0, 0, 1), on = sliceAxis(values, 0, 1, 1);
  int64_t axis = op.getInt("axis", -1);
  if (depth.isStatic())
    return op.create<OneHotOp>(on.getElementType(), indices, on, off, depth.getStatic(), axis);
  Sizes sizes(indices.getRank() + 1, 1);
  sizes[op.getAxis("axis", std::ssize(sizes), -1).value_or(0)] = depth;
  Tensor places = op.emit.iota(i64, sizes, axis);
  return select(equal(insertAxis(indices, axis), places), on, off);
}

} // namespace gk::onnx_import
