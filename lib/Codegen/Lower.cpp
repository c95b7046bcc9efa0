// Checks that a function can be lowered, emits its code, and converts all of it to the LLVM
// dialect.

#include "Codegen/Lower.h"

#include "Entry/EntryPoints.h"

#include "Nest/Access.h"
#include "Schedule/PackConstants.h"
#include "Schedule/Schedule.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace gk;

void gk::addLoweringDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect, LLVM::LLVMDialect, math::MathDialect,
                  scf::SCFDialect, vector::VectorDialect>();
}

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

static bool computesSize(Operation &op) {
  auto isScalar = [](Type type) { return type.isSignlessIntOrIndex(); };
  return isa<DimOp, SameSizeOp, BroadcastSizeOp, ReadSizeOp>(op) ||
         (isa_and_present<arith::ArithDialect>(op.getDialect()) &&
          llvm::all_of(op.getOperandTypes(), isScalar) &&
          llvm::all_of(op.getResultTypes(), isScalar));
}

static LogicalResult checkLowerable(func::FuncOp graph) {
  if (!graph.getBody().hasOneBlock())
    return graph.emitOpError("must have a body of one block to be compiled");
  for (Type type : llvm::concat<const Type>(graph.getArgumentTypes(), graph.getResultTypes()))
    if (!isSupported(type))
      return graph.emitOpError("takes or returns ")
             << type
             << ", but compiled code has only ranked tensors of the gk dialect's element types";
  for (Operation &op : graph.front()) {
    if (isa<KernelOp, ConstantOp, func::ReturnOp>(op) || sharesOperandMemory(&op) ||
        computesSize(op))
      continue;
    if (op.isRegistered() && isa<GkDialect>(op.getDialect()))
      return op.emitOpError("is in no kernel: run --gk-expand and --gk-fuse first");
    return op.emitOpError(
        "cannot be compiled: it is not in the gk dialect, and no expander rewrote it");
  }
  return success();
}

static LogicalResult checkSizeSources(func::FuncOp graph, const BufferPlan &buffers) {
  for (ReadSizeOp read : graph.getOps<ReadSizeOp>()) {
    Value source = read.getInput();
    while (source.getDefiningOp() && isAlias(source.getDefiningOp()))
      source = source.getDefiningOp()->getOperand(0);
    if (!isa<BlockArgument>(source) && !readConstantSize(read, buffers))
      return read.emitOpError("takes a size from a tensor that a kernel computes, but sizes must "
                              "come from arguments or constants");
  }
  return success();
}

static LogicalResult convertToLLVM(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter types(context);
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns);
  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp>();
  ConversionConfig config;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyFullConversion(module, target, std::move(patterns), config);
}

LogicalResult gk::lowerToLLVM(ModuleOp module, const Machine &machine,
                              const LowerOptions &options) {
  DialectRegistry registry;
  addLoweringDialects(registry);
  module.getContext()->appendDialectRegistry(registry);
  for (StringRef name : registry.getDialectNames())
    module.getContext()->getOrLoadDialect(name);

  auto graphs = llvm::to_vector(module.getOps<func::FuncOp>());
  if (!llvm::all_of(graphs, [](func::FuncOp graph) { return succeeded(checkLowerable(graph)); }))
    return failure();
  for (func::FuncOp graph : graphs)
    if (failed(scheduleKernels(graph, machine)))
      return failure();
  if (failed(packConstants(module, machine, options.releaseWeights)))
    return failure();
  SharedCode shared(module);
  if (!options.kernelHook.empty()) {
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(module.getContext()),
                                            builder.getI64Type());
    shared.kernelHook =
        LLVM::LLVMFuncOp::create(builder, module.getLoc(), options.kernelHook, type);
  }
  for (func::FuncOp graph : graphs) {
    SizeAnalysis sizes(graph);
    Setting setting{machine, options, sizes};
    FailureOr<BufferPlan> buffers = BufferPlan::create(graph, setting);
    if (failed(buffers) || failed(checkSizeSources(graph, *buffers)))
      return failure();
    emitEntryPoints(graph, *buffers, setting, shared);
    graph.erase();
  }
  return convertToLLVM(module);
}
