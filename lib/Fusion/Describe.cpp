// Names ops by their locations, which expansion keeps.

#include "Describe.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

SmallVector<std::string> gk::describeSourceOps(KernelOp kernel) {
  SmallVector<std::string> names;
  for (Operation &op : kernel.getBody()->without_terminator()) {
    std::string name = describeLocation(op.getLoc());
    // Constants are shared, so their locations may be another kernel's.
    bool isShared = isa<ConstantOp>(op) && op.getNextNode() != kernel.getBody()->getTerminator();
    if (!isShared && !llvm::is_contained(names, name))
      names.push_back(name);
  }
  return names;
}

void gk::emitRemarks(KernelOp kernel) {
  emitRemark(kernel.getLoc()) << "kernel of " << llvm::join(describeSourceOps(kernel), ", ");
  if (auto boundaries = kernel->getAttrOfType<ArrayAttr>(boundariesAttr))
    for (StringRef boundary : boundaries.getAsValueRange<StringAttr>())
      emitRemark(kernel.getLoc()) << "kernel " << boundary;
}
