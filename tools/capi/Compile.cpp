// The C API: compiling a model, by way of the cache.

#include "Common/Progress.h"
#include "Compile/Steps.h"
#include "Engine/Load.h"
#include "Key.h"
#include "Runtime/Cache.h"
#include "Source.h"

using namespace mlir;
using namespace gk;
using namespace gk::capi;

static FailureOr<Executable> generate(Source &source, const Machine &machine, ShowProgress shows) {
  tool::Progress progress(/*isWanted=*/shows == ShowProgress::OnTerminal);
  OwningOpRef<ModuleOp> copy;
  auto lower = [&]() -> ModuleOp {
    using enum PipelineStage;
    if (failed(progress.during("graphkernel: expanding", [&] { return source.expand(); })))
      return nullptr;
    copy = source.expanded->clone();
    auto runRest = [&] { return runPipeline(*copy, source.options, Fuse, Lower); };
    return succeeded(progress.during("graphkernel: lowering", runRest)) ? *copy : nullptr;
  };
  auto count = [&](int64_t done, int64_t total) { progress.count(done, total); };
  return progress.during("graphkernel: generating machine code",
                         [&] { return loadExecutable(lower, machine, {}, count); });
}

static std::shared_ptr<const LoadedModel> findOrGenerate(Source &source, ShowProgress shows) {
  const PipelineOptions &options = source.options;
  llvm::Expected<Machine> machine = Machine::get(options.lower.cpu, options.lower.triple);
  if (!machine) {
    emitError(UnknownLoc::get(source.module->getContext()), llvm::toString(machine.takeError()));
    return nullptr;
  }
  // What a profile or a library says shows only in the expanded graph.
  bool readsFiles = options.expand.target != "cpu" || !options.expand.libraries.empty();
  if (failed(readSignature(*source.module->getOps<func::FuncOp>().begin())) ||
      (readsFiles && failed(source.expand())))
    return nullptr;
  std::optional<Cache> cache = Cache::open();
  std::optional<std::string> key;
  if (cache)
    key = makeCacheKey(readsFiles ? *source.expanded : *source.module, options, *machine);
  if (std::shared_ptr<const LoadedModel> found = cache && key ? cache->find(*key) : nullptr)
    return found;
  FailureOr<Executable> executable = generate(source, *machine, shows);
  if (failed(executable))
    return nullptr;
  if (cache && key)
    cache->store(*key, executable->getLoaded()->compiled);
  return executable->getLoaded();
}

std::unique_ptr<GkModel> capi::compileModel(Source source, ShowProgress shows) {
  std::shared_ptr<const LoadedModel> loaded;
  source.context->use([&](MLIRContext &) {
    loaded = findOrGenerate(source, shows);
    return success(loaded != nullptr);
  });
  auto kept = std::make_shared<Source>(std::move(source));
  // Code from the cache has its own weights.
  bool isNeeded = !kept->options.lower.releaseWeights || kept->expanded;
  return std::make_unique<GkModel>(loaded, kept->threads, isNeeded ? kept : nullptr);
}

static GkError *compileInto(GkModel **model, const char *name, const char *const *options,
                            capi::Reader read) {
  return makeModel(model, name, [&] {
    return compileModel(readSource(std::make_shared<Context>(name), options, read));
  });
}

GkError *gkCompileFile(const char *path, const char *const *options, GkModel **model) {
  return compileInto(model, path, options, [&](MLIRContext &context, const OnnxOptions &onnx) {
    return readModule(path, context, onnx);
  });
}

GkError *gkCompileMemory(const void *data, size_t size, const char *name,
                         const char *const *options, GkModel **model) {
  return compileInto(model, name, options, [&](MLIRContext &context, const OnnxOptions &onnx) {
    if (!data && size > 0)
      fail("the data is null");
    StringRef contents(data ? static_cast<const char *>(data) : "", size);
    return readModule(llvm::MemoryBufferRef(contents, name), context, onnx);
  });
}
