// Shares functions out by size. An LLVM context serves one thread, so they travel as bitcode.
// llvm::splitCodeGen would hide the symbols that objects share, which assumes that they are linked
// as one.

#include "SplitCodegen.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace gk {

/// A smaller share would not repay the bitcode and a target machine of its own.
constexpr int64_t leastInstructionsPerPart = 2000;

namespace {
struct Part {
  /// Positions in the module's list of functions.
  llvm::DenseSet<size_t> functions;
  int64_t instructions = 0;
};
} // namespace

/// Gives the largest function left to the part that has least.
static std::vector<Part> divide(const Module &module) {
  std::vector<std::pair<int64_t, size_t>> sizes;
  int64_t total = 0;
  for (auto [index, function] : enumerate(module))
    if (!function.isDeclaration())
      total += sizes.emplace_back(function.getInstructionCount(), index).first;
  std::ranges::sort(sizes, std::greater());
  // No division ends sooner than the largest function does.
  int64_t share = std::max(sizes.front().first, leastInstructionsPerPart);
  int64_t useful = 1 + (total - leastInstructionsPerPart) / share;
  std::vector<Part> parts(
      std::clamp<int64_t>(useful, 1, hardware_concurrency().compute_thread_count()));
  for (auto [instructions, index] : sizes) {
    Part &lightest = *std::ranges::min_element(parts, {}, &Part::instructions);
    lightest.functions.insert(index);
    lightest.instructions += instructions;
  }
  return parts;
}

static SmallString<0> emitPart(Module &module, const Part &part, TargetMachine &target,
                               OnProgress onProgress) {
  for (auto [index, function] : enumerate(module))
    if (!part.functions.contains(index))
      function.deleteBody();
  cantFail(module.materializeAll());
  return emitCode(module, target, CodeFormat::Object, onProgress);
}

std::vector<SmallString<0>> emitObjects(Module &module, TargetMachine &target,
                                        const Machine &machine, OnProgress onProgress) {
  std::vector<Part> parts = divide(module);
  if (parts.size() == 1)
    return {emitCode(module, target, CodeFormat::Object, onProgress)};

  // Each part keeps its own copy of the private constants, which are only messages.
  for (Function &function : module) {
    function.setLinkage(GlobalValue::ExternalLinkage);
    function.setDSOLocal(false);
  }
  SmallString<0> bitcode;
  raw_svector_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);

  std::atomic<int64_t> done = 0;
  auto countOne = [&, total = countDefinedFunctions(module)](int64_t, int64_t) {
    if (onProgress)
      onProgress(++done, total);
  };
  std::vector<SmallString<0>> objects(parts.size());
  DefaultThreadPool pool;
  for (size_t index = 1; index < parts.size(); ++index)
    pool.async([&, index] {
      LLVMContext context;
      auto copy = cantFail(getLazyBitcodeModule(MemoryBufferRef(bitcode, "gk"), context));
      objects[index] = emitPart(*copy, parts[index], *machine.createTargetMachine(), countOne);
    });
  objects.front() = emitPart(module, parts.front(), target, countOne);
  pool.wait();
  return objects;
}

} // namespace gk
