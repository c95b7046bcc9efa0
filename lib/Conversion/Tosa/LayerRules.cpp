// Reductions, matrix products, and the layers that TOSA runs on channels-last images.

#include "Families.h"

#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/PatchOps.h"
#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/QuantOps.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/ResampleOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;

namespace gk::tosa_export {

//===----------------------------------------------------------------------===//
// Reductions and products
//===----------------------------------------------------------------------===//

static Node *reduceAlong(Writer &out, StringRef node, Node *x, int64_t axis) {
  Shape shape(x->getShape());
  shape[axis] = 1;
  return out.emit(node, x, x->type.clone(shape), {{"axis", out.getAxisAttr(axis)}});
}

static Node *writeReduce(ReduceOp op, Writer &out) {
  using enum Combiner;
  Combiner combiner = op.getCombiner();
  Node *x = out[op.getInput()];
  Type element = x->getElementType();
  StringRef node = combiner == Sum       ? "tosa.reduce_sum"
                   : combiner == Product ? "tosa.reduce_product"
                   : combiner == Max     ? "tosa.reduce_max"
                                         : "tosa.reduce_min";
  if (element.isInteger(1))
    node = combiner == Sum || combiner == Max ? "tosa.reduce_any" : "tosa.reduce_all";
  else if ((combiner == Sum || combiner == Product) && !element.isF64())
    x = out.cast(x, out.getAccumulator(element));
  for (int64_t axis : op.getAxes())
    x = reduceAlong(out, node, x, axis);
  return out.cast(x, element);
}

static Node *writeArgReduce(ArgReduceOp op, Writer &out) {
  if (op.getCombiner() != Combiner::Max || op.getLast())
    return out.refuse("'tosa.argmax' finds only the first of the largest elements");
  Node *x = out[op.getInput()];
  int64_t axis = (op.getAxis() + x->getRank()) % x->getRank();
  RankedTensorType type = op.getIndex().getType();
  if (!op.getValue().use_empty())
    out.bind(op.getValue(),
             out.reshape(reduceAlong(out, "tosa.reduce_max", x, axis), type.getShape()));
  Shape shape(x->getShape());
  shape.erase(shape.begin() + axis);
  Node *index = out.emit("tosa.argmax", x, type.clone(shape, out.getI32Type()),
                         {{"axis", out.getAxisAttr(axis)}});
  return out.cast(out.reshape(index, type.getShape()), type.getElementType());
}

/// The zero points of a layer's two factors, or nothing after refusing them.
template <typename Op>
static SmallVector<Node *, 2> readZeros(Op op, Writer &out) {
  if constexpr (!llvm::is_one_of<Op, IntegerMatMulOp, IntegerConvOp>::value)
    return SmallVector<Node *, 2>(2, out.number(0, getElementTypeOrSelf(op->getOperand(0))));
  SmallVector<Node *, 2> zeros;
  for (Value zero : op->getOperands().slice(2, 2)) {
    SplatElementsAttr splat;
    if (!matchPattern(zero, m_Constant(&splat)) || !splat.getElementType().isSignlessInteger()) {
      out.refuse("a zero point of TOSA's is one constant i8");
      return {};
    }
    zeros.push_back(out.fill(splat.getSplatValue<Attribute>(), {1}));
  }
  return zeros;
}

template <typename Op>
static Node *writeMatMul(Op op, Writer &out) {
  ShapeRef shape = op.getType().getShape(), matrix = op.getRhs().getType().getShape().take_back(2);
  int64_t batch = computeProduct(shape.drop_back(2)), rows = shape.end()[-2];
  Value rhs = op.getRhs();
  // A matrix that the whole batch shares takes it as more rows.
  if (auto repeated = rhs.getDefiningOp<BroadcastToOp>()) {
    RankedTensorType own = repeated.getInput().getType();
    if (own.hasStaticShape() && own.getShape().take_back(2) == matrix &&
        own.getNumElements() == computeProduct(matrix) && rhs != op.getLhs()) {
      out.absorb(rhs);
      rhs = repeated.getInput();
    }
  }
  if (tensorType(rhs).getNumElements() == computeProduct(matrix))
    rows *= std::exchange(batch, 1);
  if (op.getLhs().getType().getShape().drop_back() != shape.drop_back() ||
      tensorType(rhs).getNumElements() != batch * computeProduct(matrix))
    return out.refuse("the factors of 'tosa.matmul' have one batch");
  SmallVector<Node *, 2> zeros = readZeros(op, out);
  if (zeros.empty())
    return nullptr;
  Node *a = out.reshape(out[op.getLhs()], {batch, rows, matrix[0]});
  Node *b = out.reshape(out[rhs], {batch, matrix[0], matrix[1]});
  Type element = op.getType().getElementType();
  Node *sums = out.emit("tosa.matmul", {a, b, zeros[0], zeros[1]},
                        a->type.clone({batch, rows, matrix[1]}, out.getAccumulator(element)));
  return out.reshape(out.cast(sums, element), shape);
}

//===----------------------------------------------------------------------===//
// Images
//===----------------------------------------------------------------------===//

/// (N, C, space...) as (N, space..., C). A line becomes an image of one row.
static Shape toImageShape(ShapeRef shape) {
  Shape image(shape);
  std::rotate(image.begin() + 1, image.begin() + 2, image.end());
  if (shape.size() == 3)
    image.insert(image.begin() + 1, 1);
  return image;
}

static Node *toImage(Writer &out, Node *x) {
  auto order = llvm::to_vector(llvm::seq(x->getRank()));
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return out.reshape(out.transpose(x, order), toImageShape(x->getShape()));
}

/// A node on images, whose result is the op's.
static Node *emitOnImages(Operation *op, Writer &out, StringRef node, ArrayRef<Node *> inputs,
                          Attributes attributes) {
  RankedTensorType type = tensorType(op->getResult(0));
  Node *y = out.emit(node, inputs, type.clone(toImageShape(type.getShape())), attributes);
  if (type.getRank() == 3)
    y = out.reshape(y, {type.getDimSize(0), type.getDimSize(2), type.getDimSize(1)});
  auto order = llvm::to_vector(llvm::seq(type.getRank()));
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return out.transpose(y, order, /*restoresLayout=*/true);
}

/// A list with an entry for each spatial axis, as that of an image.
static Shape toImageList(ShapeRef list, int64_t forOneRow = 1) {
  return list.size() == 1 ? Shape{forOneRow, list[0]} : Shape(list);
}

/// TOSA's windows must end exactly where the padding does. This gives such a padding for the op's
/// result, and cuts off the part of `image` that no window reaches.
template <typename Op>
static Shape fitWindows(Op op, Writer &out, Node *&image, ShapeRef window, ShapeRef low) {
  Shape positions = toImageShape(op.getResult().getType().getShape()), kept(image->getShape()), pad;
  for (auto [number, size, stride, dilation, before] :
       llvm::enumerate(toImageList(window), toImageList(op.getStrides()),
                       toImageList(op.getDilations()), toImageList(low, 0))) {
    int64_t end = (positions[number + 1] - 1) * stride + (size - 1) * dilation + 1 - before;
    if (end < 1)
      return {};
    kept[number + 1] = std::min(kept[number + 1], end);
    pad.append({before, end - kept[number + 1]});
  }
  if (ShapeRef(kept) != image->getShape())
    image = out.emit("tosa.slice", {image, out.shape(Shape(kept.size(), 0)), out.shape(kept)},
                     image->type.clone(kept));
  return pad;
}

template <typename Op>
static Node *emitConvolution(Op op, Writer &out, StringRef node, Node *image, Node *weight,
                             Value bias, SmallVector<std::pair<StringRef, Attribute>> attributes) {
  Type element = op.getType().getElementType();
  if (bias && getElementTypeOrSelf(bias) != element)
    return out.refuse("the bias of '" + node + "' has the type of its result");
  SmallVector<Node *, 2> zeros = readZeros(op, out);
  if (zeros.empty())
    return nullptr;
  Node *offsets = bias ? out[bias] : out.fill(out.getZeroAttr(element), op.getType().getDimSize(1));
  attributes.append({{"stride", out.getDenseI64ArrayAttr(toImageList(op.getStrides()))},
                     {"acc_type", TypeAttr::get(out.getAccumulator(element))}});
  return emitOnImages(op, out, node, {image, weight, offsets, zeros[0], zeros[1]}, attributes);
}

template <typename Op>
static Node *writeConvolution(Op op, Writer &out, Value bias, ShapeRef low) {
  Node *filter = out[op.getFilter()];
  ShapeRef window = filter->getShape().drop_front(2);
  int64_t groups = op.getGroups();
  if (window.empty() || window.size() > 3)
    return out.refuse("TOSA convolves along one to three axes");
  StringRef node = window.size() == 3 ? "tosa.conv3d" : "tosa.conv2d";
  if (groups == 1) {
    filter = toImage(out, filter);
  } else if (filter->getShape()[1] == 1 && window.size() < 3) {
    node = "tosa.depthwise_conv2d";
    Shape shape{groups, filter->getShape()[0] / groups};
    shape.append(toImageList(window));
    filter = out.transpose(out.reshape(filter, shape), {2, 3, 0, 1});
  } else {
    return out.refuse(node, "groups", groups, 1);
  }
  Node *image = toImage(out, out[op.getInput()]);
  Shape pad = fitWindows(op, out, image, window, low);
  if (pad.empty())
    return out.refuse(node, "padding", *llvm::max_element(low), 0);
  return emitConvolution(op, out, node, image, filter, bias,
                         {{"pad", out.getDenseI64ArrayAttr(pad)},
                          {"dilation", out.getDenseI64ArrayAttr(toImageList(op.getDilations()))}});
}

template <typename Op>
static Node *writeConv(Op op, Writer &out) {
  return writeConvolution(op, out, op.getBias(), op.getLow());
}

static Node *writeConvolve(ConvolveOp op, Writer &out) {
  return writeConvolution(op, out, Value(), Shape(op.getStrides().size(), 0));
}

/// Refuses what has no dilations, and only one or two spatial axes.
static bool isPlainImageOp(Writer &out, StringRef node, ShapeRef dilations) {
  if (dilations.empty() || dilations.size() > 2)
    out.refuse("'" + node + "' works along one or two axes");
  else if (int64_t largest = *llvm::max_element(dilations); largest > 1)
    out.refuse(node, "dilations", largest, 1);
  else
    return true;
  return false;
}

static Node *writeConvTranspose(ConvTransposeOp op, Writer &out) {
  constexpr StringLiteral node = "tosa.transpose_conv2d";
  if (!isPlainImageOp(out, node, op.getDilations()))
    return nullptr;
  if (op.getGroups() > 1)
    return out.refuse(node, "groups", op.getGroups(), 1);
  Node *filter = out.transpose(toImage(out, out[op.getFilter()]), {3, 1, 2, 0});
  Shape pad;
  for (auto [size, low, high] :
       llvm::zip(filter->getShape().drop_front(), toImageList(op.getLow(), 0),
                 toImageList(op.getHigh(), 0))) {
    if (std::max(low, high) >= size)
      return out.refuse(node, "padding", std::max(low, high), 0);
    pad.append({-low, -high});
  }
  return emitConvolution(op, out, node, toImage(out, out[op.getInput()]), filter, op.getBias(),
                         {{"out_pad", out.getDenseI64ArrayAttr(pad)}});
}

/// `inputs` start with the image, which `low` has yet to pad.
template <typename Op>
static Node *emitPool(Op op, Writer &out, StringRef node, SmallVector<Node *> inputs, ShapeRef low,
                      SmallVector<std::pair<StringRef, Attribute>> attributes = {}) {
  Shape kernel = toImageList(op.getWindow());
  Shape pad = fitWindows(op, out, inputs[0], op.getWindow(), low);
  if (pad.empty() || std::max(pad[0], pad[1]) >= kernel[0] || std::max(pad[2], pad[3]) >= kernel[1])
    return out.refuse("each window of '" + node + "' must reach its input");
  attributes.append({{"kernel", out.getDenseI64ArrayAttr(kernel)},
                     {"stride", out.getDenseI64ArrayAttr(toImageList(op.getStrides()))},
                     {"pad", out.getDenseI64ArrayAttr(pad)}});
  return emitOnImages(op, out, node, inputs, attributes);
}

static Node *writeMaxPool(MaxPoolOp op, Writer &out) {
  constexpr StringLiteral node = "tosa.max_pool2d";
  if (op.getIndices() && !op.getIndices().use_empty())
    return out.refuse("'" + node + "' gives no indices");
  if (!isPlainImageOp(out, node, op.getDilations()))
    return nullptr;
  return emitPool(op, out, node, {toImage(out, out[op.getInput()])}, op.getLow());
}

static Node *writeAveragePool(AveragePoolOp op, Writer &out) {
  constexpr StringLiteral node = "tosa.avg_pool2d";
  if (!isPlainImageOp(out, node, op.getDilations()))
    return nullptr;
  Node *image = toImage(out, out[op.getInput()]), *zero = out.number(0, image->getElementType());
  Shape low = toImageList(op.getLow(), 0), high = toImageList(op.getHigh(), 0);
  // TOSA does not count its own padding.
  if (op.getCountPadding()) {
    image = out.pad(image, {0, low[0], low[1], 0}, {0, high[0], high[1], 0}, zero);
    low = {0, 0};
  }
  return emitPool(op, out, node, {image, zero, zero}, low,
                  {{"acc_type", TypeAttr::get(out.getAccumulator(image->getElementType()))}});
}

namespace {
/// Index i of the result lies at (i * step + offset) / unit in the input.
struct Sampling {
  int64_t unit, step, offset;
};
} // namespace

static std::optional<Sampling> findSampling(ResizeOp op, int64_t from, int64_t to) {
  StringRef coordinates = op.getCoordinates();
  Sampling at{};
  if (from == to)
    return Sampling{1, 1, 0};
  if (coordinates == "asymmetric")
    at = {to, from, 0};
  else if (coordinates == "align_corners" && from > 1 && to > 1)
    at = {to - 1, from - 1, 0};
  else if (coordinates == "half_pixel" || (coordinates == "pytorch_half_pixel" && to > 1))
    at = {2 * to, 2 * from, from - to};
  else
    return std::nullopt;
  auto reduce = [&] {
    int64_t common = std::gcd(std::gcd(at.unit, at.step), at.offset);
    at = {at.unit / common, at.step / common, at.offset / common};
  };
  reduce();
  // TOSA rounds halves up. Moving every place gives the other roundings.
  if (StringRef rounding = op.getRounding(); op.getMode() == "nearest") {
    int64_t shift = rounding == "floor"  ? -at.unit
                    : rounding == "ceil" ? at.unit - 1
                                         : -static_cast<int64_t>(rounding == "round_prefer_floor");
    at = {2 * at.unit, 2 * at.step, 2 * at.offset + shift};
    reduce();
  }
  return at;
}

static Node *writeResize(ResizeOp op, Writer &out) {
  ShapeRef from = op.getInput().getType().getShape(), to = op.getType().getShape();
  bool isWhole = op.getFit() == "stretch";
  if (std::optional<ArrayRef<float>> scales = op.getScales())
    for (auto [axis, scale] : llvm::zip_equal(op.getAxes(), *scales)) {
      size_t place = (axis + from.size()) % from.size();
      isWhole &= static_cast<double>(from[place]) * scale == static_cast<double>(to[place]);
    }
  if (from.size() != 4 || from.take_front(2) != to.take_front(2) || !isWhole ||
      op.getMode() == "cubic" || op.getAntialias() || op.getCoordinates().starts_with("tf_"))
    return out.refuse("'tosa.resize' takes the nearest or a linear mix, in the plane of an image");
  Shape scale, offset, border;
  for (int64_t axis : {2, 3}) {
    constexpr int64_t maxUnit = 2048, maxRatio = 16, maxSize = 16383;
    std::optional<Sampling> at = findSampling(op, from[axis], to[axis]);
    int64_t rest = at ? at->step * (to[axis] - 1) + at->offset - at->unit * (from[axis] - 1) : 0;
    if (!at || at->unit > maxUnit || at->step >= maxRatio * at->unit || at->offset < -at->unit ||
        at->offset >= maxRatio * at->unit || rest < -maxRatio * at->unit || rest >= at->unit ||
        std::max(from[axis], to[axis]) > maxSize || at->unit / at->step > 256 ||
        (from[axis] == 1 && to[axis] > 1))
      return out.refuse("'tosa.resize' cannot sample at these places");
    scale.append({at->unit, at->step});
    offset.push_back(at->offset);
    border.push_back(rest);
  }
  StringRef mode = op.getMode() == "nearest" ? "NEAREST_NEIGHBOR" : "BILINEAR";
  return emitOnImages(
      op, out, "tosa.resize",
      {toImage(out, out[op.getInput()]), out.shape(scale), out.shape(offset), out.shape(border)},
      {{"mode", out.getStringAttr(mode)}});
}

Rows listLayerRules() {
  return {
      row(writeArgReduce),        row(writeAveragePool),
      row(writeConv<ConvOp>),     row(writeConv<IntegerConvOp>),
      row(writeConvolve),         row(writeConvTranspose),
      row(writeMatMul<MatMulOp>), row(writeMatMul<IntegerMatMulOp>),
      row(writeMaxPool),          row(writeReduce),
      row(writeResize),
  };
}

} // namespace gk::tosa_export
