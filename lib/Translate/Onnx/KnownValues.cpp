// Constants go through the ops' folders, or else the interpreter. Integers that follow from dynamic
// sizes become `index` arithmetic, and other numbers ops on tensors of rank 0, which compiled code
// also evaluates before its kernels.

#include "KnownValues.h"

#include "../../Dialect/OpSupport.h"
#include "../SourceOp.h"
#include "Dialect/Sizes.h"
#include "Evaluate.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace gk;
using namespace gk::onnx_import;

static bool isSmall(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() && type.getNumElements() <= maxFoldedElements;
}

/// Sizes do not wrap as narrower integers would. A truth value is 0 or 1.
static bool holdsSizes(Value tensor) {
  Type element = getElementTypeOrSelf(tensor);
  return element.isInteger(1) || element.isInteger(32) || element.isInteger(64);
}

static OpBuilder getBuilderAfter(Value value) {
  OpBuilder ir(value.getContext());
  ir.setInsertionPointAfterValue(value);
  return ir;
}

/// The element of `part` that broadcasts to `position` in `whole`.
static int64_t findBroadcastSource(Value part, Value whole, int64_t position) {
  int64_t source = 0, stride = 1;
  for (auto [size, own] : llvm::zip(llvm::reverse(shapeOf(whole)), llvm::reverse(shapeOf(part)))) {
    source += position % size % own * stride;
    position /= size;
    stride *= own;
  }
  return source;
}

static bool hasComputed(ArrayRef<Element> elements) {
  return llvm::any_of(elements, std::mem_fn(&Element::isComputed));
}

static Element toElement(Size size, Value tensor) {
  if (!size.isStatic())
    return {.source = size.getValue()};
  Attribute number = mlir::Builder(tensor.getContext()).getI64IntegerAttr(size.getStatic());
  return {convertElement(number, getElementTypeOrSelf(tensor))};
}

static Tensor toScalar(const Element &element, Type type, gk::Builder &emit) {
  if (element.constant)
    return emit.constant(DenseElementsAttr::get(RankedTensorType::get({}, type), element.constant));
  if (element.source.getType().isIndex())
    return emit.fromSize({emit, element.source}, type);
  Tensor whole = emit.tensor(element.source);
  if (whole.getRank() == 0)
    return whole;
  return reshape(sliceAxis(reshape(whole, product(whole.getSizes())), 0, element.position, 1), {});
}

static Size isTrue(Size x) { return selectSize(Comparison::Ne, x, 0, 1, 0); }

static Size remainder(Size a, Size b) { return a - a / requireNonZero(b) * b; }

static Size compareSizes(Comparison predicate, Size a, Size b) {
  // Exporters test each entry of a shape for -1.
  if (predicate == Comparison::Eq && b.getStatic() == -1 && isExtent(a))
    return 0;
  return selectSize(predicate, a, b, 1, 0);
}

/// One element of an elementwise op on integers.
static std::optional<Size> computeElement(Operation *op, ArrayRef<Size> x) {
  using Result = std::optional<Size>;
  Type element = getElementTypeOrSelf(op->getResult(0));
  auto ifLogical = [&](Size size) { return element.isInteger(1) ? Result(size) : Result(); };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](AddOp) { return x[0] + x[1]; })
      .Case([&](SubOp) { return x[0] - x[1]; })
      .Case([&](MulOp) { return x[0] * x[1]; })
      .Case([&](DivOp) { return x[0] / requireNonZero(x[1]); })
      .Case([&](RemOp) { return remainder(x[0], x[1]); })
      .Case([&](FloorModOp) { return remainder(remainder(x[0], x[1]) + x[1], x[1]); })
      .Case([&](MaxOp) { return max(x[0], x[1]); })
      .Case([&](MinOp) { return min(x[0], x[1]); })
      .Case([&](NegOp) { return Size(0) - x[0]; })
      .Case([&](AbsOp) { return max(x[0], Size(0) - x[0]); })
      .Case([&](AndOp) { return ifLogical(min(x[0], x[1])); })
      .Case([&](OrOp) { return ifLogical(max(x[0], x[1])); })
      .Case([&](NotOp) { return ifLogical(Size(1) - x[0]); })
      .Case([&](CompareOp compare) { return compareSizes(compare.getPredicate(), x[0], x[1]); })
      .Case([&](SelectOp) { return selectSize(Comparison::Ne, x[0], 0, x[1], x[2]); })
      .Case([&](CastOp) { return element.isInteger(1) ? isTrue(x[0]) : x[0]; })
      .Default(std::nullopt);
}

template <typename Number>
static Number combineAll(Combiner combiner, ArrayRef<Number> terms) {
  return llvm::accumulate(terms.drop_front(), terms.front(), [&](Number a, Number b) -> Number {
    if (combiner == Combiner::Sum || combiner == Combiner::Product)
      return combiner == Combiner::Sum ? a + b : a * b;
    return combiner == Combiner::Max ? max(a, b) : min(a, b);
  });
}

void KnownValues::assume(Value argument, DenseElementsAttr value, std::function<void()> onUse) {
  assumed[argument] = {value, std::move(onUse)};
}

DenseElementsAttr KnownValues::getConstant(Tensor tensor) {
  evaluate(tensor.getValue());
  return known[tensor.getValue()].constant;
}

Sizes KnownValues::getSizes(Tensor tensor) {
  evaluate(tensor.getValue());
  return llvm::map_to_vector<6>(getElements(tensor.getValue()), [&](const Element &element) {
    return toSize(element, tensor.getBuilder());
  });
}

SmallVector<Tensor> KnownValues::getScalars(Tensor tensor) {
  evaluate(tensor.getValue());
  return llvm::map_to_vector(getElements(tensor.getValue()), [&](const Element &element) {
    return toScalar(element, tensor.getElementType(), tensor.getBuilder());
  });
}

Size KnownValues::toSize(const Element &element, gk::Builder &emit) {
  if (element.constant)
    return std::max(toInt64(element.constant), -INT64_MAX);
  Value source = element.source;
  if (source.getType().isIndex())
    return {emit, source};
  // With one value for each element, rules can tell that two sizes are the same.
  auto &reads = known[source].reads;
  reads.resize(tensorType(source).getNumElements());
  Value &read = reads[element.position];
  if (!read) {
    gk::Builder beside(getBuilderAfter(source), source.getLoc());
    Tensor integers = beside.tensor(source);
    if (integers.getElementType().isInteger(1))
      integers = cast(integers, beside.getOpBuilder().getI8Type());
    read = beside.materialize(readSize(integers, element.position));
  }
  return {emit, read};
}

Elements KnownValues::getElements(Value tensor) const {
  Known own = known.lookup(tensor);
  if (own.constant)
    return llvm::map_to_vector<0>(own.constant.getValues<Attribute>(),
                                  [](Attribute number) { return Element{number}; });
  if (!own.elements.empty())
    return own.elements;
  bool isArgument = isa<BlockArgument>(tensor) &&
                    isa_and_present<func::FuncOp>(tensor.getParentBlock()->getParentOp());
  return llvm::map_to_vector<0>(llvm::seq(tensorType(tensor).getNumElements()), [&](int64_t at) {
    return Element{.source = tensor, .position = at, .isComputed = !isArgument};
  });
}

Attribute KnownValues::findConstant(Value value) const {
  constexpr int64_t maxTableElements = 1 << 16;
  ElementsAttr table;
  if (!isSmall(value) && matchPattern(value, m_Constant(&table)))
    return table.getNumElements() <= maxTableElements ? table : nullptr;
  return known.lookup(value).constant;
}

DenseElementsAttr KnownValues::fold(OpResult result) const {
  Operation *op = result.getOwner();
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return findConstant(operand); });
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  if (op->hasTrait<trait::Reshaping>())
    return llvm::cast<DenseElementsAttr>(operands.front()).reshape(tensorType(result));
  SmallVector<OpFoldResult> results;
  if (failed(op->fold(operands, results)) || results.size() != 1)
    return evaluateOp(result, operands, tensorType(result));
  if (auto same = dyn_cast<Value>(results.front()))
    return known.lookup(same).constant;
  return dyn_cast<DenseElementsAttr>(llvm::cast<Attribute>(results.front()));
}

/// Applying the op to the elements' numbers, from 1 up, shows where each goes.
Elements KnownValues::followMove(OpResult result) const {
  Operation *op = result.getOwner();
  Type i64 = IntegerType::get(op->getContext(), 64);
  Elements all;
  SmallVector<Attribute> operands;
  for (auto [position, operand] : llvm::enumerate(op->getOperands())) {
    if (position == 1 && !isa<ConcatOp, PadOp>(op)) {
      operands.push_back(findConstant(operand));
      continue;
    }
    Shape numbers(tensorType(operand).getNumElements());
    std::iota(numbers.begin(), numbers.end(), std::ssize(all) + 1);
    all.append(getElements(operand));
    operands.push_back(DenseElementsAttr::get(tensorType(operand).clone(i64), ShapeRef(numbers)));
  }
  DenseElementsAttr moved = llvm::is_contained(operands, nullptr)
                                ? nullptr
                                : evaluateOp(result, operands, tensorType(result).clone(i64));
  if (!moved || llvm::is_contained(moved.getValues<int64_t>(), 0))
    return {};
  return llvm::map_to_vector<0>(moved.getValues<int64_t>(),
                                [&](int64_t number) { return all[number - 1]; });
}

/// Entries of a list, at indices that are no constants. A call fails if one is outside the list.
Elements KnownValues::followLookup(Value list, Value indices, gk::Builder &emit) {
  Elements entries = getElements(list), places = getElements(indices);
  if (tensorType(list).getRank() != 1 || !holdsSizes(list) || places.size() != 1 ||
      entries.empty() || hasComputed(entries) || hasComputed(places))
    return {};
  Size place = toSize(places.front(), emit), count = std::ssize(entries), picked = 0;
  place = selectSize(Comparison::Lt, place, 0, place + count, place);
  place = emit.sameSize(place, min(place, count - 1));
  for (auto [number, entry] : llvm::enumerate(entries))
    picked = selectSize(Comparison::Eq, place, int64_t(number), toSize(entry, emit), picked);
  return {toElement(picked, list)};
}

Elements KnownValues::followElementwise(OpResult result, gk::Builder &emit) {
  // A longer list of numbers that are no sizes is data.
  constexpr int64_t maxScalars = 16;
  Operation *op = result.getOwner();
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return getElements(operand); });
  bool isOnSizes = holdsSizes(result) && llvm::all_of(op->getOperandTypes(), [](Type type) {
                     return getElementTypeOrSelf(type).isInteger();
                   });
  Elements elements = getElements(result);
  for (Element &element : elements) {
    Elements x;
    for (auto [operand, list] : llvm::zip_equal(op->getOperands(), operands))
      x.push_back(list[findBroadcastSource(operand, result, element.position)]);
    if (hasComputed(x))
      continue;
    auto asSize = [&](const Element &own) { return toSize(own, emit); };
    if (auto size = isOnSizes ? computeElement(op, llvm::map_to_vector(x, asSize)) : std::nullopt) {
      element = toElement(*size, result);
      continue;
    }
    if (std::ssize(elements) > maxScalars)
      continue;
    RankedTensorType type = tensorType(result).clone(ShapeRef());
    SmallVector<Value> scalars;
    for (auto [operand, own] : llvm::zip_equal(op->getOperands(), x))
      scalars.push_back(toScalar(own, getElementTypeOrSelf(operand), emit).getValue());
    Operation *scalar = emit.getOpBuilder().clone(*op);
    scalar->setOperands(scalars);
    scalar->getResult(0).setType(type);
    element = {.source = scalar->getResult(0)};
    if (llvm::all_of(x, [](const Element &own) { return own.constant; }))
      if (DenseElementsAttr folded = getConstant(emit.tensor(element.source)))
        element = {folded.getSplatValue<Attribute>()};
  }
  return elements;
}

Elements KnownValues::followReduction(ReduceOp op, gk::Builder &emit) {
  Elements input = getElements(op.getInput());
  if (input.empty() || hasComputed(input))
    return {};
  SmallVector<Elements> groups(op.getType().getNumElements());
  for (auto [position, element] : llvm::enumerate(input))
    groups[findBroadcastSource(op, op.getInput(), int64_t(position))].push_back(element);
  auto asSize = [&](const Element &own) { return toSize(own, emit); };
  auto asScalar = [&](const Element &own) {
    return toScalar(own, getElementTypeOrSelf(op.getType()), emit);
  };
  return llvm::map_to_vector<0>(groups, [&](const Elements &group) -> Element {
    if (holdsSizes(op))
      return toElement(combineAll<Size>(op.getCombiner(), llvm::map_to_vector(group, asSize)), op);
    return {
        .source =
            combineAll<Tensor>(op.getCombiner(), llvm::map_to_vector(group, asScalar)).getValue()};
  });
}

Elements KnownValues::follow(OpResult result) {
  Operation *op = result.getOwner();
  gk::Builder emit(getBuilderAfter(result), op->getLoc(), getSourceName(result));
  if (auto fromSize = dyn_cast<FromSizeOp>(op))
    return {toElement({emit, fromSize.getSize()}, result)};
  if (!llvm::all_of(op->getOperands(), isSmall))
    return {};
  if (op->hasTrait<trait::Reshaping>())
    return getElements(op->getOperand(0));
  if (isa<TakeOp>(op) && !findConstant(op->getOperand(1)))
    return followLookup(op->getOperand(0), op->getOperand(1), emit);
  if (isa<BroadcastToOp, ConcatOp, GatherElementsOp, GatherNdOp, PadOp, SliceOp, TakeOp, TileOp,
          TransposeOp>(op) ||
      (isa<ScatterElementsOp, ScatterNdOp>(op) &&
       !op->getInherentAttr("combiner").value_or(nullptr)))
    return followMove(result);
  if (op->hasTrait<Elementwise>() || isa<AddNOp, ClipOp, FloorModOp, ReciprocalOp, SignOp>(op))
    return followElementwise(result, emit);
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce ? followReduction(reduce, emit) : Elements();
}

KnownValues::Known KnownValues::compute(OpResult result) {
  auto check = dyn_cast<CheckIndexOp>(result.getOwner());
  if (DenseElementsAttr folded = check ? nullptr : fold(result))
    return {folded};
  Elements elements = check ? getElements(check.getIndices()) : follow(result);
  auto numbers = llvm::map_to_vector(elements, [](const Element &own) { return own.constant; });
  if (numbers.empty() || llvm::is_contained(numbers, nullptr))
    return {.elements = std::move(elements)};
  return {DenseElementsAttr::get(tensorType(result), numbers)};
}

void KnownValues::evaluate(Value tensor) {
  // A chain may be too long for recursion.
  SmallVector<Value> pending{tensor};
  while (!pending.empty()) {
    Value value = pending.back();
    size_t count = pending.size();
    Operation *op = value.getDefiningOp();
    if (op && isSmall(value) && !known.contains(value))
      llvm::copy_if(op->getOperands(), std::back_inserter(pending),
                    [&](Value operand) { return !known.contains(operand); });
    if (pending.size() > count)
      continue;
    pending.pop_back();
    if (known.contains(value))
      continue;
    Known result;
    if (auto [given, onUse] = assumed.lookup(value); given) {
      result.constant = given;
      onUse();
    } else if (isSmall(value) && tensorType(value).getNumElements() == 0)
      result.constant = DenseElementsAttr::get(tensorType(value), ArrayRef<Attribute>());
    else if (op && op->getNumRegions() == 0 && isSmall(value))
      result = compute(llvm::cast<OpResult>(value));
    known[value] = std::move(result);
  }
}

static bool isExtentValue(Value size, int depth) {
  APInt constant;
  if (matchPattern(size, m_ConstantInt(&constant)))
    return constant.isNonNegative();
  Operation *op = size.getDefiningOp();
  if (op && isSizeOp(op))
    return !isa<ReadSizeOp>(op);
  if (depth == 0 ||
      !isa_and_present<arith::AddIOp, arith::MulIOp, arith::DivSIOp, arith::SelectOp>(op))
    return false;
  return llvm::all_of(op->getOperands().take_back(2),
                      [&](Value operand) { return isExtentValue(operand, depth - 1); });
}

bool onnx_import::isExtent(Size size) {
  constexpr int maxDepth = 6;
  return size.isStatic() ? size.getStatic() >= 0 : isExtentValue(size.getValue(), maxDepth);
}

Size onnx_import::requireNonZero(Size size) {
  if (size.isStatic())
    return size;
  Size magnitude = isExtent(size) ? size : max(size, Size(0) - size);
  Size checked = size.getBuilder()->sameSize(magnitude, max(magnitude, Size(1)));
  return isExtent(size) ? checked : size + (checked - magnitude);
}

using SizeSources = llvm::SmallSetVector<std::pair<Value, int64_t>, 8>;

/// All that the sizes follow from, or nothing if that takes too long to tell.
static std::optional<SizeSources> listSources(ArrayRef<Size> sizes) {
  constexpr size_t maxSources = 64;
  SizeSources sources;
  auto add = [&](SizeSource source) {
    if (source.value)
      sources.insert({source.value, source.number});
  };
  for (Size size : sizes)
    if (!size.isStatic())
      add(findSizeSource(size.getValue()));
  for (size_t next = 0; next < sources.size(); ++next) {
    if (sources.size() > maxSources)
      return std::nullopt;
    Operation *op = sources[next].first.getDefiningOp();
    for (Value operand : op ? op->getOperands() : ValueRange()) {
      if (!isa<RankedTensorType>(operand.getType()))
        add(operand.getType().isIndex() ? findSizeSource(operand) : SizeSource());
      else
        for (int64_t axis = 0; axis < tensorType(operand).getRank(); ++axis)
          add(findSizeSource(operand, axis));
    }
  }
  return sources;
}

bool onnx_import::mayShareSource(Size size, ArrayRef<Size> others) {
  std::optional<SizeSources> own = listSources(size), theirs = listSources(others);
  return !own || !theirs ||
         llvm::any_of(*own, [&](auto source) { return theirs->contains(source); });
}
