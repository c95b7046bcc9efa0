// Translates between MLIR and other formats.

#include "Common/Signals.h"
#include "Compile/Export.h"
#include "Compile/Steps.h"
#include "KernelFolder.h"
#include "Translate/KernelJson.h"
#include "Translate/Onnx.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using gk::tool::Outputs;
namespace cl = llvm::cl;

enum class Action : uint8_t { ImportKernelJson, ImportOnnx, ExportKernelJson, ExportOnnx };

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
                                 "MLIR to MindSpore's kernel JSON"),
                      clEnumValN(Action::ExportOnnx, "export-onnx", "MLIR to an ONNX model")));
static cl::opt<std::string> targetName("target",
                                       cl::desc("The profile that an ONNX model is to obey"),
                                       cl::value_desc("PROFILE"), cl::init("onnx"),
                                       cl::cat(category));
static cl::list<std::string>
    dims("dim", cl::desc("Fix an ONNX model's size, by its name or as INPUT.AXIS"),
         cl::value_desc("NAME=SIZE"), cl::cat(category));
static cl::list<std::string>
    overrides("override", cl::desc("Keep an ONNX input that has an initializer as an argument"),
              cl::value_desc("INPUT"), cl::cat(category));
static cl::list<std::string>
    overwrites("overwrite", cl::desc("Write an ONNX output into the buffer of an input"),
               cl::value_desc("OUTPUT=INPUT"), cl::cat(category));
static cl::list<std::string>
    libraries("library", cl::desc("Take the types that an ONNX model lacks from these templates"),
              cl::value_desc("FILE"), cl::cat(category));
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

static LogicalResult exportJson(OwningOpRef<ModuleOp> module, raw_ostream &out, Outputs &outputs) {
  if (!module)
    return failure();
  FailureOr<std::vector<std::string>> documents = gk::exportKernelJson(
      *module, kernelFolder.empty() ? gk::KernelJsonFiles::One : gk::KernelJsonFiles::PerKernel);
  if (failed(documents))
    return failure();
  if (kernelFolder.empty())
    out << documents->front();
  else
    gk::tool::writeKernelFolder(kernelFolder.getValue(), *documents, outputs, out);
  return success();
}

static LogicalResult exportOnnx(OwningOpRef<ModuleOp> module, raw_ostream &out, Outputs &outputs) {
  if (!module || failed(gk::selectEntry(*module)))
    return failure();
  FailureOr<gk::LegalModule> legal =
      gk::LegalModule::get(*module, {.expand = {.target = targetName}}, ".onnx");
  if (failed(legal))
    return failure();
  auto open = [&](const std::filesystem::path &path) -> gk::OutputFile & {
    return outputs.add(path);
  };
  return legal->write({outputPath == "-" ? "" : outputPath.getValue(), out, open});
}

static gk::OnnxOptions getOnnxOptions(Outputs &outputs) {
  return {.dims = dims,
          .overrides = overrides,
          .libraries = libraries,
          .onDataFile = [&outputs](const std::string &path) { outputs.addSource(path); },
          .overwrites = overwrites};
}

static LogicalResult translate(llvm::MemoryBufferRef file, raw_ostream &out, Outputs &outputs,
                               MLIRContext &context) {
  if (action == Action::ImportKernelJson)
    return print(gk::importKernelJson(file, context), out);
  if (action == Action::ImportOnnx)
    return print(gk::importOnnx(file, context, getOnnxOptions(outputs)), out);
  return (action == Action::ExportOnnx ? exportOnnx : exportJson)(gk::readModule(file, context),
                                                                  out, outputs);
}

static LogicalResult translateInput(raw_ostream &out, Outputs &outputs, MLIRContext &context) {
  // Only a model that has a path can have external data.
  if (action == Action::ImportOnnx && inputPath != "-")
    return print(gk::importOnnx(inputPath, context, getOnnxOptions(outputs)), out);
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!file)
    return emitError(UnknownLoc::get(&context)) << "cannot read: " << file.getError().message();
  if (!splitInput)
    return translate(**file, out, outputs, context);
  StringRef name = (*file)->getBufferIdentifier(), marker = kDefaultSplitMarker;
  auto translatePart = [&, name = name.str()](std::unique_ptr<llvm::MemoryBuffer> part,
                                              raw_ostream &partOut) {
    return translate({part->getBuffer(), name}, partOut, outputs, context);
  };
  return splitAndProcessBuffer(std::move(*file), translatePart, out, marker, marker);
}

static void checkFlags() {
  auto refuse = [](bool isWrong, const char *message) {
    if (isWrong)
      throw gk::RuntimeError(message);
  };
  bool isExport = action == Action::ExportKernelJson;
  for (const auto *flag : {std::addressof(dims), std::addressof(overrides),
                           std::addressof(overwrites), std::addressof(libraries)})
    refuse(!flag->empty() && (action != Action::ImportOnnx || listOps),
           ("--" + flag->ArgStr + " needs --import-onnx and a model").str().c_str());
  refuse(kernelFolder.getNumOccurrences() > 0 && (kernelFolder.empty() || !isExport),
         "--kernel-dir needs a folder, and --export-kernel-json");
  refuse(targetName.getNumOccurrences() > 0 && action != Action::ExportOnnx,
         "--target needs --export-onnx");
  refuse(action == Action::ExportOnnx && (emitBytecode || splitInput || listOps),
         "--export-onnx cannot go with --emit-bytecode, --split-input-file or --list-ops");
  refuse(emitBytecode && isExport, "--emit-bytecode cannot go with --export-kernel-json");
  refuse(splitInput && (action == Action::ImportOnnx || !kernelFolder.empty()),
         "--split-input-file cannot go with --import-onnx or --kernel-dir");
  refuse(listOps && (inputPath != "-" || !kernelFolder.empty() || emitBytecode || splitInput),
         "--list-ops translates nothing, so it takes no file and no flag but -o");
}

static LogicalResult run() {
  checkFlags();
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [](Diagnostic &diagnostic) { llvm::errs() << gk::formatDiagnostic(diagnostic, inputPath); });
  std::vector<std::string> sources = libraries;
  sources.insert(sources.end(), {inputPath, targetName});
  Outputs outputs(std::move(sources));
  LogicalResult result = success();
  auto write = [&](raw_ostream &out) {
    if (listOps)
      (action == Action::ImportOnnx ? gk::printOnnxOps : gk::printKernelJsonOps)(out);
    else
      result = translateInput(out, outputs, context);
  };
  // A reader of the list of kernels may open them at once.
  std::string list;
  llvm::raw_string_ostream listStream(list);
  if (outputPath != "-")
    gk::tool::printTo(outputs.add(outputPath.getValue()), write);
  else if (kernelFolder.empty())
    write(llvm::outs());
  else
    write(listStream);
  if (succeeded(result)) {
    outputs.commit();
    llvm::outs() << list;
  }
  gk::tool::flushStandardOutput();
  return result;
}

int main(int argc, char **argv) {
  gk::tool::InitProgram program(argc, argv);
  cl::HideUnrelatedOptions(category);
  registerAsmPrinterCLOptions();
  cl::ParseCommandLineOptions(argc, argv, "Translates between MLIR and other formats\n");
  try {
    return failed(run());
  } catch (const std::runtime_error &error) {
    llvm::errs() << "gk-translate: error: " << error.what() << '\n';
    return 1;
  }
}
