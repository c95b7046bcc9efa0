// Compiles a graph to an object file or a shared library, with a C header.

#include "Common/Model.h"
#include "Common/Tool.h"
#include "EntryPoints.h"
#include "Header.h"
#include "Runtime/OutputFile.h"
#include "gk/Dialect/Ops.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"

using namespace gk;
using namespace gk::tool;
using llvm::StringRef;
namespace cl = llvm::cl;

static cl::opt<std::string> output("o", cl::desc("The .so or .o file. The header goes beside it"),
                                   cl::value_desc("FILE"), cl::cat(getCategory()));
static cl::opt<std::string> name("name", cl::desc("The symbols' prefix, if not the file's stem"),
                                 cl::value_desc("NAME"), cl::cat(getCategory()));
static cl::list<std::string>
    dims("dim", cl::desc("Fix an ONNX model's size, by its name or as INPUT.AXIS"),
         cl::value_desc("NAME=SIZE"), cl::cat(getCategory()));
static cl::opt<std::string> linker("linker", cl::desc("The C compiler that links a .so"),
                                   cl::value_desc("PROGRAM"), cl::init("cc"),
                                   cl::cat(getCategory()));

static std::string getSymbolPrefix(const std::filesystem::path &path) {
  bool isGiven = name.getNumOccurrences() > 0;
  std::string prefix = isGiven ? name.getValue() : path.stem().string();
  std::ranges::replace_if(prefix, [](char c) { return !llvm::isAlnum(c); }, '_');
  if (prefix.empty() || llvm::isDigit(prefix.front()))
    prefix.insert(0, "model_");
  if (isGiven && prefix != name)
    fail("--name '" + name + "' is not a C identifier");
  return prefix;
}

static std::string compileObject(const Model &model, StringRef prefix) {
  tool::Module module = model.runStages(PipelineStage::Fuse);
  bool readsSizes = !getFunction(module).getOps<ReadSizeOp>().empty();
  model.runStage(*module, PipelineStage::Lower);
  LoweredFunction function = require(LoweredFunction::find(*module));
  std::unique_ptr<llvm::TargetMachine> machine = model.machine.createTargetMachine();
  llvm::LLVMContext context;
  return model.generateCode([&](OnProgress onProgress) {
    std::unique_ptr<llvm::Module> code = translateToLLVM(*module, *machine, context);
    require(mlir::success(code != nullptr));
    addEntryPoints(*code, function, prefix, readsSizes);
    return std::string(emitCode(*code, *machine, CodeFormat::Object, onProgress));
  });
}

static std::string createTemporary(StringRef suffix) {
  llvm::SmallString<64> path;
  if (std::error_code error = llvm::sys::fs::createTemporaryFile("gk", suffix, path))
    fail("cannot create a temporary file: " + error.message());
  return std::string(path);
}

static void writeFile(const std::filesystem::path &path, StringRef contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

static std::string linkShared(StringRef object) {
  const std::string advice =
      ": --linker must name a C compiler for the target, such as aarch64-linux-gnu-gcc";
  llvm::ErrorOr<std::string> program = linker.empty()
                                           ? llvm::ErrorOr<std::string>(std::errc::invalid_argument)
                                           : llvm::sys::findProgramByName(linker);
  if (!program)
    fail("cannot find '" + linker + "'" + advice);
  std::string objectPath = createTemporary("o");
  llvm::FileRemover removeObject(objectPath);
  std::string libraryPath = createTemporary("so");
  llvm::FileRemover removeLibrary(libraryPath);
  std::string logPath = createTemporary("log");
  llvm::FileRemover removeLog(logPath);
  writeFile(objectPath, object);

  int status = llvm::sys::ExecuteAndWait(
      *program, {*program, "-shared", objectPath, "-o", libraryPath, "-lm"}, std::nullopt,
      {StringRef(), StringRef(logPath), StringRef(logPath)});
  auto result = require(
      llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(status == 0 ? libraryPath : logPath)));
  if (status != 0)
    fail("'" + linker + "' could not link" + advice + "\n" + result->getBuffer().rtrim());
  return result->getBuffer().str();
}

static void run() {
  Model model({.dims = {dims.begin(), dims.end()}});
  if (std::optional<std::string> text = getRequestedText(model)) {
    if (output.empty() || output == "-")
      llvm::outs() << *text;
    else
      writeFile(output.getValue(), *text);
    return;
  }
  std::filesystem::path path = output.getValue();
  if (path.extension() != ".so" && path.extension() != ".o")
    fail("-o must name a file that ends in .so or .o");
  std::string prefix = getSymbolPrefix(path);
  model.options.lower.releaseWeights = true;
  std::string object = compileObject(model, prefix);

  OutputFile code(path), header(std::filesystem::path(path).replace_extension(".h"));
  code.write(path.extension() == ".so" ? linkShared(object) : object);
  header.write(makeHeader(model.signature, prefix, model.machine));
  code.commit();
  header.commit();
}

int main(int argc, char **argv) {
  return runTool(argc, argv, "Compiles a tensor graph to a library that C can call\n", run);
}
