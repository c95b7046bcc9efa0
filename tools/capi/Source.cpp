// The C API: options, and reading a graph.

#include "Source.h"

#include "Compile/Steps.h"
#include "Formats.h"
#include "gk/Runtime/Threads.h"

#include "llvm/ADT/ScopeExit.h"

#include <cfenv>

using namespace mlir;
using namespace gk;
using namespace gk::capi;

namespace {

class Settings {
public:
  Settings() {
    bind("entry", entry);
    bind("dim", onnx.dims);
    bind("override", onnx.overrides);
    bind("overwrite", onnx.overwrites);
    setters["threads"] = [this](StringRef option) {
      threads = readNumber(option, 1, maxThreadCount);
    };
    forEachOption(pipeline, Audience::Libraries, [&](const OptionInfo &info, auto &field) {
      bind(getFlagName(info, field), field);
    });
  }

  void set(StringRef option) {
    std::string key = option.split('=').first.str();
    if (!setters.contains(key))
      fail("unknown option '" + key + "': expected one of " +
           llvm::join(llvm::make_first_range(setters), ", "));
    setters[key](option);
  }

  PipelineOptions pipeline;
  std::string entry;
  OnnxOptions onnx;
  int threads = getDefaultThreadCount();

private:
  template <typename Field>
  void bind(const std::string &key, Field &field) {
    setters[key] = [=, &field](StringRef option) {
      if constexpr (std::is_same_v<Field, bool>)
        field = (readNumber(option, 0, 1) == 1) != key.starts_with("no-");
      else if constexpr (std::is_integral_v<Field>)
        field = readNumber(option, 0, std::numeric_limits<int>::max());
      else if constexpr (std::is_same_v<Field, std::string>)
        field = option.split('=').second;
      else
        field.push_back(option.split('=').second.str());
    };
  }

  /// Each takes the whole "KEY=VALUE".
  std::map<std::string, std::function<void(StringRef)>> setters;
};

} // namespace

Context::Context(StringRef file) : file(file) {
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}

void Context::use(function_ref<LogicalResult(MLIRContext &)> work) {
  std::lock_guard lock(mutex);
  // A caller may flush denormals, which must not reach the constants that are computed and cached.
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  llvm::scope_exit restore([&] { std::fesetenv(&callers); });
  std::string diagnostics;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    diagnostics += formatDiagnostic(diagnostic, file);
    return success();
  });
  if (failed(work(context)))
    fail(StringRef(diagnostics).rtrim().str());
}

Source capi::readSource(std::shared_ptr<Context> context, const char *const *options, Reader read) {
  Settings settings;
  for (const char *const *option = options; option && *option; ++option)
    settings.set(*option);
  llvm::append_range(settings.onnx.libraries, listLibraries(settings.pipeline.expand));

  Source source{std::move(context), nullptr, settings.pipeline, settings.threads};
  source.context->use([&](MLIRContext &ir) {
    source.module = read(ir, settings.onnx);
    return success(source.module && succeeded(selectEntry(*source.module, settings.entry)));
  });
  return source;
}

LogicalResult Source::expand() {
  if (expanded)
    return success();
  OwningOpRef<ModuleOp> copy = module->clone();
  if (failed(runPipeline(*copy, keepIndexChecks(options), PipelineStage::Expand,
                         PipelineStage::Expand)))
    return failure();
  expanded = std::move(copy);
  return success();
}
