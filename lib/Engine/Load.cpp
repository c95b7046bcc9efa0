// Links object files into this process with ORC.

#include "Load.h"

#include "LoadedFunction.h"
#include "SplitCodegen.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <future>

using namespace mlir;
using namespace gk;
namespace orc = llvm::orc;

namespace {
/// What compiling needs that does not depend on the module.
struct BackEnd {
  explicit BackEnd(const Machine &machine);

  std::unique_ptr<llvm::TargetMachine> target;
  std::unique_ptr<orc::LLJIT> jit;
  std::string error; ///< Why there is no JIT.
};
} // namespace

BackEnd::BackEnd(const Machine &machine) : target(machine.createTargetMachine()) {
  // The target builds its tables when it first sees a function, and keeps them.
  llvm::LLVMContext context;
  llvm::Module module("", context);
  target->getSubtargetImpl(
      *llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                              llvm::Function::ExternalLinkage, "", module));
  error = llvm::toString(
      orc::LLJITBuilder()
          .setJITTargetMachineBuilder(orc::JITTargetMachineBuilder(target->getTargetTriple()))
          .setDataLayout(target->createDataLayout())
          .setPlatformSetUp(orc::setUpInactivePlatform)
          .create()
          .moveInto(jit));
}

static llvm::Error link(orc::LLJIT &jit, std::vector<SmallString<0>> objects,
                        const LoadOptions &options) {
  orc::SymbolMap symbols;
  for (const auto &[name, address] : options.symbols)
    symbols[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          llvm::JITSymbolFlags::Exported};
  if (llvm::Error error = jit.getMainJITDylib().define(orc::absoluteSymbols(symbols)))
    return error;
  for (SmallString<0> &object : objects)
    if (llvm::Error error = jit.addObjectFile(std::make_unique<llvm::SmallVectorMemoryBuffer>(
            std::move(object), /*RequiresNullTerminator=*/false)))
      return error;
  return llvm::Error::success();
}

FailureOr<Executable> gk::loadExecutable(ModuleOp lowered, const Machine &machine,
                                         const LoadOptions &options) {
  return loadExecutable([&] { return lowered; }, machine, options);
}

FailureOr<Executable> gk::loadExecutable(function_ref<ModuleOp()> lower, const Machine &machine,
                                         const LoadOptions &options, OnProgress onProgress) {
  std::future<BackEnd> starting = std::async([&] { return BackEnd(machine); });
  ModuleOp lowered = lower();
  if (!lowered)
    return failure();
  auto report = [&](llvm::Error error) {
    return emitError(lowered.getLoc(), llvm::toString(std::move(error)));
  };
  if (llvm::Error error = machine.checkRunsOnHost())
    return report(std::move(error));
  FailureOr<LoweredFunction> function = LoweredFunction::find(lowered, options.function);
  if (failed(function))
    return failure();

  auto [target, jit, whyNoJit] = starting.get();
  if (!jit)
    return report(llvm::createStringError(whyNoJit));
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> module = translateToLLVM(lowered, *target, context);
  if (!module)
    return failure();
  EntryPoints entries = renameFunctions(*module, *function);
  std::string shapesSymbol = entries.shapes->getName().str();
  std::string runSymbol = entries.run->getName().str();

  auto loaded = std::make_shared<gk::detail::LoadedFunction>();
  loaded->function = std::move(*function);
  for (ArrayRef<char> constant : loaded->function.constants)
    loaded->constants.push_back(constant.data());
  loaded->jit = std::move(jit);
  if (llvm::Error error =
          link(*loaded->jit, emitObjects(*module, *target, machine, onProgress), options))
    return report(std::move(error));
  // Linking happens at the first lookup, and only the session hears which symbols are missing.
  llvm::Error causes = llvm::Error::success();
  orc::ExecutionSession &session = loaded->jit->getExecutionSession();
  auto record = [&](llvm::Error error) {
    causes = joinErrors(std::move(causes), std::move(error));
  };
  session.setErrorReporter(record);
  orc::ExecutorAddr shapes, run;
  record(loaded->jit->lookup(shapesSymbol).moveInto(shapes));
  if (shapes)
    record(loaded->jit->lookup(runSymbol).moveInto(run));
  session.setErrorReporter(llvm::consumeError);
  if (causes)
    return report(std::move(causes));
  loaded->shapes = shapes.toPtr<GkShapesFunction>();
  loaded->run = run.toPtr<GkRunFunction>();
  return Executable(std::move(loaded));
}
