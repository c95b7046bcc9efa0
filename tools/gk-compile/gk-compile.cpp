// Compiles a graph to an object file or a shared library with a C header, to a saved model, or to a
// model in its target's format.

#include "Common/Model.h"
#include "Common/Outputs.h"
#include "Common/Tool.h"
#include "Compile/Export.h"
#include "Constants.h"
#include "EntryPoints.h"
#include "Header.h"
#include "Linker.h"
#include "Runtime/ModelFile.h"
#include "WeightFile.h"
#include "gk/Dialect/Ops.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Signals.h"
#include "llvm/Target/TargetMachine.h"

using namespace gk;
using namespace gk::tool;
using llvm::StringRef;
namespace cl = llvm::cl;

static cl::opt<std::string> output(
    "o",
    cl::desc("A .so or .o with a header beside it, a saved .gkm, or a .onnx or .mlir for --target"),
    cl::value_desc("FILE"), cl::cat(getCategory()));
static cl::opt<std::string> name("name", cl::desc("The symbols' prefix, if not the file's stem"),
                                 cl::value_desc("NAME"), cl::cat(getCategory()));
static cl::list<std::string>
    dims("dim", cl::desc("Fix an ONNX model's size, by its name or as INPUT.AXIS"),
         cl::value_desc("NAME=SIZE"), cl::cat(getCategory()));
static cl::list<std::string>
    overrides("override", cl::desc("Keep an ONNX input that has an initializer as an argument"),
              cl::value_desc("INPUT"), cl::cat(getCategory()));
static cl::list<std::string>
    overwrites("overwrite", cl::desc("Write an ONNX output into the buffer of an input"),
               cl::value_desc("OUTPUT=INPUT"), cl::cat(getCategory()));
static cl::opt<std::string> linkerName("linker", cl::desc("The C compiler that links a .so"),
                                       cl::value_desc("PROGRAM"), cl::init("cc"),
                                       cl::cat(getCategory()));
static cl::opt<bool> separateWeights(
    "separate-weights",
    cl::desc("Put the weights in a file beside the output, even if they are under 2 GB"),
    cl::cat(getCategory()));
static cl::opt<std::string>
    reportPath("report", cl::desc("Write the ops that the target lacks, and their cures, as JSON"),
               cl::value_desc("FILE"), cl::cat(getCategory()));
static cl::opt<std::string>
    picturePath("picture", cl::desc("Draw the target's parts and the host's ops, for Graphviz"),
                cl::value_desc("FILE"), cl::cat(getCategory()));

static std::string getSymbolPrefix(const std::filesystem::path &path) {
  bool isGiven = name.getNumOccurrences() > 0;
  std::string prefix = isGiven ? name.getValue() : path.stem().string();
  // Names in another script would all become the same underscores.
  if (!isGiven && !llvm::isASCII(prefix))
    fail("'" + prefix + "' cannot begin the names of C functions: give a prefix with --name");
  std::ranges::replace_if(prefix, [](char c) { return !llvm::isAlnum(c); }, '_');
  if (prefix.empty() || llvm::isDigit(prefix.front()))
    prefix.insert(0, "model_");
  if (isGiven && prefix != name)
    fail("--name '" + name + "' is not a C identifier");
  return prefix;
}

namespace {
/// A step on the way to an output, in whose name it fails.
struct TemporaryFile {
  explicit TemporaryFile(const OutputFile &goal) : goal(goal) {
    llvm::SmallString<64> created;
    if (std::error_code error = llvm::sys::fs::createTemporaryFile("gk", "o", created))
      fail("cannot create a temporary file: " + error.message());
    path = std::string(created);
    remover.setFile(path);
    llvm::sys::RemoveFileOnSignal(path);
  }

  void write(llvm::function_ref<void(llvm::raw_fd_ostream &)> print) const {
    std::error_code error;
    llvm::raw_fd_ostream stream(path, error);
    if (!error) {
      print(stream);
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error)
      goal.fail(error.value(), path);
  }

  std::unique_ptr<llvm::MemoryBuffer> read() const {
    return require(llvm::errorOrToExpected(
        llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false)));
  }

  const OutputFile &goal;
  std::string path;
  llvm::FileRemover remover;
};
} // namespace

/// A file that goes beside the output. The user did not name it, so it replaces only our own.
static OutputFile &addCompanion(Outputs &outputs, StringRef extension, StringRef what,
                                bool (*isOurs)(StringRef)) {
  auto path = std::filesystem::path(output.getValue()).replace_extension(extension.str());
  if (std::string opening = readOpening(path); !opening.empty() && !isOurs(opening))
    fail(path.string() + ": cannot write: gk-compile did not write this " + what +
         "; move it, or give -o another name");
  return outputs.add(path);
}

/// With a linker, `result` is a shared library, and otherwise an object.
static void compileCode(const Model &model, StringRef prefix, const std::optional<Linker> &linker,
                        OutputFile &result, OutputFile &header, Outputs &outputs) {
  tool::Module module = model.runStages(PipelineStage::Lower);
  LoweredFunction function = require(LoweredFunction::find(*module));
  std::optional<WeightFile> weights;
  std::string beside;
  if (separateWeights || needsWeightFile(function.constants)) {
    if (llvm::Triple(model.machine.triple).isOSWindows())
      fail("weights that are past 2 GB, or separate, need a POSIX system, not " +
           model.machine.triple);
    OutputFile &file = addCompanion(outputs, ".weights", "file", isWeightFile);
    weights.emplace(function.constants).write(file);
    beside = linker ? file.getPath().filename().string() : "";
  }
  std::unique_ptr<llvm::TargetMachine> machine = model.machine.createTargetMachine();
  llvm::LLVMContext context;
  TemporaryFile bare(result);
  model.generateCode([&](OnProgress onProgress) {
    std::unique_ptr<llvm::Module> code = translateToLLVM(*module, *machine, context);
    require(mlir::success(code != nullptr));
    ConstantTable constants = weights ? weights->addLoader(*code, prefix, beside, model.machine)
                                      : reserveConstants(*code, function.constants);
    addEntryPoints(*code, function, prefix, constants, model.machine);
    bare.write([&](llvm::raw_fd_ostream &stream) {
      emitCode(*code, *machine, CodeFormat::Object, stream, onProgress);
    });
  });
  auto writeObject = [&](llvm::raw_ostream &stream) {
    writeWithConstants(*bare.read(), function.constants, stream);
  };
  if (linker) {
    TemporaryFile object(result);
    object.write(writeObject);
    linker->link(object.path, result);
  } else {
    printTo(result, writeObject);
  }
  header.write(makeHeader(function, prefix, model.machine, weights.has_value()));
}

static Model readModel(Outputs &outputs) {
  return Model({.dims = dims,
                .overrides = overrides,
                .onDataFile = [&](const std::string &path) { outputs.addSource(path); },
                .overwrites = overwrites});
}

static void writeText(Outputs &outputs) {
  exclude("--emit", {"name", "linker", "separate-weights", "report", "picture"});
  std::string text = printRequestedText(readModel(outputs));
  if (output.empty() || output == "-")
    llvm::outs() << text;
  else
    outputs.add(output.getValue()).write(text);
}

static void writeCode(Outputs &outputs) {
  std::filesystem::path path = output.getValue();
  if (path.extension() != ".so" && path.extension() != ".o")
    fail("-o must name a file that ends in .so, .o, .gkm, .onnx or .mlir");
  exclude("code for this host", {"report", "picture"});
  std::string prefix = getSymbolPrefix(path);
  std::optional<Linker> linker;
  if (path.extension() == ".so")
    linker.emplace(linkerName);
  else
    exclude("an object file", {"linker"});
  OutputFile &code = outputs.add(path);
  OutputFile &header = addCompanion(outputs, ".h", "header", isGeneratedHeader);

  Model model = readModel(outputs);
  model.options.lower.releaseWeights = true;
  compileCode(model, prefix, linker, code, header, outputs);
}

static void writeSaved(Outputs &outputs) {
  exclude("a saved model", {"name", "linker", "separate-weights", "report", "picture"});
  OutputFile &file = outputs.add(output.getValue());
  Model model = readModel(outputs);
  model.options.lower.releaseWeights = true;
  tool::Module module = model.runStages(PipelineStage::Lower);
  auto generate = [&](OnProgress onProgress) {
    return generateModel([&] { return *module; }, model.machine, "", onProgress);
  };
  writeSavedModel(require(model.generateCode(generate)), file);
}

/// For the target's own tools.
static void writeModel(Outputs &outputs) {
  exclude("a model for a target", {"name", "linker", "cpu", "triple"});
  auto addIfNamed = [&](const std::string &path) {
    return path.empty() ? nullptr : &outputs.add(path);
  };
  OutputFile *file = addIfNamed(output), *picture = addIfNamed(picturePath);
  OutputFile *report = addIfNamed(reportPath);
  Model model = readModel(outputs);
  model.options.lower.releaseWeights = true;
  std::string findings;
  if (report)
    model.options.onReport = [&](const TargetReport &found) { findings = found.toJson(); };
  std::filesystem::path path = output.getValue();
  mlir::FailureOr<LegalModule> legal = model.progress.during("expanding", [&] {
    return LegalModule::get(model.getSource(), model.options, path.extension().string());
  });
  if (report)
    report->write(findings);
  // It is wanted most when nothing else can be written.
  if (failed(legal) && !findings.empty())
    report->commit();
  require(mlir::LogicalResult(legal));
  if (picture)
    picture->write(require(legal->draw()));
  auto open = [&](const std::filesystem::path &other) -> OutputFile & {
    return outputs.add(other);
  };
  if (file)
    printTo(*file, [&](llvm::raw_ostream &stream) {
      require(legal->write({path, stream, open, separateWeights}));
    });
}

static void run() {
  Outputs outputs(listSourceFiles());
  std::string extension = std::filesystem::path(output.getValue()).extension().string();
  bool isModel =
      output.empty() ? !reportPath.empty() || !picturePath.empty() : isModelExtension(extension);
  if (isTextRequested())
    writeText(outputs);
  else
    (isModel ? writeModel : extension == savedModelExtension ? writeSaved : writeCode)(outputs);
  outputs.commit();
}

int main(int argc, char **argv) {
  return runTool(
      argc, argv,
      "Compiles a tensor graph to a library that C can call, or to a model for a target\n", run);
}
