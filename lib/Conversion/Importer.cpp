// Brings tensors, sizes and scalars of other dialects into one op's expansion.

#include "Importer.h"

#include "DynamicSizes.h"
#include "FromArith.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

/// Bounds the recursion through scalar ops. Bodies are lifted in order, and so may be longer.
constexpr int maxScalarDepth = 64;

bool gk::isRealTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding() && isRealElement(tensor.getElementType());
}

std::optional<int64_t> gk::findAxis(tensor::DimOp dim) {
  std::optional<int64_t> axis = dim.getConstantIndex();
  Value source = dim.getSource();
  if (axis && isRealTensor(source.getType()) && *axis >= 0 && *axis < tensorType(source).getRank())
    return axis;
  return std::nullopt;
}

Size gk::importSize(Builder &emit, OpFoldResult size) {
  if (std::optional<int64_t> number = getConstantIntValue(size))
    return *number;
  auto dim = cast<Value>(size).getDefiningOp<tensor::DimOp>();
  if (std::optional<int64_t> axis = dim ? findAxis(dim) : std::nullopt)
    return importSize(emit, dim.getSource(), *axis);
  return {emit, cast<Value>(size)};
}

Size gk::importSize(Builder &emit, Value x, int64_t axis) {
  if (auto fill = x.getDefiningOp<linalg::FillOp>())
    return importSize(emit, fill.getOutputs()[0], axis);
  if (auto empty = x.getDefiningOp<tensor::EmptyOp>())
    return importSize(emit, empty.getMixedSizes()[axis]);
  return emit.tensor(x).getSize(axis);
}

Sizes gk::importSizes(Builder &emit, Value x) {
  return llvm::map_to_vector<6>(llvm::seq(tensorType(x).getRank()),
                                [&](int64_t axis) { return importSize(emit, x, axis); });
}

Tensor gk::importTensor(Builder &emit, Value x) {
  Type element = getElementTypeOrSelf(x);
  ElementsAttr data;
  if (matchPattern(x, m_Constant(&data)) && isa<DenseElementsAttr, DenseResourceElementsAttr>(data))
    return emit.constant(data);
  if (x.getDefiningOp<tensor::EmptyOp>())
    return emit.fill(0, element, importSizes(emit, x));
  auto fill = x.getDefiningOp<linalg::FillOp>();
  if (fill && fill.value().getType() == element)
    if (Tensor value = Scalars(emit).lift(fill.value()))
      return broadcastTo(value, importSizes(emit, x));
  return emit.tensor(x);
}

/// Whether `x` has one value for the whole of a structured op.
static bool isOutside(Value x) {
  Operation *owner = x.getParentBlock()->getParentOp();
  return !owner || (!isa<linalg::LinalgOp>(owner) && !owner->getParentOfType<linalg::LinalgOp>());
}

/// Whether arithmetic makes `x` from the elements of a tensor. As a size it would have to wait for
/// the kernel that computes them.
static bool comesFromData(Value x) {
  llvm::SmallSetVector<Value, 8> sources;
  sources.insert(x);
  for (size_t next = 0; next < sources.size(); ++next) {
    Operation *op = sources[next].getDefiningOp();
    if (isa_and_present<tensor::ExtractOp>(op))
      return true;
    if (op && isa_and_present<arith::ArithDialect>(op->getDialect()))
      sources.insert_range(op->getOperands());
  }
  return false;
}

Tensor Scalars::lift(Value x, int depth) {
  if (auto found = lifted.find(x); found != lifted.end())
    return found->second;
  Tensor value = inherit ? inherit(x) : Tensor();
  if (auto result = dyn_cast<OpResult>(x); !value && result && depth < maxScalarDepth)
    value = liftOp(result, depth);
  if (!value && x.getType().isIndex() && isOutside(x))
    value = loops.evaluate({importSize(emit, x)});
  return lifted[x] = value;
}

Tensor Scalars::liftOp(OpResult x, int depth) {
  Operation *op = x.getOwner();
  if (auto branches = dyn_cast<scf::IfOp>(op))
    return isOutside(x) ? Tensor() : liftBranches(branches, x.getResultNumber(), depth);
  if (op->getNumResults() != 1)
    return {};
  if (Attribute number; isRealElement(x.getType()) && matchPattern(x, m_Constant(&number)))
    return isa<IntegerAttr, FloatAttr>(number)
               ? emit.constant(
                     DenseElementsAttr::get(RankedTensorType::get({}, x.getType()), number))
               : Tensor();
  if (isa<arith::ConstantIndexOp, tensor::DimOp, linalg::IndexOp>(op)) {
    std::optional<Subscript> index = followOp(x, depth);
    return index ? loops.evaluate(*index) : Tensor();
  }
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return load(extract, depth);
  SmallVector<Tensor, 3> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(lift(operand, depth + 1)))
      return {};
  return liftScalarOp(op, operands);
}

std::optional<Subscript> Scalars::follow(OpFoldResult index, int depth) {
  auto x = dyn_cast<Value>(index);
  if (!x)
    return Subscript{importSize(emit, index)};
  if (auto found = followed.find(x); found != followed.end())
    return found->second;
  std::optional<Subscript> subscript = depth < maxScalarDepth ? followOp(x, depth) : std::nullopt;
  // A sum of sums could have twice as many terms at each step.
  if (!subscript || subscript->terms.size() > starts.size()) {
    Tensor value = lift(x, depth);
    subscript = value ? std::optional(Subscript{.computed = value}) : std::nullopt;
  }
  return followed[x] = subscript;
}

std::optional<Subscript> Scalars::followOp(Value index, int depth) {
  auto dim = index.getDefiningOp<tensor::DimOp>();
  if (getConstantIntValue(index) || (dim && findAxis(dim) && isOutside(dim.getSource())) ||
      (isOutside(index) && !comesFromData(index)))
    return Subscript{importSize(emit, index)};
  if (auto loop = index.getDefiningOp<linalg::IndexOp>(); loop && loop.getDim() < starts.size())
    return loops.add({starts[loop.getDim()]},
                     Subscript::ofLoop(static_cast<int64_t>(loop.getDim())));
  Operation *op = index.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return std::nullopt;
  std::optional<Subscript> lhs = follow(op->getOperand(0), depth + 1);
  std::optional<Subscript> rhs = follow(op->getOperand(1), depth + 1);
  if (!lhs || !rhs)
    return std::nullopt;
  if (isa<arith::MulIOp>(op))
    return loops.multiply(*lhs, *rhs);
  return loops.add(*lhs, isa<arith::SubIOp>(op) ? loops.multiply(*rhs, {-1}) : *rhs);
}

Tensor Scalars::load(tensor::ExtractOp extract, int depth) {
  if (!isRealTensor(extract.getTensor().getType()) || !isOutside(extract.getTensor()))
    return {};
  Tensor x = importTensor(emit, extract.getTensor());
  Subscripts at;
  for (auto [axis, index] : llvm::enumerate(extract.getIndices())) {
    std::optional<StretchedIndex> stretched = inherit ? std::nullopt : matchStretchedIndex(index);
    if (stretched && isOutside(stretched->tested) && stretched->loop < std::ssize(starts)) {
      Size extent = loops.getExtents()[stretched->loop];
      Size tested = importSize(emit, stretched->tested);
      Sizes sizes = x.getSizes();
      sizes[axis] = extent;
      Size length =
          tested.isKnownToEqual(extent) ? extent : selectSize(Comparison::Eq, tested, 1, 1, extent);
      x = broadcastTo(sliceAxis(x, static_cast<int64_t>(axis), 0, length), sizes);
      at.push_back(Subscript::ofLoop(stretched->loop));
    } else if (std::optional<Subscript> subscript = follow(index, depth + 1)) {
      at.push_back(*subscript);
    } else {
      return {};
    }
  }
  return loops.read(x, at, isSpeculative);
}

/// The operands of a concat along `axis`, or else `x`.
static SmallVector<Tensor> listParts(Tensor x, int64_t axis) {
  auto joined = x.getValue().getDefiningOp<ConcatOp>();
  if (!joined || joined.getAxis() != axis)
    return {x};
  return llvm::map_to_vector(joined.getInputs(),
                             [&](Value part) { return x.getBuilder().tensor(part); });
}

Tensor Scalars::liftBranches(scf::IfOp branches, unsigned result, int depth) {
  // `index < bound` cuts a loop in two, which is how StableHLO writes a concat.
  auto test = branches.getCondition().getDefiningOp<arith::CmpIOp>();
  auto index = test ? test.getLhs().getDefiningOp<linalg::IndexOp>() : nullptr;
  std::optional<Subscript> bound;
  if (index && index.getDim() < starts.size() && test.getPredicate() == arith::CmpIPredicate::ult)
    bound = follow(test.getRhs(), depth + 1);
  if (bound && bound->isSize()) {
    auto loop = static_cast<int64_t>(index.getDim());
    Size extent = loops.getExtents()[loop];
    Size cut = min(max(bound->offset - starts[loop], 0), extent);
    cut = selectSize(Comparison::Lt, bound->offset, 0, extent, cut);
    Tensor head = liftPart(branches.thenBlock(), result, loop, 0, cut);
    Tensor tail = liftPart(branches.elseBlock(), result, loop, cut, extent - cut);
    if (!head || !tail)
      return {};
    SmallVector<Tensor> parts = listParts(tail, loop);
    parts.insert(parts.begin(), head);
    return reshape(concat(parts, loop), loops.getExtents());
  }

  auto speculate = [&](Block *branch) {
    Scalars inner(emit, loops.getExtents());
    inner.starts = starts;
    inner.isSpeculative = true;
    inner.inherit = [&](Value x) { return x.getParentBlock() == branch ? Tensor() : lift(x); };
    return inner.liftYielded(branch, result);
  };
  Tensor condition = lift(branches.getCondition(), depth + 1);
  Tensor onTrue = speculate(branches.thenBlock()), onFalse = speculate(branches.elseBlock());
  return condition && onTrue && onFalse ? select(condition, onTrue, onFalse) : Tensor();
}

/// The result of a branch that is taken for `extent` turns of a loop, from turn `start`.
Tensor Scalars::liftPart(Block *branch, unsigned result, int64_t loop, Size start, Size extent) {
  Sizes extents = loops.getExtents();
  extents[loop] = extent;
  Scalars inner(emit, extents);
  inner.starts = starts;
  inner.starts[loop] = starts[loop] + start;
  inner.isSpeculative = isSpeculative;
  inner.inherit = [&](Value x) {
    Tensor whole = x.getParentBlock() == branch ? Tensor() : lift(x);
    if (!whole || whole.getRank() == 0 || whole.getShape()[loop] == 1)
      return whole;
    return sliceAxis(whole, loop, start, extent);
  };
  Tensor part = inner.liftYielded(branch, result);
  return part ? broadcastTo(part, extents) : part;
}

Tensor Scalars::liftYielded(Block *branch, unsigned result) {
  for (Operation &step : branch->without_terminator())
    for (Value x : step.getResults())
      lift(x);
  return lift(branch->getTerminator()->getOperand(result));
}
