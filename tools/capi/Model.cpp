// The C API: errors, and compiling a model.

#include "Model.h"

#include "Compile/Steps.h"
#include "Formats.h"
#include "gk/Runtime/Threads.h"

using namespace mlir;
using namespace gk;
using namespace gk::capi;

struct GkError {
  int32_t status;
  std::string message;
};

// Its message is short enough to need no memory.
static GkError outOfMemory{GK_ARGUMENT_ERROR, "out of memory"};

GkError *capi::makeError(const char *message, int32_t status) noexcept {
  try {
    return new GkError{status, message};
  } catch (const std::bad_alloc &) {
    return &outOfMemory;
  }
}

const char *gkErrorMessage(const GkError *error) { return error ? error->message.c_str() : ""; }

int32_t gkErrorStatus(const GkError *error) { return error ? error->status : GK_OK; }

void gkFreeError(GkError *error) {
  if (error != &outOfMemory)
    delete error;
}

DLDataType capi::toDLPack(DType type) {
  uint8_t code = kDLComplex;
  if (type == DType::Bool)
    code = GK_DL_BOOL;
  else if (type <= DType::I64)
    code = kDLInt;
  else if (type <= DType::U64)
    code = kDLUInt;
  else if (type <= DType::F64)
    code = type == DType::BF16 ? kDLBfloat : kDLFloat;
  return {code, static_cast<uint8_t>(8 * getByteWidth(type)), 1};
}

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
  static int readNumber(StringRef option, int lowest, int highest) {
    int result = 0;
    if (option.split('=').second.getAsInteger(10, result) || result < lowest || result > highest)
      fail("option '" + option + "' needs a value from " + Twine(lowest) + " to " + Twine(highest));
    return result;
  }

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

static std::vector<GkParameter> describe(ArrayRef<Parameter> parameters) {
  std::vector<GkParameter> result;
  for (const Parameter &parameter : parameters)
    result.push_back({parameter.name.c_str(), toDLPack(parameter.dtype),
                      static_cast<int32_t>(parameter.shape.size()), parameter.shape.data(),
                      parameter.overwrites ? static_cast<int32_t>(*parameter.overwrites) : -1,
                      parameter.isLate});
  return result;
}

Context::Context(StringRef file) : file(file) {
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
}

void Context::use(function_ref<LogicalResult(MLIRContext &)> work) {
  std::lock_guard lock(mutex);
  std::string diagnostics;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    diagnostics += formatDiagnostic(diagnostic, file);
    return success();
  });
  if (failed(work(context)))
    fail(StringRef(diagnostics).rtrim());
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

std::unique_ptr<GkModel> capi::compileModel(Source source) {
  auto model = std::make_unique<GkModel>();
  model->context = std::move(source.context);
  model->source = std::move(source.module);
  model->options = std::move(source.options);
  model->context->use([&](MLIRContext &) {
    OwningOpRef<ModuleOp> copy = model->source->clone();
    model->executable = compileAndKeep(*copy, model->options, model->expanded);
    return success(model->executable.has_value());
  });
  model->threads = makeContext(source.threads);
  model->inputs = describe(model->executable->getSignature().inputs);
  model->outputs = describe(model->executable->getSignature().outputs);
  return model;
}

static GkError *compileInto(GkModel **model, const char *name, const char *const *options,
                            capi::Reader read) {
  return catchErrors([&] {
    if (model)
      *model = nullptr;
    if (!name || !model)
      fail("the file's name and the pointer to the model must not be null");
    *model = compileModel(readSource(std::make_shared<Context>(name), options, read)).release();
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

void gkFreeModel(GkModel *model) { delete model; }

size_t gkCountInputs(const GkModel *model) { return model ? model->inputs.size() : 0; }
size_t gkCountOutputs(const GkModel *model) { return model ? model->outputs.size() : 0; }

const GkParameter *gkGetInput(const GkModel *model, size_t index) {
  return index < gkCountInputs(model) ? &model->inputs[index] : nullptr;
}

const GkParameter *gkGetOutput(const GkModel *model, size_t index) {
  return index < gkCountOutputs(model) ? &model->outputs[index] : nullptr;
}

void gkSetParallelFor(GkModel *model, GkParallelFor parallelFor, void *pool) {
  if (model)
    model->threads = {.parallelFor = parallelFor, .pool = pool};
}
