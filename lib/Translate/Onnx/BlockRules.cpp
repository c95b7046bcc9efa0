// ONNX Runtime's ops on weights that are quantised in blocks, and packed into bytes.

#include "Dialect/Plain.h"
#include "MicrosoftOperands.h"
#include "Rules.h"
#include "gk/Dialect/CodeOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/QuantOps.h"

namespace gk::onnx_import {

static int64_t getBits(Node &op) {
  int64_t bits = op.getInt("bits", 4);
  if (bits == 2 || bits == 4 || bits == 8)
    return bits;
  op.refuse("'bits' is {0}, but must be 2, 4 or 8", bits);
  return 8;
}

/// The numbers of `bits` bits that the last axis holds, the low ones of each byte first.
static Tensor unpackBits(Node &op, Tensor bytes, int64_t bits) {
  if (!bytes.getElementType().isUnsignedInteger(8) || bytes.getRank() == 0)
    op.refuse("packed numbers must lie along an axis of uint8, but are {0}", bytes.getType());
  if (bits == 8 || op.hasFailed())
    return bytes;
  return op
      .create<UnpackCodesOp>(bytes.getElementType(), bytes, int64_t{-1}, int64_t{1} << bits,
                             int64_t{1})
      .front();
}

/// The zero of each scale: the unpacked `zeros`, or the middle of the range if those are null.
static Tensor unpackZeros(Node &op, Tensor zeros, Tensor scales, int64_t bits) {
  if (zeros)
    return sliceAxis(unpackBits(op, zeros, bits), -1, 0, scales.getSize(-1));
  return op.emit.fill(1 << (bits - 1), op.emit.getOpBuilder().getIntegerType(8, /*isSigned=*/false),
                      scales.getSizes());
}

/// The first operand, which may be a vector, times the transpose of a matrix, plus the operand
/// `bias`.
static Tensor applyWeights(Node &op, Tensor weights, bool mayRound = false) {
  Tensor y = op.create<DenseOp>(op.getElementType(), raiseRank(op[0], 2), weights,
                                getSized(op, "bias", weights.getSize(0)), false, true)
                 .front();
  if (auto product = y.getValue().getDefiningOp<DenseOp>(); product && mayRound)
    product->setAttr(roundsLhsAttr, op.emit.getOpBuilder().getUnitAttr());
  return op[0].getRank() == 1 ? dropAxes(y, Axes::only(0)) : y;
}

static Results importMatMulNBits(Node &op) {
  refuseOptions(op, {"g_idx", "weight_prepacked"});
  // The lower levels allow f16 and bf16, which would gain nothing.
  bool mayRound = op.getInt("accuracy_level", 0) == 4 && getBits(op) == 4;
  int64_t bits = getBits(op), depth = getCount(op, "K"), columns = getCount(op, "N");
  int64_t block = getCount(op, "block_size"), blocks = llvm::divideCeilSigned(depth, block);
  Tensor packed = getSized(op, "B", {columns, blocks, block * bits / 8});
  Tensor codes = unpackBits(op, reshape(packed, {columns, blocks * block * bits / 8}), bits);
  codes = sliceAxis(codes, 1, 0, depth);
  Tensor scales = reshape(op[2], {columns, blocks}), zeros = op[3];
  if (zeros && zeros.getElementType().isFloat()) {
    zeros = reshape(zeros, {columns, blocks});
    codes = cast(codes, zeros.getElementType());
  } else {
    Size bytes = llvm::divideCeilSigned(blocks * bits, 8);
    zeros = unpackZeros(op, zeros ? reshape(zeros, {columns, bytes}) : zeros, scales, bits);
  }
  Tensor weights =
      op.create<DequantizeOp>(op.getElementType(), codes, scales, zeros, int64_t{1}, block).front();
  return applyWeights(op, weights, mayRound);
}

/// What the codes of bitsandbytes stand for, in its formats FP4 and NF4.
static constexpr float bnbLevels[2][16] = {
    {0, 1 / 192.F, 2 / 3.F, 1, 1 / 3.F, 1 / 2.F, 1 / 6.F, 1 / 4.F, -0.F, -1 / 192.F, -2 / 3.F, -1,
     -1 / 3.F, -1 / 2.F, -1 / 6.F, -1 / 4.F},
    {-1, -0.696192801F, -0.525073051F, -0.394917488F, -0.284441382F, -0.18477343F, -0.0910500363F,
     0, 0.0795802996F, 0.160930201F, 0.246112302F, 0.337915242F, 0.440709829F, 0.562617004F,
     0.722956836F, 1}};

/// The blocks run on from row to row, and each byte has its first code in its high bits.
static Results importMatMulBnb4(Node &op) {
  op.ignore({"training_mode"});
  int64_t depth = getCount(op, "K"), columns = getCount(op, "N"), count = columns * depth;
  int64_t block = getCount(op, "block_size"), format = op.getInt("quant_type");
  if (format != 0 && format != 1)
    return op.refuse("'quant_type' is {0}, but must be 0 or 1", format);
  if (!op.getFlag("transB", true))
    return op.refuse("a 'transB' of 0 is not supported");
  Tensor bytes = getSized(op, "B", Size(llvm::divideCeilSigned(count, 2)));
  Tensor scales = getSized(op, "absmax", Size(llvm::divideCeilSigned(count, block)));
  Tensor high = bytes / 16;
  Tensor codes = sliceAxis(unpackBits(op, bytes * 16 + high, 4), 0, 0, count);
  Tensor table = op.emit.constant(mlir::DenseElementsAttr::get(
      mlir::RankedTensorType::get(16, op.emit.getOpBuilder().getF32Type()),
      llvm::ArrayRef(bnbLevels[format])));
  Tensor levels = gather(table, codes, 0);
  Tensor weights =
      op.create<DequantizeOp>(op.getElementType(), levels, scales, Tensor(), int64_t{0}, block)
          .front();
  return applyWeights(op, reshape(weights, {columns, depth}));
}

static Results importGatherBlockQuantized(Node &op) {
  int64_t rank = op[0].getRank(), bits = getBits(op), block = getCount(op, "block_size", 128);
  int64_t picked = op.getAxis("gather_axis", rank, 0).value_or(0);
  int64_t blocked = op.getAxis("quantize_axis", rank, 1).value_or(0);
  bool isPacked = op.getElementType().isUnsignedInteger(8) && !op.getNarrowType(op[0]);
  if (isPacked && bits < 8 && picked == rank - 1)
    return op.refuse("cannot gather along the axis that is packed");
  // Only the rows that are picked are unpacked and scaled, unless the blocks run across them.
  auto pick = [&](Tensor x) {
    return op.create<TakeOp>(x.getElementType(), x, op[1], picked).front();
  };
  std::array parts{op[0], op[2], op[3]};
  for (Tensor &part : parts)
    if (part && picked != blocked)
      part = pick(part);
  auto [codes, scales, zeros] = parts;
  if (isPacked) {
    codes = unpackBits(op, codes, bits);
    zeros = unpackZeros(op, zeros, scales, bits);
  }
  int64_t axis = blocked > picked ? blocked + op[1].getRank() - 1 : blocked;
  Tensor y =
      op.create<DequantizeOp>(scales.getElementType(), codes, scales, zeros, axis, block).front();
  return picked == blocked ? pick(y) : y;
}

// clang-format off
static const Rule blockRules[] = {
  {"com.microsoft.GatherBlockQuantized", "data indices scales zero_points?", importGatherBlockQuantized,
   "An index out of range gives 0"},
  {"com.microsoft.MatMulBnb4", "A B absmax", importMatMulBnb4, "`transB` is 1"},
  {"com.microsoft.MatMulNBits", "A B scales zero_points? g_idx? bias?", importMatMulNBits,
   "`A` is [rounded](quantised.md#weights-in-blocks) only with 4 bits and an `accuracy_level` of 4. No `g_idx` or prepacked `B`"},
};
// clang-format on

llvm::ArrayRef<Rule> getBlockRules() { return blockRules; }

} // namespace gk::onnx_import
