// Names the first thing that an earlier stage should have dealt with.

#include "Compilable.h"

#include "Analysis/ControlFlow.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace gk;

static bool isSupported(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding())
    return false;
  Type element = tensor.getElementType();
  if (auto complex = dyn_cast<ComplexType>(element))
    return complex.getElementType().isF32() || complex.getElementType().isF64();
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
         element.isSignlessInteger(1) ||
         (element.isInteger() && !element.isSignedInteger() &&
          llvm::is_contained({8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()));
}

static bool isScalar(Type type) {
  return type.isIndex() || (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

static bool computesSize(Operation &op) {
  return isSizeOp(&op) || (isa_and_present<arith::ArithDialect>(op.getDialect()) &&
                           llvm::all_of(op.getOperandTypes(), isScalar) &&
                           llvm::all_of(op.getResultTypes(), isScalar));
}

static LogicalResult checkOps(Block &block);

static LogicalResult checkControlFlow(Operation &op) {
  for (Type type : llvm::concat<Type>(op.getOperandTypes(), op.getResultTypes()))
    if (!isSupported(type) && !isScalar(type))
      return op.emitOpError("hands over ")
             << type << ", but compiled code has only integers and the gk dialect's tensors";
  for (Region &region : op.getRegions())
    if (!region.empty() && failed(checkOps(region.front())))
      return failure();
  return success();
}

static LogicalResult checkOps(Block &block) {
  for (Operation &op : block) {
    if (isControlFlow(&op) && failed(checkControlFlow(op)))
      return failure();
    if (isa<KernelOp, ConstantOp, func::ReturnOp>(op) || sharesOperandMemory(&op) ||
        computesSize(op) || isControlFlow(&op) || getHandover(&op))
      continue;
    if (op.isRegistered() && isa<GkDialect>(op.getDialect()))
      return op.emitOpError("is in no kernel: run --gk-expand and --gk-fuse first");
    return op.emitOpError(
        "cannot be compiled: it is not in the gk dialect, and no expander rewrote it");
  }
  for (auto kernel : block.getOps<KernelOp>())
    if (!kernel->hasAttr(GkDialect::scheduleAttr))
      return kernel.emitOpError("has no schedule: run --gk-schedule first");
  return success();
}

LogicalResult gk::checkCompilable(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitOpError("must have a body of one block to be compiled");
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
    if (!isSupported(type))
      return function.emitOpError("takes or returns ")
             << type
             << ", but compiled code has only ranked tensors of the gk dialect's element types";
  return checkOps(function.front());
}
