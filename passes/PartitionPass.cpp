// --gk-partition.

#include "Dot.h"
#include "Expand/Target/Partition.h"
#include "SideFile.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk {

#define GEN_PASS_DEF_PARTITIONPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct PartitionPass : impl::PartitionPassBase<PartitionPass> {
  using PartitionPassBase::PartitionPassBase;

  void runOnOperation() override {
    if (failed(partition(getOperation())) || (!picture.empty() && failed(writePicture())))
      signalPassFailure();
  }

  mlir::LogicalResult writePicture() {
    std::string text;
    for (auto function : getOperation().getOps<mlir::func::FuncOp>()) {
      if (function.isExternal() || function->hasAttr(partAttr))
        continue;
      mlir::FailureOr<Signature> signature = readSignature(function);
      if (failed(signature))
        return mlir::failure();
      text += drawGraph(function, *signature);
    }
    return writeSideFile(picture, text, &getContext());
  }
};

} // namespace
} // namespace gk
