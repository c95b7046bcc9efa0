// Compiles the vector code of one op and runs it. No library is linked, so a call to one fails.

#include "Elementwise.h"

#include "../../lib/Codegen/Math/ElementMath.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"

#include <cstring>

using namespace mlir;
using llvm::cantFail;

namespace gk::test {

/// A module whose one function starts with the op.
static OwningOpRef<ModuleOp> parseOp(const ElementwiseOp &op, bool isBinary, MLIRContext &context) {
  std::string tensor = "tensor<1x" + op.operandType + ">";
  std::string arrow = op.name == "gk.cast" ? "-> tensor<1x" + op.resultType + ">" : "";
  return parseSourceString<ModuleOp>(
      llvm::formatv("func.func @f(%x: {0}, %y: {0}) {{ %r = {1} %x {2} : {0} {3} return }", tensor,
                    op.name, isBinary ? ", %y" : "", arrow)
          .str(),
      &context);
}

/// The function `void step(result, x, y)`, which computes `lanes` elements.
static OwningOpRef<ModuleOp> emitStep(Operation *op, TypedAttr constant, int64_t lanes,
                                      const Machine &machine) {
  auto module = parseSourceString<ModuleOp>(
      "func.func @step(%r: !llvm.ptr, %x: !llvm.ptr, %y: !llvm.ptr) { return }", op->getContext());
  Block &body = (*module->getOps<func::FuncOp>().begin()).front();
  auto builder = OpBuilder::atBlockBegin(&body);
  Location loc = builder.getUnknownLoc();
  ElementMath math(builder, loc, machine);
  auto inMemory = [&](Type type) { return type.isInteger(1) ? builder.getI8Type() : type; };

  Type from = getElementTypeOrSelf(op->getOperand(0)), to = getElementTypeOrSelf(op->getResult(0));
  auto vector = VectorType::get(lanes, ElementMath::registerType(inMemory(from)));
  SmallVector<Value> operands;
  for (Value pointer : body.getArguments().slice(1, op->getNumOperands()))
    operands.push_back(
        math.convert(LLVM::LoadOp::create(builder, loc, vector, pointer, 1), inMemory(from), from));
  SmallVector<Attribute> constants(operands.size());
  if (constant) {
    constants.back() = constant;
    operands.back() = math.constant(constant, lanes);
  }
  Value result = math.convert(math.apply(op, operands, constants), to, inMemory(to));
  LLVM::StoreOp::create(builder, loc, result, body.getArgument(0), 1);
  return module;
}

static std::unique_ptr<llvm::orc::LLJIT> compile(ModuleOp module, const Machine &machine) {
  PassManager passes(module.getContext());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  EXPECT_TRUE(succeeded(passes.run(module)));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  std::unique_ptr<llvm::TargetMachine> target = machine.createTargetMachine();
  code->setDataLayout(target->createDataLayout());
  auto jit = cantFail(llvm::orc::LLJITBuilder()
                          .setLinkProcessSymbolsByDefault(false)
                          .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                          .create());
  cantFail(jit->addObjectFile(cantFail(llvm::orc::SimpleCompiler(*target)(*code))));
  return jit;
}

void OnEachCpu::SetUp() {
  llvm::Expected<Machine> found = Machine::get(GetParam());
  if (llvm::Error error = found ? found->checkRunsOnHost() : found.takeError())
    GTEST_SKIP() << toString(std::move(error));
  machine = *found;
}

void OnEachCpu::runOnBytes(const ElementwiseOp &op, size_t count, ArrayRef<const void *> inputs,
                           void *result) {
  DialectRegistry registry;
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<GkDialect, func::FuncDialect, LLVM::LLVMDialect, math::MathDialect,
                      scf::SCFDialect, vector::VectorDialect>();

  TypedAttr constant;
  if (!op.constant.empty())
    constant = cast<TypedAttr>(parseAttribute(op.constant + " : " + op.operandType, &context));
  OwningOpRef<ModuleOp> source = parseOp(op, constant || inputs.size() == 2, context);
  ASSERT_TRUE(source);
  // Two registers of f32, so that intrinsics must be split.
  size_t lanes = machine.vectorBits / 16;
  Operation *first = &(*source->getOps<func::FuncOp>().begin()).front().front();
  auto jit = compile(*emitStep(first, constant, static_cast<int64_t>(lanes), machine), machine);
  auto *step = cantFail(jit->lookup("step")).toPtr<void(void *, const void *, const void *)>();

  size_t inBytes = getElementBytes(parseType(op.operandType, &context));
  size_t outBytes = getElementBytes(parseType(op.resultType, &context));
  std::vector<char> x(lanes * inBytes), y(lanes * inBytes), out(lanes * outBytes);
  for (size_t at = 0; at < count; at += lanes) {
    size_t size = std::min(lanes, count - at);
    std::memcpy(x.data(), static_cast<const char *>(inputs.front()) + at * inBytes, size * inBytes);
    std::memcpy(y.data(), static_cast<const char *>(inputs.back()) + at * inBytes, size * inBytes);
    step(out.data(), x.data(), y.data());
    std::memcpy(static_cast<char *>(result) + at * outBytes, out.data(), size * outBytes);
  }
}

} // namespace gk::test
