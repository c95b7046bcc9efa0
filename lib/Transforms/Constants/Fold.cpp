// Copies the ops on constants into one function, and puts its results in their place.

#include "Fold.h"

#include "Choice.h"
#include "Dialect/Resources.h"
#include "Expand/Tidy.h"
#include "Expand/Views.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-optimize"

using namespace mlir;
using namespace gk;

using Replacements = llvm::MapVector<Value, ElementsAttr>;

/// The stored data that `value` shows in the same order, if it is no more than that.
static ElementsAttr findReshapedData(Value value) {
  RankedTensorType type = tensorType(value);
  while (value.getDefiningOp()->hasTrait<trait::Reshaping>())
    value = value.getDefiningOp()->getOperand(0);
  auto stored = value.getDefiningOp<ConstantOp>();
  if (!stored)
    return nullptr;
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(stored.getValue()))
    return DenseResourceElementsAttr::get(type, resource.getRawHandle());
  return cast<DenseElementsAttr>(stored.getValue()).reshape(type);
}

/// The one number of a splat, as a tensor of rank 0.
static Value copyAsScalar(Operation *op, const IRMapping &scalars, gk::Builder &build) {
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    auto splat = cast<SplatElementsAttr>(constant.getValue());
    return build.constant(splat.resizeSplat(splat.getType().clone(ShapeRef()))).getValue();
  }
  if (isView(op))
    return scalars.lookup(op->getOperand(0));
  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value operand) { return scalars.lookup(operand); });
  return cloneElementwise(build, op, operands).getValue();
}

/// A module whose function returns `wanted`, but only one element of a splat.
static OwningOpRef<ModuleOp> outline(const ConstantAnalysis &analysis, ArrayRef<Value> wanted) {
  DenseSet<Value> needed(llvm::from_range, wanted);
  auto isNeeded = [&](Operation *op) {
    return llvm::any_of(op->getResults(), [&](Value result) { return needed.contains(result); });
  };
  for (Operation *op : llvm::reverse(analysis.getOps()))
    if (isNeeded(op))
      needed.insert_range(op->getOperands());

  Location location = wanted.front().getLoc();
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  OpBuilder ir(module->getBodyRegion());
  auto function = func::FuncOp::create(ir, location, "constants", ir.getFunctionType({}, {}));
  ir.setInsertionPointToStart(function.addEntryBlock());
  gk::Builder build(ir, location);
  IRMapping copies, scalars;
  for (Operation *op : llvm::make_filter_range(analysis.getOps(), isNeeded)) {
    Value result = op->getResult(0);
    if (const ConstantFacts *facts = analysis.lookup(result); !facts || !facts->isSplat) {
      ir.clone(*op, copies);
      continue;
    }
    Value scalar = copyAsScalar(op, scalars, build);
    scalars.map(result, scalar);
    copies.map(result,
               build.create<BroadcastToOp>(result.getType(), scalar, ValueRange()).getValue());
  }
  auto results = llvm::map_to_vector(wanted, [&](Value value) {
    return (scalars.contains(value) ? scalars : copies).lookup(value);
  });
  func::ReturnOp::create(ir, location, results);
  function.setType(ir.getFunctionType({}, ValueRange(results).getTypes()));
  return module;
}

/// A large array becomes a resource, which takes over its memory and can be freed.
static ElementsAttr toAttribute(Array array, RankedTensorType type) {
  constexpr int64_t maxDenseElements = 4096;
  ArrayRef<char> bytes(static_cast<const char *>(array.data()), array.bytes());
  if (array.count() != type.getNumElements())
    return getDense(type.clone(ShapeRef()), bytes).resizeSplat(type);
  if (array.count() <= maxDenseElements)
    return getDense(type, bytes);
  auto keep = [owner = std::move(array)](void *, size_t, size_t) {};
  return DenseResourceElementsAttr::get(
      type, "folded",
      AsmResourceBlob(bytes, statedAlignment, std::move(keep), /*dataIsMutable=*/false));
}

static llvm::Expected<Replacements> compute(const ConstantAnalysis &analysis, Evaluator evaluate,
                                            const FoldOptions &options) {
  Replacements replacements;
  SmallVector<Value> unknown;
  for (Value value : chooseConstants(analysis, options.copyViews, options.stays)) {
    replacements[value] = findReshapedData(value);
    if (!replacements[value])
      unknown.push_back(value);
  }
  if (unknown.empty())
    return replacements;
  llvm::Expected<SmallVector<Array>> arrays = evaluate(*outline(analysis, unknown));
  if (!arrays)
    return arrays.takeError();
  for (auto [value, array] : llvm::zip_equal(unknown, *arrays))
    replacements[value] = toAttribute(std::move(array), tensorType(value));
  return replacements;
}

static DenseSet<AsmResourceBlob *> listResources(Operation *root) {
  DenseSet<AsmResourceBlob *> blobs;
  AttrTypeWalker walker;
  walker.addWalk([&](DenseResourceElementsAttr resource) {
    if (AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      blobs.insert(blob);
  });
  root->walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });
  return blobs;
}

static void replace(const ConstantAnalysis &analysis, const Replacements &replacements) {
  for (auto [value, data] : replacements) {
    Operation *op = value.getDefiningOp();
    LDBG() << op->getName() << " at " << op->getLoc() << " becomes a constant " << value.getType();
    OpBuilder ir(op);
    value.replaceAllUsesWith(ConstantOp::create(ir, op->getLoc(), value.getType(), data));
  }
  for (Operation *op : llvm::reverse(analysis.getOps()))
    eraseIfDead(op);
}

bool gk::foldConstants(Operation *root, Evaluator evaluate, const FoldOptions &options) {
  // Checks nearly always hold. If one does not, it is left for the call to fail.
  for (bool includeChecks : {true, false}) {
    ConstantAnalysis analysis(root, includeChecks);
    llvm::Expected<Replacements> replacements = compute(analysis, evaluate, options);
    if (!replacements) {
      std::string cause = llvm::toString(replacements.takeError());
      LDBG() << "the constants cannot be computed: " << cause;
      continue;
    }
    if (replacements->empty())
      return false;
    DenseSet<AsmResourceBlob *> unread;
    if (options.releaseWeights && !root->getParentOp())
      unread = listResources(root);
    replace(analysis, *replacements);
    if (!unread.empty())
      llvm::set_subtract(unread, listResources(root));
    for (AsmResourceBlob *blob : unread)
      *blob = AsmResourceBlob();
    return true;
  }
  return false;
}

#undef DEBUG_TYPE
