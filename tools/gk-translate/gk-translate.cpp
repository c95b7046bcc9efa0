// Translates between MLIR and other formats.

#include "gk/Translate/KernelJson.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

enum class Action : uint8_t { ImportKernelJson };

static cl::OptionCategory category("gk-translate options");
static cl::opt<std::string> inputPath(cl::Positional, cl::desc("FILE"), cl::init("-"),
                                      cl::cat(category));
static cl::opt<std::string> outputPath("o", cl::desc("Where to write"), cl::value_desc("FILE"),
                                       cl::init("-"), cl::cat(category));
static cl::opt<Action> action(cl::desc("The translation:"), cl::Required, cl::cat(category),
                              cl::values(clEnumValN(Action::ImportKernelJson, "import-kernel-json",
                                                    "MindSpore's kernel JSON to MLIR")));
static cl::opt<bool> emitBytecode("emit-bytecode", cl::desc("Write MLIR as bytecode"),
                                  cl::cat(category));
static cl::opt<bool> splitInput("split-input-file",
                                cl::desc("Translate the parts between lines of '// -----' apart"),
                                cl::cat(category));

static LogicalResult print(OwningOpRef<ModuleOp> module, raw_ostream &out) {
  if (!module)
    return failure();
  if (emitBytecode)
    return writeBytecodeToFile(*module, out);
  module->print(out);
  return success();
}

static LogicalResult translate(std::unique_ptr<llvm::MemoryBuffer> file, raw_ostream &out,
                               MLIRContext &context) {
  llvm::MemoryBufferRef contents = *file;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  return print(gk::importKernelJson(contents, context), out);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  registerAsmPrinterCLOptions();
  cl::ParseCommandLineOptions(argc, argv, "Translates between MLIR and other formats\n");

  auto file = llvm::MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!file) {
    llvm::errs() << inputPath << ": error: " << file.getError().message() << "\n";
    return 1;
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  // The output gets its name only once it is whole.
  bool hasFailed = false;
  llvm::Error error = llvm::writeToOutput(outputPath, [&](raw_ostream &out) -> llvm::Error {
    auto translatePart = [&](std::unique_ptr<llvm::MemoryBuffer> part, raw_ostream &partOut) {
      return translate(std::move(part), partOut, context);
    };
    StringRef marker = splitInput ? kDefaultSplitMarker : "";
    hasFailed = failed(splitAndProcessBuffer(std::move(*file), translatePart, out, marker, marker));
    return hasFailed ? llvm::createStringError("reported already") : llvm::Error::success();
  });
  if (!error)
    return 0;
  std::string message = llvm::toString(std::move(error));
  if (!hasFailed)
    llvm::errs() << "error: cannot write " << message << "\n";
  return 1;
}
