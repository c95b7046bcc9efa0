// Rewrites primitives and kernels as linalg on tensors.

#include "InPlace.h"
#include "NamedConvolution.h"
#include "SizeAssertions.h"
#include "ToArith.h"

#include "Conversion/Linalg.h"
#include "Dialect/Resources.h"
#include "Dialect/Sizes.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

namespace {

using Values = SmallVector<Value>;
using Extents = SmallVector<OpFoldResult>;
using AffineIndex = SmallVector<AffineExpr>;

/// An operand of a linalg.generic, and its index in terms of the loops.
struct Access {
  Value tensor;
  AffineIndex subscripts;
};

/// Builds the replacement of one primitive, just before it.
class Lowering {
public:
  explicit Lowering(Operation *op) : op(op), ir(op->getLoc(), op), scalars(ir) {}

  /// Null for an op that has no such form.
  Value run() {
    auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
    if (type && type.hasStaticShape() && type.getNumElements() == 0)
      return tensor::EmptyOp::create(ir, type, ValueRange());
    if (op->hasTrait<Elementwise>()) {
      bool hasForm = true;
      Value result = map(op->getOperands(), type.getElementType(), [&](ValueRange x) {
        Value element = scalars.apply(op, x);
        hasForm = static_cast<bool>(element);
        return hasForm ? element : scalars.constant(type.getElementType(), 0);
      });
      return hasForm ? result : Value();
    }
    return TypeSwitch<Operation *, Value>(op)
        .Case<ConstantOp, IotaOp, ReshapeOp, BroadcastToOp, TransposeOp, SliceOp, TileOp, WindowsOp,
              AsRealOp, AsComplexOp, ConcatOp, PadOp, GatherOp, ScatterOp, CheckIndexOp, ReduceOp,
              ScanOp, MatMulOp, ConvolveOp, DimOp, SameSizeOp, BroadcastSizeOp, ReadSizeOp,
              FromSizeOp>([&](auto primitive) { return lower(primitive); })
        .Default(Value());
  }

private:
  Value index(int64_t number) { return arith::ConstantIndexOp::create(ir, number); }
  Value materialize(OpFoldResult extent) {
    return getValueOrCreateConstantIndexOp(ir, ir.getLoc(), extent);
  }
  template <typename Op>
  Value compute(OpFoldResult lhs, OpFoldResult rhs) {
    Value first = materialize(lhs);
    return ir.createOrFold<Op>(first, materialize(rhs));
  }
  Value isEqual(Value lhs, Value rhs) {
    return ir.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs);
  }
  Extents extentsOf(Value x) { return tensor::getMixedSizes(ir, ir.getLoc(), x); }
  template <typename Op>
  Extents declaredExtents(Op view) {
    return getMixedValues(view.getType().getShape(), view.getSizes(), ir);
  }
  AffineIndex loops(int64_t count) {
    return AffineIndex(ir.getMultiDimIdentityMap(count).getResults());
  }
  Value loopIndex(int64_t loop) { return linalg::IndexOp::create(ir, loop); }
  Value load(Value x, ValueRange indices) {
    return scalars.dropSign(tensor::ExtractOp::create(ir, x, indices));
  }
  Value store(Value scalar, Value x, ValueRange indices) {
    return tensor::InsertOp::create(ir, scalars.restoreSign(scalar, getElementTypeOrSelf(x)), x,
                                    indices);
  }
  Value toIndex(Value integer, Type element) {
    return arith::IndexCastOp::create(ir, ir.getIndexType(),
                                      scalars.convert(integer, element, ir.getI64Type()));
  }
  /// Linalg may combine `count` terms in plain order, so a long float sum or product is in f64.
  Type accumulatorType(Type element, Combiner combiner, int64_t count, int64_t longest = 1024) {
    if (!isa<FloatType>(element) || combiner == Combiner::Max || combiner == Combiner::Min)
      return element;
    bool isLong = ShapedType::isDynamic(count) || count > longest;
    return isLong || element.isF64() ? ir.getF64Type() : ir.getF32Type();
  }

  /// For a total that must take its terms one by one, and so cannot be summed in blocks.
  Type runningType(std::optional<Combiner> combiner, Type element) {
    bool rounds = element.isFloat() && (combiner == Combiner::Sum || combiner == Combiner::Product);
    return rounds ? ir.getF64Type() : element;
  }

  /// A tensor of the op's result type, not yet written.
  Value allocate(const Extents &extents) {
    RankedTensorType type = tensorType(op->getResult(0));
    Values dynamic;
    for (auto [size, extent] : llvm::zip_equal(type.getShape(), extents))
      if (ShapedType::isDynamic(size))
        dynamic.push_back(materialize(extent));
    return tensor::EmptyOp::create(ir, type, dynamic);
  }

  Value fill(Value scalar, Type element, const Extents &extents) {
    Value empty = tensor::EmptyOp::create(ir, extents, element);
    return linalg::FillOp::create(ir, scalars.restoreSign(scalar, element), empty).getResult(0);
  }

  /// A linalg.generic that reduces the loops which `output` lacks. `body` gets the element of each
  /// input, and then that of the output if it accumulates.
  Value generic(int64_t loopCount, ArrayRef<Access> inputs, const Access &output,
                function_ref<Value(ValueRange)> body) {
    SmallVector<AffineMap> maps;
    Values tensors;
    for (const Access &input : inputs) {
      maps.push_back(AffineMap::get(loopCount, 0, input.subscripts, ir.getContext()));
      tensors.push_back(input.tensor);
    }
    maps.push_back(AffineMap::get(loopCount, 0, output.subscripts, ir.getContext()));
    auto kinds = llvm::map_to_vector(llvm::seq(loopCount), [&](int64_t loop) {
      return maps.back().isFunctionOfDim(loop) ? utils::IteratorType::parallel
                                               : utils::IteratorType::reduction;
    });
    bool accumulates = std::ssize(output.subscripts) < loopCount;
    auto buildBody = [&](OpBuilder &, Location, ValueRange elements) {
      auto x = llvm::map_to_vector(elements.drop_back(accumulates ? 0 : 1),
                                   [&](Value element) { return scalars.dropSign(element); });
      linalg::YieldOp::create(ir, scalars.restoreSign(body(x), elements.back().getType()));
    };
    return linalg::GenericOp::create(ir, output.tensor.getType(), tensors, output.tensor, maps,
                                     kinds, buildBody)
        .getResult(0);
  }

  /// The op's result, with a loop for each of its axes.
  Value generate(const Extents &extents, ArrayRef<Access> inputs,
                 function_ref<Value(ValueRange)> body) {
    int64_t rank = std::ssize(extents);
    return generic(rank, inputs, {allocate(extents), loops(rank)}, body);
  }

  Value copy(const Extents &extents, const Access &input) {
    return generate(extents, input, [](ValueRange x) { return x[0]; });
  }

  /// A view that no affine map describes. `findIndex` gives the index along each axis of `x`.
  Value copyByIndex(const Extents &extents, Value x, function_ref<Value(int64_t)> findIndex) {
    return generate(extents, {}, [&](ValueRange) {
      return load(x, llvm::map_to_vector(llvm::seq(tensorType(x).getRank()), findIndex));
    });
  }

  Value map(ValueRange operands, Type element, function_ref<Value(ValueRange)> body) {
    int64_t rank = tensorType(operands[0]).getRank();
    auto inputs = llvm::map_to_vector(operands, [&](Value x) { return Access{x, loops(rank)}; });
    Value empty = tensor::EmptyOp::create(ir, extentsOf(operands[0]), element);
    return generic(rank, inputs, {empty, loops(rank)}, body);
  }

  Value convert(Value x, Type to) {
    Type from = getElementTypeOrSelf(x);
    return from == to ? x
                      : map(x, to, [&](ValueRange x) { return scalars.convert(x[0], from, to); });
  }

  /// Runs `body` at each index from `starts` up to `ends`, in row-major order, on `x` as it stands.
  Value update(Value x, ValueRange starts, const Extents &ends,
               function_ref<Value(const Values &, Value)> body) {
    auto limits = llvm::map_to_vector(ends, [&](OpFoldResult end) { return materialize(end); });
    auto step = [&](OpBuilder &, Location, ValueRange indices, ValueRange state) {
      return scf::ValueVector{body(indices, state[0])};
    };
    return scf::buildLoopNest(ir, ir.getLoc(), starts, limits, Values(ends.size(), index(1)), x,
                              step)
        .results[0];
  }

  /// `compute()` if `place` is in [0, size), and else `otherwise`.
  Value ifWithin(Value place, Value size, function_ref<Value()> compute, Value otherwise) {
    Value isWithin = arith::CmpIOp::create(ir, arith::CmpIPredicate::ult, place, size);
    auto within = [&](OpBuilder &, Location) { scf::YieldOp::create(ir, compute()); };
    auto outside = [&](OpBuilder &, Location) { scf::YieldOp::create(ir, otherwise); };
    return scf::IfOp::create(ir, isWithin, within, outside).getResult(0);
  }

  /// `x` in the type of the op's result.
  Value reshape(Value x, const Extents &extents) {
    RankedTensorType from = tensorType(x), to = tensorType(op->getResult(0));
    auto regroup = [&](RankedTensorType type, ArrayRef<ReassociationIndices> groups) -> Value {
      int64_t rank = tensorType(x).getRank();
      if (rank > type.getRank())
        return tensor::CollapseShapeOp::create(ir, type, x, groups);
      if (rank < type.getRank())
        return tensor::ExpandShapeOp::create(ir, type, x, groups, extents);
      return x;
    };
    if (from.hasStaticShape() && to.hasStaticShape())
      if (auto groups = getReassociationIndicesForReshape(from, to))
        return regroup(to, *groups);
    // MLIR 22 crashes on lowering an expand_shape that splits one axis into two dynamic ones.
    if (to.getNumDynamicDims() > 1) {
      Values sizes = getValueOrCreateConstantIndexOp(ir, ir.getLoc(), extents);
      return tensor::ReshapeOp::create(ir, to, x, tensor::FromElementsOp::create(ir, sizes));
    }

    auto flat = [](RankedTensorType type) {
      return type.clone({type.hasStaticShape() ? type.getNumElements() : ShapedType::kDynamic});
    };
    auto oneGroup = [](RankedTensorType type) {
      return SmallVector<ReassociationIndices>(type.getRank() == 0 ? 0 : 1,
                                               llvm::to_vector<2>(llvm::seq(type.getRank())));
    };
    x = from.getRank() == 0 ? tensor::ExpandShapeOp::create(ir, flat(from), x, oneGroup(from))
                            : regroup(flat(from), oneGroup(from));
    x = ir.createOrFold<tensor::CastOp>(flat(to), x);
    return regroup(to, oneGroup(to));
  }

  Value lower(ConstantOp constant) {
    Type element = constant.getType().getElementType();
    ElementsAttr data = constant.getValue();
    // MLIR cannot translate a resource of these types to LLVM IR.
    if (element.isInteger(1) || isa<ComplexType>(element))
      if (DenseElementsAttr dense = toDense(data))
        data = dense;
    auto splat = dyn_cast<SplatElementsAttr>(data);
    if (!splat || isa<ComplexType>(element))
      return arith::ConstantOp::create(ir, data);
    return fill(scalars.constant(splat.getSplatValue<Attribute>()), element, extentsOf(constant));
  }

  Value lower(IotaOp iota) {
    return generate(declaredExtents(iota), {}, [&](ValueRange) {
      Value place = arith::IndexCastOp::create(ir, ir.getI64Type(), loopIndex(iota.getAxis()));
      return scalars.convert(place, place.getType(), iota.getType().getElementType());
    });
  }

  Value lower(ReshapeOp view) { return reshape(view.getInput(), declaredExtents(view)); }

  Value lower(BroadcastToOp view) {
    Value x = view.getInput();
    ArrayRef<int64_t> shape = view.getInput().getType().getShape();
    int64_t added = view.getType().getRank() - std::ssize(shape);
    AffineIndex subscripts;
    for (auto [axis, size] : llvm::enumerate(shape))
      if (size == 1)
        subscripts.push_back(ir.getAffineConstantExpr(0));
      else if (ShapedType::isStatic(size) ||
               findSizeSource(x, axis) == findSizeSource(view, added + axis))
        subscripts.push_back(ir.getAffineDimExpr(added + axis));
    if (subscripts.size() == shape.size())
      return copy(declaredExtents(view), {x, subscripts});
    // A size may turn out to be 1.
    auto lasts = llvm::map_to_vector(extentsOf(x), [&](OpFoldResult size) {
      return compute<arith::SubIOp>(size, ir.getIndexAttr(1));
    });
    return copyByIndex(declaredExtents(view), x, [&](int64_t axis) {
      return compute<arith::MinUIOp>(loopIndex(added + axis), lasts[axis]);
    });
  }

  Value lower(TransposeOp view) {
    ArrayRef<int64_t> permutation = view.getPermutation();
    AffineIndex subscripts =
        applyPermutation(loops(std::ssize(permutation)), invertPermutationVector(permutation));
    return copy(applyPermutation(extentsOf(view.getInput()), permutation),
                {view.getInput(), subscripts});
  }

  Value lower(SliceOp view) {
    // An extract_slice must start within its input, even where it takes nothing.
    if (llvm::is_contained(view.getType().getShape(), 0))
      return allocate(declaredExtents(view));
    Extents starts = getMixedValues(view.getStarts(), view.getDynamicStarts(), ir);
    Extents steps = getAsIndexOpFoldResult(ir.getContext(), view.getSteps());
    if (llvm::all_of(view.getSteps(), [](int64_t step) { return step > 0; }))
      return tensor::ExtractSliceOp::create(ir, view.getType(), view.getInput(), starts,
                                            declaredExtents(view), steps);
    return copyByIndex(declaredExtents(view), view.getInput(), [&](int64_t axis) {
      return compute<arith::AddIOp>(compute<arith::MulIOp>(loopIndex(axis), steps[axis]),
                                    starts[axis]);
    });
  }

  Value lower(TileOp view) {
    Extents sizes = extentsOf(view.getInput());
    Extents tiled = getMixedValues(view.getRepeats(), view.getDynamicRepeats(), ir);
    for (auto [size, count] : llvm::zip_equal(sizes, tiled))
      count = compute<arith::MulIOp>(size, count);
    return copyByIndex(tiled, view.getInput(), [&](int64_t axis) {
      return compute<arith::RemUIOp>(loopIndex(axis), sizes[axis]);
    });
  }

  Value countWindows(OpFoldResult length, int64_t size, int64_t stride, int64_t dilation) {
    int64_t span = (size - 1) * dilation + 1;
    Value room = compute<arith::AddIOp>(length, ir.getIndexAttr(stride - span));
    return compute<arith::DivUIOp>(compute<arith::MaxSIOp>(room, ir.getIndexAttr(0)),
                                   ir.getIndexAttr(stride));
  }

  Value lower(WindowsOp view) {
    int64_t axis = view.getAxis(), stride = view.getStride(), dilation = view.getDilation();
    Extents sizes = extentsOf(view.getInput());
    sizes[axis] = countWindows(sizes[axis], view.getSize(), stride, dilation);
    sizes.insert(sizes.begin() + axis + 1, ir.getIndexAttr(view.getSize()));
    AffineIndex subscripts = loops(std::ssize(sizes));
    subscripts[axis] = subscripts[axis] * stride + subscripts[axis + 1] * dilation;
    subscripts.erase(subscripts.begin() + axis + 1);
    return copy(sizes, {view.getInput(), subscripts});
  }

  Value lower(AsRealOp view) {
    Extents sizes = extentsOf(view.getInput());
    int64_t rank = std::ssize(sizes);
    sizes.push_back(ir.getIndexAttr(2));
    return generate(sizes, Access{view.getInput(), loops(rank)}, [&](ValueRange z) -> Value {
      Value place = loopIndex(rank), real = complex::ReOp::create(ir, z[0]);
      Value imaginary = complex::ImOp::create(ir, z[0]);
      return arith::SelectOp::create(ir, isEqual(place, index(0)), real, imaginary);
    });
  }

  Value lower(AsComplexOp view) {
    Extents sizes = extentsOf(view.getInput());
    sizes.pop_back();
    auto part = [&](int64_t place) {
      Access access{view.getInput(), loops(std::ssize(sizes))};
      access.subscripts.push_back(ir.getAffineConstantExpr(place));
      return access;
    };
    return generate(sizes, {part(0), part(1)}, [&](ValueRange x) -> Value {
      return complex::CreateOp::create(ir, view.getType().getElementType(), x[0], x[1]);
    });
  }

  Value lower(ConcatOp concat) {
    return tensor::ConcatOp::create(ir, concat.getType(), static_cast<uint64_t>(concat.getAxis()),
                                    concat.getInputs());
  }

  Value lower(PadOp pad) {
    Value padding = tensor::ExtractOp::create(ir, pad.getPadding(), ValueRange());
    return tensor::PadOp::create(ir, pad.getType(), pad.getInput(),
                                 getAsIndexOpFoldResult(ir.getContext(), pad.getLow()),
                                 getAsIndexOpFoldResult(ir.getContext(), pad.getHigh()), padding);
  }

  Value lower(GatherOp gather) {
    Value x = gather.getInput(), indices = gather.getIndices();
    int64_t axis = gather.getAxis(), indexRank = tensorType(indices).getRank();
    Extents sizes = extentsOf(x), indexSizes = extentsOf(indices);
    Value length = materialize(sizes[axis]);
    sizes.insert(sizes.erase(sizes.begin() + axis), indexSizes.begin(), indexSizes.end());
    AffineIndex subscripts(ArrayRef<AffineExpr>(loops(axis + indexRank)).drop_front(axis));
    return generate(sizes, Access{indices, subscripts}, [&](ValueRange chosen) {
      Values place;
      for (int64_t own = 0; own < tensorType(x).getRank(); ++own)
        place.push_back(own == axis ? toIndex(chosen[0], getElementTypeOrSelf(indices))
                                    : loopIndex(own < axis ? own : own + indexRank - 1));
      Value zero = scalars.constant(getElementTypeOrSelf(x), 0);
      return ifWithin(place[axis], length, [&] { return load(x, place); }, zero);
    });
  }

  Value lower(ScatterOp scatter) {
    Type element = scatter.getType().getElementType();
    Type wide = runningType(scatter.getCombiner(), element);
    Value updates = scatter.getUpdates(), indices = scatter.getIndices();
    Value target = convert(scatter.getInput(), wide);
    Value rows = materialize(extentsOf(scatter.getInput())[0]);
    Values starts(tensorType(updates).getRank(), index(0));
    target = update(target, starts, extentsOf(updates), [&](const Values &from, Value x) {
      Values to = from;
      to[0] = toIndex(load(indices, from[0]), getElementTypeOrSelf(indices));
      auto write = [&] {
        Value value = scalars.convert(load(updates, from), element, wide);
        if (std::optional<Combiner> combiner = scatter.getCombiner())
          value = scalars.combine(*combiner, wide, load(x, to), value);
        return store(value, x, to);
      };
      return ifWithin(to[0], rows, write, x);
    });
    return convert(target, element);
  }

  Value lower(ReduceOp reduce) {
    auto terms = llvm::map_to_vector(reduce.getAxes(), [&](int64_t axis) {
      return reduce.getInput().getType().getDimSize(axis);
    });
    int64_t count =
        ShapedType::isDynamicShape(terms) ? ShapedType::kDynamic : llvm::product_of(terms);
    Type element = reduce.getType().getElementType();
    Type wide = accumulatorType(element, reduce.getCombiner(), count);
    Extents sizes = extentsOf(reduce.getInput()), keptSizes;
    int64_t rank = std::ssize(sizes);
    AffineIndex kept;
    for (int64_t axis = 0; axis < rank; ++axis) {
      if (llvm::is_contained(reduce.getAxes(), axis)) {
        sizes[axis] = ir.getIndexAttr(1);
        continue;
      }
      kept.push_back(ir.getAffineDimExpr(axis));
      keptSizes.push_back(sizes[axis]);
    }
    if (reduce.getAxes().empty())
      return reduce.getInput();
    Value start = fill(scalars.identity(reduce.getCombiner(), wide), wide, keptSizes);
    auto step = [&](ValueRange x) {
      return scalars.combine(reduce.getCombiner(), wide, x[1],
                             scalars.convert(x[0], element, wide));
    };
    Value total = generic(rank, Access{reduce.getInput(), loops(rank)}, {start, kept}, step);
    return reshape(convert(total, element), sizes);
  }

  Value lower(ScanOp scan) {
    Type element = scan.getType().getElementType(), wide = runningType(scan.getCombiner(), element);
    int64_t axis = scan.getAxis();
    Value x = convert(scan.getInput(), wide), one = index(1);
    Values starts(scan.getType().getRank(), index(0));
    starts[axis] = one;
    x = update(x, starts, extentsOf(x), [&](const Values &place, Value x) {
      Values before = place;
      before[axis] = compute<arith::SubIOp>(place[axis], one);
      Value total = load(x, before);
      return store(scalars.combine(scan.getCombiner(), wide, total, load(x, place)), x, place);
    });
    return convert(x, element);
  }

  Value addProducts(int64_t loopCount, const Access &lhs, const Access &rhs, Value zeros) {
    Type element = getElementTypeOrSelf(lhs.tensor), wide = getElementTypeOrSelf(zeros);
    Access sums{zeros, loops(tensorType(zeros).getRank())};
    return generic(loopCount, {lhs, rhs}, sums, [&](ValueRange x) {
      Value a = scalars.convert(x[0], element, wide), b = scalars.convert(x[1], element, wide);
      return scalars.combine(Combiner::Sum, wide, x[2],
                             scalars.combine(Combiner::Product, wide, a, b));
    });
  }

  Value multiply(Value lhs, Value rhs, Value zeros) {
    Type element = getElementTypeOrSelf(lhs);
    int64_t rank = tensorType(lhs).getRank();
    if (rank == 2 && !isUnsigned(element))
      return linalg::MatmulOp::create(ir, ValueRange{lhs, rhs}, zeros).getResult(0);
    if (rank == 3 && !isUnsigned(element))
      return linalg::BatchMatmulOp::create(ir, ValueRange{lhs, rhs}, zeros).getResult(0);
    Access left{lhs, loops(rank)}, right{rhs, loops(rank)};
    left.subscripts[rank - 1] = right.subscripts[rank - 2] = ir.getAffineDimExpr(rank);
    return addProducts(rank + 1, left, right, zeros);
  }

  /// The op's result, to whose zeros `accumulate` adds so many `terms`.
  Value contract(const Extents &sizes, int64_t terms, function_ref<Value(Value)> accumulate) {
    // Back ends block a matrix product themselves, and are far slower at one in f64.
    constexpr int64_t longest = 16384;
    RankedTensorType type = tensorType(op->getResult(0));
    Type wide = accumulatorType(type.getElementType(), Combiner::Sum, terms, longest);
    Value sums = accumulate(fill(scalars.constant(wide, 0), wide, sizes));
    return ir.createOrFold<tensor::CastOp>(type, convert(sums, type.getElementType()));
  }

  Value lower(MatMulOp product) {
    Extents sizes = extentsOf(product.getLhs());
    sizes.back() = extentsOf(product.getRhs()).back();
    return contract(sizes, product.getLhs().getType().getShape().back(), [&](Value zeros) {
      return multiply(product.getLhs(), product.getRhs(), zeros);
    });
  }

  /// The loops are those of the result, and then the filter's channels and window.
  Value lower(ConvolveOp convolution) {
    ArrayRef<int64_t> shape = convolution.getFilter().getType().getShape();
    int64_t rank = std::ssize(shape), groups = convolution.getGroups();
    AffineIndex at = loops(2 * rank - 1);
    Access input{convolution.getInput(), {at[0], at[rank]}};
    Access filter{convolution.getFilter(), {at[1]}};
    llvm::append_range(filter.subscripts, llvm::drop_begin(at, rank));
    if (groups > 1)
      input.subscripts[1] = at[1].floorDiv(shape[0] / groups) * shape[1] + at[rank];
    Extents sizes = extentsOf(input.tensor);
    sizes[1] = extentsOf(filter.tensor).front();
    for (auto [number, stride, dilation] :
         llvm::enumerate(convolution.getStrides(), convolution.getDilations())) {
      size_t axis = number + 2;
      sizes[axis] = getAsOpFoldResult(countWindows(sizes[axis], shape[axis], stride, dilation));
      input.subscripts.push_back(at[axis] * stride + filter.subscripts[axis] * dilation);
    }
    int64_t terms = ShapedType::isDynamic(shape[1]) ? shape[1] : computeProduct(shape.drop_front());
    return contract(sizes, terms, [&](Value zeros) {
      Value named = terms == 0 ? zeros : createNamedConvolution(ir, convolution, zeros);
      return named ? named : addProducts(2 * rank - 1, input, filter, zeros);
    });
  }

  void require(Value holds, std::optional<StringRef> origin, StringRef complaint) {
    cf::AssertOp::create(ir, holds,
                         (origin.value_or(op->getName().getStringRef()) + ": " + complaint).str());
  }

  Value lower(DimOp dim) { return tensor::DimOp::create(ir, dim.getInput(), dim.getAxis()); }

  Value lower(SameSizeOp check) {
    require(isEqual(check.getLhs(), check.getRhs()), check.getOrigin(), "sizes differ");
    return check.getLhs();
  }

  Value lower(BroadcastSizeOp check) {
    Value lhs = check.getLhs(), rhs = check.getRhs(), one = index(1);
    Value size = arith::SelectOp::create(ir, isEqual(lhs, one), rhs, lhs);
    Value repeats = isEqual(rhs, one);
    require(arith::OrIOp::create(ir, repeats, isEqual(rhs, size)), check.getOrigin(),
            "sizes do not broadcast");
    return size;
  }

  Value lower(CheckIndexOp check) {
    Value indices = check.getIndices();
    Type element = getElementTypeOrSelf(indices);
    int64_t rank = tensorType(indices).getRank();
    auto isAllowed = [&](Value given) -> Value {
      Value number = toIndex(given, element);
      if (check.getNonzero())
        return arith::CmpIOp::create(ir, arith::CmpIPredicate::ne, number, index(0));
      Value size = check.getSizes().front();
      for (auto [column, other] : llvm::drop_begin(llvm::enumerate(check.getSizes()))) {
        Value last = loopIndex(rank - 1);
        size = arith::SelectOp::create(ir, isEqual(last, index(static_cast<int64_t>(column))),
                                       other, size);
      }
      Value shift = check.getFromEnd() && !isUnsigned(element) ? size : index(0);
      Value shifted = compute<arith::AddIOp>(number, shift);
      Value isInside = arith::CmpIOp::create(ir, arith::CmpIPredicate::ult, shifted,
                                             compute<arith::AddIOp>(size, shift));
      std::optional<int64_t> ignore = check.getIgnore();
      if (!ignore || (isUnsigned(element) && *ignore < 0))
        return isInside;
      return arith::OrIOp::create(ir, isInside, isEqual(number, index(*ignore)));
    };
    Value holds = fill(scalars.constant(ir.getI1Type(), 1), ir.getI1Type(), {});
    holds = generic(rank, Access{indices, loops(rank)}, {holds, {}}, [&](ValueRange x) -> Value {
      Value allowed = isAllowed(x[0]);
      return rank == 0 ? allowed : arith::AndIOp::create(ir, allowed, x[1]);
    });
    require(load(holds, {}), check.getOrigin(), check.getComplaint());
    return indices;
  }

  Value lower(ReadSizeOp read) {
    RankedTensorType type = read.getInput().getType();
    auto place =
        llvm::map_to_vector(delinearize(read.getPosition(), computeStrides(type.getShape())),
                            [&](int64_t number) { return index(number); });
    return toIndex(load(read.getInput(), place), type.getElementType());
  }

  Value lower(FromSizeOp from) {
    Value size = arith::IndexCastOp::create(ir, ir.getI64Type(), from.getSize());
    return tensor::FromElementsOp::create(ir, from.getType(), size);
  }

  Operation *op;
  ImplicitLocOpBuilder ir;
  ScalarEmitter scalars;
};

} // namespace

/// Fuses what linalg can of a kernel's converted body, and puts that in the kernel's place.
static void dissolve(KernelOp kernel, const FrozenRewritePatternSet &fusion) {
  // The IR is right however far fusion gets.
  (void)applyPatternsGreedily(kernel.getRegion(), fusion);
  IRRewriter rewriter(kernel);
  Operation *yield = kernel.getBody()->getTerminator();
  rewriter.inlineBlockBefore(kernel.getBody(), kernel, kernel.getInputs());
  rewriter.replaceOp(kernel, yield->getOperands());
  rewriter.eraseOp(yield);
}

static bool needsExpanding(Operation *op) {
  auto isComplex = [](Type type) { return isa<ComplexType>(getElementTypeOrSelf(type)); };
  bool computes = op->hasTrait<Elementwise>() || isa<GatherOp>(op);
  return op->hasTrait<Composite>() ||
         (computes && (llvm::any_of(op->getOperandTypes(), isComplex) ||
                       llvm::any_of(op->getResultTypes(), isComplex)));
}

LogicalResult gk::convertToLinalg(Operation *root) {
  // Users come before producers, which still tell where a size comes from, and a body before its
  // kernel.
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isa_and_present<GkDialect>(op->getDialect()) && !isa<YieldOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : llvm::reverse(ops))
    if (needsExpanding(op))
      return op->emitOpError("has no linalg form until --gk-expand rewrites it for the CPU");

  RewritePatternSet patterns(root->getContext());
  linalg::populateElementwiseOpsFusionPatterns(
      patterns, [](OpOperand *operand) { return operand->get().hasOneUse(); });
  FrozenRewritePatternSet fusion(std::move(patterns));
  for (Operation *op : ops) {
    if (auto kernel = dyn_cast<KernelOp>(op)) {
      dissolve(kernel, fusion);
      continue;
    }
    assertSizes(op);
    Value replacement = Lowering(op).run();
    if (!replacement)
      return op->emitOpError("has no linalg form");
    op->getResult(0).replaceAllUsesWith(replacement);
    op->erase();
  }
  root->walk(materializeOverwrites);
  return success();
}

void gk::addLinalgDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, arith::ArithDialect, bufferization::BufferizationDialect,
                  cf::ControlFlowDialect, complex::ComplexDialect, linalg::LinalgDialect,
                  math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
}
