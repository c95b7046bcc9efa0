// Converts linalg on tensors, and the ops that come with it. Where an expander declines, the op
// stays.

#include "ArgReduction.h"
#include "ControlFlow.h"
#include "DynamicSizes.h"
#include "FromStablehlo.h"
#include "FromStructured.h"
#include "FromTensor.h"
#include "Importer.h"
#include "InPlace.h"

#include "Conversion/Linalg.h"
#include "Dialect/RequireSizes.h"
#include "Expand/Expand.h"
#include "Expand/Names.h"
#include "Transforms/Rules.h"
#include "gk/Dialect/ActivationOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace gk;

static Expansion expandStretches(Operation *op, Emitter &emit) {
  SmallVector<Tensor> results;
  for (const Stretch &stretch : matchStretches(op)) {
    Sizes sizes = importSizes(emit, stretch.input);
    if (!sizes[stretch.axis].isKnownToEqual(importSize(emit, stretch.tested)))
      return emit.decline("it tests another size than it stretches");
    sizes[stretch.axis] = importSize(emit, stretch.size);
    results.push_back(broadcastTo(importTensor(emit, stretch.input), sizes));
  }
  return results.empty() ? emit.decline("it is no broadcast") : results;
}

/// A fill, a constant or an empty tensor. Ops that compute with it rebuild it, so it needs
/// converting only where it is passed on.
static Expansion expandSource(Operation *op, Emitter &emit) {
  if (llvm::none_of(op->getUsers(), llvm::IsaPred<RegionBranchTerminatorOpInterface,
                                                  RegionBranchOpInterface, CallOpInterface>))
    return emit.decline("nothing passes it on");
  Tensor x = importTensor(emit, op->getResult(0));
  if (x.getValue() == op->getResult(0))
    return emit.decline("gk cannot compute its value");
  return x;
}

static Expansion expandSoftmax(Operation *op, Emitter &emit) {
  auto softmax = cast<linalg::SoftmaxOp>(op);
  Tensor x =
      requireSizes(importTensor(emit, softmax.getInput()), importSizes(emit, softmax.getOutput()));
  if (!isa<FloatType>(x.getElementType()))
    return emit.decline("it is not on floats");
  return emit.create<SoftmaxOp>(x.getType(), x.getValue(),
                                ShapeRef(static_cast<int64_t>(softmax.getDimension())));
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
  for (StringRef name : {"linalg.fill", "arith.constant", "tensor.empty"})
    add(name, expandSource);
  for (StringRef name :
       {"tensor.expand_shape", "tensor.collapse_shape", "tensor.reshape", "tensor.cast"})
    add(name, expandReshape);
  add("tensor.extract_slice", expandExtractSlice);
  add("tensor.insert_slice", expandInsertSlice);
  add("tensor.pad", expandPad);
  add("tensor.concat", expandConcat);
  add("tensor.from_elements", expandFromElements);
  add("tensor.splat", expandSplat);
  add("stablehlo.reduce", expandStablehloReduce);
  add("stablehlo.scatter", expandStablehloScatter);
  add("stablehlo.sort", expandStablehloSort);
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

static void spellInArith(affine::AffineApplyOp apply) {
  OpBuilder ir(apply);
  if (auto results = affine::expandAffineMap(ir, apply.getLoc(), apply.getMap(),
                                             llvm::to_vector(apply.getMapOperands()))) {
    apply.replaceAllUsesWith(results->front());
    apply.erase();
  }
}

static void eraseUnused(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op) &&
        isa<arith::ArithDialect, linalg::LinalgDialect, math::MathDialect, tensor::TensorDialect,
            GkDialect>(op->getDialect()))
      op->erase();
  });
}

LogicalResult gk::convertFromLinalg(Operation *root) {
  ExpanderRegistry registry = listExpanders(root->getContext());
  FrozenRewritePatternSet rules = getGraphRules(root->getContext());
  ExpandOptions options{.simplifier = &rules};
  for (StringRef name : registry.getOpNames())
    options.only.push_back(name.str());
  root->walk(convertStablehloControlFlow);
  root->walk(convertSignChange);
  root->walk(countInIndex);
  root->walk(inlinePlaces);
  root->walk(spellInArith);
  root->walk(markOverwrites);
  nameStretchedSizes(root);
  if (failed(expand(root, registry, options)))
    return failure();
  root->walk(replaceDim);
  root->walk(eraseImpliedAssertions);
  eraseUnused(root);
  root->walk(readAsSize);
  eraseUnused(root);
  return success();
}
