// Reads a source op's operands and attributes, and words the mistakes in them.

#include "SourceOp.h"

#include "../Dialect/ErrorTrap.h"
#include "../Dialect/OpSupport.h"
#include "../Dialect/VerifyApart.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace mlir;

namespace gk {

SourceOp::SourceOp(Block &block, StringRef kind, NameLoc location, DictionaryAttr attributes)
    : emit(OpBuilder(location.getContext()), location, location.getName()), attributes(attributes),
      block(block), kind(kind), previous(block.empty() ? nullptr : &block.back()),
      verified(previous) {
  emit.getOpBuilder().setInsertionPointToEnd(&block);
}

bool SourceOp::matchSignature(StringRef signature) {
  operandNames.clear();
  signature.split(operandNames, ' ', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  isVariadic = signature.ends_with("...");
  if (!isVariadic && operands.size() > operandNames.size())
    refuse("has {0} operands, but takes at most {1}", operands.size(), operandNames.size());
  for (auto [position, name] : llvm::enumerate(operandNames))
    if (name.consume_back("..."); !name.consume_back("?") && !hasOperand(position))
      refuse("lacks operand {0} ({1})", position, name);
  for (size_t position = operandNames.size(); position < operands.size(); ++position)
    if (!operands[position])
      refuse("lacks operand {0}", position);
  return !hasFailed();
}

Tensor SourceOp::operator[](size_t position) const {
  if (position >= operands.size())
    return {};
  consumedOperands.insert(position);
  return operands[position];
}

size_t SourceOp::findPosition(StringRef name) const {
  const StringRef *found = llvm::find(operandNames, name);
  return found == operandNames.end() ? operands.size() : found - operandNames.begin();
}

Tensor SourceOp::getOperand(StringRef name) const { return (*this)[findPosition(name)]; }

bool SourceOp::has(StringRef name) const {
  return attributes.get(name) || hasOperand(findPosition(name));
}

void SourceOp::ignore(ArrayRef<StringRef> names) {
  for (StringRef name : names) {
    consumedAttributes.insert(name);
    consumedOperands.insert(findPosition(name));
  }
}

llvm::iterator_range<Block::iterator> SourceOp::getOpsAfter(Operation *last) const {
  return {last ? std::next(last->getIterator()) : block.begin(), block.end()};
}

void SourceOp::checkConsumed(ArrayRef<Tensor> results) {
  for (NamedAttribute attribute : attributes)
    if (!consumedAttributes.contains(attribute.getName()))
      refuse("attribute {0} is unknown, or does not apply here", quote(attribute.getName()));
  llvm::SmallDenseSet<Value, 16> taken(llvm::from_range, getValues(results));
  for (Operation &op : getOpsAfter(previous))
    taken.insert_range(op.getOperands());
  // A rule takes a list as a whole, and may have no need of an empty tensor in it.
  for (auto [position, name] : llvm::enumerate(ArrayRef(operandNames).drop_back(isVariadic)))
    if (hasOperand(position) && !consumedOperands.contains(position) &&
        !taken.contains(operands[position].getValue()))
      refuse("operand {0} ({1}) does not apply here", position, name);
}

DenseElementsAttr SourceOp::getConstant(Tensor tensor) {
  DenseElementsAttr constant;
  matchPattern(tensor.getValue(), m_Constant(&constant));
  return constant;
}

SmallVector<Attribute> SourceOp::getNumbers(StringRef name) {
  auto attribute = getAttribute<Attribute>(name);
  if (Tensor operand = attribute ? Tensor() : getOperand(name)) {
    attribute = getConstant(operand);
    if (!attribute)
      refuse("operand '{0}' must be a constant", name);
  }
  SmallVector<Attribute> numbers{attribute};
  if (!attribute) {
    refuse("lacks the attribute '{0}'", name);
  } else if (auto list = dyn_cast<ArrayAttr>(attribute)) {
    numbers.assign(list.begin(), list.end());
  } else if (auto dense = dyn_cast<DenseElementsAttr>(attribute)) {
    if (dense.size() > maxFoldedElements)
      refuse("operand '{0}' has {1} elements, more than {2}", name, dense.size(),
             maxFoldedElements);
    else
      numbers = llvm::to_vector(dense.getValues<Attribute>());
  }
  if (!hasFailed() && !llvm::all_of(numbers, llvm::IsaPred<IntegerAttr, FloatAttr>))
    refuse("'{0}' must hold numbers", name);
  return hasFailed() ? SmallVector<Attribute>() : numbers;
}

Shape SourceOp::getInts(StringRef name) {
  Shape integers;
  for (Attribute number : getNumbers(name)) {
    if (auto real = dyn_cast<FloatAttr>(number); real && !real.getValue().isInteger())
      refuse("'{0}' holds {1}, which is no integer", name, real.getValueAsDouble());
    if (isa<FloatAttr>(number))
      number = convertElement(number, getIntegerType(64));
    // The lowest integer stands for a dynamic size, and cannot be negated.
    integers.push_back(std::max(toInt64(number), -INT64_MAX));
  }
  return integers;
}

Shape SourceOp::getInts(StringRef name, ShapeRef fallback) {
  return has(name) ? getInts(name) : Shape(fallback);
}

int64_t SourceOp::getInt(StringRef name, std::optional<int64_t> fallback) {
  if (fallback && !has(name))
    return *fallback;
  Shape integers = getInts(name);
  if (integers.size() == 1)
    return integers.front();
  refuse("'{0}' must be one integer, but holds {1}", name, integers.size());
  return fallback.value_or(0);
}

SmallVector<double> SourceOp::getReals(StringRef name) {
  return llvm::map_to_vector(getNumbers(name), [&](Attribute number) {
    return llvm::cast<FloatAttr>(convertElement(number, emit.getOpBuilder().getF64Type()))
        .getValueAsDouble();
  });
}

double SourceOp::getReal(StringRef name, std::optional<double> fallback) {
  if (fallback && !has(name))
    return *fallback;
  SmallVector<double> numbers = getReals(name);
  if (numbers.size() == 1)
    return numbers.front();
  refuse("'{0}' must be one number, but holds {1}", name, numbers.size());
  return fallback.value_or(0);
}

StringRef SourceOp::getString(StringRef name, StringRef fallback) {
  if (auto text = dyn_cast_if_present<StringAttr>(getAttribute<Attribute>(name)))
    return text;
  if (has(name))
    refuse("'{0}' must be a string", name);
  return fallback;
}

Sizes SourceOp::readSizes(Tensor tensor) {
  return llvm::map_to_vector<6>(llvm::seq(tensor.getType().getNumElements()),
                                [&](int64_t position) { return readSize(tensor, position); });
}

Sizes SourceOp::getSizes(StringRef name) {
  Tensor operand = attributes.get(name) ? Tensor() : getOperand(name);
  if (!operand || getConstant(operand))
    return Sizes(ShapeRef(getInts(name)));
  RankedTensorType type = operand.getType();
  if (type.getElementType().isInteger() && type.hasStaticShape() &&
      type.getNumElements() <= 2 * limits::maxRank)
    return readSizes(operand);
  refuse("operand '{0}' must be a short list of integers, of a known length, but is {1}", name,
         type);
  return {};
}

std::optional<int64_t> SourceOp::getAxis(StringRef name, int64_t rank,
                                         std::optional<int64_t> fallback) {
  return emit.check(normalizeAxis(getInt(name, fallback), rank));
}

Tensor SourceOp::getCoefficient(StringRef name, std::optional<double> fallback) {
  if (Tensor operand = getOperand(name))
    return operand;
  Type element = operands.front().getElementType();
  return emit.scalar(getReal(name, fallback),
                     element.isF64() ? element : emit.getOpBuilder().getF32Type());
}

SmallVector<Value> SourceOp::getValues(ArrayRef<Tensor> tensors) {
  SmallVector<Value> values;
  for (Tensor tensor : tensors)
    if (tensor)
      values.push_back(tensor.getValue());
  return values;
}

SmallVector<Tensor, 3> SourceOp::broadcastAlike(ArrayRef<Tensor> tensors) {
  for (Tensor tensor : tensors)
    if (tensor.getElementType() != tensors.front().getElementType())
      refuse("element types {0} and {1} differ", tensors.front().getElementType(),
             tensor.getElementType());
  return emit.broadcast(llvm::to_vector_of<Operand>(tensors));
}

Results SourceOp::createOpaque(StringRef name, ArrayRef<Type> types) {
  for (NamedAttribute attribute : attributes)
    consumedAttributes.insert(attribute.getName());
  auto opaque = OpaqueOp::create(emit.getOpBuilder(), emit.getLoc(), types, name,
                                 getValues(operands), attributes.empty() ? nullptr : attributes);
  return llvm::map_to_vector<3>(opaque.getResults(),
                                [&](Value result) { return emit.tensor(result); });
}

LogicalResult SourceOp::finish() {
  auto location = llvm::cast<NameLoc>(emit.getLoc());
  if (!hasFailed()) {
    ErrorTrap trap(location.getContext());
    for (Operation &op : getOpsAfter(verified))
      if (!hasFailed() && failed(verifyApart(&op)))
        emit.fail(trap.getMessage());
    verified = block.empty() ? nullptr : &block.back();
  }
  if (!hasFailed())
    return success();
  return emitError(location.getChildLoc())
         << kind << " " << quote(location.getName()) << ": " << emit.getError();
}

/// The count of `lhs` over that of `rhs`. Cancelling first keeps a static quotient static.
static Size divideCounts(Sizes lhs, const Sizes &rhs) {
  Sizes divisors;
  for (Size size : rhs) {
    const Size *same = llvm::find_if(lhs, [&](Size other) { return size.isKnownToEqual(other); });
    if (same == lhs.end())
      divisors.push_back(size);
    else
      lhs.erase(same);
  }
  Size dividend = 1;
  for (Size size : lhs)
    if (size.isStatic())
      dividend = dividend * size;
  llvm::erase_if(lhs, [](Size size) { return size.isStatic(); });
  Size divisor = product(divisors);
  if (divisor.getStatic() > 0 && dividend.getStatic() % divisor.getStatic() == 0)
    return product(lhs) * (dividend / divisor);
  return product(lhs) * dividend / divisor;
}

Tensor reshapeInferring(Tensor x, Sizes target) {
  Builder &emit = x.getBuilder();
  auto isOpen = [](Size size) { return size.getStatic() == -1; };
  Size *open = llvm::find_if(target, isOpen);
  if (open == target.end())
    return reshape(x, target);
  Shape written = llvm::map_to_vector(target, [](Size size) { return size.getStatic(); });
  if (llvm::count_if(target, isOpen) > 1 || llvm::is_contained(written, 0)) {
    emit.fail("the -1 in shape " + formatShape(written) + " could be any size");
    return x;
  }
  *open = 1;
  *open = divideCounts(x.getSizes(), target);
  if (x.getType().hasStaticShape() && product(target).isStatic() &&
      product(target).getStatic() != x.getType().getNumElements())
    emit.fail("shape " + formatShape(x.getShape()) + " does not fit " + formatShape(written));
  return reshape(x, target);
}

StringRef getSourceName(Value value) {
  auto name = value.getLoc()->findInstanceOf<NameLoc>();
  return name ? name.getName().getValue() : "";
}

Symbols tieSizes(Builder &emit, MutableArrayRef<Value> inputs,
                 ArrayRef<std::vector<std::string>> names) {
  Symbols symbols;
  llvm::StringMap<Value> firstInputs;
  for (auto [input, axisNames] : llvm::zip_equal(inputs, names))
    for (auto [size, name] : llvm::zip_equal(emit.tensor(input).getSizes(), axisNames)) {
      if (name.empty() || size.isStatic())
        continue;
      Value &known = symbols[name], first = firstInputs.try_emplace(name, input).first->second;
      OpBuilder &ir = emit.getOpBuilder();
      std::string place = "size " + quote(name) + " of " + quote(getSourceName(first)) + " and " +
                          quote(getSourceName(input));
      Builder check(ir, NameLoc::get(ir.getStringAttr(place), emit.getLoc()));
      known = (known ? check.sameSize({check, known}, {check, size.getValue()}) : size).getValue();
    }
  for (auto [input, axisNames] : llvm::zip_equal(inputs, names)) {
    Sizes sizes = emit.tensor(input).getSizes();
    for (auto [size, name] : llvm::zip_equal(sizes, axisNames))
      if (!name.empty() && !size.isStatic())
        size = {emit, symbols[name]};
    input = reshape(emit.tensor(input), sizes).getValue();
  }
  return symbols;
}

Tensor raiseRank(Tensor x, int64_t rank) {
  Sizes sizes = x.getSizes();
  sizes.insert(sizes.begin(), std::max<int64_t>(rank - x.getRank(), 0), 1);
  return reshape(x, sizes);
}

Tensor reduceAxes(Combiner combiner, Tensor x, const Axes &axes, bool keepsAxes) {
  Tensor reduced = reduce(combiner, x, axes);
  return keepsAxes ? reduced : dropAxes(reduced, axes);
}

void finishFunction(func::FuncOp function, ValueRange results,
                    ArrayRef<DictionaryAttr> argumentAttrs, ArrayRef<DictionaryAttr> resultAttrs) {
  Block &body = function.front();
  auto ir = OpBuilder::atBlockEnd(&body);
  func::ReturnOp::create(ir, function.getLoc(), results);
  function.setType(ir.getFunctionType(body.getArgumentTypes(), results.getTypes()));
  function.setAllArgAttrs(argumentAttrs);
  function.setAllResultAttrs(resultAttrs);
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    // An op that nobody knows is a mistake even where it is unused.
    if (isOpTriviallyDead(op) && !isa<OpaqueOp>(op))
      op->erase();
  });
}

std::string formatSignature(StringRef signature) {
  return signature.empty() ? "" : "`" + llvm::join(llvm::split(signature, ' '), ", ") + "`";
}

std::string quote(StringRef name) {
  constexpr size_t longest = 200;
  std::string text = name.take_front(longest).str();
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
  return "'" + text + (name.size() > longest ? "...'" : "'");
}

} // namespace gk
