// Shape inference for small numbers that are packed into bytes.

#include "gk/Dialect/CodeOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

/// 0 if the radix or the group is out of range.
static int64_t countBitsOfGroup(int64_t radix, int64_t group) {
  if (radix < 2 || radix > 256)
    return 0;
  int64_t values = 1;
  for (int64_t digit = 0; digit < group; ++digit)
    if (llvm::MulOverflow(values, radix, values))
      return 0;
  return llvm::Log2_64_Ceil(values);
}

int64_t PackCodesOp::countGroupBits() { return countBitsOfGroup(getRadix(), getGroup()); }
int64_t UnpackCodesOp::countGroupBits() { return countBitsOfGroup(getRadix(), getGroup()); }

template <typename Op>
static llvm::Expected<Shapes> inferRecodedShape(Op op, function_ref<int64_t(int64_t)> resize) {
  ShapeRule rule;
  Shape shape(shapeOf(op.getInput()));
  int64_t axis = rule.check(normalizeAxis(op.getAxis(), std::ssize(shape)));
  if (op.countGroupBits() == 0)
    rule.check(mistake("radix {0} and group {1} are out of range: the radix must lie in [2, 256], "
                       "and radix^group in [2, 2^63)",
                       op.getRadix(), op.getGroup()));
  if (rule && shape[axis] != unknownSize)
    shape[axis] = resize(shape[axis]);
  return rule.give({shape});
}

llvm::Expected<Shapes> PackCodesOp::inferShapes() {
  Type word = getElementTypeOrSelf((*this)->getResult(0));
  if (!word.isInteger())
    return mistake("words cannot be {0}", word);
  return inferRecodedShape(*this, [&](int64_t codes) {
    return llvm::divideCeilSigned(llvm::divideCeilSigned(codes, getGroup()) * countGroupBits(),
                                  int64_t{word.getIntOrFloatBitWidth()});
  });
}

llvm::Expected<Shapes> UnpackCodesOp::inferShapes() {
  int64_t wordBits = getElementTypeOrSelf(getInput()).isInteger(32) ? 32 : 8;
  return inferRecodedShape(
      *this, [&](int64_t words) { return words * wordBits / countGroupBits() * getGroup(); });
}

std::optional<DequantizeBlocksOp::Layout> DequantizeBlocksOp::findLayout(StringRef format) {
  static const std::pair<StringRef, Layout> layouts[] = {
      {"q1_0", {128, 18}},  {"q2_0", {64, 18}},   {"q4_0", {32, 18}},   {"q4_1", {32, 20}},
      {"q5_0", {32, 22}},   {"q5_1", {32, 24}},   {"q8_0", {32, 34}},   {"q8_1", {32, 36}},
      {"q2_k", {256, 84}},  {"q3_k", {256, 110}}, {"q4_k", {256, 144}}, {"q5_k", {256, 176}},
      {"q6_k", {256, 210}}, {"q8_k", {256, 292}}, {"iq4_nl", {32, 18}}, {"iq4_xs", {256, 136}},
      {"tq1_0", {256, 54}}, {"tq2_0", {256, 66}}, {"mxfp4", {32, 17}},  {"nvfp4", {64, 36}}};
  for (auto [name, layout] : layouts)
    if (name == format)
      return layout;
  return std::nullopt;
}

llvm::Expected<Shapes> DequantizeBlocksOp::inferShapes() {
  std::optional<Layout> layout = findLayout(getFormat());
  if (!layout)
    return mistake("the format '{0}' is not supported", getFormat());
  ShapeRule rule;
  Shape shape = rule.hasShape("input", getInput(), {unknownSize, layout->bytes});
  return rule.give({{shape.front(), layout->elements}});
}

const llvm::fltSemantics *RoundFloatOp::findSemantics(StringRef format) {
  return llvm::StringSwitch<const llvm::fltSemantics *>(format)
      .Case("f8E4M3FN", &APFloat::Float8E4M3FN())
      .Case("f8E4M3FNUZ", &APFloat::Float8E4M3FNUZ())
      .Case("f8E5M2", &APFloat::Float8E5M2())
      .Case("f8E5M2FNUZ", &APFloat::Float8E5M2FNUZ())
      .Case("f4E2M1FN", &APFloat::Float4E2M1FN())
      .Default(nullptr);
}

#define GET_OP_CLASSES
#include "gk/Dialect/CodeOps.cpp.inc"

template <>
void GkDialect::addFamily<CodeFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/CodeOps.cpp.inc"
      >();
}
