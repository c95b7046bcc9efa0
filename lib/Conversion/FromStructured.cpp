// Each scalar of a structured op's body becomes a tensor with an axis for each loop.

#include "FromStructured.h"

#include "ArgReduction.h"
#include "FromArith.h"
#include "Importer.h"
#include "Windows.h"

#include "Expand/Views.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-from-linalg"

using namespace mlir;
using namespace gk;

namespace {

class LoopNest {
public:
  LoopNest(linalg::LinalgOp op, Emitter &emit) : op(op), emit(emit) {
    for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray()))
      if (kind == utils::IteratorType::reduction)
        reduced.push_back(static_cast<int64_t>(loop));
  }

  Expansion run() {
    if (!llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) { return isPlain(init); }))
      return emit.decline("a result is not indexed by distinct loops");
    if (!isMemoryEffectFree(op))
      return emit.decline("its body has side effects");
    for (int64_t loop = 0; loop < op.getNumLoops(); ++loop)
      addExtent(loop);
    scalars.emplace(emit, extents);
    // What a reduction has so far is no value of the whole tensor, so it stays unbound.
    for (auto [operand, argument] :
         llvm::zip(op.getOpOperandsMatchingBBargs(), op.getBlock()->getArguments()))
      if (!argument.use_empty() && (reduced.empty() || op.isDpsInput(operand)))
        scalars->bind(argument, align(*operand));
    for (Operation &step : op.getBlock()->without_terminator())
      for (Value x : step.getResults())
        scalars->lift(x);
    if (!emit.getError().empty())
      return emit.decline(emit.getError());

    SmallVector<Tensor> results;
    for (auto [init, yielded] :
         llvm::zip_equal(op.getDpsInitsMutable(), op.getBlock()->getTerminator()->getOperands())) {
      // torch-mlir computes a maximum together with its place, even where nothing reads that.
      if (op.getTiedOpResult(&init).use_empty()) {
        results.push_back(importTensor(emit, init.get()));
        continue;
      }
      Tensor value = reduced.empty() ? scalars->lift(yielded) : reduceInto(init, yielded);
      if (!value)
        value = searchFor(results.size());
      if (!value)
        return emit.decline("gk has no formula for its body");
      results.push_back(restore(value, op.getMatchingIndexingMap(&init)));
    }
    return results;
  }

private:
  IndexSpace nest() { return IndexSpace(emit, extents); }

  /// Whether each element of a result is written, by one turn of the parallel loops.
  bool isPlain(OpOperand &init) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    if (!map.dropZeroResults().isProjectedPermutation())
      return false;
    for (auto [subscript, size] : llvm::zip(map.getResults(), op.getShape(&init)))
      if (isa<AffineConstantExpr>(subscript) && size != 1)
        return false;
    return llvm::all_of(llvm::seq<int64_t>(op.getNumLoops()), [&](int64_t loop) {
      return map.isFunctionOfDim(loop) != llvm::is_contained(reduced, loop);
    });
  }

  /// Checks that the operands agree on a loop's size, which is static if any of them knows it.
  void addExtent(int64_t loop) {
    AffineExpr subscript = getAffineDimExpr(loop, op.getContext());
    std::optional<Size> shared, known;
    for (OpOperand &operand : op->getOpOperands()) {
      std::optional<unsigned> axis =
          op.getMatchingIndexingMap(&operand).getResultPosition(subscript);
      if (!axis)
        continue;
      Size size = importSize(emit, operand.get(), *axis);
      shared = shared ? emit.sameSize(*shared, size) : size;
      known = size.isStatic() ? size : known;
    }
    checked.push_back(*shared);
    extents.push_back(known.value_or(*shared));
  }

  /// Makes `x` depend on the checks of the loops that index its axes, which would otherwise die.
  Tensor keepChecks(Tensor x, ArrayRef<Subscript> at) {
    Sizes first = x.getSizes(), second = first;
    for (auto [axis, subscript] : llvm::enumerate(at))
      if (std::optional<int64_t> loop = subscript.getLoop()) {
        hasKeptCheck.insert(*loop);
        first[axis] = checked[*loop];
        second[axis] = extents[*loop];
      }
    return reshape(reshape(x, first), second);
  }

  Indexed access(OpOperand &operand) {
    Subscripts at = nest().follow(op.getMatchingIndexingMap(&operand));
    return {keepChecks(importTensor(emit, operand.get()), at), at};
  }

  Tensor align(OpOperand &operand) {
    if (!isa<TensorType>(operand.get().getType()))
      return scalars->lift(operand.get());
    Indexed input = access(operand);
    return nest().read(input.x, input.at);
  }

  /// `x` for each element of an input, if it depends on no other tensor.
  std::optional<Indexed> liftAlone(Value x) {
    for (OpOperand *input : op.getDpsInputOperands()) {
      if (op.getRank(input) == 0)
        continue;
      Scalars alone(emit);
      for (OpOperand *other : op.getDpsInputOperands())
        if (!isa<TensorType>(other->get().getType()))
          alone.bind(op.getMatchingBlockArgument(other), alone.lift(other->get()));
      Indexed elements = access(*input);
      alone.bind(op.getMatchingBlockArgument(input), elements.x);
      if (Tensor value = alone.lift(x); value && value.getRank() > 0)
        return Indexed{value, elements.at};
    }
    return std::nullopt;
  }

  /// The opposite of `align`, for a result.
  Tensor restore(Tensor x, AffineMap map) {
    Sizes full = extents, sizes;
    SmallVector<int64_t> order;
    for (AffineExpr subscript : map.getResults()) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      sizes.push_back(loop ? extents[loop.getPosition()] : Size(1));
      if (loop)
        order.push_back(loop.getPosition());
    }
    for (int64_t loop : reduced) {
      full[loop] = 1;
      order.push_back(loop);
    }
    x = transpose(broadcastTo(x, full), order);
    ArrayRef<int64_t> kept = ArrayRef(order).drop_back(reduced.size());
    if (!llvm::all_of(kept, [&](int64_t loop) { return hasKeptCheck.contains(loop); }))
      x = keepChecks(x, llvm::map_to_vector(kept, Subscript::ofLoop));
    return reshape(x, sizes);
  }

  Tensor reduceInto(OpOperand &init, Value yielded) {
    Operation *step = yielded.getDefiningOp();
    BlockArgument total = op.getMatchingBlockArgument(&init);
    if (!step || step->getNumOperands() != 2 || !llvm::is_contained(step->getOperands(), total))
      return {};
    Value term = step->getOperand(step->getOperand(0) == total ? 1 : 0);
    Tensor x = scalars->lift(term), start = align(init);
    if (!x || !start)
      return {};
    if (std::optional<Combiner> combiner = findSignedCombiner(step))
      if (Tensor result = reduceByLayer(*combiner, term)) {
        LDBG() << op->getName() << " at " << op.getLoc() << " is a product, pool or scan";
        return accumulate(*combiner, start, result);
      }
    return liftReduction(step, start, broadcastTo(x, extents), Axes::of(reduced));
  }

  /// The reduction of `term` by an op that says more than gk.reduce, if there is one.
  Tensor reduceByLayer(Combiner combiner, Value term) {
    Operation *product = term.getDefiningOp();
    if (combiner != Combiner::Sum || !isa_and_present<arith::MulFOp, arith::MulIOp>(product)) {
      std::optional<Indexed> image = liftAlone(term);
      return image ? matchPool(nest(), reduced, *image, combiner) : Tensor();
    }
    Value lhs = product->getOperand(0), rhs = product->getOperand(1);
    if (std::optional<Indexed> a = liftAlone(lhs), b = liftAlone(rhs); a && b) {
      Type element = a->x.getElementType();
      skipWidening(a->x, b->x);
      if (Tensor y = matchConvolution(nest(), reduced, *a, *b, element))
        return y;
      if (Tensor y = matchConvolution(nest(), reduced, *b, *a, element))
        return y;
    }
    return contract(scalars->lift(lhs), scalars->lift(rhs));
  }

  /// A result of an argmax or argmin, if the op is one.
  Tensor searchFor(size_t result) {
    if (found.empty() && !reduced.empty() && op.getNumDpsInits() == 2) {
      std::array starts{align(*op.getDpsInitOperand(0)), align(*op.getDpsInitOperand(1))};
      if (starts[0] && starts[1])
        found = matchArgReduction(op, nest(), reduced, *scalars, starts);
    }
    return found.empty() ? Tensor() : found[result];
  }

  /// The sum of lhs * rhs over the reduced loops as a matrix product, if it is one.
  Tensor contract(Tensor lhs, Tensor rhs) {
    if (lhs.getRank() != std::ssize(extents) || rhs.getRank() != std::ssize(extents))
      return {};
    SmallVector<int64_t> batch, rows, columns;
    for (int64_t loop = 0; loop < std::ssize(extents); ++loop) {
      bool inLhs = lhs.getShape()[loop] != 1, inRhs = rhs.getShape()[loop] != 1;
      if (llvm::is_contained(reduced, loop)) {
        if (!(inLhs && inRhs) && extents[loop].getStatic() != 1)
          return {};
      } else if (inLhs || inRhs) {
        (inLhs && inRhs ? batch : inLhs ? rows : columns).push_back(loop);
      }
    }
    // A dot product fuses better as a reduction.
    bool isNamed = isa<linalg::ContractionOpInterface>(*op);
    if (isNamed ? rows.empty() && columns.empty() : rows.empty() || columns.empty())
      return {};

    Type element = lhs.getElementType();
    skipWidening(lhs, rhs);
    lhs = toMatrices(lhs, batch, rows, reduced);
    Tensor product = matmul(lhs, toMatrices(rhs, batch, reduced, columns), element);
    auto loops = llvm::to_vector(llvm::concat<int64_t>(batch, rows, columns));
    return nest().spread(reshape(product, nest().getExtents(loops)), loops);
  }

  /// A product in f32 can take factors of f16 or bf16 as they are.
  void skipWidening(Tensor &lhs, Tensor &rhs) {
    if (Tensor left = findHalf(lhs), right = findHalf(rhs);
        left && right && left.getElementType() == right.getElementType())
      std::tie(lhs, rhs) = std::pair(left, right);
  }

  Tensor findHalf(Tensor x) {
    auto widening = x.getValue().getDefiningOp<CastOp>();
    if (!widening || !x.getElementType().isF32() ||
        !isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(widening.getInput())))
      return {};
    return emit.tensor(widening.getInput());
  }

  Tensor toMatrices(Tensor x, ArrayRef<int64_t> batch, ArrayRef<int64_t> rows,
                    ArrayRef<int64_t> columns) {
    auto order = llvm::to_vector_of<int64_t>(llvm::concat<const int64_t>(batch, rows, columns));
    for (int64_t loop = 0; loop < x.getRank(); ++loop)
      if (!llvm::is_contained(order, loop))
        order.push_back(loop);
    Sizes sizes = nest().getExtents(batch);
    sizes.push_back(product(nest().getExtents(rows)));
    sizes.push_back(product(nest().getExtents(columns)));
    return reshape(transpose(x, order), sizes);
  }

  linalg::LinalgOp op;
  Emitter &emit;
  SmallVector<int64_t> reduced;
  /// For each loop, its size, and the same as the result of the checks on it.
  Sizes extents, checked;
  llvm::SmallDenseSet<int64_t> hasKeptCheck;
  std::optional<Scalars> scalars;
  SmallVector<Tensor> found;
};

} // namespace

Expansion gk::expandStructured(Operation *op, Emitter &emit) {
  return LoopNest(cast<linalg::LinalgOp>(op), emit).run();
}

#undef DEBUG_TYPE
