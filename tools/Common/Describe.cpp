// Prints a stage's result, and what the lowering says of each kernel.

#include "Common/Describe.h"

#include "Compile/Steps.h"
#include "Dot.h"
#include "Engine/Emit.h"
#include "Nest/Machine.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using llvm::formatv;

namespace gk::tool {

static FailureOr<std::string> printCode(ModuleOp lowered, const LowerToLLVMPassOptions &options,
                                        CodeFormat format) {
  // The lowering has accepted these names.
  std::unique_ptr<llvm::TargetMachine> machine =
      llvm::cantFail(Machine::get(options.cpu, options.triple)).createTargetMachine();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module = translateToLLVM(lowered, *machine, context);
  if (!module)
    return failure();
  // A name from a file is any text, which the assembler's comments would not quote.
  for (llvm::Function &function : *module)
    if (std::string name = function.getName().str();
        !function.isDeclaration() && !function.hasLocalLinkage()) {
      std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
      function.setName(name);
    }
  return std::string(emitCode(*module, *machine, format));
}

ArrayRef<Text> listTexts() {
  using enum PipelineStage;
  static constexpr Text texts[] = {
      {"expanded", "The primitives", Expand},
      {"fused", "The kernels", Fuse},
      {"dot", "The kernels, for Graphviz", Fuse, Text::Form::Dot},
      {"scheduled", "The kernels, with their schedules", Schedule},
      {"packed", "The same, with packed constants", PackConstants},
      {"planned", "The same, with a place for each tensor", PlanBuffers},
      {"llvm", "Optimised LLVM IR", Lower, Text::Form::LLVM},
      {"asm", "Assembly", Lower, Text::Form::Assembly},
  };
  return texts;
}

FailureOr<std::string> printStage(ModuleOp expanded, const PipelineOptions &options,
                                  const Text &text, const OpPrintingFlags &flags) {
  OwningOpRef<ModuleOp> module = expanded.clone();
  if (failed(runPipeline(*module, options, PipelineStage::Fuse, text.stage)))
    return failure();
  if (text.stage == PipelineStage::Lower)
    return printCode(*module, options.lower,
                     text.form == Text::Form::LLVM ? CodeFormat::LLVM : CodeFormat::Assembly);
  if (text.form == Text::Form::Dot) {
    func::FuncOp function = *module->getOps<func::FuncOp>().begin();
    return drawGraph(function, *readSignature(function));
  }
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  module->print(stream, flags);
  return StringRef(printed).ends_with("\n") ? printed : printed + '\n';
}

std::string count(int64_t number, llvm::StringRef noun) {
  return formatv("{0} {1}{2}", number, noun, number == 1 ? "" : "s");
}

static void explain(llvm::raw_ostream &stream, size_t index, const KernelReport &kernel,
                    const KernelTime *time) {
  stream << formatv("kernel {0}: {1}, {2} a register", index, kernel.schedule,
                    count(kernel.lanes, "lane"));
  if (kernel.bytes)
    stream << ", " << count(*kernel.bytes, "byte");
  if (time)
    stream << formatv(", {0:f2} us", time->median);
  if (time && kernel.bytes && time->median > 0)
    stream << formatv(", {0:f1} GB/s", *kernel.bytes / time->median / 1e3);
  if (time && time->limit)
    stream << formatv(", limit {0:f2} us", *time->limit);
  stream << "\n  ops: " << kernel.ops << '\n';
  for (const std::string &boundary : kernel.boundaries)
    stream << "  " << boundary << '\n';
}

std::string explainKernels(ArrayRef<KernelReport> kernels, ArrayRef<KernelTime> times) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (auto [index, kernel] : llvm::enumerate(kernels))
    explain(stream, index, kernel, times.empty() ? nullptr : &times[index]);
  return text;
}

} // namespace gk::tool
