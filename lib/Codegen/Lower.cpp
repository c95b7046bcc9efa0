// Emits the code of each function, and converts all of it to the LLVM dialect.

#include "Codegen/Lower.h"

#include "Entry/EntryPoints.h"
#include "Math/ElementMath.h"
#include "Memory/Compilable.h"
#include "Schedule/Chain/ChainStep.h"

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

static LogicalResult checkPacked(const BufferPlan &buffers) {
  for (const Launch &launch : buffers.launches)
    if (!launch.operandsToPack.empty())
      return launch.op->emitOpError("reads operand ")
             << launch.operandsToPack.front().operand->getOperandNumber()
             << " as packed panels: run --gk-pack-constants first";
  return success();
}

/// Scratch is laid out when a call starts.
static LogicalResult checkChains(const BufferPlan &buffers, FunctionSizes &sizes) {
  for (const Launch &launch : buffers.launches) {
    const auto *chain = launch.steps.empty() ? nullptr : dyn_cast<ChainStep>(launch.steps[0].get());
    if (chain && sizes.phases.of(launch.op).previous &&
        !llvm::all_of(llvm::make_second_range(chain->links), std::mem_fn(&Extent::isStatic)))
      return launch.op->emitOpError("has a gk.chain whose tiles have a dynamic size, which they "
                                    "cannot have in a body or after a size that is computed");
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

LogicalResult gk::lowerToLLVM(ModuleOp module, const Machine &machine, bool fastMath,
                              StringRef kernelHook) {
  auto graphs = llvm::to_vector(module.getOps<func::FuncOp>());
  for (func::FuncOp graph : graphs)
    if (failed(checkCompilable(graph)) || failed(ElementMath::checkOps(graph)))
      return failure();
  SharedCode shared(module);
  if (!kernelHook.empty()) {
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(module.getContext()),
                                            builder.getI64Type());
    shared.kernelHook = LLVM::LLVMFuncOp::create(builder, module.getLoc(), kernelHook, type);
  }
  for (func::FuncOp graph : graphs) {
    FunctionSizes sizes(graph);
    FailureOr<MemoryLayout> buffers = MemoryLayout::read(graph, machine, sizes);
    if (failed(buffers) || failed(checkPacked(*buffers)) || failed(checkChains(*buffers, sizes)))
      return failure();
    emitEntryPoints({graph, sizes, *buffers},
                    {machine, sizes.in(sizes.phases.getFirst()), fastMath}, shared);
    graph.erase();
  }
  return convertToLLVM(module);
}
