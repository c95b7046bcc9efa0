// Decides whether a target runs an op.

#include "Profile.h"

#include "gk/Dialect/Ops.h"
#include "gk/Expand/Registry.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

bool gk::isPrimitive(OperationName op) {
  return isa_and_present<GkDialect>(op.getDialect()) && !op.hasTrait<Composite>();
}

/// The place of `element` in `elementTypeNames`.
static std::optional<size_t> findTypeIndex(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    if (Type part = complex.getElementType(); part.isF32() || part.isF64())
      return part.isF32() ? 13 : 14;
  if (element.isInteger(1))
    return 4;
  for (auto [step, width] : llvm::enumerate(std::array{8U, 16U, 32U, 64U}))
    if (element.isInteger(width))
      return (element.isUnsignedInteger() ? 9 : 5) + step;
  std::array floats{element.isF16(), element.isBF16(), element.isF32(), element.isF64()};
  if (const bool *found = llvm::find(floats, true); found != floats.end())
    return found - floats.begin();
  return std::nullopt;
}

bool gk::contains(TypeSet types, Type element) {
  std::optional<size_t> index = findTypeIndex(element);
  return index && types[*index];
}

const OpRule *Profile::findRule(StringRef name, OperationName kind) const {
  auto found = rules.find(name);
  if (found == rules.end() && isInElementwiseGroup(kind.getStringRef()))
    found = rules.find(elementwiseGroup);
  if (found == rules.end() &&
      (runsNewPrimitives ? isPrimitive(kind) : isInPrimitivesGroup(kind.getStringRef())))
    found = rules.find(primitivesGroup);
  return found == rules.end() ? nullptr : &found->second;
}

static TypeSet findTypes(const Profile &profile, StringRef name, OperationName kind) {
  const OpRule *rule = profile.findRule(name, kind);
  return rule ? rule->types : TypeSet();
}

bool Profile::alwaysRuns(OperationName op) const {
  TypeSet types = findTypes(*this, op.getStringRef(), op);
  bool isLimited =
      limitsRank() || (reducesLastAxisOnly && op.getTypeID() == TypeID::get<ReduceOp>());
  return types.any() && !isLimited && (getAllTypes() & ~types).none();
}

TypeSet Profile::getAllTypes() const {
  TypeSet types;
  for (const OpRule &rule : llvm::make_second_range(rules))
    types |= rule.types;
  return types;
}

bool Profile::computesNarrow() const {
  // The first four of `elementTypeNames` are the floats, from the narrowest.
  TypeSet usual = usualRule.types & getAllTypes();
  return (usual[0] || usual[1]) && !usual[2] && !usual[3];
}

static SmallVector<TensorType> getTensorTypes(Operation *op) {
  SmallVector<TensorType> tensors;
  for (TypeRange types : {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (auto tensor = dyn_cast<TensorType>(type))
        tensors.push_back(tensor);
  return tensors;
}

bool gk::operandsSpanResult(Operation *op) {
  ShapeRef shape = tensorType(op->getResult(0)).getShape();
  auto spans = [&](Value operand, size_t fromEnd) {
    auto broadcast = operand.getDefiningOp<BroadcastToOp>();
    ShapeRef own = broadcast ? broadcast.getInput().getType().getShape() : shape;
    return fromEnd < own.size() && (own.rbegin()[fromEnd] != 1 || shape.rbegin()[fromEnd] == 1);
  };
  return llvm::all_of(llvm::seq(shape.size()), [&](size_t fromEnd) {
    return llvm::any_of(op->getOperands(), [&](Value operand) { return spans(operand, fromEnd); });
  });
}

static bool onlyFeedsElementwise(Operation *op, Operation *openUser) {
  return llvm::all_of(op->getUsers(), [&](Operation *user) {
    return user == openUser || (user->hasTrait<Elementwise>() && operandsSpanResult(user));
  });
}

std::optional<Obstacle> Profile::findObstacle(Operation *op, Operation *openUser) const {
  if (writerTest)
    return writerTest(op);
  // Constants are data, which every target holds, unless it has no complex numbers.
  auto constant = dyn_cast<ConstantOp>(op);
  bool isComplexData = constant && isa<ComplexType>(constant.getType().getElementType());
  if (isa_and_present<GkDialect>(op->getDialect()) && !doesWork(op) && !isComplexData)
    return std::nullopt;
  if (broadcastsElementwise && isa<BroadcastToOp>(op) && onlyFeedsElementwise(op, openUser) &&
      !isa<ComplexType>(getElementTypeOrSelf(op->getResult(0))))
    return std::nullopt;

  TypeSet types = findTypes(*this, getRegistryName(op), op->getName());
  bool viewsComplex = isAlias(op) && !op->hasTrait<trait::Reshaping>();
  int64_t rank = 0;
  Type lacking;
  for (TensorType tensor : getTensorTypes(op)) {
    if (tensor.hasRank())
      rank = std::max(rank, tensor.getRank());
    else if (limitsRank())
      lacking = tensor;
    std::optional<size_t> index = findTypeIndex(tensor.getElementType());
    bool isComplex = isa<ComplexType>(tensor.getElementType());
    if ((index && types[*index]) || (isComplex && viewsComplex))
      continue;
    if (index && isComplex && !op->hasTrait<Composite>())
      return Obstacle{("the target does not run it on " + elementTypeNames[*index]).str(),
                      realPartsExpander};
    lacking = tensor.getElementType();
  }

  // The ops that lead into and out of merged axes move no data, so any rank will do for them.
  bool isTooHigh = rank > maxRank && !isAlias(op) && !isa<ConstantOp>(op);
  // A target that checks indices at all does not lose a check silently.
  if (types.none() && isa<CheckIndexOp>(op))
    return Obstacle{"the target does not run it", uncheckedExpander};
  if (types.none())
    return Obstacle{"the target does not run it", isTooHigh ? StringRef(mergedAxesExpander) : ""};
  if (lacking)
    return Obstacle{llvm::formatv("the target does not run it on {0}", lacking)};
  if (auto reduce = dyn_cast<ReduceOp>(op); reduce && reducesLastAxisOnly)
    if (reduce.getAxes() != ArrayRef(rank - 1))
      return Obstacle{"the target reduces only the last axis", lastAxisExpander};
  if (isTooHigh)
    return Obstacle{llvm::formatv("rank {0} is past the target's largest, {1}", rank, maxRank),
                    mergedAxesExpander};
  return std::nullopt;
}
