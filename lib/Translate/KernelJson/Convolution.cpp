// The rule for Conv2D, whose layout and padding a file may each state in several ways.

#include "Convolution.h"

#include "Attributes.h"
#include "gk/Dialect/LayerOps.h"

using llvm::StringRef;
using mlir::ShapedType;

namespace gk::kernel_json {

static bool isStated(StringRef format) { return !format.empty() && format != "DefaultFormat"; }

/// Whether the image, the filter and the result have their channels last. A tensor's own format
/// outranks the attributes, which MindSpore leaves as they were when it lays the tensors out anew.
static std::array<bool, 3> findLayouts(JsonOp &op) {
  std::array<StringRef, 5> formats{op.desc.operands[0].format, op.desc.operands[1].format,
                                   op.desc.results[0].format, op.getString("data_format", ""),
                                   op.getString("format", "")};
  for (StringRef format : formats)
    if (isStated(format) && format != "NHWC" && format != "NCHW")
      op.refuse("the format {0} is not supported, only NHWC and NCHW", quote(format));
  const StringRef *first = llvm::find_if(formats, isStated);
  if (first == &formats[3] && isStated(formats[4]) && formats[3] != formats[4])
    op.refuse("'data_format' is {0}, but 'format' is {1}", formats[3], formats[4]);
  auto isLast = [&](StringRef own) {
    return first == formats.end() || (isStated(own) ? own : *first) == "NHWC";
  };
  return {isLast(formats[0]), isLast(formats[1]), isLast(formats[2])};
}

/// The height and the width, which a list of four gives last in either layout.
static Shape getPair(JsonOp &op, StringRef name) {
  Shape list = op.getInts(name, {1});
  if (list.size() == 4 && list[0] == 1 && list[1] == 1)
    list.erase(list.begin(), list.begin() + 2);
  if (list.size() == 1)
    list.push_back(list[0]);
  if (list.size() == 2 && llvm::all_of(list, [](int64_t n) { return n > 0 && n <= INT32_MAX; }))
    return list;
  op.refuse("'{0}' must be n, (height, width) or (1, 1, height, width), all positive", name);
  return {1, 1};
}

/// Top, bottom, left and right.
static std::optional<Shape> getSides(JsonOp &op, StringRef name) {
  if (!op.has(name))
    return std::nullopt;
  Shape sides = op.getInts(name);
  if (sides.size() != 1 && sides.size() != 4)
    op.refuse("'{0}' needs 4 entries, but has {1}", name, sides.size());
  sides.resize(4, sides.empty() ? 0 : sides.front());
  return sides;
}

namespace {
/// Each has a height and a width.
struct Geometry {
  Shape image, filter, result, strides, dilations;

  Size getSpan(size_t axis) const { return Size(filter[axis] - 1) * dilations[axis] + 1; }
};
} // namespace

/// What gives ceil(size / stride) results, with an odd element after the image.
static Shape padSame(JsonOp &op, const Geometry &sizes) {
  Shape sides;
  for (auto [axis, size, stride] : llvm::enumerate(sizes.image, sizes.strides)) {
    if (ShapedType::isDynamic(sizes.filter[axis]) || (ShapedType::isDynamic(size) && stride > 1)) {
      op.refuse("'pad_mode' is 'same', whose padding depends on a dynamic size here");
      return {0, 0, 0, 0};
    }
    int64_t rest = stride > 1 && size % stride != 0 ? size % stride : stride;
    int64_t total = std::max<int64_t>(sizes.getSpan(axis).getStatic() - rest, 0);
    sides.append({total / 2, total - total / 2});
  }
  return sides;
}

/// Whether the declared result is known to be that of no padding.
static bool isUnpadded(const Geometry &sizes) {
  return llvm::all_of(llvm::seq<size_t>(2), [&](size_t axis) {
    if (ShapedType::isDynamicShape({sizes.image[axis], sizes.filter[axis], sizes.result[axis]}))
      return false;
    Size room = Size(sizes.image[axis]) - sizes.getSpan(axis) + sizes.strides[axis];
    return room.getStatic() / sizes.strides[axis] == sizes.result[axis];
  });
}

static Shape findPadding(JsonOp &op, const Geometry &sizes) {
  Shape none(4, 0);
  std::string mode = op.getString("pad_mode", "pad").lower();
  std::optional<Shape> wanted = getSides(op, "pad"), listed = getSides(op, "pad_list");
  if (mode != "pad" && mode != "same" && mode != "valid")
    op.refuse("'pad_mode' must be 'pad', 'same' or 'valid', but is {0}", quote(mode));
  if (mode != "pad") {
    if (wanted.value_or(none) != none)
      op.refuse("'pad' is {0}, but 'pad_mode' is '{1}'", formatShape(*wanted), mode);
    wanted = mode == "same" ? padSame(op, sizes) : none;
  }
  if (!wanted || !listed || wanted == listed)
    return wanted.value_or(listed.value_or(none));
  // Where MindSpore has padded the image in an op of its own, it clears only the list.
  if (listed == none && ShapedType::isStaticShape(sizes.result))
    return isUnpadded(sizes) ? none : *wanted;
  op.refuse("'pad_list' is {0}, but 'pad_mode' '{1}' gives {2}", formatShape(*listed), mode,
            formatShape(*wanted));
  return none;
}

Results importConv(JsonOp &op) {
  auto [isImageLast, isFilterLast, isResultLast] = findLayouts(op);
  ShapeRef declared = op.getResultType().getShape();
  if (op[0].getRank() != 4 || op[1].getRank() != 4)
    return op.refuse("needs an image and a filter of rank 4, but has shapes {0} and {1}",
                     formatShape(op[0].getShape()), formatShape(op[1].getShape()));
  Tensor image = isImageLast ? transpose(op[0], {0, 3, 1, 2}) : op[0];
  Tensor filter = isFilterLast ? transpose(op[1], {0, 3, 1, 2}) : op[1];
  Geometry sizes{Shape(image.getShape().take_back(2)), Shape(filter.getShape().take_back(2)),
                 declared.size() == 4 ? Shape(declared.slice(isResultLast ? 1 : 2, 2))
                                      : Shape(2, ShapedType::kDynamic),
                 getPair(op, "stride"), getPair(op, "dilation")};
  Shape sides = findPadding(op, sizes);
  int64_t groups = op.getInt("group", op.getInt("groups", 1));
  if (groups != op.getInt("groups", groups))
    op.refuse("'group' and 'groups' differ");
  if (int64_t mode = op.getInt("mode", 1); mode != 1)
    op.refuse("'mode' is {0}, but only 1, cross-correlation, is supported", mode);
  checkRestated(op, "kernel_size", sizes.filter);
  checkRestated(op, "out_channel", filter.getShape().front());
  Results y =
      op.create<ConvOp>(op.getElements(), image, filter, op[2], sizes.strides, sizes.dilations,
                        Shape{sides[0], sides[2]}, Shape{sides[1], sides[3]}, groups);
  return isResultLast ? transpose(y.front(), {0, 2, 3, 1}) : y.front();
}

} // namespace gk::kernel_json
