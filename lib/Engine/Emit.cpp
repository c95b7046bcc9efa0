// Runs LLVM, with as few passes as the lowering's output needs.

#include "Engine/Emit.h"

#include "Codegen/Entry/Lowered.h"
#include "SpareLanes.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace gk;

/// The code arrives vectorised and unrolled. -O3 takes seven times as long, and gains nothing.
constexpr llvm::StringLiteral passList = "function(lower-expect,sroa,early-cse,instcombine<no-"
                                         "verify-fixpoint>,simplifycfg,loop-mssa(licm))";

static void optimise(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, passList));
  passes.run(module, modules);
}

std::unique_ptr<llvm::Module> gk::translateToLLVM(mlir::ModuleOp lowered,
                                                  llvm::TargetMachine &machine,
                                                  llvm::LLVMContext &context) {
  mlir::registerBuiltinDialectTranslation(*lowered.getContext());
  mlir::registerLLVMDialectTranslation(*lowered.getContext());
  std::unique_ptr<llvm::Module> module =
      mlir::translateModuleToLLVMIR(lowered, context, "gk", /*disableVerification=*/true);
  if (!module)
    return nullptr;
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  for (llvm::Function &function : *module)
    function.setDoesNotThrow();
  optimise(*module, machine);
  if (machine.getTargetTriple().isX86() && machine.getMCSubtargetInfo()->checkFeatures("+avx512f"))
    llvm::for_each(*module, markSpareLanes);
  return module;
}

EntryPoints gk::renameFunctions(llvm::Module &module, const LoweredFunction &function) {
  EntryPoints entries = {module.getFunction(function.signature.name + "_shapes"),
                         module.getFunction(function.signature.name + "_run")};
  for (llvm::Function &defined : module)
    if (!defined.isDeclaration())
      defined.setName("gk.function");
  entries.shapes->setName("gk.shapes");
  entries.run->setName("gk.run");
  return entries;
}

namespace {
/// Strength reduction takes an eighth of the back end's time, and long vector loops gain nothing
/// from it. While this lives, it runs only if a function of the module asks for it.
class StrengthReductionGate : public llvm::OptPassGate {
public:
  explicit StrengthReductionGate(llvm::Module &module)
      : context(module.getContext()), previous(context.getOptPassGate()) {
    auto asks = [](const llvm::Function &f) { return f.hasFnAttribute(lowered::shortLoopsAttr); };
    if (llvm::none_of(module, asks))
      context.setOptPassGate(*this);
  }
  ~StrengthReductionGate() override { context.setOptPassGate(previous); }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef) const override {
    return pass != "Loop Strength Reduction";
  }

private:
  llvm::LLVMContext &context;
  llvm::OptPassGate &previous;
};

/// The back end finishes each function before it starts the next, so this runs between them.
class FunctionCounter : public llvm::FunctionPass {
public:
  FunctionCounter(int64_t total, OnProgress onProgress)
      : FunctionPass(id), total(total), onProgress(onProgress) {}

  bool runOnFunction(llvm::Function &) override {
    onProgress(++done, total);
    return false;
  }

private:
  /// LLVM uses only its address.
  static inline char id = 0;
  int64_t done = 0, total;
  OnProgress onProgress;
};
} // namespace

int64_t gk::countDefinedFunctions(const llvm::Module &module) {
  return llvm::count_if(module, [](const llvm::Function &f) { return !f.isDeclaration(); });
}

llvm::SmallString<0> gk::emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                                  CodeFormat format, OnProgress onProgress) {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  emitCode(module, machine, format, stream, onProgress);
  return code;
}

void gk::emitCode(llvm::Module &module, llvm::TargetMachine &machine, CodeFormat format,
                  llvm::raw_pwrite_stream &stream, OnProgress onProgress) {
  if (format == CodeFormat::LLVM)
    return module.print(stream, nullptr);
  StrengthReductionGate gate(module);
  llvm::legacy::PassManager passes;
  machine.Options.MCOptions.AsmVerbose = format == CodeFormat::Assembly;
  machine.addPassesToEmitFile(passes, stream, nullptr,
                              format == CodeFormat::Object ? llvm::CodeGenFileType::ObjectFile
                                                           : llvm::CodeGenFileType::AssemblyFile);
  if (onProgress)
    passes.add(new FunctionCounter(countDefinedFunctions(module), onProgress));
  passes.run(module);
}
