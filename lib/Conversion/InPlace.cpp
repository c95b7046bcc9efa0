// Writes in place: `gk.overwrites` in gk, and `bufferization.materialize_in_destination` upstream.

#include "InPlace.h"

#include "SizeAssertions.h"

#include "gk/Dialect/Dialect.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace gk;

static Value copyTensor(ImplicitLocOpBuilder &ir, Value x) {
  Value empty = tensor::EmptyOp::create(ir, tensor::getMixedSizes(ir, ir.getLoc(), x),
                                        getElementTypeOrSelf(x));
  return linalg::CopyOp::create(ir, x, empty).getResult(0);
}

/// The tensor whose memory `x` may be a view of.
static Value findViewed(Value x) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                         tensor::ExtractSliceOp, tensor::ReshapeOp>(x.getDefiningOp()))
    x = x.getDefiningOp()->getOperand(0);
  return x;
}

void gk::materializeOverwrites(func::FuncOp function) {
  SmallVector<Value> targets(function.getNumResults());
  for (auto [result, target] : llvm::enumerate(targets))
    if (auto index = function.getResultAttrOfType<IntegerAttr>(result, GkDialect::overwritesAttr);
        index && !function.isExternal() &&
        isa<RankedTensorType>(function.getResultTypes()[result])) {
      target = function.getArgument(index.getInt());
      function.removeResultAttr(result, GkDialect::overwritesAttr);
    }
  // Scans and scatters are loops on their operand, which bufferization would otherwise write into.
  for (auto loop : function.getOps<scf::ForOp>())
    for (Value start : loop.getInitArgs())
      if (auto argument = dyn_cast<BlockArgument>(findViewed(start));
          argument && argument.getOwner()->isEntryBlock() && isa<TensorType>(argument.getType()) &&
          !llvm::is_contained(targets, argument))
        function.setArgAttr(argument.getArgNumber(),
                            bufferization::BufferizationDialect::kWritableAttrName,
                            BoolAttr::get(function.getContext(), false));
  for (auto exit : function.getOps<func::ReturnOp>()) {
    ImplicitLocOpBuilder ir(exit.getLoc(), exit);
    // Every result sees the old values, and a failed check leaves them.
    for (auto [result, target] : llvm::zip_equal(exit->getOpOperands(), targets)) {
      if (target)
        assertSameShape(exit, result.get(), target);
      if (result.get() != target && llvm::is_contained(targets, findViewed(result.get())))
        result.set(copyTensor(ir, result.get()));
    }
    for (auto [result, target] : llvm::zip_equal(exit->getOpOperands(), targets))
      if (target)
        result.set(bufferization::MaterializeInDestinationOp::create(ir, result.get(), target)
                       .getResult());
  }
}

void gk::markOverwrites(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() || !isa<func::ReturnOp>(function.front().back()))
    return;
  auto isTaken = [&](IntegerAttr index) {
    return llvm::any_of(llvm::seq(function.getNumResults()), [&](unsigned result) {
      return function.getResultAttr(result, GkDialect::overwritesAttr) == index;
    });
  };
  for (OpOperand &result : function.front().back().getOpOperands()) {
    auto write = result.get().getDefiningOp<bufferization::MaterializeInDestinationOp>();
    auto target = write ? dyn_cast<BlockArgument>(write.getDest()) : nullptr;
    if (!target || !write->hasOneUse() || write.getSource().getType() != target.getType())
      continue;
    IntegerAttr index = OpBuilder(function).getI64IntegerAttr(target.getArgNumber());
    if (isTaken(index))
      continue;
    function.setResultAttr(result.getOperandNumber(), GkDialect::overwritesAttr, index);
    result.set(write.getSource());
    write.erase();
  }
}
