// From here on, nothing knows which op a contraction came from.

#include "ContractionLoops.h"

#include "gk/Dialect/BlockOps.h"
#include "gk/Dialect/ConvolutionOps.h"

using namespace mlir;
using namespace gk;

// result[b, m, n] = sum over k of lhs[b, m, k] * rhs[b, k, n]
static ContractionLoops getLoops(MatMulOp op, SizeAnalysis &sizes) {
  auto read = [lhs = op.getLhs(), rhs = op.getRhs()](const Access &kept, const Access &reduced) {
    Access left = kept, right = kept;
    left.end()[-1] = right.end()[-2] = reduced.front();
    return ContractionLoops::Factors{{lhs, left}, {rhs, right}};
  };
  return {sizes.getShape(op), {sizes.getShape(op.getLhs()).back()}, read};
}

// result[n, g, o, p...] = sum over c and k... of
//     filter[g, o, c, k...] * input[n, g, c, p * stride + k * dilation...]
static ContractionLoops getLoops(ConvolveOp op, SizeAnalysis &sizes) {
  Extents kept = sizes.getShape(op), space = sizes.getShape(op.getInput());
  kept[1] = *kept[1].divideExactly(op.getGroups());
  kept.insert(kept.begin() + 1, op.getGroups());
  space.erase(space.begin(), space.begin() + 2);
  auto read = [op, space](const Access &at, const Access &term) mutable {
    Access filter{at[1], at[2]}, input{at[0], at[1], term[0]};
    filter.append(term);
    for (auto [axis, size, stride, dilation] :
         llvm::enumerate(space, op.getStrides(), op.getDilations()))
      input.push_back({at[axis + 3].index * stride + term[axis + 1].index * dilation, size});
    return ContractionLoops::Factors{{op.getFilter(), filter}, {op.getInput(), input}};
  };
  return {kept, llvm::to_vector<4>(llvm::drop_begin(sizes.getShape(op.getFilter()))), read};
}

// A term is a whole word of codes, and the run of `lhs` that it meets.
static ContractionLoops getLoops(BlockMatMulOp op, SizeAnalysis &sizes) {
  int64_t blocks = op.getScales().getType().getDimSize(1);
  int64_t words = op.getWords().getType().getDimSize(1) / blocks, codes = op.countCodesInWord();
  auto read = [=](const Access &at, const Access &term) mutable {
    Coordinate run{(term[0].index * words + term[1].index) * codes, blocks * words * codes};
    Access ofBlock{at[1], term[0], at[2]};
    ContractionLoops::Factors factors{{op.getLhs(), {at[0], run}},
                                      {op.getWords(), {at[1], term[0], term[1], at[2]}},
                                      {op.getScales(), ofBlock},
                                      {op.getZeros(), ofBlock}};
    for (Value operand : op.getLhsBlocks())
      factors.push_back({operand, {at[0], term[0]}});
    return factors;
  };
  return {sizes.getShape(op), {blocks, words}, read};
}

std::optional<ContractionLoops> ContractionLoops::get(Operation *op, SizeAnalysis &sizes) {
  if (auto product = dyn_cast<BlockMatMulOp>(op))
    return getLoops(product, sizes);
  if (auto product = dyn_cast<MatMulOp>(op))
    return getLoops(product, sizes);
  if (auto convolution = dyn_cast<ConvolveOp>(op))
    return getLoops(convolution, sizes);
  return std::nullopt;
}

bool gk::isContraction(Operation *op) { return isa<MatMulOp, ConvolveOp, BlockMatMulOp>(op); }

bool gk::widensFactor(Operation *op) {
  auto cast = dyn_cast<CastOp>(op);
  if (!cast)
    return false;
  Type from = getElementTypeOrSelf(cast.getInput()), to = getElementTypeOrSelf(cast);
  if (from.isInteger() && to.isInteger())
    return !from.isInteger(1) && getElementBytes(from) < getElementBytes(to);
  return to.isF32() && isa<Float16Type, BFloat16Type>(from);
}
