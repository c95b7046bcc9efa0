// The weight's new layout is a formula on constants, which --gk-optimize then computes.

#include "Operands.h"
#include "Rules.h"

#include "Analysis/Ranges.h"
#include "Dialect/BuilderSupport.h"
#include "Expand/Expanders/Formulas.h"
#include "gk/Dialect/BlockOps.h"
#include "gk/Dialect/LayerOps.h"

using namespace mlir;
using namespace gk;

namespace {
/// How a weight's integers become codes, which have no sign.
struct Coding {
  int64_t bits, offset;
};
} // namespace

static Coding chooseCoding(DequantizeOp weight) {
  bool isSigned = !isUnsigned(getElementTypeOrSelf(weight.getInput()));
  ElementRange nibbles = isSigned ? ElementRange{-8, 7} : ElementRange{0, 15};
  // An unsigned zero needs no offset, and so may be any byte.
  bool hasNibbles =
      getRange(weight.getInput()).isWithin(nibbles) &&
      (!isSigned || !weight.getZero() || getRange(weight.getZero()).isWithin(nibbles));
  int64_t bits = hasNibbles ? 4 : 8;
  return {bits, isSigned ? 1 << (bits - 1) : 0};
}

static Tensor toCodes(Tensor x, Coding coding) {
  return cast(x, x.getBuilder().getOpBuilder().getIntegerType(8, /*isSigned=*/false)) +
         coding.offset;
}

/// (N, rows) as (panels, rows, columns).
static Tensor cutIntoPanels(Tensor x) {
  return swapAxes(splitIntoBlocks(x, 0, BlockMatMulOp::panelColumns), 1, 2);
}

/// (N, K) as (N, words).
static Tensor packWords(Tensor codes, int64_t bits) {
  gk::Builder &build = codes.getBuilder();
  Type i32 = build.getOpBuilder().getI32Type();
  auto shifts = llvm::map_to_vector(llvm::seq(32 / bits), [](int64_t code) {
    return static_cast<int32_t>(BlockMatMulOp::findShift(code));
  });
  Tensor table = build.constant(build.getOpBuilder().getI32TensorAttr(shifts));
  Tensor parts = cast(splitIntoBlocks(codes, 1, 32 / bits), i32) << table;
  return dropAxes(reduceSum(parts, Axes::only(2)), Axes::only(2));
}

/// Bytes for (M, blocks, terms), with a scale and their sum for each block.
static SmallVector<Value> quantizeBlocks(Tensor x) {
  Tensor scale = reduceMax(abs(x), Axes::only(2)) / 127;
  Tensor bytes = cast(round(x / scale), x.getBuilder().getOpBuilder().getI8Type());
  Tensor sums = reduceSum(cast(bytes, x.getElementType()), Axes::only(2));
  return llvm::map_to_vector(std::array{bytes, scale, sums},
                             [](Tensor part) { return joinAxes(part, 1, 3).getValue(); });
}

static Tensor multiplyBlocks(DenseOp op, DequantizeOp weight, Coding coding, int64_t block,
                             gk::Builder &build) {
  auto turn = [&](Tensor x) { return op.getTransposeRhs() ? x : swapAxes(x, 0, 1); };
  Tensor integers = turn(build.tensor(weight.getInput()));
  Size columns = integers.getSize(0);
  auto forBlocks = [&](Tensor x) {
    if (weight.getBlock() > 0 && !hasOneScale(weight))
      return turn(x);
    Size blocks = llvm::divideCeilSigned(integers.getSize(1).getStatic(), block);
    return broadcastTo(insertAxis(broadcastTo(x, columns), 1), {columns, blocks});
  };
  Tensor codes = joinAxes(splitIntoBlocks(toCodes(integers, coding), 1, block), 1, 3);
  Tensor words = cutIntoPanels(packWords(codes, coding.bits));
  Tensor scales = cutIntoPanels(forBlocks(build.tensor(weight.getScale())));
  Tensor zeros = cutIntoPanels(forBlocks(toCodes(getZeroPoint(weight, build), coding)));

  Tensor x = build.widen(op.getLhs());
  Sizes sizes = x.getSizes();
  build.sameSize(std::exchange(sizes.back(), columns), integers.getSize(1));
  x = reshape(x, {product(ArrayRef(sizes).drop_back()), integers.getSize(1)});
  x = splitIntoBlocks(x, 1, block);
  SmallVector<Value> lhs{joinAxes(x, 1, 3).getValue()};
  if (op->hasAttr(roundsLhsAttr) && coding.bits == 4)
    lhs = quantizeBlocks(x);
  Tensor y = createSized<BlockMatMulOp>(x, x.getElementType(), lhs.front(), words.getValue(),
                                        scales.getValue(), zeros.getValue(),
                                        ArrayRef(lhs).drop_front(), coding.bits);
  y = reshape(sliceAxis(joinAxes(y, 1, 3), 1, 0, columns), sizes);
  y = op.getBias() ? y + like(y, build.widen(op.getBias())) : y;
  return cast(y, op.getType().getElementType());
}

static LogicalResult keepWeightPacked(DenseOp op, PatternRewriter &rewriter) {
  DequantizeOp weight = findDequantizedBytes(op.getRhs());
  auto isDouble = [](Value tensor) { return getElementTypeOrSelf(tensor).isF64(); };
  if (!weight || weight.getType().getRank() != 2 || op.getTransposeLhs() ||
      !isConstantData(weight) || weight.getType().getNumElements() == 0 || isDouble(op) ||
      isDouble(weight.getScale()) || llvm::any_of(op->getOperands(), isDouble) ||
      op.getLhs().getType().isDynamicDim(op.getLhs().getType().getRank() - 1))
    return failure();
  Coding coding = chooseCoding(weight);
  int64_t termAxis = op.getTransposeRhs() ? 1 : 0, twoWords = 64 / coding.bits;
  int64_t block = weight.getBlock();
  int64_t terms = weight.getType().getDimSize(termAxis);
  if (scalesOnlyAlong(weight, 1 - termAxis)) {
    // The sum of a longer block would drift.
    constexpr int64_t mostTerms = 256;
    int64_t count = llvm::divideCeilSigned(terms, mostTerms);
    block = llvm::divideCeilSigned(terms, count * twoWords) * twoWords;
  } else if (block == 0 || (weight.getAxis() + 2) % 2 != termAxis || block % twoWords != 0 ||
             block > 2 * terms) {
    return failure();
  }
  return replaceLoosely(rewriter, op, [&](gk::Builder &build) {
    return multiplyBlocks(op, weight, coding, block, build);
  });
}

void gk::addBlockProducts(RewritePatternSet &rules) { rules.add(keepWeightPacked); }
