// The microkernel of gk.block_matmul. Codes are widened in registers. Each block's sums start from
// 0, and are scaled as they are added to those in memory.

#include "DotProducts.h"
#include "Microkernel.h"

#include "gk/Dialect/BlockOps.h"

using namespace mlir;
using namespace gk;

namespace {

class BlockTile {
public:
  BlockTile(Code &code, const ContractionStep &step, const Box &box, const TileOfRows &tile)
      : code(code), step(step), box(box), tile(tile), lanes(step.microkernel->countLanes()),
        pieces(tile.width / lanes), inner(getInnermost(step.nest.getReducedAxes())),
        codesInWord(step.scalars.index.strides[inner].getConstant()),
        hasBytes(step.scalars.element.isInteger()), f32(step.accumulator),
        turns(tile.height == 1 && !tile.isMixed && !hasBytes ? 4 : 1) {}

  void addBlock(Point &block, ArrayRef<Value> rows, const SumsInMemory &sums);

private:
  enum Factor : uint8_t { Scales, Zeros, LhsScales, LhsSums };

  /// One register of a factor's columns, as f32.
  Value getColumns(Point &block, Factor factor, int64_t piece);
  Value getForRow(Point &block, Factor factor, int64_t row);
  /// The codes under `mask`, once each word is shifted down.
  Value getCodes(Value words, int64_t piece, int64_t shift, uint32_t mask);
  void addBytes(Value words, ArrayRef<Value> rows);
  void addFloats(Value words, ArrayRef<Value> rows, ArrayRef<Value> biases);

  Code &code;
  const ContractionStep &step;
  const Box &box;
  const TileOfRows &tile;
  int64_t lanes, pieces;
  AxisId inner;
  int64_t codesInWord;
  bool hasBytes;
  Type f32;
  /// A lone row takes turns on several sums, so that no step waits for the one before.
  int64_t turns;
};

} // namespace

/// The bits of 2^23. With a code in its low bits, that float is 2^23 + code.
constexpr uint32_t wholeNumberBits = 0x4b000000;

Value BlockTile::getColumns(Point &block, Factor factor, int64_t piece) {
  const Node &node = step.blockFactors[factor];
  if (node.constant)
    return code.math.convert(code.math.constant(node.constant, lanes), node.element, f32);
  Value start = block.getAddress(block.getMemory(node.buffer, node.index + piece * lanes));
  return code.math.convert(loadRun(code, start, node.element, lanes, lanes), node.element, f32);
}

Value BlockTile::getForRow(Point &block, Factor factor, int64_t row) {
  const Node &node = step.blockFactors[factor];
  if (node.constant)
    return code.math.constant(node.constant, lanes);
  Value start = block.getAddress(block.getMemory(node.buffer, node.index));
  Int number = smaller(tile.firstRow + row, box[step.rowAxis].count - 1);
  Value place = code.advance(start, f32, number * code.evaluate(node.index.strides[step.rowAxis]));
  return splat(code, code.load(f32, place), lanes);
}

Value BlockTile::getCodes(Value words, int64_t piece, int64_t shift, uint32_t mask) {
  Type i32 = code.builder.getI32Type();
  Value loaded = loadRun(code, code.advance(words, i32, piece * lanes), i32, lanes, lanes);
  Value shifted = code.emit<LLVM::LShrOp>(loaded, getWords(code, shift, lanes));
  return code.emit<LLVM::AndOp>(shifted, getWords(code, mask, lanes));
}

void BlockTile::addBytes(Value words, ArrayRef<Value> rows) {
  for (int64_t first : {0, 4}) {
    auto codes = llvm::map_to_vector(llvm::seq(pieces), [&](int64_t piece) {
      return getCodes(words, piece, BlockMatMulOp::findShift(first), 0x0f0f0f0f);
    });
    for (auto [row, start] : llvm::enumerate(rows)) {
      Value bytes = broadcastWord(code, code.advance(start, step.scalars.element, first), lanes);
      for (int64_t piece : llvm::seq(pieces)) {
        Value &sum = code.carried[row * pieces + piece];
        sum = addDotProducts(code, step.microkernel->product, codes[piece], bytes, sum);
      }
    }
  }
}

void BlockTile::addFloats(Value words, ArrayRef<Value> rows, ArrayRef<Value> biases) {
  for (int64_t term : llvm::seq(codesInWord)) {
    auto weights = llvm::map_to_vector(llvm::seq(pieces), [&](int64_t piece) -> Value {
      Value codes =
          getCodes(words, piece, BlockMatMulOp::findShift(term), (1 << (32 / codesInWord)) - 1);
      Value bits = code.emit<LLVM::OrOp>(codes, getWords(code, wholeNumberBits, lanes));
      Value biased = code.emit<LLVM::BitcastOp>(biases[piece].getType(), bits);
      return code.emit<LLVM::FSubOp>(biased, biases[piece]);
    });
    for (auto [row, start] : llvm::enumerate(rows)) {
      Value scalar = splat(code, code.load(f32, code.advance(start, f32, term)), lanes);
      for (int64_t piece : llvm::seq(pieces)) {
        Value &sum = code.carried[(row + term % turns) * pieces + piece];
        sum = code.math.multiplyAdd(scalar, weights[piece], sum);
      }
    }
  }
}

void BlockTile::addBlock(Point &block, ArrayRef<Value> rows, const SumsInMemory &sums) {
  Type i32 = code.builder.getI32Type();
  auto forPieces = [&](Factor factor) {
    return llvm::map_to_vector(llvm::seq(pieces),
                               [&](int64_t piece) { return getColumns(block, factor, piece); });
  };
  SmallVector<Value> biases;
  if (!hasBytes) {
    Value bias = code.math.constant(code.builder.getF32FloatAttr(0x1p23), lanes);
    for (Value zero : forPieces(Zeros))
      biases.push_back(code.emit<LLVM::FAddOp>(zero, bias));
  }
  Index alongRow = getIndexAlongRow(step);
  Memory panel = block.getMemory(step.panel.buffer, step.panel.index);
  code.carried.assign(turns * tile.height * pieces, getZeros(code, hasBytes ? i32 : f32, lanes));
  auto addWord = [&](Point &word) {
    constexpr int64_t wordsAhead = 1024;
    Value words = word.getAddress(panel);
    for (int64_t column = 0; column < tile.width; column += cacheLine / 4)
      code.prefetch(code.advance(words, i32, wordsAhead + column), /*forWriting=*/false, 2);
    Int offset = word.evaluate(alongRow);
    auto starts = llvm::map_to_vector(
        rows, [&](Value row) { return code.advance(row, step.scalars.element, offset); });
    hasBytes ? addBytes(words, starts) : addFloats(words, starts, biases);
  };
  block.forEach(axisBit(inner), addWord);

  SmallVector<Value> partials = std::exchange(code.carried, {}), scales = forPieces(Scales);
  SmallVector<Value> zeros = hasBytes ? forPieces(Zeros) : SmallVector<Value>();
  for (int64_t row : llvm::seq(tile.height)) {
    Value lhsScale, lhsSum;
    if (hasBytes) {
      lhsScale = getForRow(block, LhsScales, row);
      // A long block comes in parts, of which only the first subtracts the zeros.
      Value whole = code.emit<LLVM::FNegOp>(getForRow(block, LhsSums, row));
      lhsSum = code.emit<LLVM::SelectOp>(code.compare(Code::Predicate::eq, box[inner].begin, 0),
                                         whole, getZeros(code, f32, lanes));
    }
    for (int64_t piece : llvm::seq(pieces)) {
      Value sum = partials[row * pieces + piece];
      for (int64_t turn : llvm::seq<int64_t>(1, turns))
        sum = code.emit<LLVM::FAddOp>(sum, partials[turn * pieces + piece]);
      if (hasBytes) {
        sum = code.math.multiplyAdd(zeros[piece], lhsSum, code.math.convert(sum, i32, f32));
        sum = code.emit<LLVM::FMulOp>(sum, lhsScale);
      }
      Value place =
          code.advance(sums.start, f32, (tile.firstRow + row) * sums.stride + piece * lanes);
      code.store(code.math.multiplyAdd(sum, scales[piece], code.load(sum.getType(), place)), place);
    }
  }
}

void gk::emitBlockMicrokernel(Code &code, const ContractionStep &step, const KernelPlan &plan,
                              const Box &box, const TileOfRows &tile, const SumsInMemory &sums) {
  for (int64_t row = 0; sums.isEmpty && row < tile.height; ++row)
    code.store(getZeros(code, step.accumulator, tile.width),
               code.advance(sums.start, step.accumulator, (tile.firstRow + row) * sums.stride));
  HeldNodes none;
  Point corner(code, step.nest, plan, box, none);
  SmallVector<Value> rows = listTileRows(code, step, corner, box[step.rowAxis], tile);
  AxisSet reduced = step.nest.getReducedAxes();
  corner.forEach(reduced & ~axisBit(getInnermost(reduced)), [&](Point &block) {
    BlockTile(code, step, box, tile).addBlock(block, rows, sums);
  });
}
