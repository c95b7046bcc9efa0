// Builds, checks and splices in one expander's replacement for an op.

#include "Draft.h"

#include "../Dialect/ErrorTrap.h"
#include "../Dialect/Fallback.h"
#include "../Dialect/Origin.h"
#include "../Dialect/RequireSizes.h"
#include "../Dialect/Sizes.h"
#include "../Dialect/VerifyApart.h"
#include "Expand/Target/Profile.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

/// `result` with the type `declared`, which may know more or fewer of its sizes.
static Value reconcile(Emitter &emit, Tensor result, OpResult declared) {
  if (!result) {
    emit.fail(llvm::formatv("result {0} is missing", declared.getResultNumber()));
    return {};
  }
  if (result.getType() == declared.getType())
    return result.getValue();
  auto type = dyn_cast<RankedTensorType>(declared.getType());
  if (!type || type.getElementType() != result.getElementType() ||
      failed(verifyCompatibleShape(type, result.getType()))) {
    emit.fail(llvm::formatv("result {0} comes out as {1}, but is declared as {2}",
                            declared.getResultNumber(), result.getType(), declared.getType()));
    return {};
  }
  SmallVector<Value> sizes;
  for (int64_t axis = 0; axis < type.getRank(); ++axis)
    if (type.isDynamicDim(axis))
      sizes.push_back(emit.materialize(result.getSize(axis)));
  auto complex = dyn_cast<ComplexType>(type.getElementType());
  if (complex)
    result = asReal(result);
  // With one dynamic axis, the reshape's own check of the count is enough.
  if (result.getType().getNumDynamicDims() > 1) {
    Sizes wanted = result.getSizes();
    for (auto [size, known] : llvm::zip(wanted, type.getShape()))
      size = ShapedType::isStatic(known) ? known : size;
    result = requireSizes(result, wanted);
  }
  if (!complex)
    return emit.create<ReshapeOp>(type, result.getValue(), sizes).getValue();
  // A reshape of complex numbers would expand, and come back here.
  Shape parts(type.getShape());
  parts.push_back(2);
  Tensor real =
      emit.create<ReshapeOp>(type.clone(parts, complex.getElementType()), result.getValue(), sizes);
  return asComplex(real).getValue();
}

std::optional<Refusal> Draft::build(Operation *op, const Expander &expander, TargetFacts target) {
  auto mistake = [](const Twine &reason) { return Refusal{reason.str(), /*isMistake=*/true}; };
  ErrorTrap trap(op->getContext());
  OpBuilder ir(op->getContext());
  ir.setInsertionPointToEnd(&block);
  Emitter emit(ir, op, std::move(target));

  Expansion expansion = expander.function(op, emit);
  if (const std::optional<std::string> &reason = expansion.getRefusal())
    return Refusal{.reason = *reason, .error = expansion.getError()};
  lastResort = expansion.isLastResort();
  caveat = expansion.getCaveat();
  if (expansion.getResults().size() != op->getNumResults())
    emit.fail(llvm::formatv("it gives {0} results, but the op has {1}",
                            expansion.getResults().size(), op->getNumResults()));
  SmallVector<Value> results;
  if (emit.getError().empty())
    for (auto [result, declared] : llvm::zip(expansion.getResults(), op->getResults()))
      results.push_back(reconcile(emit, result, declared));
  if (!emit.getError().empty())
    return mistake(emit.getError());

  for (Operation &emitted : block)
    if (failed(verifyApart(&emitted)))
      return mistake(trap.getMessage());
  block.walk([&](Operation *emitted) {
    // Only such an op can fail at run time.
    if (hasDynamicSize(emitted))
      setOrigin(emitted, getRegistryName(op));
  });
  UnrealizedConversionCastOp::create(ir, op->getLoc(), TypeRange(), results);
  for (Operation *user : op->getUsers())
    if (block.findAncestorOpInBlock(*user))
      return mistake("it uses the result that it should replace");
  return std::nullopt;
}

void Draft::copyFrom(Draft &other) {
  IRMapping mapping;
  for (Operation &op : other.block)
    block.push_back(op.clone(mapping));
}

/// Keeps what `gk.fallback` and `gk.boundary` on `op` mean for fusion.
void Draft::inheritMarks(Operation *op) {
  bool isFallback = op->hasAttr(GkDialect::fallbackAttr);
  if (!isForFallback(op) && !op->hasAttr(GkDialect::boundaryAttr))
    return;
  UnitAttr unit = UnitAttr::get(op->getContext());
  auto work = llvm::make_filter_range(llvm::make_pointer_range(block), doesWork);
  if (isFallback && llvm::hasSingleElement(work))
    return (*work.begin())->setAttr(GkDialect::fallbackAttr, unit);

  // Several ops may fuse with each other, but with nothing before or after them.
  if (isForFallback(op))
    for (Operation *part : work)
      part->setAttr(GkDialect::fallbackPartAttr, unit);
  auto cutAfter = [&](ValueRange values) {
    for (Value value : values)
      if (Operation *producer = value.getDefiningOp(); producer && doesWork(producer))
        producer->setAttr(GkDialect::boundaryAttr, unit);
  };
  if (isFallback || op->hasAttr(GkDialect::boundaryAttr))
    cutAfter(getResultHolder()->getOperands());
  if (isFallback)
    cutAfter(op->getOperands());
}

void Draft::replace(Operation *op) {
  inheritMarks(op);
  SmallVector<Value> replaced = op->getResults();
  if (replaced.size() != getResultHolder()->getNumOperands())
    llvm::erase_if(replaced, [](Value result) { return result.use_empty(); });
  for (auto [result, replacement] : llvm::zip_equal(replaced, getResultHolder()->getOperands()))
    result.replaceAllUsesWith(replacement);
  getResultHolder()->erase();
  op->getBlock()->getOperations().splice(op->getIterator(), block.getOperations());
  op->erase();
}
