// The questions that stages ask about ops, in terms of their traits.

#include "gk/Dialect/Dialect.h"

using namespace mlir;

#include "gk/Dialect/Traits.cpp.inc"

bool gk::isView(Operation *op) { return op->hasTrait<trait::View>(); }

bool gk::isAlias(Operation *op) { return isView(op) && sharesOperandMemory(op); }

bool gk::sharesOperandMemory(Operation *op) { return op->hasTrait<trait::SharesMemory>(); }

bool gk::isCheck(Operation *op) { return op->hasTrait<trait::Check>(); }

bool gk::isSizeOp(Operation *op) {
  return op->hasTrait<trait::NoWork>() && op->getNumResults() == 1 &&
         op->getResult(0).getType().isIndex();
}

bool gk::mayBeInKernel(Operation *op) {
  return op->hasTrait<Elementwise>() || op->hasTrait<trait::Source>() ||
         (isa<InfersSizes>(op) && !isCheck(op));
}

bool gk::readsInOrder(Operation *op) {
  return op->hasTrait<Elementwise>() || op->hasTrait<trait::ReadsInOrder>();
}

bool gk::doesWork(Operation *op) {
  return isa_and_present<GkDialect>(op->getDialect()) && !op->hasTrait<trait::NoWork>();
}
