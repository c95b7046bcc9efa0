// Brings the counters and conditions of scf ops into the form that gk compiles: sizes.

#include "ControlFlow.h"

#include "Importer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace gk;

/// Replaces `integer` by `size`, an index of the same value, in the casts back to `index` as well.
static void replaceBySize(OpBuilder &ir, Value integer, Type type, Value size) {
  auto users = llvm::to_vector(integer.getUsers());
  Value narrowed = arith::IndexCastOp::create(ir, integer.getLoc(), type, size);
  for (Operation *user : users) {
    user->replaceUsesOfWith(integer, narrowed);
    if (isa<arith::IndexCastOp>(user))
      user->getResult(0).replaceAllUsesWith(size);
  }
}

void gk::countInIndex(scf::ForOp loop) {
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  constexpr unsigned widestSize = 64;
  if (type.isIndex() || type.getIntOrFloatBitWidth() > widestSize || loop.getUnsignedCmp() ||
      llvm::none_of(loop.getResultTypes(), isRealTensor))
    return;
  OpBuilder ir(loop);
  for (OpOperand &bound : loop->getOpOperands().take_front(loop.getNumControlOperands()))
    bound.set(ir.createOrFold<arith::IndexCastOp>(loop.getLoc(), ir.getIndexType(), bound.get()));
  counter.setType(ir.getIndexType());
  ir.setInsertionPointToStart(loop.getBody());
  replaceBySize(ir, counter, type, counter);
}

void gk::readAsSize(tensor::ExtractOp extract) {
  RankedTensorType type = extract.getTensor().getType();
  std::optional<Shape> place = getConstantIntValues(getAsOpFoldResult(extract.getIndices()));
  if (!place || !isRealTensor(type) || !type.hasStaticShape() ||
      !extract.getType().isSignlessInteger() || extract->getParentOfType<linalg::LinalgOp>())
    return;
  for (auto [index, size] : llvm::zip_equal(*place, type.getShape()))
    if (index < 0 || index >= size)
      return;
  gk::Builder emit(OpBuilder(extract), extract.getLoc());
  OpBuilder &ir = emit.getOpBuilder();
  Tensor x = importTensor(emit, extract.getTensor());
  bool isCondition = extract.getType().isInteger(1);
  Value size = emit.materialize(readSize(isCondition ? cast(x, ir.getI8Type()) : x,
                                         linearize(*place, computeStrides(type.getShape()))));
  if (isCondition)
    extract.replaceAllUsesWith(ir.createOrFold<arith::CmpIOp>(
        extract.getLoc(), arith::CmpIPredicate::ne, size, emit.materialize(0)));
  else
    replaceBySize(ir, extract, extract.getType(), size);
}
