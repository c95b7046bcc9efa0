// Applies --bench.

#include "Bench.h"

#include "Flags.h"
#include "Inputs.h"

namespace gk::tool {

/// Long enough for the threads to start and to reach their cores.
constexpr double warmUpMicroseconds = 50'000;
constexpr double benchMicroseconds = 250'000;
constexpr size_t leastSamples = 7;
/// Quicker calls are timed in batches, since reading the clock takes tens of nanoseconds.
constexpr double sampleMicroseconds = 4;
/// Updates in place may drift to infinities or denormals. Resetting them disturbs the caches, but
/// too seldom to move the median.
constexpr size_t samplesBetweenResets = 16;

Timing timeCalls(Call &call, const Signature &signature, llvm::ArrayRef<Array> originals) {
  auto reset = [&] {
    for (auto [index, output] : llvm::enumerate(signature.outputs))
      if (output.overwrites)
        std::memcpy(call.getOutput(index).data(), originals[*output.overwrites].data(),
                    call.getOutput(index).bytes());
  };
  // An index that counts up in place leaves its range, and a size that does so changes the work.
  // Then every call starts afresh.
  bool isFragile = llvm::any_of(signature.outputs, [&](const Parameter &output) {
    return output.overwrites && signature.inputs[*output.overwrites].holdsSizes;
  });
  auto callOnce = [&] {
    if (!llvm::errorToBool(call.run()))
      return true;
    isFragile = true;
    reset();
    require(call.run());
    return false;
  };
  int64_t warmUpCalls = 0;
  for (auto start = Clock::now(); getMicrosecondsSince(start) < warmUpMicroseconds; ++warmUpCalls) {
    if (isFragile)
      reset();
    callOnce();
  }
  auto batch = 1 + static_cast<int64_t>(sampleMicroseconds * warmUpCalls / warmUpMicroseconds);

  std::vector<double> samples;
  auto first = Clock::now();
  while (samples.size() < leastSamples || getMicrosecondsSince(first) < benchMicroseconds) {
    if (isFragile)
      batch = 1;
    if (isFragile || samples.size() % samplesBetweenResets == 0)
      reset();
    auto start = Clock::now();
    int64_t done = 0;
    while (done < batch && callOnce())
      ++done;
    if (done == batch)
      samples.push_back(getMicrosecondsSince(start) / batch);
  }
  return {getMedian(samples), std::ranges::min(samples), std::ssize(samples) * batch};
}

namespace {
/// The hook takes no closure.
struct {
  std::vector<std::vector<double>> samples;
  size_t running = SIZE_MAX;
  Clock::time_point start;
} kernelTimes;
} // namespace

static void onKernel(int64_t kernel) {
  if (kernelTimes.running < kernelTimes.samples.size())
    kernelTimes.samples[kernelTimes.running].push_back(getMicrosecondsSince(kernelTimes.start));
  kernelTimes.running = kernel;
  kernelTimes.start = Clock::now();
}

std::vector<KernelTime> timeKernels(const Model &model, llvm::ArrayRef<Array> originals) {
  PipelineOptions options = model.options;
  options.lower.kernelHook = "gk_on_kernel";
  Executable executable = require(
      compile(*model.copySource(), options,
              {.symbols = {{options.lower.kernelHook, reinterpret_cast<void *>(onKernel)}}}));
  std::vector<Array> inputs = cloneAll(originals);
  Call call = require(Call::prepare(executable, inputs, makeContext(flags::getThreadCount())));
  kernelTimes.samples.resize(executable.getKernels().size());
  timeCalls(call, executable.getSignature(), originals);
  std::vector<KernelTime> medians;
  medians.reserve(kernelTimes.samples.size());
  for (const std::vector<double> &samples : kernelTimes.samples)
    medians.push_back({samples.empty() ? 0 : getMedian(samples)});
  return medians;
}

int64_t countLaunches(const Model &model, mlir::ModuleOp fused, llvm::ArrayRef<Array> originals) {
  static int64_t hookCalls;
  void (*count)(int64_t) = [](int64_t) { ++hookCalls; };
  PipelineOptions options = model.options;
  options.lower.kernelHook = "gk_on_kernel";
  require(runPipeline(fused, options, PipelineStage::Lower));
  Executable executable = require(
      loadExecutable(fused, model.machine,
                     {.symbols = {{options.lower.kernelHook, reinterpret_cast<void *>(count)}}}));
  std::vector<Array> inputs = cloneAll(originals);
  require(require(Call::prepare(executable, inputs, makeContext(flags::getThreadCount()))).run());
  // The last marks the end.
  return hookCalls - 1;
}

} // namespace gk::tool
