// Expanders for ops of the linalg and tensor dialects. Where they decline, the op stays.

#include "DynamicSizes.h"
#include "FromArith.h"
#include "InPlace.h"

#include "Conversion/Linalg.h"
#include "Dialect/RequireSizes.h"
#include "Expand/Expand.h"
#include "Expand/Names.h"
#include "Expand/Views.h"
#include "Transforms/Rules.h"
#include "gk/Dialect/ActivationOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

static bool isRealTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding() && isRealElement(tensor.getElementType());
}

/// The axis that a tensor.dim asks for, if gk.dim can ask the same.
static std::optional<int64_t> findAxis(tensor::DimOp dim) {
  std::optional<int64_t> axis = dim.getConstantIndex();
  Value source = dim.getSource();
  if (axis && isRealTensor(source.getType()) && *axis >= 0 && *axis < tensorType(source).getRank())
    return axis;
  return std::nullopt;
}

namespace {

/// Brings values into one op's expansion. Fills, empty tensors, constants and scalar arithmetic are
/// rebuilt at each use, so that those which other ops need stay as they are.
class Importer {
public:
  explicit Importer(Emitter &emit) : emit(emit) {}

  Size size(OpFoldResult size) {
    if (std::optional<int64_t> number = getConstantIntValue(size))
      return *number;
    auto dim = cast<Value>(size).getDefiningOp<tensor::DimOp>();
    if (std::optional<int64_t> axis = dim ? findAxis(dim) : std::nullopt)
      return this->size(dim.getSource(), *axis);
    return {emit, cast<Value>(size)};
  }

  Size size(Value x, int64_t axis) {
    if (auto fill = x.getDefiningOp<linalg::FillOp>())
      return size(fill.getOutputs()[0], axis);
    if (auto empty = x.getDefiningOp<tensor::EmptyOp>())
      return size(empty.getMixedSizes()[axis]);
    return emit.tensor(x).getSize(axis);
  }

  Sizes sizes(Value x) {
    return llvm::map_to_vector<6>(llvm::seq(tensorType(x).getRank()),
                                  [&](int64_t axis) { return size(x, axis); });
  }

  Tensor tensor(Value x) {
    Type element = getElementTypeOrSelf(x);
    ElementsAttr data;
    if (matchPattern(x, m_Constant(&data)) &&
        isa<DenseElementsAttr, DenseResourceElementsAttr>(data))
      return emit.constant(data);
    if (x.getDefiningOp<tensor::EmptyOp>())
      return emit.fill(0, element, sizes(x));
    auto fill = x.getDefiningOp<linalg::FillOp>();
    if (fill && fill.value().getType() == element)
      if (Tensor value = scalar(fill.value()))
        return broadcastTo(value, sizes(x));
    return emit.tensor(x);
  }

  void bind(Value scalar, Tensor value) { lifted[scalar] = value; }

  /// A tensor of the values that `x` takes, or a null tensor if gk cannot compute them.
  Tensor scalar(Value x, int depth = 0) {
    if (auto found = lifted.find(x); found != lifted.end())
      return found->second;
    constexpr int maxDepth = 64;
    Tensor value = depth < maxDepth ? lift(x, depth) : Tensor();
    if (!value && x.getType().isIndex() && isOutside(x))
      value = emit.fromSize(size(x), emit.getOpBuilder().getI64Type());
    return lifted[x] = value;
  }

private:
  Tensor lift(Value x, int depth) {
    Operation *op = x.getDefiningOp();
    if (!op || op->getNumResults() != 1)
      return {};
    if (Attribute number; isRealElement(x.getType()) && matchPattern(x, m_Constant(&number)))
      return isa<IntegerAttr, FloatAttr>(number)
                 ? emit.constant(
                       DenseElementsAttr::get(RankedTensorType::get({}, x.getType()), number))
                 : Tensor();
    if (APInt number; x.getType().isIndex() && matchPattern(x, m_ConstantInt(&number)))
      return emit.scalar(number.getSExtValue(), emit.getOpBuilder().getI64Type());
    if (auto dim = dyn_cast<tensor::DimOp>(op); dim && findAxis(dim) && isOutside(dim.getSource()))
      return emit.fromSize(size(x), emit.getOpBuilder().getI64Type());
    if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
      Value source = extract.getTensor();
      bool isOneElement =
          isRealTensor(source.getType()) && isOutside(source) &&
          llvm::all_of(tensorType(source).getShape(), [](int64_t n) { return n == 1; });
      return isOneElement ? reshape(tensor(source), {}) : Tensor();
    }
    SmallVector<Tensor, 3> operands;
    for (Value operand : op->getOperands())
      if (!operands.emplace_back(scalar(operand, depth + 1)))
        return {};
    return liftScalarOp(op, operands);
  }

  /// Whether `x` has one value for the whole of a structured op.
  static bool isOutside(Value x) {
    return !isa_and_present<linalg::LinalgOp>(x.getParentBlock()->getParentOp());
  }

  Emitter &emit;
  DenseMap<Value, Tensor> lifted;
};

/// Expands a structured op, named or generic. Each scalar of its body becomes a tensor with an axis
/// for each loop, of size 1 where the scalar does not change along that loop.
class LoopNest {
public:
  LoopNest(linalg::LinalgOp op, Emitter &emit) : op(op), emit(emit), values(emit) {
    for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray()))
      if (kind == utils::IteratorType::reduction)
        reduced.push_back(static_cast<int64_t>(loop));
  }

  Expansion run() {
    if (!llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) { return isPlain(operand); }))
      return emit.decline("an operand is not indexed by distinct loops");
    if (!isMemoryEffectFree(op))
      return emit.decline("its body has side effects");
    for (int64_t loop = 0; loop < op.getNumLoops(); ++loop)
      addExtent(loop);
    // What a reduction has so far is no value of the whole tensor, so it stays unbound.
    for (auto [operand, argument] :
         llvm::zip(op.getOpOperandsMatchingBBargs(), op.getBlock()->getArguments()))
      if (!argument.use_empty() && (reduced.empty() || op.isDpsInput(operand)))
        values.bind(argument, align(*operand));
    for (Operation &step : op.getBlock()->without_terminator())
      if (auto index = dyn_cast<linalg::IndexOp>(step))
        values.bind(index, count(static_cast<int64_t>(index.getDim())));
      else if (Tensor loaded = load(dyn_cast<tensor::ExtractOp>(step)))
        values.bind(step.getResult(0), loaded);
      else if (step.getNumResults() == 1)
        values.scalar(step.getResult(0));

    SmallVector<Tensor> results;
    for (auto [init, yielded] :
         llvm::zip_equal(op.getDpsInitsMutable(), op.getBlock()->getTerminator()->getOperands())) {
      // torch-mlir computes a maximum together with its place, even where nothing reads that.
      if (op.getTiedOpResult(&init).use_empty()) {
        results.push_back(values.tensor(init.get()));
        continue;
      }
      Tensor value = reduced.empty() ? values.scalar(yielded) : reduceInto(init, yielded);
      if (!value)
        return emit.decline("gk has no formula for its body");
      results.push_back(restore(value, op.getMatchingIndexingMap(&init)));
    }
    return results;
  }

private:
  bool isPlain(OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    if (!map.dropZeroResults().isProjectedPermutation())
      return false;
    if (op.isDpsInput(&operand))
      return true;
    // Each element of a result is written, by one turn of the parallel loops.
    for (auto [subscript, size] : llvm::zip(map.getResults(), op.getShape(&operand)))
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
      Size size = values.size(operand.get(), *axis);
      shared = shared ? emit.sameSize(*shared, size) : size;
      known = size.isStatic() ? size : known;
    }
    checked.push_back(*shared);
    extents.push_back(known.value_or(*shared));
  }

  /// Makes `x`, whose axes belong to `loops`, depend on their checks, which would otherwise die.
  Tensor keepChecks(Tensor x, ArrayRef<int64_t> loops) {
    hasKeptCheck.insert_range(loops);
    return reshape(reshape(x, pick<Size>(checked, loops)), extentsOf(loops));
  }

  Tensor count(int64_t loop) {
    Sizes sizes(extents.size(), 1);
    sizes[loop] = extents[loop];
    return emit.iota(emit.getOpBuilder().getI64Type(), sizes, loop);
  }

  /// Gives `x`, whose axes belong to `loops`, an axis for each loop.
  Tensor spread(Tensor x, ArrayRef<int64_t> loops) {
    auto order = llvm::to_vector(llvm::seq(std::ssize(loops)));
    llvm::sort(order, [&](int64_t a, int64_t b) { return loops[a] < loops[b]; });
    Sizes sizes(extents.size(), 1);
    for (int64_t loop : loops)
      sizes[loop] = extents[loop];
    return reshape(transpose(x, order), sizes);
  }

  Tensor align(OpOperand &operand) {
    if (!isa<TensorType>(operand.get().getType()))
      return values.scalar(operand.get());
    Tensor x = values.tensor(operand.get());
    SmallVector<int64_t> loops, fixed;
    for (auto [axis, subscript] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript))
        loops.push_back(loop.getPosition());
      else
        fixed.push_back(static_cast<int64_t>(axis));
    for (int64_t axis : fixed)
      x = sliceAxis(x, axis, 0, 1);
    return spread(keepChecks(dropAxes(x, Axes::of(fixed)), loops), loops);
  }

  /// The same for a tensor that the body indexes itself, or null unless that is by distinct loops.
  Tensor load(tensor::ExtractOp extract) {
    auto isOutside = [&](Value x) { return !x || x.getParentBlock() != op.getBlock(); };
    if (!extract || !isRealTensor(extract.getTensor().getType()) || !isOutside(extract.getTensor()))
      return {};
    Tensor x = values.tensor(extract.getTensor());
    SmallVector<int64_t> loops;
    Sizes read, repeated;
    for (Value index : extract.getIndices()) {
      if (matchPattern(index, m_Zero())) {
        read.push_back(1);
        repeated.push_back(1);
        continue;
      }
      std::optional<LoopSubscript> subscript = matchLoopSubscript(index);
      if (!subscript || !isOutside(subscript->tested) || llvm::is_contained(loops, subscript->loop))
        return {};
      Size extent = extents[loops.emplace_back(subscript->loop)];
      Size tested = subscript->tested ? values.size(subscript->tested) : extent;
      read.push_back(tested.isKnownToEqual(extent)
                         ? extent
                         : selectSize(Comparison::Eq, tested, 1, 1, extent));
      repeated.push_back(extent);
    }
    x = slice(x, Sizes(read.size(), 0), read, Shape(read.size(), 1));
    return spread(reshape(broadcastTo(x, repeated), extentsOf(loops)), loops);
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
      x = keepChecks(x, kept);
    return reshape(x, sizes);
  }

  Tensor reduceInto(OpOperand &init, Value yielded) {
    Operation *combiner = yielded.getDefiningOp();
    BlockArgument total = op.getMatchingBlockArgument(&init);
    if (!combiner || combiner->getNumOperands() != 2 ||
        !llvm::is_contained(combiner->getOperands(), total))
      return {};
    Value term = combiner->getOperand(combiner->getOperand(0) == total ? 1 : 0);
    Tensor x = values.scalar(term);
    if (!x)
      return {};
    Tensor start = align(init);
    if (isa<arith::AddFOp, arith::AddIOp>(combiner) &&
        isa_and_present<arith::MulFOp, arith::MulIOp>(term.getDefiningOp())) {
      Tensor lhs = values.scalar(term.getDefiningOp()->getOperand(0));
      if (Tensor product = contract(lhs, values.scalar(term.getDefiningOp()->getOperand(1))))
        return accumulate(Combiner::Sum, start, product);
    }
    return liftReduction(combiner, start, broadcastTo(x, extents), Axes::of(reduced));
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
    if (Tensor left = findHalf(lhs), right = findHalf(rhs);
        left && right && left.getElementType() == right.getElementType())
      std::tie(lhs, rhs) = std::pair(left, right);
    lhs = toMatrices(lhs, batch, rows, reduced);
    Tensor product = matmul(lhs, toMatrices(rhs, batch, reduced, columns), element);
    auto loops = llvm::to_vector(llvm::concat<int64_t>(batch, rows, columns));
    return spread(reshape(product, extentsOf(loops)), loops);
  }

  /// The f16 or bf16 tensor that `x` widens to f32, which a matrix product can take as it is.
  Tensor findHalf(Tensor x) {
    auto widening = x.getValue().getDefiningOp<CastOp>();
    if (!widening || !x.getElementType().isF32() ||
        !isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(widening.getInput())))
      return {};
    return emit.tensor(widening.getInput());
  }

  Sizes extentsOf(ArrayRef<int64_t> loops) {
    return llvm::map_to_vector<6>(loops, [&](int64_t loop) { return extents[loop]; });
  }

  Tensor toMatrices(Tensor x, ArrayRef<int64_t> batch, ArrayRef<int64_t> rows,
                    ArrayRef<int64_t> columns) {
    auto order = llvm::to_vector_of<int64_t>(llvm::concat<const int64_t>(batch, rows, columns));
    for (int64_t loop = 0; loop < x.getRank(); ++loop)
      if (!llvm::is_contained(order, loop))
        order.push_back(loop);
    Sizes sizes = extentsOf(batch);
    sizes.push_back(product(extentsOf(rows)));
    sizes.push_back(product(extentsOf(columns)));
    return reshape(transpose(x, order), sizes);
  }

  linalg::LinalgOp op;
  Emitter &emit;
  Importer values;
  SmallVector<int64_t> reduced;
  /// For each loop, its size, and the same as the result of the checks on it.
  Sizes extents, checked;
  llvm::SmallDenseSet<int64_t> hasKeptCheck;
};

} // namespace

static Expansion expandStructured(Operation *op, Emitter &emit) {
  return LoopNest(cast<linalg::LinalgOp>(op), emit).run();
}

static Expansion expandStretches(Operation *op, Emitter &emit) {
  Importer values(emit);
  SmallVector<Tensor> results;
  for (const Stretch &stretch : matchStretches(op)) {
    Sizes sizes = values.sizes(stretch.input);
    if (!sizes[stretch.axis].isKnownToEqual(values.size(stretch.tested)))
      return emit.decline("it tests another size than it stretches");
    sizes[stretch.axis] = values.size(stretch.size);
    results.push_back(broadcastTo(values.tensor(stretch.input), sizes));
  }
  return results.empty() ? emit.decline("it is no broadcast") : results;
}

/// A fill or a constant. Its users rebuild it, so it needs converting only as a function's result.
static Expansion expandSource(Operation *op, Emitter &emit) {
  if (llvm::none_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>))
    return emit.decline("no function returns it");
  Tensor x = Importer(emit).tensor(op->getResult(0));
  if (x.getValue() == op->getResult(0))
    return emit.decline("gk cannot compute its value");
  return x;
}

static Expansion expandSoftmax(Operation *op, Emitter &emit) {
  auto softmax = cast<linalg::SoftmaxOp>(op);
  Importer values(emit);
  Tensor x = requireSizes(values.tensor(softmax.getInput()), values.sizes(softmax.getOutput()));
  if (!isa<FloatType>(x.getElementType()))
    return emit.decline("it is not on floats");
  return emit.create<SoftmaxOp>(x.getType(), x.getValue(),
                                ShapeRef(static_cast<int64_t>(softmax.getDimension())));
}

static Expansion expandReshape(Operation *op, Emitter &emit) {
  Importer values(emit);
  Tensor x = values.tensor(op->getOperand(0));
  ShapeRef shape = tensorType(op->getResult(0)).getShape();
  Sizes sizes(shape);
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (ShapedType::isStatic(shape[axis]))
      continue;
    if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
      sizes[axis] = values.size(expand.getMixedOutputShape()[axis]);
    else if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
      sizes[axis] = countAlong(x, Axes::of(collapse.getReassociationIndices()[axis]));
    else if (isa<tensor::CastOp>(op))
      sizes[axis] = x.getSize(axis);
    else if (auto list = op->getOperand(1).getDefiningOp<tensor::FromElementsOp>();
             list && list.getType().getElementType().isIndex())
      sizes[axis] = values.size(list.getElements()[axis]);
    else if (isRealTensor(op->getOperand(1).getType()))
      sizes[axis] = readSize(values.tensor(op->getOperand(1)), axis);
    else
      return emit.decline("gk cannot read its shape");
  }
  // With one dynamic axis, the reshape's own check of the count is enough.
  bool hasSeveral = x.getType().getNumDynamicDims() > 1;
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op); expand && hasSeveral)
    x = requireSizes(x, llvm::map_to_vector<6>(expand.getReassociationIndices(),
                                               [&](const ReassociationIndices &group) {
                                                 return product(pick<Size>(sizes, group));
                                               }));
  else if (isa<tensor::CastOp>(op) && hasSeveral)
    x = requireSizes(x, sizes);
  return reshape(x, sizes);
}

static ExpanderRegistry listExpanders(MLIRContext *context) {
  ExpanderRegistry registry;
  auto add = [&](StringRef opName, Expansion (*expander)(Operation *, Emitter &)) {
    registry.add(opName, "gk", [expander](Operation *op, Emitter &emit) {
      // The second operand of a tensor.reshape holds sizes.
      TypeRange inputs(op->getOperands().drop_back(isa<tensor::ReshapeOp>(op) ? 1 : 0));
      auto fits = [](Type type) { return !isa<ShapedType>(type) || isRealTensor(type); };
      if (op->getNumResults() == 0 || !llvm::all_of(op->getResultTypes(), isRealTensor) ||
          !llvm::all_of(inputs, fits))
        return emit.decline("gk has no such tensors");
      if (!matchStretches(op->getParentOp()).empty())
        return emit.decline("it is part of a broadcast");
      Expansion expansion = expander(op, emit);
      return emit.getError().empty() ? expansion : emit.decline(emit.getError());
    });
  };
  for (RegisteredOperationName op : listDialectOps(*context, "linalg"))
    if (op.hasInterface<linalg::LinalgOp>() && op.getTypeID() != TypeID::get<linalg::FillOp>())
      add(op.getStringRef(), expandStructured);
  add(linalg::SoftmaxOp::getOperationName(), expandSoftmax);
  add("scf.if", expandStretches);
  for (StringRef name : {"linalg.fill", "arith.constant"})
    add(name, expandSource);
  for (StringRef name :
       {"tensor.expand_shape", "tensor.collapse_shape", "tensor.reshape", "tensor.cast"})
    add(name, expandReshape);
  return registry;
}

/// Asks for a size without the tensor dialect, where its tensor is now gk's business.
static void replaceDim(tensor::DimOp dim) {
  auto isOurs = [](Operation *op) { return op && isa_and_present<GkDialect>(op->getDialect()); };
  Value source = dim.getSource();
  std::optional<int64_t> axis = findAxis(dim);
  if (!axis || (!isOurs(source.getDefiningOp()) && llvm::none_of(source.getUsers(), isOurs)))
    return;
  OpBuilder ir(dim);
  dim.replaceAllUsesWith(ir.createOrFold<DimOp>(dim.getLoc(), dim.getType(), source, *axis));
}

LogicalResult gk::convertFromLinalg(Operation *root) {
  ExpanderRegistry registry = listExpanders(root->getContext());
  FrozenRewritePatternSet rules = getGraphRules(root->getContext());
  ExpandOptions options{.simplifier = &rules};
  for (StringRef name : registry.getOpNames())
    options.only.push_back(name.str());
  root->walk(markOverwrites);
  nameStretchedSizes(root);
  if (failed(expand(root, registry, options)))
    return failure();
  root->walk(replaceDim);
  root->walk(eraseImpliedAssertions);
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op) &&
        isa<arith::ArithDialect, linalg::LinalgDialect, math::MathDialect, tensor::TensorDialect,
            GkDialect>(op->getDialect()))
      op->erase();
  });
  return success();
}
