// Translates between MLIR and other formats.

#include "Common/Signals.h"
#include "Compile/Steps.h"
#include "Expand/Expand.h"
#include "Translate/KernelJson.h"
#include "Translate/Onnx.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
namespace cl = llvm::cl;

enum class Action : uint8_t { ImportKernelJson, ImportOnnx, ExportKernelJson };

static cl::OptionCategory category("gk-translate options");
static cl::opt<std::string> inputPath(cl::Positional, cl::desc("FILE"), cl::init("-"),
                                      cl::cat(category));
static cl::opt<std::string> outputPath("o", cl::desc("Where to write"), cl::value_desc("FILE"),
                                       cl::init("-"), cl::cat(category));
static cl::opt<Action>
    action(cl::desc("The translation:"), cl::Required, cl::cat(category),
           cl::values(clEnumValN(Action::ImportKernelJson, "import-kernel-json",
                                 "MindSpore's kernel JSON to MLIR"),
                      clEnumValN(Action::ImportOnnx, "import-onnx", "An ONNX model to MLIR"),
                      clEnumValN(Action::ExportKernelJson, "export-kernel-json",
                                 "MLIR to MindSpore's kernel JSON")));
static cl::list<std::string>
    dims("dim", cl::desc("Fix an ONNX model's size, by its name or as INPUT.AXIS"),
         cl::value_desc("NAME=SIZE"), cl::cat(category));
static cl::opt<bool> listOps("list-ops",
                             cl::desc("Print the ops that the importer knows, and exit"),
                             cl::cat(category));
static cl::opt<bool> emitBytecode("emit-bytecode", cl::desc("Write MLIR as bytecode"),
                                  cl::cat(category));
static cl::opt<std::string>
    kernelFolder("kernel-dir",
                 cl::desc("Export each gk.kernel to a file of its own there, and list the files"),
                 cl::value_desc("FOLDER"), cl::cat(category));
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

/// Writes a file, which gets its name only once it is whole. `write` reports its own failure.
static LogicalResult writeFile(StringRef path, function_ref<LogicalResult(raw_ostream &)> write) {
  LogicalResult written = success();
  std::string error = llvm::toString(llvm::writeToOutput(path, [&](raw_ostream &out) {
    written = write(out);
    return succeeded(written) ? llvm::Error::success() : llvm::createStringError("reported");
  }));
  if (!error.empty() && succeeded(written))
    llvm::errs() << "error: cannot write " << error << "\n";
  return success(error.empty());
}

/// Expands the composites that kernel JSON has no name for, and those that they give in turn.
static LogicalResult expandUnnamed(ModuleOp module) {
  auto registry = gk::ExpanderRegistry::builtin();
  while (true) {
    gk::ExpandOptions options;
    options.simplify = false;
    module.walk([&](Operation *op) {
      StringRef name = op->getName().getStringRef();
      if (op->hasTrait<gk::Composite>() && !gk::hasKernelJsonName(op) &&
          !llvm::is_contained(options.only, name))
        options.only.push_back(name.str());
    });
    if (options.only.empty())
      return success();
    if (failed(gk::expand(module, registry, options)))
      return failure();
  }
}

static LogicalResult exportJson(OwningOpRef<ModuleOp> module, raw_ostream &out) {
  if (!module || failed(expandUnnamed(*module)))
    return failure();
  FailureOr<std::vector<std::string>> documents = gk::exportKernelJson(
      *module, kernelFolder.empty() ? gk::KernelJsonFiles::One : gk::KernelJsonFiles::PerKernel);
  if (failed(documents))
    return failure();
  if (kernelFolder.empty()) {
    out << documents->front();
    return success();
  }
  // If the folder cannot be made, writing into it says so.
  std::ignore = llvm::sys::fs::create_directories(kernelFolder);
  for (size_t index = 0; index < documents->size(); ++index) {
    std::string path = llvm::formatv("{0}/kernel_{1}.json", kernelFolder.getValue(), index);
    if (failed(writeFile(path, [&](raw_ostream &file) {
          file << (*documents)[index];
          return success();
        })))
      return failure();
    out << path << "\n";
  }
  return success();
}

static LogicalResult translate(llvm::MemoryBufferRef file, raw_ostream &out, MLIRContext &context) {
  if (action == Action::ImportKernelJson)
    return print(gk::importKernelJson(file, context), out);
  if (action == Action::ImportOnnx)
    return print(gk::importOnnx(file, context, {.dims = dims}), out);
  return exportJson(gk::readModule(file, context), out);
}

static LogicalResult translateInput(raw_ostream &out, MLIRContext &context) {
  // Only a model that has a path can have external data.
  if (action == Action::ImportOnnx && inputPath != "-")
    return print(gk::importOnnx(inputPath, context, {.dims = dims}), out);
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!file)
    return emitError(UnknownLoc::get(&context)) << "cannot read: " << file.getError().message();
  StringRef name = (*file)->getBufferIdentifier(), marker = splitInput ? kDefaultSplitMarker : "";
  auto translatePart = [&, name = name.str()](std::unique_ptr<llvm::MemoryBuffer> part,
                                              raw_ostream &partOut) {
    return translate({part->getBuffer(), name}, partOut, context);
  };
  return splitAndProcessBuffer(std::move(*file), translatePart, out, marker, marker);
}

int main(int argc, char **argv) {
  gk::tool::InitProgram program(argc, argv);
  cl::HideUnrelatedOptions(category);
  registerAsmPrinterCLOptions();
  cl::ParseCommandLineOptions(argc, argv, "Translates between MLIR and other formats\n");
  if (listOps) {
    (action == Action::ImportOnnx ? gk::printOnnxOps : gk::printKernelJsonOps)(llvm::outs());
    return 0;
  }
  if ((!dims.empty() && action != Action::ImportOnnx) ||
      (!kernelFolder.empty() && action != Action::ExportKernelJson)) {
    llvm::errs()
        << "error: --dim needs --import-onnx, and --kernel-dir needs --export-kernel-json\n";
    return 1;
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [](Diagnostic &diagnostic) { llvm::errs() << gk::formatDiagnostic(diagnostic, inputPath); });
  return failed(
      writeFile(outputPath, [&](raw_ostream &out) { return translateInput(out, context); }));
}
