// Simplifies a block in one pass: by an op's turn, its operands are as simple as they get.

#include "Simplify.h"

#include "Views.h"

#include "Dialect/Fallback.h"
#include "Dialect/Sizes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/RegionKindInterface.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

static bool isMarked(Operation *op) {
  DictionaryAttr marks = op->getRawDictionaryAttrs();
  return !marks.empty() && (isForFallback(op) || marks.contains(GkDialect::boundaryAttr));
}

bool gk::isSizeArithmetic(Operation *op) {
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()))
    return false;
  return op->getResult(0).getType().isIndex() ||
         (isa<arith::CmpIOp>(op) && op->getOperand(0).getType().isIndex());
}

static bool isOurs(Operation *op) {
  if (isa_and_present<GkDialect>(op->getDialect()))
    return !isa<KernelOp, YieldOp>(op);
  return isSizeArithmetic(op);
}

/// The op of that kind that gives `value`, if a rewrite may look through it.
template <typename Op>
static Op findProducer(Value value) {
  auto op = value.getDefiningOp<Op>();
  return op && !isMarked(op) ? op : nullptr;
}

// The folders merge chains of views. Each rewrite here changes an op's kind or looks at another
// kind, and returns the op's new value, or a null tensor if it does not apply.

static SmallVector<int64_t> findLongAxes(Tensor x) {
  return llvm::filter_to_vector(llvm::seq(x.getRank()),
                                [&](int64_t axis) { return x.getShape()[axis] != 1; });
}

/// Brings two transposes together, past a reshape that only adds or drops axes of size 1.
static Tensor joinTransposes(TransposeOp op, ArrayRef<int64_t> moved, gk::Builder &build) {
  auto between = findProducer<ReshapeOp>(op.getInput());
  if (!between || !findProducer<TransposeOp>(between.getInput()))
    return {};
  Tensor x = build.tensor(between.getInput()), reshaped = build.tensor(between);
  SmallVector<int64_t> before = findLongAxes(x), after = findLongAxes(reshaped);
  auto isKept = [&](int64_t from, int64_t to) {
    return findSizeSource(x.getValue(), from) == findSizeSource(between, to);
  };
  if (!llvm::equal(before, after, isKept))
    return {};
  auto permutation = llvm::to_vector(llvm::seq(x.getRank()));
  for (auto [place, axis] : llvm::zip_equal(before, moved))
    permutation[place] = before[llvm::find(after, axis) - after.begin()];
  Tensor joined = transpose(x, permutation);
  return reshape(joined, pick<Size>(reshaped.getSizes(), op.getPermutation()));
}

static Tensor simplifyTranspose(TransposeOp op, gk::Builder &build) {
  ArrayRef<int64_t> permutation = op.getPermutation();
  Tensor x = build.tensor(op.getInput());
  auto moved =
      llvm::filter_to_vector(permutation, [&](int64_t axis) { return x.getShape()[axis] != 1; });
  if (!llvm::is_sorted(moved))
    return joinTransposes(op, moved, build);
  return reshape(x, pick<Size>(x.getSizes(), permutation));
}

static Tensor simplifyBroadcast(BroadcastToOp op, gk::Builder &build) {
  // A broadcast adds leading axes by itself.
  if (auto inner = findProducer<ReshapeOp>(op.getInput())) {
    ShapeRef before = inner.getInput().getType().getShape(), after = inner.getType().getShape();
    if (ShapedType::isStaticShape(after) && before.size() < after.size() &&
        before == after.take_back(before.size()) && !llvm::is_contained(before, 0))
      return build.create<BroadcastToOp>(op.getType(), inner.getInput(), op.getSizes());
  }
  Tensor x = build.tensor(op.getInput());
  Sizes sizes = mixSizes(build, op.getType().getShape(), op.getSizes());
  if (!findRepeatedAxes(x, sizes).empty())
    return {};
  return build.create<ReshapeOp>(op.getType(), op.getInput(), op.getSizes());
}

/// Whether `to` holds every value of `from`.
static bool isExactCast(Type from, Type to) {
  if (isa<ComplexType>(from) || isa<ComplexType>(to))
    return false;
  auto toFloat = dyn_cast<FloatType>(to);
  if (auto fromFloat = dyn_cast<FloatType>(from))
    return toFloat && toFloat.getWidth() > fromFloat.getWidth();
  auto magnitudeBits = [](Type type) { return type.getIntOrFloatBitWidth() - !isUnsigned(type); };
  if (toFloat)
    return magnitudeBits(from) <= toFloat.getFPMantissaWidth();
  return magnitudeBits(from) <= magnitudeBits(to) && (isUnsigned(from) || !isUnsigned(to));
}

static Tensor mergeCasts(CastOp op, gk::Builder &build) {
  auto inner = findProducer<CastOp>(op.getInput());
  if (!inner)
    return {};
  Type first = getElementTypeOrSelf(inner.getInput()), middle = getElementTypeOrSelf(inner),
       last = op.getType().getElementType();
  // An integer that has passed through a float saturates, where a direct cast would wrap.
  bool saturates = isa<IntegerType>(first) && isa<FloatType>(middle) && isa<IntegerType>(last) &&
                   !isExactCast(first, last);
  if (!isExactCast(first, middle) || saturates)
    return {};
  return gk::cast(build.tensor(inner.getInput()), last);
}

/// f(broadcast(x), broadcast(y)) = broadcast(f(x, y)), along the axes that every operand repeats.
static Tensor sinkBroadcasts(Operation *op, gk::Builder &build) {
  BroadcastToOp broadcast;
  SmallVector<ShapeRef, 3> sourceShapes;
  for (Value operand : op->getOperands()) {
    SplatElementsAttr splat;
    if (auto producer = findProducer<BroadcastToOp>(operand))
      sourceShapes.push_back((broadcast = producer).getInput().getType().getShape());
    else if (!matchPattern(operand, m_Constant(&splat)))
      return {};
  }
  if (!broadcast)
    return {};

  Sizes sizes = mixSizes(build, broadcast.getType().getShape(), broadcast.getSizes());
  Sizes small = sizes;
  bool shrinks = false;
  size_t rank = 0;
  for (ShapeRef shape : sourceShapes)
    rank = std::max(rank, shape.size());
  for (size_t fromEnd = 0; fromEnd < sizes.size(); ++fromEnd) {
    auto repeats = [&](ShapeRef shape) {
      return fromEnd >= shape.size() || shape.rbegin()[fromEnd] == 1;
    };
    if (llvm::all_of(sourceShapes, repeats))
      shrinks |= std::exchange(small.rbegin()[fromEnd], 1).getStatic() != 1;
  }
  if (!shrinks)
    return {};

  SmallVector<Value, 3> operands;
  for (Value operand : op->getOperands()) {
    SplatElementsAttr splat;
    Tensor source = matchPattern(operand, m_Constant(&splat))
                        ? build.constant(splat.resizeSplat(splat.getType().clone(ShapeRef())))
                        : build.tensor(operand.getDefiningOp()->getOperand(0));
    operands.push_back(broadcastTo(source, ArrayRef(small).take_back(rank)).getValue());
  }
  return broadcastTo(cloneElementwise(build, op, operands), sizes);
}

static Tensor rewrite(Operation *op, gk::Builder &build) {
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return simplifyTranspose(transpose, build);
  if (auto broadcast = dyn_cast<BroadcastToOp>(op))
    return simplifyBroadcast(broadcast, build);
  if (auto cast = dyn_cast<CastOp>(op))
    if (Tensor merged = mergeCasts(cast, build))
      return merged;
  return op->hasTrait<Elementwise>() ? sinkBroadcasts(op, build) : Tensor();
}

/// Replaces `op` by something simpler, if there is any, which it inserts before `op`.
static bool replaceBySimpler(Operation *op, Rewrites rewrites) {
  OpBuilder ir(op);
  SmallVector<Value, 1> results;
  if (failed(ir.tryFold(op, results)) || results.empty()) {
    if (rewrites == Rewrites::KeepKinds)
      return false;
    gk::Builder build(ir, op->getLoc(), op->getName().getStringRef());
    Tensor result = rewrite(op, build);
    // The builder may know more sizes than the graph's types do. What it built then just dies.
    if (!result || !build.getError().empty() || result.getType() != op->getResult(0).getType())
      return false;
    results.push_back(result.getValue());
  }
  op->replaceAllUsesWith(results);
  op->erase();
  return true;
}

namespace {
/// Makes a set of ops hold one for each computation.
struct SameComputation : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(op, OperationEquivalence::directHashValue,
                                             OperationEquivalence::ignoreHashValue,
                                             OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *lhs, Operation *rhs) {
    auto isOp = [](Operation *op) { return op != getEmptyKey() && op != getTombstoneKey(); };
    return lhs == rhs ||
           (isOp(lhs) && isOp(rhs) && lhs->getName() == rhs->getName() &&
            OperationEquivalence::isEquivalentTo(lhs, rhs, OperationEquivalence::IgnoreLocations));
  }
};
} // namespace

bool gk::eraseIfDead(Operation *op) {
  if (!op->use_empty() || !isOurs(op))
    return false;
  op->erase();
  return true;
}

void gk::simplify(Block &block, Rewrites rewrites) {
  DenseSet<Operation *, SameComputation> computed;
  // Whatever replaces an op lands between `done` and the ops to come, so its turn is next.
  Operation *done = nullptr;
  auto next = [&] { return done ? std::next(done->getIterator()) : block.begin(); };
  while (next() != block.end()) {
    Operation *op = &*next();
    if (!isOurs(op)) {
      if (!isa<KernelOp>(op))
        for (Region &region : op->getRegions())
          simplify(region, rewrites);
    } else if (!isMarked(op) && replaceBySimpler(op, rewrites)) {
      continue;
    } else if (auto [same, isNew] = computed.insert(op); !isNew) {
      op->replaceAllUsesWith(*same);
      op->erase();
      continue;
    }
    done = op;
  }
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    eraseIfDead(&op);
}

void gk::simplify(Region &region, Rewrites rewrites) {
  if (region.empty())
    return;
  // One pass needs producers before users, which graph regions and unreachable blocks don't
  // promise.
  if (mayHaveSSADominance(region)) {
    for (Block *block : llvm::depth_first(&region.front()))
      simplify(*block, rewrites);
    return;
  }
  for (Operation &op : region.getOps())
    for (Region &nested : op.getRegions())
      simplify(nested, rewrites);
}
