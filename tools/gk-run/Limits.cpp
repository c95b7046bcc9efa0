// Two small graphs measure the machine, with the code and the threads that the model has.

#include "Limits.h"

#include "Common/Clock.h"
#include "Common/Tool.h"
#include "Flags.h"
#include "gk/Engine/Call.h"

#include "mlir/Parser/Parser.h"

#include <map>

using namespace mlir;

namespace gk::tool {

/// Each thread's share of either stays in its second-level cache.
constexpr StringLiteral productText = R"(
func.func @product(%a: tensor<?x512xf32>) -> tensor<?x64xf32> {
  %b = gk.iota axis 0 : tensor<512x64xf32>
  %y = gk.matmul %a, %b : tensor<?x512xf32>, tensor<512x64xf32> -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
})";
constexpr StringLiteral sumText = R"(
func.func @sum(%x: tensor<?x512xf32>) -> tensor<?x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<?x512xf32> -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
})";
constexpr int64_t rowLength = 512, productColumns = 64, productRows = 192;

static Executable compileProbe(StringRef text, const Model &model) {
  Module module = parseSourceString<ModuleOp>(text, model.getSource().getContext());
  return require(compile(*module, {.lower = model.options.lower}));
}

/// The shortest call on so many rows, in microseconds.
static double timeProbe(const Executable &probe, int64_t rows) {
  constexpr double microseconds = 10'000;
  constexpr int leastCalls = 3;
  std::vector<Array> inputs;
  std::ranges::fill(inputs.emplace_back(Array(DType::F32, {rows, rowLength})).elements<float>(), 1);
  Call call = require(Call::prepare(probe, inputs, makeContext(flags::getThreadCount())));
  double least = INFINITY;
  auto first = Clock::now();
  for (int calls = 0; calls < leastCalls || getMicrosecondsSince(first) < microseconds; ++calls) {
    auto start = Clock::now();
    require(call.run());
    least = std::min(least, getMicrosecondsSince(start));
  }
  return least;
}

void measureLimits(const Model &model, ArrayRef<KernelReport> kernels,
                   MutableArrayRef<KernelTime> times) {
  int64_t rows = productRows * flags::getThreadCount();
  double perOperation = timeProbe(compileProbe(productText, model), rows) /
                        static_cast<double>(2 * rows * rowLength * productColumns);

  Executable sum = compileProbe(sumText, model);
  std::map<int64_t, double> known;
  // How long a byte takes to read depends on the cache that holds so many.
  auto perByte = [&](int64_t among) {
    constexpr int64_t fewest = 512 << 10, most = 512 << 20;
    auto bytes = static_cast<int64_t>(std::bit_floor<uint64_t>(std::clamp(among, fewest, most)));
    auto [entry, isNew] = known.try_emplace(bytes);
    if (isNew)
      entry->second = timeProbe(sum, bytes / rowLength / getByteWidth(DType::F32)) / bytes;
    return entry->second;
  };
  int64_t allConstants = 0;
  for (const KernelReport &kernel : kernels)
    allConstants += kernel.constantBytes;
  for (auto [kernel, time] : llvm::zip_equal(kernels, times)) {
    if (!kernel.bytes || !kernel.operations)
      continue;
    int64_t others = *kernel.bytes - kernel.constantBytes;
    time.limit = std::max(*kernel.operations * perOperation,
                          kernel.constantBytes * perByte(allConstants) + others * perByte(others));
  }
}

} // namespace gk::tool
