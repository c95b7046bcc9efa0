// Applies --input, --dim and --seed.

#include "Inputs.h"

#include "Common/Values.h"
#include "Compile/Steps.h"
#include "Flags.h"
#include "Footprint.h"
#include "Runtime/Npy.h"
#include "gk/Dialect/Ops.h"

#include "llvm/Support/xxhash.h"

using llvm::Twine;

namespace gk::tool {

/// The files that were read for `getOnnxOptions`, by their --input. A pipe reads only once.
static std::map<std::string, Array> earlyInputs;

static std::map<std::string, OnnxOptions::Input> describeInputs(llvm::ArrayRef<std::string> names) {
  std::map<std::string, OnnxOptions::Input> inputs;
  for (const std::string &text : flags::inputs) {
    auto [index, path] = parseBinding(flags::inputs, text, names, "input");
    const Array &array = earlyInputs.emplace(text, readNpy(path)).first->second;
    llvm::ArrayRef bytes(static_cast<const char *>(array.data()), array.bytes());
    inputs[names[index]] = {llvm::to_vector(array.shape()), bytes};
  }
  return inputs;
}

OnnxOptions getOnnxOptions() {
  if (!isOnnxFile(getFile()))
    return {};
  return {{flags::dims.begin(), flags::dims.end()}, describeInputs};
}

/// The inputs, with the dynamic sizes that --dim gives.
static std::vector<Parameter> applyDims(std::vector<Parameter> inputs) {
  std::vector<std::string> names;
  std::vector<int64_t *> sizes;
  for (Parameter &input : inputs)
    for (auto [axis, size] : llvm::enumerate(input.shape))
      if (size < 0) {
        names.push_back(input.name + "." + std::to_string(axis));
        sizes.push_back(&size);
      }
  for (const std::string &text : flags::dims) {
    Binding dim = parseBinding(flags::dims, text, names, "dynamic size");
    if (*sizes[dim.index] >= 0)
      fail("--dim gives '" + names[dim.index] + "' twice");
    if (llvm::StringRef(dim.value).getAsInteger(10, *sizes[dim.index]) || *sizes[dim.index] < 0)
      fail("--dim " + text + ": expected a size from 0 to 2^63 - 1");
  }
  return inputs;
}

static std::vector<std::optional<Array>> readGivenInputs(llvm::ArrayRef<Parameter> parameters) {
  auto names = llvm::map_to_vector(parameters, [](const Parameter &input) { return input.name; });
  std::vector<std::optional<Array>> arrays(parameters.size());
  for (const std::string &text : flags::inputs) {
    auto [index, path] = parseBinding(flags::inputs, text, names, "input");
    if (arrays[index])
      fail("--input gives '" + names[index] + "' twice");
    auto early = earlyInputs.extract(text);
    Array array = early ? std::move(early.mapped()) : readNpy(path);
    if (auto mismatch = parameters[index].findMismatch(array.dtype(), array.shape()))
      fail(path + ": " + *mismatch);
    bool isGuarded = flags::getPlacement() == Array::Placement::Guarded;
    arrays[index] = isGuarded ? array.clone(flags::getPlacement()) : std::move(array);
  }
  return arrays;
}

Inputs::Inputs(const Model &model) : model(model) {
  const Signature &signature = model.signature;
  std::vector<Parameter> parameters =
      isOnnxFile(getFile()) ? signature.inputs : applyDims(signature.inputs);
  checkFootprint(model, parameters, signature.outputs);
  std::vector<std::optional<Array>> given = readGivenInputs(parameters);
  for (auto [array, input] : llvm::zip_equal(given, parameters)) {
    if (!array && !flags::inputs.empty() && flags::seed.getNumOccurrences() == 0)
      fail("input '" + input.name +
           "' is missing: give it with --input, or pass --seed to make "
           "the missing inputs random");
    randomness.push_back(!array);
    llvm::replace(input.shape, int64_t{-1}, flags::dynamicSize.getValue());
    try {
      arrays.push_back(array ? std::move(*array)
                             : Array(input.dtype, input.shape, flags::getPlacement()));
    } catch (const RuntimeError &error) {
      fail("input '" + input.name + "': " + error.what());
    }
    input.shape = arrays.back().shape();
  }
  checkFootprint(model, parameters, signature.outputs);
}

bool Inputs::hasRandom(bool (*isWanted)(DType)) const {
  return llvm::any_of(llvm::seq(arrays.size()), [&](size_t index) {
    return isRandom(index) && isWanted(arrays[index].dtype());
  });
}

void Inputs::fillOne(size_t index, uint64_t integerCount) {
  // An input's values depend on its name, and not on which others are random.
  uint64_t seed = flags::seed ^ llvm::xxh3_64bits(model.signature.inputs[index].name);
  fillRandomly(arrays[index], seed, integerCount, lowestInteger);
}

void Inputs::fillSizes(const Signature &compiled) {
  for (auto [index, input] : llvm::enumerate(compiled.inputs))
    if (isRandom(index) && input.holdsSizes)
      fillOne(index, defaultIntegerCount);
}

void Inputs::fill(Runner run) {
  for (size_t index = 0; index < arrays.size(); ++index)
    if (isRandom(index))
      fillOne(index, defaultIntegerCount);
  auto stop = [](CheckIndexOp) { return mlir::WalkResult::interrupt(); };
  if (hasRandom(isInteger) && (model.saved || model.getEntry().walk(stop).wasInterrupted()))
    narrowIntegers(run);
}

// Any arithmetic may lie between an input and an index, so this tries calls.
void Inputs::narrowIntegers(Runner run) {
  mlir::ScopedDiagnosticHandler silence(model.getEntry().getContext(), [](mlir::Diagnostic &) {});
  auto works = [&] { return mlir::succeeded(run(arrays)); };
  if (works())
    return;
  auto integers = llvm::filter_to_vector(llvm::seq(arrays.size()), [&](size_t index) {
    return isRandom(index) && isInteger(arrays[index].dtype());
  });
  auto worksWithAll = [&](uint64_t number) {
    lowestInteger = number;
    for (size_t index : integers)
      fillOne(index, 1);
    return works();
  };
  // Zeros suit any index, and ones any divisor. If both fail, the fault is another input's, and the
  // real call reports it.
  if (!worksWithAll(0) && !worksWithAll(1))
    return;
  for (size_t index : integers) {
    uint64_t count = defaultIntegerCount;
    do
      fillOne(index, count);
    while (count-- > 1 && !works());
  }
}

std::vector<Array> cloneAll(llvm::ArrayRef<Array> arrays) {
  std::vector<Array> copies;
  for (const Array &array : arrays)
    copies.push_back(array.clone(flags::getPlacement()));
  return copies;
}

} // namespace gk::tool
