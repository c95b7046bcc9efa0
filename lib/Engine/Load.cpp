// Takes a lowered function through LLVM and the linker to the runtime.

#include "Load.h"

#include "Link.h"
#include "Runtime/LoadedModel.h"
#include "Runtime/Pages.h"
#include "SplitCodegen.h"

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <future>

using namespace mlir;
using namespace gk;

/// The target builds its tables when it first sees a function, and keeps them.
static std::unique_ptr<llvm::TargetMachine> startTarget(const Machine &machine) {
  std::unique_ptr<llvm::TargetMachine> target = machine.createTargetMachine();
  llvm::LLVMContext context;
  llvm::Module module("", context);
  target->getSubtargetImpl(
      *llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
                              llvm::Function::ExternalLinkage, "", module));
  return target;
}

FailureOr<CompiledModel> gk::generateModel(function_ref<ModuleOp()> lower, const Machine &machine,
                                           StringRef name, OnProgress onProgress) {
  auto starting = std::async([&] { return startTarget(machine); });
  ModuleOp lowered = lower();
  if (!lowered)
    return failure();
  FailureOr<LoweredFunction> function = LoweredFunction::find(lowered, name);
  if (failed(function))
    return failure();
  std::unique_ptr<llvm::TargetMachine> target = starting.get();
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> module = translateToLLVM(lowered, *target, context);
  if (!module)
    return failure();
  EntryPoints entries = renameFunctions(*module, *function);
  std::string shapes = entries.shapes->getName().str(), run = entries.run->getName().str();
  llvm::Expected<CodeImage> code =
      linkImage(emitObjects(*module, *target, machine, onProgress), shapes, run);
  if (!code)
    return emitError(lowered.getLoc(), llvm::toString(code.takeError()));
  return CompiledModel{std::move(function->signature),
                       std::move(function->kernels),
                       function->allocates,
                       machine.getProcessor(),
                       std::move(*code),
                       {function->constants.begin(), function->constants.end()},
                       std::make_shared<std::vector<Array>>(std::move(function->unpacked))};
}

FailureOr<Executable> gk::loadExecutable(ModuleOp lowered, const Machine &machine,
                                         const LoadOptions &options) {
  return loadExecutable([&] { return lowered; }, machine, options);
}

FailureOr<Executable> gk::loadExecutable(function_ref<ModuleOp()> lower, const Machine &machine,
                                         const LoadOptions &options, OnProgress onProgress) {
  ModuleOp lowered;
  auto lowerForHost = [&]() -> ModuleOp {
    lowered = lower();
    llvm::Error error = lowered ? machine.checkRunsOnHost() : llvm::Error::success();
    if (!error)
      return lowered;
    emitError(lowered.getLoc(), llvm::toString(std::move(error)));
    return nullptr;
  };
  FailureOr<CompiledModel> model =
      generateModel(lowerForHost, machine, options.function, onProgress);
  if (failed(model))
    return failure();
  // LLVM's threads leave tens of MB in malloc's arenas, on top of which the call would allocate.
  if (model->kernels.size() >= 8)
    dropFreedPages();
  try {
    return Executable(std::make_shared<LoadedModel>(std::move(*model), options.symbols));
  } catch (const RuntimeError &error) {
    return emitError(lowered.getLoc(), error.what());
  }
}
