// Constants go through the ops' folders, or else the interpreter. Lists of dynamic sizes become
// `index` arithmetic.

#include "KnownValues.h"

#include "../../Dialect/OpSupport.h"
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

using namespace mlir;
using namespace gk;
using namespace gk::onnx_import;

static bool isSmall(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() && type.getNumElements() <= maxFoldedElements;
}

static Size isTrue(Size x) { return selectSize(Comparison::Ne, x, 0, 1, 0); }

static Size remainder(Size a, Size b) { return a - a / requireNonZero(b) * b; }

static Size compareSizes(Comparison predicate, Size a, Size b) {
  // Exporters test each entry of a shape for -1.
  if (predicate == Comparison::Eq && b.getStatic() == -1 && isExtent(a))
    return 0;
  return selectSize(predicate, a, b, 1, 0);
}

/// One element of an elementwise op. A truth value is 0 or 1.
static std::optional<Size> computeElement(Operation *op, ArrayRef<Size> x) {
  using Result = std::optional<Size>;
  Type element = getElementTypeOrSelf(op->getResult(0));
  // Sizes do not wrap as such narrow integers would.
  if (element.isInteger(8) || element.isInteger(16))
    return std::nullopt;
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

static Size combineAll(Combiner combiner, ArrayRef<Size> sizes) {
  return llvm::accumulate(sizes.drop_front(), sizes.front(), [&](Size a, Size b) {
    if (combiner == Combiner::Sum || combiner == Combiner::Product)
      return combiner == Combiner::Sum ? a + b : a * b;
    return combiner == Combiner::Max ? max(a, b) : min(a, b);
  });
}

/// Element `index` of the result of an op on lists.
static std::optional<Size> computeAt(Operation *op, ArrayRef<Sizes> lists, int64_t index) {
  auto at = [](const Sizes &list, int64_t position) {
    return position >= 0 && position < std::ssize(list) ? std::optional(list[position])
                                                        : std::nullopt;
  };
  auto repeated = [&](const Sizes &list) { return list[list.size() == 1 ? 0 : index]; };
  return TypeSwitch<Operation *, std::optional<Size>>(op)
      .Case([&](BroadcastToOp) { return lists[0][index % std::ssize(lists[0])]; })
      .Case([&](SliceOp slice) {
        return slice.getSteps().empty()
                   ? at(lists[0], 0)
                   : at(lists[0], slice.getStarts()[0] + index * slice.getSteps()[0]);
      })
      .Case([&](TakeOp) {
        int64_t position = lists[1][index].getStatic();
        return at(lists[0], position < 0 ? position + std::ssize(lists[0]) : position);
      })
      .Case([&](IotaOp) { return Size(index); })
      .Case([&](ReduceOp reduce) {
        bool isPlain = !lists[0].empty() && !reduce.getAxes().empty() &&
                       reduce.getType().getElementType().isInteger(64);
        return isPlain ? std::optional(combineAll(reduce.getCombiner(), lists[0])) : std::nullopt;
      })
      .Default(
          [&](Operation *) { return computeElement(op, llvm::map_to_vector(lists, repeated)); });
}

/// The elements of an op's result, given those of its operands.
static std::optional<Sizes> computeSizes(Operation *op, ArrayRef<Sizes> lists) {
  if (op->hasTrait<trait::Reshaping>())
    return lists.front();
  auto isList = [](Value value) { return tensorType(value).getRank() <= 1; };
  if (!op->hasTrait<Elementwise>() &&
      (!llvm::all_of(op->getOperands(), isList) || !isList(op->getResult(0))))
    return std::nullopt;
  Sizes sizes;
  if (isa<ConcatOp>(op)) {
    for (const Sizes &list : lists)
      sizes.append(list);
    return sizes;
  }
  for (int64_t index = 0; index < tensorType(op->getResult(0)).getNumElements(); ++index) {
    std::optional<Size> size = computeAt(op, lists, index);
    if (!size)
      return std::nullopt;
    sizes.push_back(*size);
  }
  return sizes;
}

void KnownValues::assume(Value argument, DenseElementsAttr value) {
  known[argument].constant = value;
}

std::optional<Sizes> KnownValues::getSizes(Tensor tensor) {
  if (!tensor.getElementType().isInteger())
    return std::nullopt;
  const Known &value = evaluate(tensor);
  if (!value.constant && value.sizes.empty())
    return std::nullopt;
  auto toSize = [&](OpFoldResult element) {
    if (auto number = dyn_cast<Attribute>(element))
      return Size(std::max(toInt64(number), -INT64_MAX));
    return Size(tensor.getBuilder(), llvm::cast<Value>(element));
  };
  return value.constant ? llvm::map_to_vector<6>(value.constant.getValues<Attribute>(), toSize)
                        : llvm::map_to_vector<6>(value.sizes, toSize);
}

Attribute KnownValues::findConstant(Value value) const {
  constexpr int64_t maxTableElements = 1 << 16;
  ElementsAttr table;
  if (!isSmall(value) && matchPattern(value, m_Constant(&table)))
    return table.getNumElements() <= maxTableElements ? table : nullptr;
  return known.lookup(value).constant;
}

KnownValues::Known KnownValues::fold(OpResult result) {
  Operation *op = result.getOwner();
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](Value operand) { return findConstant(operand); });
  if (llvm::is_contained(operands, nullptr))
    return {};
  if (op->hasTrait<trait::Reshaping>())
    return {llvm::cast<DenseElementsAttr>(operands.front()).reshape(tensorType(result))};
  SmallVector<OpFoldResult> results;
  if (failed(op->fold(operands, results)) || results.size() != 1)
    return {evaluateOp(result, operands)};
  if (auto same = dyn_cast<Value>(results.front()))
    return known.lookup(same);
  return {dyn_cast<DenseElementsAttr>(llvm::cast<Attribute>(results.front()))};
}

Value KnownValues::findObstacle(Value value) const {
  auto isUnknown = [&](Value operand) {
    return isa<RankedTensorType>(operand.getType()) && !findConstant(operand) &&
           known.lookup(operand).sizes.empty();
  };
  while (value.getDefiningOp() && isSmall(value)) {
    OperandRange operands = value.getDefiningOp()->getOperands();
    auto unknown = llvm::find_if(operands, isUnknown);
    if (unknown == operands.end())
      break;
    value = *unknown;
  }
  return value;
}

KnownValues::Known KnownValues::compute(Tensor tensor) {
  Builder &emit = tensor.getBuilder();
  RankedTensorType type = tensor.getType();
  if (type.getNumElements() == 0)
    return {DenseElementsAttr::get(type, ArrayRef<Attribute>())};
  Operation *op = tensor.getValue().getDefiningOp();
  if (auto check = dyn_cast_or_null<CheckIndexOp>(op))
    return known.lookup(check.getIndices());
  if (Known folded = op ? fold(llvm::cast<OpResult>(tensor.getValue())) : Known();
      folded.constant || !type.getElementType().isInteger())
    return folded;

  std::optional<Sizes> sizes;
  if (!op && !type.getElementType().isInteger(1)) {
    sizes = llvm::map_to_vector<6>(llvm::seq(type.getNumElements()),
                                   [&](int64_t position) { return readSize(tensor, position); });
  } else if (auto fromSize = dyn_cast_or_null<FromSizeOp>(op)) {
    sizes = {Size(emit, fromSize.getSize())};
  } else if (op) {
    SmallVector<Sizes> lists;
    for (Value operand : op->getOperands())
      if (std::optional<Sizes> list =
              isSmall(operand) ? getSizes(emit.tensor(operand)) : std::nullopt)
        lists.push_back(std::move(*list));
    if (lists.size() == op->getNumOperands())
      sizes = computeSizes(op, lists);
  }
  if (!sizes)
    return {};

  Known result;
  SmallVector<Attribute> numbers;
  for (Size size : *sizes) {
    if (size.isStatic())
      numbers.push_back(convertElement(emit.getOpBuilder().getI64IntegerAttr(size.getStatic()),
                                       type.getElementType()));
    result.sizes.push_back(size.isStatic() ? OpFoldResult(numbers.back()) : size.getValue());
  }
  return numbers.size() == sizes->size() ? Known{DenseElementsAttr::get(type, numbers)} : result;
}

const KnownValues::Known &KnownValues::evaluate(Tensor tensor) {
  // A chain may be too long for recursion.
  SmallVector<Value> pending{tensor.getValue()};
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
    if (!known.contains(value)) {
      Known result = isSmall(value) ? compute(tensor.getBuilder().tensor(value)) : Known();
      known[value] = std::move(result);
    }
  }
  return known.find(tensor.getValue())->second;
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
