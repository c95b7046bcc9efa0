// The C API: errors, a model's parameters, and saved models.

#include "Model.h"

#include "Runtime/ModelFile.h"
#include "gk/Runtime/Threads.h"

#include <charconv>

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

int capi::readNumber(std::string_view option, int lowest, int highest) {
  std::string text(option.substr(option.find('=') + 1));
  int number = 0;
  const char *end = text.data() + text.size();
  if (auto [rest, error] = std::from_chars(text.data(), end, number);
      error != std::errc() || rest != end || number < lowest || number > highest)
    fail("option '" + std::string(option) + "' needs a value from " + std::to_string(lowest) +
         " to " + std::to_string(highest));
  return number;
}

static std::vector<GkParameter> describe(const std::vector<Parameter> &parameters) {
  std::vector<GkParameter> result;
  result.reserve(parameters.size());
  for (const Parameter &parameter : parameters)
    result.push_back({parameter.name.c_str(), toDLPack(parameter.dtype),
                      static_cast<int32_t>(parameter.shape.size()), parameter.shape.data(),
                      parameter.overwrites ? static_cast<int32_t>(*parameter.overwrites) : -1,
                      parameter.isLate});
  return result;
}

GkModel::GkModel(std::shared_ptr<const LoadedModel> code, int threadCount,
                 std::shared_ptr<Source> source)
    : source(std::move(source)), loaded(std::move(code)), threads(makeContext(threadCount)),
      inputs(describe(loaded->compiled.signature.inputs)),
      outputs(describe(loaded->compiled.signature.outputs)) {}

GkError *gkLoadModel(const char *path, const char *const *options, GkModel **model) {
  return makeModel(model, path, [&] {
    int threads = getDefaultThreadCount();
    for (const char *const *option = options; option && *option; ++option) {
      if (!std::string_view(*option).starts_with("threads="))
        fail("option '" + std::string(*option) +
             "' does not apply to a saved model: expected threads");
      threads = readNumber(*option, 1, maxThreadCount);
    }
    return std::make_unique<GkModel>(loadSavedModel(path), threads);
  });
}

GkError *gkSaveModel(const GkModel *model, const char *path) {
  return catchErrors([&] {
    const CompiledModel &compiled = dereference(model).loaded->compiled;
    if (!path)
      fail("the file's name must not be null");
    OutputFile file(path);
    writeSavedModel(compiled, file);
    file.commit();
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
