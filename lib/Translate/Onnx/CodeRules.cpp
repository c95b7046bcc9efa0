// The rules for ops that rearrange bits.

#include "Rules.h"

#include "gk/Dialect/BitOps.h"
#include "gk/Dialect/CodeOps.h"

using mlir::Type;

namespace gk::onnx_import {

/// The radix and the group.
static std::pair<int64_t, int64_t> getPacking(Node &op) {
  if (!op.has("bits"))
    return {op.getInt("radix"), op.getInt("group_size")};
  int64_t bits = op.getInt("bits");
  if (bits < 1 || bits > 8)
    op.refuse("'bits' is {0}, but must lie in [1, 8]", bits);
  return {1 << std::clamp<int64_t>(bits, 1, 8), 1};
}

static Results importPack(Node &op) {
  auto [radix, group] = getPacking(op);
  Type word = op.has("output_type") ? op.getTypeAttribute("output_type") : op.getElementType();
  return op.create<PackCodesOp>(word, op[0], op.getInt("axis", -1), radix, group);
}

static Results importUnpack(Node &op) {
  auto [radix, group] = getPacking(op);
  int64_t axis = op.getInt("axis", -1);
  Type byte = op.emit.getOpBuilder().getIntegerType(8, false);
  Tensor codes = op.create<UnpackCodesOp>(byte, op[0], axis, radix, group).front();
  Sizes counts = op.getSizes("count");
  if (!op.getElementType().isInteger())
    op.refuse("words cannot be {0}", op.getElementType());
  if (op.hasFailed())
    return {};
  if (counts.size() != 1 || (counts[0].isStatic() && counts[0].getStatic() < 0))
    return op.refuse("'count' must be one number, and not negative");
  int64_t bits = codes.getValue().getDefiningOp<UnpackCodesOp>().countGroupBits();
  int64_t word = op.getElementType().getIntOrFloatBitWidth();
  Size needed = ((counts[0] + (group - 1)) / group * bits + (word - 1)) / word;
  Size given = op[0].getSize(axis);
  if (needed.isStatic() && given.isStatic() && !needed.isKnownToEqual(given))
    return op.refuse("{0} codes take {1} words, but the input has {2}", counts[0].getStatic(),
                     needed.getStatic(), given.getStatic());
  // The count depends on the check, which would otherwise be dropped.
  Size room = op.emit.sameSize(needed, given) * word / bits * group;
  return sliceAxis(sliceAxis(codes, axis, 0, room), axis, 0, counts[0]);
}

static Results importDequantizePacked(Node &op) {
  llvm::StringRef name = op.getString("format", ""), format = name;
  std::optional<DequantizeBlocksOp::Layout> layout;
  if (format.consume_front("gguf:"))
    layout = DequantizeBlocksOp::findLayout(format);
  if (!layout)
    return op.refuse("the format {0} is not supported", quote(name));
  Shape shape = op.getInts("shape");
  if (shape.empty() || *llvm::min_element(shape) < 0 || shape.back() % layout->elements != 0)
    return op.refuse("'shape' is {0}, but must end in whole blocks of {1}", formatShape(shape),
                     layout->elements);
  Sizes sizes(shape.begin(), shape.end());
  Size blocks = product(sizes) / layout->elements;
  Tensor bytes = op.getOperandLike(0, op.getElementType(), blocks * layout->bytes);
  Type element = op.has("output_dtype") ? op.getTypeAttribute("output_dtype")
                                        : op.emit.getOpBuilder().getF32Type();
  Results numbers =
      op.create<DequantizeBlocksOp>(element, reshape(bytes, {blocks, layout->bytes}), format);
  return reshape(numbers.front(), sizes);
}

/// A cast between integers of one width keeps their bits. It is also the one way to and from i1.
static Results importBitCast(Node &op) {
  Type from = op.getElementType(), to = op.getTypeAttribute("to");
  if (const NarrowType *narrow = op.getNarrowType(op[0]))
    return op.refuse("element type {0} is not supported", narrow->name);
  if (getElementBytes(from) != getElementBytes(to))
    return op.refuse("{0} and {1} differ in width", from, to);
  if (from == to || (from.isInteger() && to.isInteger()))
    return cast(op[0], to);
  return op.emit.create<BitcastOp>(op[0].getType().clone(to), op[0].getValue());
}

// clang-format off
static const Rule codeRules[] = {
  {"BitCast", "input", importBitCast, "Not of complex numbers"},
  {"DequantizePacked", "x", importDequantizePacked, "Not the formats whose names start with `iq1`, `iq2` or `iq3`"},
  {"Pack", "X", importPack},
  {"Unpack", "X count", importUnpack},
};
// clang-format on

llvm::ArrayRef<Rule> getCodeRules() { return codeRules; }

} // namespace gk::onnx_import
