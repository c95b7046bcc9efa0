// Recognises the run-time broadcasts and assertions of TOSA and torch-mlir.

#include "DynamicSizes.h"

#include "Dialect/Sizes.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace gk;

/// The size that `condition` compares with 1, or null.
static Value matchIsOne(Value condition) {
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::eq ||
      !compare.getLhs().getType().isIndex() || !matchPattern(compare.getRhs(), m_One()))
    return {};
  return compare.getLhs();
}

static Value skipCasts(Value x) {
  while (auto cast = x.getDefiningOp<tensor::CastOp>())
    x = cast.getSource();
  return x;
}

static std::optional<Stretch> matchStretch(scf::IfOp branch, Value repeated, Value input) {
  auto copy = skipCasts(repeated).getDefiningOp<linalg::GenericOp>();
  if (!copy || copy.getNumDpsInputs() != 1 || copy.getNumResults() != 1 ||
      copy.getInputs()[0] != input || !isa<RankedTensorType>(input.getType()) ||
      copy.getBody()->getTerminator()->getOperand(0) != copy.getBody()->getArgument(0))
    return std::nullopt;
  SmallVector<AffineMap> maps = copy.getIndexingMapsArray();
  auto empty = copy.getOutputs()[0].getDefiningOp<tensor::EmptyOp>();
  ArrayRef<AffineExpr> subscripts = maps[0].getResults();
  int64_t axis =
      llvm::find(subscripts, getAffineConstantExpr(0, branch.getContext())) - subscripts.begin();
  if (!empty || axis == std::ssize(subscripts) || !maps[1].isIdentity() ||
      maps[0].getNumResults() != maps[1].getNumResults() ||
      maps[0].dropResult(axis) != maps[1].dropResult(axis))
    return std::nullopt;
  OpFoldResult size = empty.getMixedSizes()[axis];
  auto isInside = [&](Value x) {
    return x && branch->isAncestor(x.getParentBlock()->getParentOp());
  };
  if (isInside(input) || (!getConstantIntValue(size) && isInside(cast<Value>(size))))
    return std::nullopt;
  return Stretch{input, axis, matchIsOne(branch.getCondition()), size};
}

SmallVector<Stretch> gk::matchStretches(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || op->getNumResults() == 0 || !matchIsOne(branch.getCondition()) ||
      !isMemoryEffectFree(op))
    return {};
  SmallVector<Stretch> stretches;
  for (auto [repeated, input] :
       llvm::zip_equal(branch.thenYield().getResults(), branch.elseYield().getResults())) {
    std::optional<Stretch> stretch = matchStretch(branch, repeated, input);
    if (!stretch)
      return {};
    stretches.push_back(*stretch);
  }
  return stretches;
}

void gk::nameStretchedSizes(Operation *root) {
  SmallVector<Value> sizes;
  root->walk([&](Operation *op) {
    for (const Stretch &stretch : matchStretches(op))
      if (auto size = dyn_cast<Value>(stretch.size))
        sizes.push_back(size);
  });
  while (!sizes.empty()) {
    auto largest = sizes.pop_back_val().getDefiningOp<arith::MaxUIOp>();
    if (!largest || largest.use_empty() || !root->isProperAncestor(largest))
      continue;
    llvm::append_range(sizes, largest->getOperands());
    OpBuilder ir(largest);
    largest.replaceAllUsesWith(ir.createOrFold<BroadcastSizeOp>(
        largest.getLoc(), largest.getType(), largest.getLhs(), largest.getRhs(), StringAttr()));
  }
}

std::optional<StretchedIndex> gk::matchStretchedIndex(Value subscript) {
  auto choice = subscript.getDefiningOp<arith::SelectOp>();
  if (!choice || !matchPattern(choice.getTrueValue(), m_Zero()))
    return std::nullopt;
  Value tested = matchIsOne(choice.getCondition());
  auto index = choice.getFalseValue().getDefiningOp<linalg::IndexOp>();
  if (!tested || !index)
    return std::nullopt;
  return StretchedIndex{static_cast<int64_t>(index.getDim()), tested};
}

using SizeKey = std::pair<Value, int64_t>;

static SizeKey getKey(Value size) {
  SizeSource source = findSizeSource(size);
  return {source.value, source.number};
}

static bool isImplied(Value condition, const llvm::EquivalenceClasses<SizeKey> &checked) {
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return matchPattern(condition, m_One());
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  if (compare.getPredicate() == arith::CmpIPredicate::eq)
    return lhs.getType().isIndex() && checked.isEquivalent(getKey(lhs), getKey(rhs));
  auto size = lhs.getDefiningOp<arith::IndexCastOp>();
  return compare.getPredicate() == arith::CmpIPredicate::sge && matchPattern(rhs, m_Zero()) &&
         size && size.getType().isInteger(64) && size.getIn().getDefiningOp<DimOp>();
}

void gk::eraseImpliedAssertions(Block *block) {
  llvm::EquivalenceClasses<SizeKey> checked;
  for (auto check : block->getOps<SameSizeOp>())
    for (Value size : check->getOperands())
      checked.unionSets(getKey(check), getKey(size));
  for (auto assertion : llvm::make_early_inc_range(block->getOps<cf::AssertOp>()))
    if (isImplied(assertion.getArg(), checked))
      assertion.erase();
}
