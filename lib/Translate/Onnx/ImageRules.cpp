// The rules for ops that resample images, or put patches back into them. Where the standard is
// silent, they follow ONNX Runtime.

#include "Rules.h"

#include "Dialect/BuilderSupport.h"
#include "Dialect/RequireSizes.h"
#include "ShapeRules.h"
#include "gk/Dialect/PatchOps.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/ResampleOps.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace gk::onnx_import {

/// An attribute that is one of `words`, the first of which is the default.
static StringRef getOneOf(Node &op, StringRef name, ArrayRef<StringRef> words) {
  return words[getChoice(op, name, words)];
}

static bool hasEntries(Node &op, StringRef name, size_t count, size_t expected) {
  if (count != expected)
    op.refuse("'{0}' has {1} entries, but should have {2}", name, count, expected);
  return !op.hasFailed();
}

//===----------------------------------------------------------------------===//
// Resampling
//===----------------------------------------------------------------------===//

namespace {
/// How a resize works, apart from its axes and their sizes.
struct Interpolation {
  StringRef mode, coordinates, rounding;
  double cubicA = -0.75, fill = 0;
  bool antialias = false, excludesOutside = false;
  Tensor region;

  Tensor resize(Node &op, Tensor x, ShapeRef axes, ArrayRef<Size> sizes, ArrayRef<float> scales,
                ArrayRef<Tensor> factors, StringRef fit = "stretch") const {
    mlir::OpBuilder &ir = op.emit.getOpBuilder();
    return op
        .create<ResizeOp>(x.getElementType(), x, dynamicValues(sizes), region,
                          Node::getValues(factors), axes,
                          scales.empty() ? ir.getDenseI64ArrayAttr(staticShape(sizes)) : nullptr,
                          scales.empty() ? nullptr : ir.getDenseF32ArrayAttr(scales), fit, mode,
                          coordinates, rounding, cubicA, fill, antialias, excludesOutside)
        .front();
  }
};
} // namespace

/// The operand or the attribute, as an f32 of rank 0 for each entry.
static llvm::SmallVector<Tensor> getScales(Node &op) {
  mlir::Type f32 = op.emit.getOpBuilder().getF32Type();
  if (op.attributes.get("scales") || !op.has("scales"))
    return llvm::map_to_vector(op.getReals("scales"),
                               [&](double scale) { return op.emit.scalar(scale, f32); });
  return llvm::map_to_vector(op.getScalars("scales"),
                             [&](Tensor scale) { return cast(scale, f32); });
}

static std::optional<float> findScale(Node &op, Tensor scale) {
  mlir::DenseElementsAttr known = op.getConstant(scale);
  return known ? std::optional(known.getSplatValue<float>()) : std::nullopt;
}

static Tensor resizeByScales(Node &op, Tensor x, ShapeRef axes, ArrayRef<Tensor> scales,
                             const Interpolation &how) {
  if (!op.emit.check(normalizeAxes(axes, x.getRank())) ||
      !hasEntries(op, "scales", scales.size(), axes.size()))
    return x;
  llvm::SmallVector<float> known;
  for (Tensor scale : scales)
    if (std::optional<float> number = findScale(op, scale))
      known.push_back(*number);
  if (known.size() == scales.size())
    return how.resize(op, x, axes, {}, known, {});

  Shape changed;
  Sizes sizes;
  llvm::SmallVector<Tensor> factors;
  for (auto [axis, scale] : llvm::zip_equal(axes, scales)) {
    if (findScale(op, scale) == 1.0F && !how.region)
      continue;
    Size size = op.toSize(scale * op.emit.fromSize(x.getSize(axis), scale.getElementType()));
    Tensor isLargeEnough = scale >= 0x1p-32;
    changed.push_back(axis);
    sizes.push_back(op.require(size, op.toSize(isLargeEnough & (scale <= 0x1p24)),
                               "a scale must lie in [2^-32, 2^24]"));
    factors.push_back(scale);
  }
  return how.resize(op, x, changed, sizes, {}, factors);
}

/// Upsample, and Resize in opset 10. "nearest" rounds up along an axis that shrinks.
static Results resizeAsymmetric(Node &op, ArrayRef<Tensor> scales, StringRef mode) {
  Tensor x = op[0];
  Shape axes = Axes::all().resolve(x);
  if (mode != "nearest")
    return resizeByScales(op, x, axes, scales, {mode, "asymmetric", "floor"});
  auto shrinking = llvm::map_to_vector(scales, [](Tensor scale) { return min(scale, 1); });
  auto growing = llvm::map_to_vector(scales, [](Tensor scale) { return max(scale, 1); });
  x = resizeByScales(op, x, axes, shrinking, {mode, "asymmetric", "ceil"});
  return resizeByScales(op, x, axes, growing, {mode, "asymmetric", "floor"});
}

static Results importUpsample(Node &op) {
  StringRef linear = op.opset < 7 ? "bilinear" : "linear";
  StringRef mode = getChoice(op, "mode", {"nearest", linear}) == 0 ? "nearest" : "linear";
  llvm::SmallVector<Tensor> scales;
  if (op.opset >= 7)
    scales = getScales(op);
  else
    for (double scale : {1.0, 1.0, op.getReal("height_scale"), op.getReal("width_scale")})
      scales.push_back(op.emit.scalar(scale, op.emit.getOpBuilder().getF32Type()));
  for (Tensor &scale : scales) {
    if (findScale(op, scale).value_or(1) < 1)
      return op.refuse("no scale may be below 1");
    // A scale of 0 fails the call.
    scale = select(scale < 1, 0, scale);
  }
  return resizeByScales(op, op[0], Axes::all().resolve(op[0]), scales,
                        {mode, "asymmetric", "floor"});
}

static Results importResize(Node &op) {
  if (op.opset < 11) {
    if (!op.matchSignature("X scales"))
      return {};
    StringRef mode = getOneOf(op, "mode", {"nearest", "linear"});
    return resizeAsymmetric(op, getScales(op), mode);
  }
  // Exporters write an empty tensor for an operand that they leave out.
  for (Tensor &operand : llvm::drop_begin(op.operands))
    if (operand && llvm::is_contained(operand.getShape(), 0))
      operand = {};
  if (op.has("scales") == op.has("sizes"))
    return op.refuse("needs either 'scales' or 'sizes'");
  StringRef fit =
      getOneOf(op, "keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  StringRef mode = getOneOf(op, "mode", {"nearest", "linear", "cubic"});
  StringRef coordinates =
      getOneOf(op, "coordinate_transformation_mode",
               {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric",
                "tf_half_pixel_for_nn", "align_corners", "tf_crop_and_resize"});
  StringRef rounding =
      getOneOf(op, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  Tensor region = op.getOperand("roi");
  Interpolation how{mode,
                    coordinates,
                    rounding,
                    op.getReal("cubic_coeff_a", -0.75),
                    op.getReal("extrapolation_value", 0),
                    op.getFlag("antialias"),
                    op.getFlag("exclude_outside"),
                    coordinates == "tf_crop_and_resize" ? region : Tensor()};
  Shape axes = op.getInts("axes", Axes::all().resolve(op[0]));
  if (op.has("scales"))
    return resizeByScales(op, op[0], axes, getScales(op), how);
  return how.resize(op, op[0], axes, op.getSizes("sizes"), {}, {}, fit);
}

static Results importGridSample(Node &op) {
  StringRef mode = op.opset < 20 ? getOneOf(op, "mode", {"bilinear", "nearest", "bicubic"})
                                 : getOneOf(op, "mode", {"linear", "nearest", "cubic"});
  mode.consume_front("bi");
  return function<GridSampleOp>(op, op[1], mode,
                                getOneOf(op, "padding_mode", {"zeros", "border", "reflection"}),
                                op.getFlag("align_corners"));
}

static Results importAffineGrid(Node &op) {
  Sizes sizes = op.getSizes("size"), matrices = op[0].getSizes();
  if (matrices.size() != 3 || sizes.size() < 2)
    return op.refuse("needs a batch of matrices, and the sizes (N, C, space...)");
  matrices.front() = sizes.front();
  ArrayRef<Size> space = ArrayRef(sizes).drop_front(2);
  return op.create<AffineGridOp>(op.getElementType(), requireSizes(op[0], matrices),
                                 dynamicValues(space), staticShape(space),
                                 op.getFlag("align_corners"));
}

static Tensor checkImages(Node &op, Tensor images) {
  if (!images.getElementType().isInteger(64)) {
    op.refuse("'batch_indices' holds {0}, but must hold i64", images.getElementType());
    return images;
  }
  return checkIndex(images, op[0].getSize(0), /*fromEnd=*/false, {}, op.getKind().split(' ').first);
}

static Results importRoiAlign(Node &op) {
  bool halfPixel = op.opset >= 16 && getChoice(op, "coordinate_transformation_mode",
                                               {"half_pixel", "output_half_pixel"}) == 0;
  Shape bins{op.getInt("output_height", 1), op.getInt("output_width", 1)};
  return function<RoiAlignOp>(op, op[1], checkImages(op, op[2]), bins,
                              op.getReal("spatial_scale", 1), op.getInt("sampling_ratio", 0),
                              halfPixel, getChoice(op, "mode", {"avg", "max"}) == 1);
}

static Results importMaxRoiPool(Node &op) {
  if (op[1].getRank() != 2)
    return op.refuse("'rois' has shape {0}, but should have (?, 5)", formatShape(op[1].getShape()));
  Tensor rois = requireSizes(op[1], {op[1].getSize(0), 5});
  Tensor images = cast(dropAxes(sliceAxis(rois, 1, 0, 1), Axes::only(1)), op.getIntegerType(64));
  Tensor boxes = sliceAxis(rois, 1, 1, 4);
  return function<RoiPoolOp>(op, boxes, checkImages(op, images), op.getInts("pooled_shape"),
                             op.getReal("spatial_scale", 1));
}

/// A gather gives 0 outside its input, and takes sizes that a pad does not.
static Results importCenterCropPad(Node &op) {
  Tensor x = op[0];
  Shape axes = op.getInts("axes", Axes::all().resolve(x));
  Sizes counts = op.getSizes("shape");
  op.emit.check(normalizeAxes(axes, x.getRank()));
  if (!hasEntries(op, "shape", counts.size(), axes.size()))
    return {};
  for (auto [axis, count] : llvm::zip_equal(axes, counts)) {
    Size size = x.getSize(axis), start = (size - count) / 2;
    if (start.isStatic() && count.getStatic() <= size.getStatic()) {
      x = sliceAxis(x, axis, start, count);
    } else if (!size.isKnownToEqual(count)) {
      Tensor places = op.emit.iota(op.getIntegerType(64), count, 0);
      x = gather(x, places + op.emit.fromSize(start, places.getElementType()), axis);
    }
  }
  return x;
}

//===----------------------------------------------------------------------===//
// Patches
//===----------------------------------------------------------------------===//

/// The strides, the dilations and the pads that the attributes list. Null after a mistake.
static std::optional<Sliding> getListedSliding(Node &op, ShapeRef window, bool dilates = true) {
  size_t count = window.size();
  Shape ones(count, 1), pads = op.getInts("pads", Shape(2 * count, 0));
  Sliding s{Shape(window), op.getInts("strides", ones),
            dilates ? op.getInts("dilations", ones) : ones};
  if (llvm::any_of(pads, [](int64_t pad) { return pad < 0; }))
    op.refuse("'pads' must not be negative");
  if (!hasEntries(op, "pads", pads.size(), 2 * count) ||
      !hasEntries(op, "strides", s.strides.size(), count) ||
      !hasEntries(op, "dilations", s.dilations.size(), count))
    return std::nullopt;
  s.low.assign(pads.begin(), pads.begin() + count);
  s.high.assign(pads.begin() + count, pads.end());
  return s;
}

/// The whole result, cut or filled up to the sizes `wanted`.
static Results transposeToShape(Node &op, const Sliding &s, ShapeRef extra, ShapeRef wanted,
                                bool cutsMoreAfter) {
  Shape after = llvm::map_to_vector(extra, std::negate<>());
  mlir::Type wide = widen(op[0]).getElementType();
  Tensor y = op.create<ConvTransposeOp>(wide, op[0], op[1], Tensor(), s.strides, s.dilations,
                                        Shape(extra.size(), 0), after, op.getInt("group", 1))
                 .front();
  if (op.hasFailed())
    return {};
  Sizes sizes = y.getSizes(), low(2, 0), high(2, 0);
  for (auto [size, count] : llvm::zip_equal(llvm::drop_begin(sizes, 2), wanted)) {
    Size cut = max(size - count, 0);
    low.push_back(Size(0) - (cutsMoreAfter ? cut / 2 : cut - cut / 2));
    high.push_back(Size(count) - size - low.back());
    size = count;
  }
  y = reshape(padDynamically(y, "constant", op.emit.scalar(0, wide), low, high), sizes);
  if (op[2]) {
    Sizes channels(wanted.size() + 1, 1);
    channels.front() = sizes[1];
    y = y + widen(reshape(op.getOperandLike(2, op.getElementType(), sizes[1]), channels));
  }
  return cast(y, op.getElementType());
}

static Results importConvTranspose(Node &op) {
  if (op[0].getRank() < 3 || op[1].getRank() != op[0].getRank())
    return op.refuse("shapes {0} and {1} are not (N, C, space...) and (C, M / group, window...)",
                     formatShape(op[0].getShape()), formatShape(op[1].getShape()));
  ShapeRef window = op[1].getShape().drop_front(2), space = op[0].getShape().drop_front(2);
  if (op.getInts("kernel_shape", window) != window)
    op.refuse("'kernel_shape' differs from the weights' window {0}", formatShape(window));
  StringRef padding = getOneOf(op, "auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", ""});
  Shape extra = op.getInts("output_padding", Shape(window.size(), 0));
  Shape wanted = op.getInts("output_shape", {});
  // Some exporters list the batch and the channels too.
  if (wanted.size() == window.size() + 2)
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (llvm::any_of(llvm::concat<int64_t>(extra, wanted), [](int64_t size) { return size < 0; }))
    op.refuse("'output_padding' and 'output_shape' must not be negative");
  std::optional<Sliding> s = getListedSliding(op, window);
  if (!s || !hasEntries(op, "output_padding", extra.size(), window.size()) ||
      (!wanted.empty() && !hasEntries(op, "output_shape", wanted.size(), window.size())))
    return {};
  if (wanted.empty() && padding != "NOTSET" && !padding.empty() &&
      !(allAre(s->low, 0) && allAre(s->high, 0)))
    return op.refuse("'pads' contradicts 'auto_pad'");
  if (!wanted.empty() && mlir::ShapedType::isDynamicShape(space))
    return transposeToShape(op, *s, extra, wanted, padding == "SAME_UPPER");

  for (size_t axis = 0; axis < window.size() && window[axis] > 0; ++axis) {
    Size stride = s->strides[axis], cut = Size(s->low[axis]) + s->high[axis];
    if (!wanted.empty() || padding.starts_with("SAME")) {
      // By how much the whole result exceeds the wanted one, which for SAME is size * stride.
      cut = Size(window[axis] - 1) * s->dilations[axis] + 1 + extra[axis] - stride;
      cut = wanted.empty() ? cut : cut + stride * space[axis] - wanted[axis];
      int64_t shared = std::max<int64_t>(cut.getStatic(), 0);
      s->low[axis] = padding == "SAME_UPPER" ? shared / 2 : shared - shared / 2;
    }
    s->high[axis] = (cut - s->low[axis] - extra[axis]).getStatic();
  }
  return function<ConvTransposeOp>(op, op[1], op[2], s->strides, s->dilations, s->low, s->high,
                                   op.getInt("group", 1));
}

static Results importCol2Im(Node &op) {
  Sizes sizes = op.getSizes("image_shape");
  std::optional<Sliding> s = getListedSliding(op, op.getInts("block_shape"));
  if (!s)
    return {};
  return function<Col2ImOp>(op, dynamicValues(sizes), staticShape(sizes), s->window, s->strides,
                            s->dilations, s->low, s->high);
}

static Results importDeformConv(Node &op) {
  if (op.has("auto_pad"))
    return op.refuse("attribute 'auto_pad' is unknown, or does not apply here");
  Sliding s = getFilterSliding(op, op[1].getShape());
  return function<DeformConvOp>(op, op[1], op[2], op[3], op[4], s.strides, s.dilations, s.low,
                                s.high, op.getInt("group", 1), op.getInt("offset_group", 1));
}

static Results importMaxUnpool(Node &op) {
  Tensor x = op[0], indices = op[1];
  std::optional<Sliding> s = getListedSliding(op, op.getInts("kernel_shape"), /*dilates=*/false);
  if (!s)
    return {};
  Sizes sizes = x.getSizes();
  if (sizes.size() != s->window.size() + 2 || indices.getRank() != x.getRank() ||
      !indices.getElementType().isInteger(64))
    return op.refuse("needs an input and i64 indices of rank {0}, but has {1} and {2}",
                     s->window.size() + 2, x.getType(), indices.getType());
  if (llvm::any_of(llvm::concat<int64_t>(s->window, s->strides), [](int64_t n) { return n < 1; }))
    return op.refuse("'kernel_shape' and 'strides' must be positive");
  Size count = product(sizes);
  indices = reshape(requireSizes(indices, sizes), count);
  for (auto [size, window, stride, low, high] :
       llvm::zip_equal(llvm::drop_begin(sizes, 2), s->window, s->strides, s->low, s->high))
    size = (size - 1) * stride + window - low - high;
  if (op.has("output_shape"))
    sizes = op.getSizes("output_shape");
  if (!hasEntries(op, "output_shape", sizes.size(), x.getRank()))
    return {};
  Size room = product(sizes);
  Tensor zeros = reshape(op.emit.fill(0, x.getElementType(), sizes), room);
  indices = checkIndex(indices, room, /*fromEnd=*/false, {}, "MaxUnpool");
  return reshape(scatter({}, zeros, indices, reshape(x, count)), sizes);
}

// clang-format off
static const Rule imageRules[] = {
  {"AffineGrid", "theta size", importAffineGrid},
  {"CenterCropPad", "input_data shape", importCenterCropPad},
  {"Col2Im", "input image_shape block_shape", importCol2Im, "`block_shape` is static. Floats and integers"},
  {"ConvTranspose", "X W B?", importConvTranspose},
  {"DeformConv", "X W offset B? mask?", importDeformConv},
  {"GlobalLpPool", "X",
   RULE(function<LpNormOp>(op, Axes::startingAt(2).resolve(op[0]), /*keep_dims=*/true, op.getReal("p", 2)))},
  {"GridSample", "X grid", importGridSample, "Booleans and complex numbers need `nearest`"},
  {"MaxRoiPool", "X rois", importMaxRoiPool},
  {"MaxUnpool", "X I output_shape?", importMaxUnpool},
  {"Resize", "X roi? scales? sizes?", importResize, "Booleans and complex numbers need `nearest`"},
  {"RoiAlign", "X rois batch_indices", importRoiAlign, "Slow with a `sampling_ratio` of 0"},
  {"Upsample", "X scales?", importUpsample},
};
// clang-format on

ArrayRef<Rule> getImageRules() { return imageRules; }

} // namespace gk::onnx_import
