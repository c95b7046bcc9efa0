// Times a file's @static and @dynamic in turns of a millisecond, on the same buffers. From one
// process to the next, a time varies by more than the two differ.

#include "Common/Clock.h"
#include "Common/Tool.h"
#include "Common/Values.h"
#include "gk/Passes/Compile.h"

#include "llvm/Support/JSON.h"

using namespace gk;
using namespace gk::tool;
namespace cl = llvm::cl;

constexpr double turnMicroseconds = 1'000;
constexpr double warmUpMicroseconds = 50'000;
constexpr double benchMicroseconds = 250'000;

// Other libraries have taken --cpu and --threads.
static cl::opt<std::string> cpu("processor", cl::cat(getCategory()));
static cl::opt<int> threads("cores", cl::init(1), cl::cat(getCategory()));

namespace {
struct Buffers {
  explicit Buffers(llvm::ArrayRef<Parameter> parameters) {
    arrays.reserve(parameters.size());
    for (const Parameter &parameter : parameters) {
      Array &array = arrays.emplace_back(parameter.dtype, parameter.shape);
      fillRandomly(array, arrays.size());
      views.push_back({array.data(), const_cast<int64_t *>(array.shape().data())});
    }
  }

  std::vector<Array> arrays;
  std::vector<GkBuffer> views;
};
} // namespace

static void run() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::OwningOpRef<mlir::ModuleOp> source = readModule(getFile(), context);
  require(mlir::success(source.get()));
  auto load = [&](const char *name) {
    mlir::OwningOpRef<mlir::ModuleOp> module = source->clone();
    return require(compile(*module, {.lower = {.cpu = cpu}}, {.function = name}));
  };
  Executable fixed = load("static"), dynamic = load("dynamic");

  Buffers inputs(fixed.getSignature().inputs), outputs(fixed.getSignature().outputs);
  int64_t fixedBytes = 0, dynamicBytes = 0;
  require(fixed.inferShapes(inputs.views.data(), outputs.views.data(), fixedBytes));
  require(dynamic.inferShapes(inputs.views.data(), outputs.views.data(), dynamicBytes));
  Array workspace(DType::U8, {std::max(fixedBytes, dynamicBytes)});

  GkContext pool = makeContext(threads);
  auto timeCall = [&](const Executable &executable, double microseconds) {
    auto start = Clock::now();
    int64_t calls = 0;
    // Reading the clock takes tens of nanoseconds, so the batches grow.
    for (int64_t batch = 1; getMicrosecondsSince(start) < microseconds; batch += 1 + calls / 8)
      for (int64_t end = calls + batch; calls < end; ++calls)
        require(executable.run(pool, inputs.views.data(), outputs.views.data(), workspace.data()));
    return getMicrosecondsSince(start) / static_cast<double>(calls);
  };

  timeCall(fixed, warmUpMicroseconds / 2);
  timeCall(dynamic, warmUpMicroseconds / 2);
  std::vector<double> fixedTimes, dynamicTimes;
  for (auto start = Clock::now(); getMicrosecondsSince(start) < benchMicroseconds;) {
    fixedTimes.push_back(timeCall(fixed, turnMicroseconds));
    dynamicTimes.push_back(timeCall(dynamic, turnMicroseconds));
  }
  llvm::outs() << llvm::json::Array{getMedian(fixedTimes), getMedian(dynamicTimes)} << '\n';
}

int main(int argc, char **argv) {
  return runTool(argc, argv, "A part of gk-bench --dynamic\n", run);
}
