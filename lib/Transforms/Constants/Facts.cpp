// Follows the size of the stored data from the constants to all that is computed from them.

#include "Facts.h"

#include "Dialect/OpSupport.h"
#include "Dialect/Resources.h"
#include "Expand/Draft.h"
#include "Expand/Tidy.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;
using Form = ConstantFacts::Form;

/// A value grows if it takes more than this many times the bytes that it comes from.
constexpr double maxGrowth = 1.5;
/// A table or a mask of up to this many elements is stored even so.
constexpr int64_t maxTableElements = 1 << 16;
/// Past this many, a value that grows is not even a step on the way to a small one.
constexpr int64_t maxStepElements = 1 << 30;

static int64_t countElements(Value tensor) { return tensorType(tensor).getNumElements(); }
static int64_t getWidth(Value tensor) { return getElementBytes(getElementTypeOrSelf(tensor)); }
static double countBytes(Value tensor) {
  return static_cast<double>(countElements(tensor)) * static_cast<double>(getWidth(tensor));
}

/// Masks, indices, and the vectors that hold a float for each channel are no weights.
static bool isWeight(RankedTensorType type) {
  Type element = type.getElementType();
  int64_t count = type.getNumElements();
  if (count <= maxFoldedElements)
    return false;
  if (element.isFloat())
    return count > maxTableElements || !llvm::is_contained(type.getShape(), count);
  return element.isInteger(8) || element.isInteger(16);
}

/// Whether computing an element takes no longer than loading it.
static bool isCheap(Operation *op) {
  auto cost = dyn_cast<HasCost>(op);
  return cost && cost.getVectorCycles() <= 1;
}

static const void *identify(ElementsAttr data) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(data);
  return resource ? resource.getRawHandle().getResource() : data.getAsOpaquePointer();
}

/// Nothing, if it is a resource whose data is missing.
static std::optional<ConstantFacts> describeStored(ConstantOp op) {
  ConstantFacts stored{.form = Form::Stored, .source = op, .sourceBytes = countBytes(op)};
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue());
      resource && static_cast<double>(resource.getData().size()) != stored.sourceBytes)
    return std::nullopt;
  if (isa<SplatElementsAttr>(op.getValue()) && countElements(op) > 0) {
    stored.sourceBytes = static_cast<double>(getWidth(op));
    stored.isSplat = !isa<ComplexType>(op.getType().getElementType());
  } else if (isWeight(op.getType())) {
    stored.weightWidth = getWidth(op);
  }
  return stored;
}

/// Whether `op` computes nothing. A composite is judged by what it expands to, and has no answer if
/// no built-in expander takes it.
static std::optional<bool> onlyMovesData(Operation *op) {
  if (!op->hasTrait<Composite>())
    return isView(op) || op->hasTrait<trait::Source>();
  static const ExpanderRegistry registry = ExpanderRegistry::builtin();
  for (const Expander &expander : registry.lookup(op->getName().getStringRef()))
    if (Draft draft; !draft.build(op, expander))
      return llvm::all_of(draft.getBlock(), [](Operation &part) {
        return !doesWork(&part) || onlyMovesData(&part).value_or(false);
      });
  return std::nullopt;
}

ConstantAnalysis::ConstantAnalysis(Operation *root, bool includeChecks) {
  root->walk([&](ConstantOp op) { ++names[identify(op.getValue())]; });
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<KernelOp>(op))
      return WalkResult::skip();
    if (op != root && !isMarked(op))
      visit(op, includeChecks);
    return WalkResult::advance();
  });
}

const ConstantFacts *ConstantAnalysis::lookup(Value value) const {
  auto found = facts.find(value);
  return found == facts.end() ? nullptr : &found->second;
}

void ConstantAnalysis::visit(Operation *op, bool includeChecks) {
  if (isSizeArithmetic(op) && matchPattern(op, m_Constant()))
    return ops.push_back(op);
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    if (std::optional<ConstantFacts> stored = describeStored(constant)) {
      facts[constant] = *stored;
      ops.push_back(op);
    }
    return;
  }

  auto isKnown = [&](Value operand) {
    if (!operand.getType().isIndex())
      return facts.contains(operand);
    return includeChecks && matchPattern(operand, m_Constant()) &&
           isSizeArithmetic(operand.getDefiningOp());
  };
  auto isStatic = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape();
  };
  if (!llvm::all_of(op->getOperands(), isKnown) || !llvm::all_of(op->getResultTypes(), isStatic) ||
      !(op->hasTrait<Composite>() || mayBeInKernel(op) || (includeChecks && isCheck(op))))
    return;
  std::optional<bool> moves = onlyMovesData(op);
  if (!moves)
    return;
  for (OpResult result : op->getResults()) {
    ConstantFacts derived = *moves ? deriveView(result) : deriveComputed(result);
    facts[result] = derived;
  }
  auto isTooLong = [&](Value result) {
    return countElements(result) > maxStepElements && grows(result) && !facts[result].isSplat;
  };
  if (llvm::none_of(op->getResults(), isTooLong))
    return ops.push_back(op);
  for (Value result : op->getResults())
    facts.erase(result);
}

ConstantFacts ConstantAnalysis::deriveView(OpResult result) const {
  Operation *op = result.getOwner();
  const ConstantFacts *shown = op->getNumOperands() > 0 ? lookup(op->getOperand(0)) : nullptr;
  if (!shown)
    return {.form = Form::Repeat};
  Value input = op->getOperand(0);
  ConstantFacts view = *shown;
  view.isSplat &= isView(op) && getElementTypeOrSelf(input) == getElementTypeOrSelf(result);
  if (shown->form == Form::Repeat || countBytes(result) > countBytes(input)) {
    view.form = Form::Repeat;
    return view;
  }
  view.sourceBytes *= countBytes(result) / std::max(countBytes(input), 1.0);
  if (shown->form == Form::Stored) {
    view.form = Form::StoredView;
    view.isSoleReader = names.lookup(identify(input.getDefiningOp<ConstantOp>().getValue())) == 1;
  } else if (shown->form == Form::Computed && !blowsUp(input)) {
    view.form = Form::ComputedView;
    view.isSoleReader = true;
  }
  view.isSoleReader &= input.hasOneUse();
  return view;
}

ConstantFacts ConstantAnalysis::deriveComputed(OpResult result) const {
  Operation *op = result.getOwner();
  ConstantFacts computed{.isSplat = op->hasTrait<Elementwise>() &&
                                    !isa<ComplexType>(getElementTypeOrSelf(result))};
  Value largest;
  bool onlyRepeats = true;
  // Operands from one constant count for no more than all of it.
  llvm::SmallDenseMap<Value, double> shares;
  for (Value operand : op->getOperands()) {
    const ConstantFacts *known = lookup(operand);
    if (!known)
      continue;
    computed.isSplat &= known->isSplat;
    onlyRepeats &= known->isSplat || known->form == Form::Repeat;
    if (!known->source)
      continue;
    double &share = shares[known->source];
    double whole = std::max({share, known->sourceBytes, lookup(known->source)->sourceBytes});
    share = std::min(share + known->sourceBytes, whole);
    if (!largest || known->sourceBytes > lookup(largest)->sourceBytes)
      largest = operand;
  }
  double total = llvm::sum_of(llvm::make_second_range(shares));
  computed.sourceBytes = std::min(total, countBytes(result));
  if (onlyRepeats && isCheap(op) && countElements(result) > maxFoldedElements &&
      countBytes(result) > maxGrowth * total)
    computed.form = Form::Repeat;
  if (!largest)
    return computed;

  const ConstantFacts &main = *lookup(largest);
  computed.source = main.source;
  if (!op->hasTrait<trait::Combining>() && countElements(result) >= countElements(largest) &&
      !getElementTypeOrSelf(result).isInteger(1))
    computed.weightWidth = std::min(main.weightWidth, getWidth(result));
  if (isa<CastOp>(op) && getWidth(result) > getWidth(largest) &&
      countElements(result) > maxFoldedElements &&
      llvm::is_contained({Form::Stored, Form::StoredView}, main.form))
    computed.form = Form::Repeat;
  return computed;
}

bool ConstantAnalysis::grows(Value value) const {
  return countBytes(value) > maxGrowth * lookup(value)->sourceBytes;
}

bool ConstantAnalysis::dequantizes(Value value) const {
  // A weight of single bytes may hold several numbers in each.
  int64_t width = lookup(value)->weightWidth;
  return width > 0 && grows(value) && (getWidth(value) > width || width == 1);
}

bool ConstantAnalysis::blowsUp(Value value) const {
  return grows(value) && countElements(value) > maxTableElements;
}
