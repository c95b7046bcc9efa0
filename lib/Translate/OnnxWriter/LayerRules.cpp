// Products, windows, attention, quantisation and resampling.

#include "Families.h"
#include "Operands.h"

#include "Dialect/Plain.h"
#include "Dialect/Resources.h"
#include "Dialect/Sizes.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/PatchOps.h"
#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/QuantOps.h"
#include "gk/Dialect/ResampleOps.h"
#include "gk/Dialect/SignalOps.h"

using namespace mlir;

namespace gk::onnx_export {

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static Wire *writeMatMul(MatMulOp op, Writer &out) {
  Wires factors = writeBroadcasting(out, op, "MatMul", /*ownAxes=*/2);
  return out.emit("MatMul", factors);
}

/// Rows of several axes are merged, if the right factor is one matrix.
static Wire *writeGemm(Operation *op, Writer &out, Wires inputs, bool transposesLhs,
                       bool transposesRhs) {
  RankedTensorType type = tensorType(op->getResult(0));
  Settings settings = {{"transA", transposesLhs}, {"transB", transposesRhs}};
  if (out.getOpset() < 11 && inputs.size() == 2)
    inputs.push_back(out.fill(0, type.getElementType()));
  if (type.getRank() == 2)
    return out.emit("Gemm", inputs, settings);
  if (inputs[1]->type.getRank() != 2 || transposesLhs || !type.hasStaticShape() ||
      !inputs[0]->type.hasStaticShape() ||
      inputs[0]->type.getShape().drop_back() != type.getShape().drop_back() ||
      (inputs.size() > 2 && inputs[2]->type.getRank() > 1))
    return out.refuse("'Gemm' multiplies two matrices");
  int64_t rows = ShapedType::getNumElements(type.getShape().drop_back());
  inputs[0] = out.reshape(inputs[0], {rows, inputs[0]->type.getShape().back()});
  return out.reshape(out.emit("Gemm", inputs, type.clone({rows, type.getShape().back()}), settings),
                     type.getShape());
}

static Wire *writeDenseByGemm(DenseOp op, Writer &out) {
  if (!op.getType().getElementType().isFloat())
    return out.refuse("'Gemm' scales by floats");
  return writeGemm(op, out, out[op->getOperands()], op.getTransposeLhs(), op.getTransposeRhs());
}

static Wire *swapLastAxes(Writer &out, Wire *x) {
  Shape shape(x->type.getShape()), order(llvm::to_vector(llvm::seq(x->type.getRank())));
  std::swap(shape.end()[-1], shape.end()[-2]);
  std::swap(order.end()[-1], order.end()[-2]);
  return out.emit("Transpose", {x}, x->type.clone(shape), {{"perm", order}});
}

static Wire *writeDenseByMatMul(DenseOp op, Writer &out) {
  Wire *lhs = out[op.getLhs()], *rhs = out[op.getRhs()];
  lhs = op.getTransposeLhs() ? swapLastAxes(out, lhs) : lhs;
  Wire *product = out.emit("MatMul", {lhs, op.getTransposeRhs() ? swapLastAxes(out, rhs) : rhs});
  return op.getBias() ? out.emit("Add", {product, out[op.getBias()]}) : product;
}

static Wire *writeEinsum(EinsumOp op, Writer &out) {
  return out.emit("Einsum", out[op.getInputs()], {{"equation", op.getEquation()}});
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

static Settings describeWindows(auto op, ShapeRef window, ShapeRef low, ShapeRef high) {
  return {{"kernel_shape", window},
          {"strides", op.getStrides()},
          {"dilations", op.getDilations()},
          {"pads", llvm::to_vector(llvm::concat<const int64_t>(low, high))}};
}

static Wire *writeFilter(auto op, Writer &out, StringRef node, ShapeRef low, ShapeRef high,
                         Settings settings = {}) {
  settings.append(describeWindows(op, shapeOf(op.getFilter()).drop_front(2), low, high));
  settings.emplace_back("group", op.getGroups());
  return out.emit(node, out[op->getOperands()], settings);
}

static Wire *writeConvolve(ConvolveOp op, Writer &out) {
  Shape none(op.getStrides().size(), 0);
  return writeFilter(op, out, "Conv", none, none);
}

static Wire *writeConvTranspose(ConvTransposeOp op, Writer &out) {
  Shape high, added;
  for (auto [low, cut, stride] : llvm::zip(op.getLow(), op.getHigh(), op.getStrides())) {
    if (low < 0 || -cut >= stride)
      return out.refuse("'ConvTranspose' adds less than a stride, and only at the end");
    high.push_back(std::max<int64_t>(cut, 0));
    added.push_back(high.back() - cut);
  }
  return writeFilter(op, out, "ConvTranspose", op.getLow(), high, {{"output_padding", added}});
}

static Wire *writeCol2Im(Col2ImOp op, Writer &out) {
  Wires inputs = {out[op.getInput()],
                  joinSizes(out, writeSizes(out, op.getSizes(), op.getDynamicSizes())),
                  out.integers(op.getWindow())};
  Settings settings = describeWindows(op, op.getWindow(), op.getLow(), op.getHigh());
  settings.erase(settings.begin());
  return out.emit("Col2Im", inputs, settings);
}

static Wire *writeDeformConv(DeformConvOp op, Writer &out) {
  Settings settings =
      describeWindows(op, shapeOf(op.getFilter()).drop_front(2), op.getLow(), op.getHigh());
  settings.append({{"group", op.getGroups()}, {"offset_group", op.getOffsetGroups()}});
  Wires inputs = out[op->getOperands().take_front(3)];
  inputs.append({out[op.getBias()], out[op.getMask()]});
  return out.emit("DeformConv", inputs, settings);
}

static Wire *writePool(auto op, Writer &out, StringRef node, Settings settings = {}) {
  // Before opset 22, `ceil_mode` also counts a window that starts past the input.
  bool roundsUp = false, dropsWindow = false;
  for (size_t axis = 0; axis < op.getWindow().size(); ++axis) {
    int64_t window = op.getWindow()[axis], low = op.getLow()[axis], high = op.getHigh()[axis];
    int64_t size = shapeOf(op.getInput())[axis + 2], count = shapeOf(op.getResult())[axis + 2];
    if (std::max(low, high) >= window)
      return out.refuse("the padding of '" + node + "' is smaller than its window");
    if (ShapedType::isDynamic(size) || ShapedType::isDynamic(count)) {
      roundsUp |= op.getCeil();
      continue;
    }
    int64_t room = size + low + high - (window - 1) * op.getDilations()[axis] - 1;
    int64_t stride = op.getStrides()[axis];
    roundsUp |= count != llvm::divideFloorSigned(room, stride) + 1;
    dropsWindow |= count != llvm::divideCeilSigned(room, stride) + 1;
  }
  if (roundsUp && dropsWindow && out.getOpset() < 22)
    return out.refuse("'" + node + "' would have one more window before opset 22");
  settings.append(describeWindows(op, op.getWindow(), op.getLow(), op.getHigh()));
  settings.emplace_back("ceil_mode", roundsUp);
  Node pool{.op = node.str(), .inputs = {out[op.getInput()]}};
  ResultRange results =
      op->getResults().take_front(op->getResults().back().use_empty() ? 1 : op->getNumResults());
  out.bind(results, out.emit(std::move(pool), results.getTypes(), settings));
  return nullptr;
}

static Wire *writeAveragePool(AveragePoolOp op, Writer &out) {
  auto isZero = [](int64_t count) { return count == 0; };
  bool isPadded = !llvm::all_of(op.getLow(), isZero) || !llvm::all_of(op.getHigh(), isZero);
  return writePool(op, out, "AveragePool",
                   {{"count_include_pad", op.getCountPadding() && isPadded}});
}

static Wire *writeLpPool(LpPoolOp op, Writer &out) {
  if (op.getP() != std::floor(op.getP()) || op.getP() > 1024)
    return out.refuse("the 'p' of 'LpPool' is an integer");
  return writePool(op, out, "LpPool", {{"p", static_cast<int64_t>(op.getP())}});
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// A constant, broadcast to a shape of the same rank.
static Wire *repeatConstant(Writer &out, const Wire &constant, ShapeRef shape) {
  DenseElementsAttr data = constant.data && !out.isRehearsing() ? toDense(constant.data) : nullptr;
  RankedTensorType type = constant.type.clone(shape);
  if (!data || data.isSplat())
    return data ? out.constant(data, shape) : out.addWire({type, /*isConstant=*/true});
  Type bits = IntegerType::get(out.getContext(), type.getElementTypeBitWidth());
  std::vector<APInt> numbers(data.bitcast(bits).value_begin<APInt>(),
                             data.bitcast(bits).value_end<APInt>());
  int64_t run = 1;
  for (auto [own, size] : llvm::reverse(llvm::zip_equal(constant.type.getShape(), shape))) {
    std::vector<APInt> once = std::exchange(numbers, {});
    run *= own;
    for (auto start = once.begin(); start != once.end(); start += run)
      for (int64_t copy = 0; copy < (own == 1 ? size : 1); ++copy)
        numbers.insert(numbers.end(), start, start + run);
    run *= own == 1 ? size : 1;
  }
  return out.constant(
      DenseElementsAttr::get(type.clone(bits), numbers).bitcast(type.getElementType()), shape);
}

/// `x`, repeated so that it ends in these axes of other tensors.
static Wire *writeEndingIn(Writer &out, Value x, ArrayRef<std::pair<Value, int64_t>> axes) {
  Wire *wire = out[x];
  Shape own(wire->type.getShape());
  own.insert(own.begin(), std::max<int64_t>(std::ssize(axes) - std::ssize(own), 0), 1);
  Shape wanted = own;
  bool repeats = false;
  for (auto [fromEnd, place] : llvm::enumerate(llvm::reverse(axes))) {
    int64_t size = wanted.rbegin()[fromEnd] = shapeOf(place.first)[place.second];
    int64_t axis = wire->type.getRank() - 1 - static_cast<int64_t>(fromEnd);
    repeats |=
        axis < 0 ? size != 1 : findSizeSource(x, axis) != findSizeSource(place.first, place.second);
  }
  if (!repeats && (own.size() == shapeOf(x).size() || wire->type.getNumDynamicDims() < 2))
    return out.reshape(wire, own);
  if (wire->isConstant && ShapedType::isStaticShape(wanted))
    return repeatConstant(out, *out.reshape(wire, own), wanted);
  Wires sizes;
  for (auto [tensor, axis] : axes)
    sizes.push_back(writeSize(out, tensor, axis));
  return out.emit("Expand", {wire, joinSizes(out, sizes)}, wire->type.clone(wanted));
}

/// ONNX Runtime takes the lowest float for -inf, and gives 0 where that is a query's whole mask. A
/// spelt-out formula weighs such keys alike, so its mask shrinks by one last bit.
static Wire *liftLowest(Wire *mask, Writer &out) {
  auto element = cast<FloatType>(mask->type.getElementType());
  double factor = 1 - std::ldexp(1, -static_cast<int>(element.getFPMantissaWidth()));
  return out.emit("Mul", {mask, out.fill(factor, element)}, mask->type);
}

template <bool liftsMask>
static Wire *writeAttention(AttentionOp op, Writer &out) {
  if (liftsMask && !(isPlain(op) && op.getMask() && getElementTypeOrSelf(op.getMask()).isFloat()))
    return out.decline();
  if (op.getPast() && op.getCausal())
    return out.refuse("'Attention' counts cached keys only in a cache of its own");
  Wires inputs = {out[op.getQuery()], out[op.getKey()], out[op.getValue()]};
  if (op.getMask() && !getElementTypeOrSelf(op.getMask()).isInteger(1) &&
      getElementTypeOrSelf(op.getMask()) != getElementTypeOrSelf(op.getQuery()))
    return out.refuse("the mask of 'Attention' has the type of its query");
  // A short mask would be padded, not repeated.
  if (op.getMask())
    inputs.push_back(writeEndingIn(out, op.getMask(), {{op.getQuery(), 2}, {op.getKey(), 2}}));
  if (liftsMask && !out.hasFailed())
    inputs.back() = liftLowest(inputs.back(), out);
  Settings settings = {{"is_causal", op.getCausal()}};
  if (FloatAttr scale = op.getScaleAttr()) {
    // The node multiplies both factors by the root of it.
    if (!(scale.getValueAsDouble() > 0))
      return out.refuse("the scale of 'Attention' is positive");
    settings.emplace_back("scale", scale.getValueAsDouble());
  }
  if (op.getSoftcap() > 0)
    settings.emplace_back("softcap", op.getSoftcap());
  return out.emit("Attention", inputs, settings);
}

static Wire *writeRotaryEmbedding(RotaryEmbeddingOp op, Writer &out) {
  Value input = op.getInput();
  Wire *x = out[input];
  ShapeRef shape = x->type.getShape();
  bool isFlat = op.getHeadAxis() == 2;
  std::pair<Value, int64_t> batch = {input, 0}, tokens = {input, isFlat ? 1 : 2};
  if (isFlat && !ShapedType::isStaticShape(shape.drop_front(2)))
    return out.refuse("'RotaryEmbedding' needs a static number of heads");
  int64_t rotated = 2 * shapeOf(op.getCos()).back();
  Settings settings = {{"interleaved", op.getInterleaved()},
                       {"rotary_embedding_dim", rotated == shape[3] ? 0 : rotated}};
  if (isFlat)
    settings.emplace_back("num_heads", shape[2]);
  Wires inputs = {isFlat ? out.reshape(x, {shape[0], shape[1], shape[2] * shape[3]}) : x};
  for (Value table : {op.getCos(), op.getSin()})
    inputs.push_back(
        op.getPositions()
            ? out[table]
            : writeEndingIn(out, table, {batch, tokens, {table, tensorType(table).getRank() - 1}}));
  if (op.getPositions())
    inputs.push_back(writeEndingIn(out, op.getPositions(), {batch, tokens}));
  RankedTensorType type = op.getType().clone(inputs.front()->type.getShape());
  return out.reshape(out.emit("RotaryEmbedding", inputs, type, settings), op.getType().getShape());
}

//===----------------------------------------------------------------------===//
// Quantisation
//===----------------------------------------------------------------------===//

static Settings describeGranularity(auto op) {
  if (shapeOf(op.getScale()).empty())
    return {};
  return {{"axis", op.getAxis()}, {"block_size", op.getBlock()}};
}

static Wire *writeQuantize(QuantizeOp op, Writer &out) {
  Type element = op.getType().getElementType();
  if (op.getBits() != 0 && op.getBits() != element.getIntOrFloatBitWidth())
    return out.refuse("its codes are narrower than their type");
  Wires inputs = out[op->getOperands()];
  // The zero is what gives the result its type.
  if (!op.getZero() && !inputs[1]->type.hasStaticShape())
    return out.refuse("it has no zero, and a dynamic number of scales");
  if (!op.getZero())
    inputs.push_back(out.fill(0, element, shapeOf(op.getScale())));
  if (out.getOpset() < 19 && !inputs[0]->type.getElementType().isF32())
    return out.refuse("'QuantizeLinear' takes only f32 before opset 19");
  return out.emit("QuantizeLinear", inputs, describeGranularity(op));
}

/// A constant of 8-bit integers as one of 4 bits, or null if they do not all fit.
static Wire *packNibbles(Writer &out, Wire &codes) {
  auto element = cast<IntegerType>(codes.type.getElementType());
  auto dense = dyn_cast<DenseElementsAttr>(codes.data);
  ArrayRef<char> bytes = dense ? dense.getRawData() : getRawBytes(codes.data);
  int64_t count = codes.type.getNumElements(), offset = element.isUnsigned() ? 0 : 8;
  if (bytes.empty())
    return nullptr;
  std::vector<uint8_t> packed(llvm::divideCeil(count, 2));
  for (int64_t index = 0; index < count; ++index) {
    auto code = static_cast<uint8_t>(bytes[bytes.size() == 1 ? 0 : index]);
    if (static_cast<uint8_t>(code + offset) > 15)
      return nullptr;
    packed[index / 2] |= (code & 15) << (index % 2 * 4);
  }
  auto type = RankedTensorType::get({std::ssize(packed)}, element);
  auto data = DenseElementsAttr::getFromRawBuffer(
      type, ArrayRef(reinterpret_cast<const char *>(packed.data()), packed.size()));
  Type nibble = IntegerType::get(out.getContext(), 4, element.getSignedness());
  return out.addWire({codes.type.clone(nibble), /*isConstant=*/true, data, codes.name});
}

/// Blocks came to ONNX together with the types of 4 bits, so whoever reads one reads the other.
static void narrowCodes(Writer &out, Wires &inputs) {
  Wires narrow = inputs;
  for (size_t index = 0; index < inputs.size(); index += 2) {
    bool isStored = inputs[index]->data && inputs[index]->type.getElementType().isInteger(8);
    narrow[index] = isStored ? packNibbles(out, *inputs[index]) : nullptr;
    if (!narrow[index])
      return;
  }
  inputs = narrow;
}

/// Without blocks, each whole block along the last axis is a row with a scale of its own.
static Wire *writeBlocksAsRows(DequantizeOp op, Writer &out, Wires inputs) {
  RankedTensorType type = op.getType();
  int64_t block = op.getBlock();
  if (block == 0 || !type.hasStaticShape() || type.getShape().back() % block != 0 ||
      (op.getAxis() != -1 && op.getAxis() != type.getRank() - 1))
    return out.decline();
  Shape rows = {type.getNumElements() / block, block};
  for (auto [index, input] : llvm::enumerate(inputs))
    input = out.reshape(input, ShapeRef(rows).take_front(index == 0 ? 2 : 1));
  return out.reshape(out.emit("DequantizeLinear", inputs, type.clone(rows), {{"axis", 0}}),
                     type.getShape());
}

template <bool hasBlocks>
static Wire *writeDequantize(DequantizeOp op, Writer &out) {
  if (getElementTypeOrSelf(op.getScale()) != op.getType().getElementType() ||
      (op.getZero() && getElementTypeOrSelf(op.getZero()).isInteger(32) &&
       !matchPattern(op.getZero(), m_Zero())))
    return out.refuse("'DequantizeLinear' gives its scale's type, and has no zero for i32");
  Wires inputs = out[op->getOperands()];
  if (!hasBlocks)
    return writeBlocksAsRows(op, out, inputs);
  if (op.getBlock() > 0 && !out.isRehearsing())
    narrowCodes(out, inputs);
  return out.emit("DequantizeLinear", inputs, describeGranularity(op));
}

static Wire *writeDynamicQuantize(DynamicQuantizeOp op, Writer &out) {
  out.bind(op->getResults(),
           out.emit({.op = "DynamicQuantizeLinear", .inputs = {out[op.getInput()]}},
                    op->getResultTypes()));
  return nullptr;
}

static Wire *writeIntegerMatMul(IntegerMatMulOp op, Writer &out) {
  Wires inputs = out[op->getOperands()];
  for (size_t index : {2, 3}) {
    ShapeRef shape = inputs[index]->type.getShape();
    if (llvm::count(shape, 1) == std::ssize(shape))
      inputs[index] = out.reshape(inputs[index], {});
    else if (index == 3 && inputs[1]->type.getRank() == 2)
      inputs[index] = out.reshape(inputs[index], shape.back());
    else
      return out.refuse("runtimes take one zero for 'MatMulInteger', or one for each column");
  }
  return out.emit("MatMulInteger", inputs);
}

//===----------------------------------------------------------------------===//
// Resampling
//===----------------------------------------------------------------------===//

static Wire *writeScales(Writer &out, ArrayRef<float> scales) {
  auto type = RankedTensorType::get({std::ssize(scales)}, Float32Type::get(out.getContext()));
  return out.constant(DenseElementsAttr::get(type, scales), type.getShape());
}

/// Before opset 11, a node only enlarges by constant scales, and has one kind of coordinates.
static Wire *writeUpsample(ResizeOp op, Writer &out) {
  ShapeRef from = shapeOf(op.getInput()), to = op.getType().getShape();
  SmallVector<float> scales(from.size(), 1);
  for (auto [index, given] : llvm::enumerate(op.getAxes())) {
    int64_t axis = given + (given < 0 ? std::ssize(from) : 0);
    bool isWhole = from[axis] > 0 && to[axis] > 0 && to[axis] % from[axis] == 0;
    int64_t factor = isWhole ? to[axis] / from[axis] : 0;
    scales[axis] = op.getScales() ? (*op.getScales())[index] : static_cast<float>(factor);
  }
  bool isNearest = op.getMode() == "nearest" && op.getRounding() == "floor";
  if (op.getFit() != "stretch" || op.getCoordinates() != "asymmetric" ||
      !(isNearest || op.getMode() == "linear") || *llvm::min_element(scales) < 1)
    return out.refuse("before opset 11, ONNX only enlarges, with asymmetric coordinates");
  return out.emit(out.getOpset() < 10 ? "Upsample" : "Resize", {out[op.getInput()]},
                  {{"scales", writeScales(out, scales)}, {"mode", op.getMode()}});
}

static Wire *writeResize(ResizeOp op, Writer &out) {
  if (out.getOpset() < 11)
    return writeUpsample(op, out);
  int64_t rank = op.getType().getRank(), opset = out.getOpset();
  if (op.getRegion() || op.getFit() != "stretch" ||
      (op.getCoordinates() == "half_pixel_symmetric" && opset < 19) ||
      (op.getCoordinates() == "tf_half_pixel_for_nn" && opset >= 13))
    return out.refuse("it crops, keeps a ratio, or has coordinates that the opset lacks");
  mlir::Builder build(op.getContext());
  // Opset 11 cannot leave an input out.
  Wire *none = opset < 13 ? out.fill(0, build.getF32Type(), 0) : nullptr;
  Wires inputs = {out[op.getInput()], none, none};
  if (std::optional<ArrayRef<float>> given = op.getScales()) {
    SmallVector<float> scales(rank, 1);
    for (auto [axis, scale] : llvm::zip(op.getAxes(), *given))
      scales[(axis + rank) % rank] = scale;
    inputs[2] = writeScales(out, scales);
  } else if (!op.getFactors().empty()) {
    Wires scales(rank, out.fill(1, build.getF32Type(), 1));
    for (auto [axis, factor] : llvm::zip(op.getAxes(), out[op.getFactors()]))
      scales[(axis + rank) % rank] = out.reshape(factor, 1);
    inputs[2] = out.emit("Concat", scales, RankedTensorType::get({rank}, build.getF32Type()),
                         {{"axis", 0}});
  } else {
    Wires sizes;
    for (int64_t axis = 0; axis < rank; ++axis)
      sizes.push_back(writeSize(out, op.getInput(), axis));
    for (auto [axis, size] :
         llvm::zip(op.getAxes(), writeSizes(out, *op.getSizes(), op.getDynamicSizes())))
      sizes[(axis + rank) % rank] = size;
    inputs.push_back(joinSizes(out, sizes));
  }
  Settings settings = {{"mode", op.getMode()},
                       {"coordinate_transformation_mode", op.getCoordinates()},
                       {"antialias", op.getAntialias()},
                       {"exclude_outside", op.getExcludeOutside()}};
  if (op.getMode() == "nearest")
    settings.emplace_back("nearest_mode", op.getRounding());
  if (op.getMode() == "cubic")
    settings.emplace_back("cubic_coeff_a", op.getCubicA());
  return out.emit("Resize", inputs, settings);
}

static Wire *writeGridSample(GridSampleOp op, Writer &out) {
  StringRef mode = op.getMode();
  if (out.getOpset() < 20 && op.getType().getRank() != 4)
    return out.refuse("'GridSample' takes only images before opset 20");
  if (out.getOpset() < 20 && mode != "nearest")
    mode = mode == "linear" ? "bilinear" : "bicubic";
  return out.emit(
      "GridSample", out[op->getOperands()],
      {{"mode", mode}, {"padding_mode", op.getPadding()}, {"align_corners", op.getAlignCorners()}});
}

static Wire *writeDft(DftOp op, Writer &out) {
  if (op.getInverse() && op.getOnesided())
    return out.refuse("few runtimes invert half a spectrum");
  Wire *length = op.getLength() && ShapedType::isStatic(*op.getLength())
                     ? out.integers(*op.getLength())
                     : out[op.getDynamicLength()];
  return out.emit(
      "DFT", {out[op.getInput()], length ? out.reshape(length, {}) : nullptr},
      {{"axis", op.getAxis()}, {"inverse", op.getInverse()}, {"onesided", op.getOnesided()}});
}

static Wire *writeRoiAlign(RoiAlignOp op, Writer &out) {
  Settings settings = {{"output_height", op.getBins()[0]},
                       {"output_width", op.getBins()[1]},
                       {"spatial_scale", op.getScale()},
                       {"sampling_ratio", op.getSamples()},
                       {"mode", op.getLargest() ? "max" : "avg"}};
  if (op.getHalfPixel() || out.getOpset() >= 16)
    settings.emplace_back("coordinate_transformation_mode",
                          op.getHalfPixel() ? "half_pixel" : "output_half_pixel");
  return out.emit("RoiAlign", out[op->getOperands()], settings);
}

void addLayerRules(Rules &rules) {
  rules.add(writeMatMul);
  rules.add([](MatMulOp op, Writer &out) {
    return writeGemm(op, out, writeBroadcasting(out, op, "Gemm", /*ownAxes=*/2), false, false);
  });
  rules.add([](DenseOp op, Writer &out) {
    bool isPlain = op.getType().getRank() > 2 || op->getNumOperands() == 2;
    return isPlain && !op.getTransposeLhs() && !op.getTransposeRhs() ? writeDenseByMatMul(op, out)
                                                                     : out.decline();
  });
  rules.add(writeDenseByGemm);
  rules.add(writeDenseByMatMul);
  rules.add(writeEinsum);
  rules.add([](ConvOp op, Writer &out) {
    return writeFilter(op, out, "Conv", op.getLow(), op.getHigh());
  });
  rules.add([](IntegerConvOp op, Writer &out) {
    if (op.getBias())
      return out.refuse("'ConvInteger' has no bias");
    return writeFilter(op, out, "ConvInteger", op.getLow(), op.getHigh());
  });
  rules.add(writeConvolve);
  rules.add(writeConvTranspose);
  rules.add(writeCol2Im);
  rules.add(writeDeformConv);
  rules.add([](MaxPoolOp op, Writer &out) {
    return writePool(op, out, "MaxPool", {{"storage_order", op.getColumnMajor()}});
  });
  rules.add(writeAveragePool);
  rules.add(writeLpPool);
  rules.add(writeAttention<true>);
  rules.add(writeAttention<false>);
  rules.add(writeRotaryEmbedding);
  rules.add(writeQuantize);
  rules.add(writeDequantize<true>);
  rules.add(writeDequantize<false>);
  rules.add(writeDynamicQuantize);
  rules.add(writeIntegerMatMul);
  rules.add(writeResize);
  rules.add(writeGridSample);
  rules.add(writeRoiAlign);
  rules.add(writeDft);
}

} // namespace gk::onnx_export
