// Compiles a graph to an object file or a shared library, with a C header.

#include "Common/Model.h"
#include "Common/Signals.h"
#include "Common/Tool.h"
#include "Constants.h"
#include "EntryPoints.h"
#include "Header.h"
#include "gk/Dialect/Ops.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"

#include <fstream>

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

namespace {
struct TemporaryFile {
  explicit TemporaryFile(StringRef suffix) {
    llvm::SmallString<64> created;
    if (std::error_code error = llvm::sys::fs::createTemporaryFile("gk", suffix, created))
      fail("cannot create a temporary file: " + error.message());
    path = std::string(created);
    remover.setFile(path);
    llvm::sys::RemoveFileOnSignal(path);
  }

  std::unique_ptr<llvm::MemoryBuffer> read() const {
    return require(llvm::errorOrToExpected(
        llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false)));
  }

  std::string path;
  llvm::FileRemover remover;
};
} // namespace

static void compileObject(const Model &model, StringRef prefix, OutputFile &object) {
  tool::Module module = model.runStages(PipelineStage::Fuse);
  bool readsSizes = !getFunction(module).getOps<ReadSizeOp>().empty();
  model.runStage(*module, PipelineStage::Lower);
  LoweredFunction function = require(LoweredFunction::find(*module));
  std::unique_ptr<llvm::TargetMachine> machine = model.machine.createTargetMachine();
  llvm::LLVMContext context;
  TemporaryFile bare("o");
  require(model.generateCode([&](OnProgress onProgress) {
    std::unique_ptr<llvm::Module> code = translateToLLVM(*module, *machine, context);
    require(mlir::success(code != nullptr));
    addEntryPoints(*code, function, prefix, readsSizes);
    std::error_code error;
    llvm::raw_fd_ostream stream(bare.path, error);
    if (!error) {
      emitCode(*code, *machine, CodeFormat::Object, stream, onProgress);
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    return error ? llvm::createFileError(bare.path, error) : llvm::Error::success();
  }));
  writeWithConstants(*bare.read(), function.constants, object);
}

static void writeFile(const std::filesystem::path &path, StringRef contents) {
  InterruptibleFile file(path);
  file.write(contents);
  file.commit();
}

static void compileShared(const Model &model, StringRef prefix, OutputFile &library) {
  const std::string advice =
      ": --linker must name a C compiler for the target, such as aarch64-linux-gnu-gcc";
  llvm::ErrorOr<std::string> program = linker.empty()
                                           ? llvm::ErrorOr<std::string>(std::errc::invalid_argument)
                                           : llvm::sys::findProgramByName(linker);
  if (!program)
    fail("cannot find '" + linker + "'" + advice);
  TemporaryFile object("o"), linked("so"), log("log");
  InterruptibleFile code(object.path);
  compileObject(model, prefix, code);
  code.commit();
  if (llvm::sys::ExecuteAndWait(
          *program, {*program, "-shared", object.path, "-o", linked.path, "-lm"}, std::nullopt,
          {StringRef(), StringRef(log.path), StringRef(log.path)}))
    fail("'" + linker + "' could not link" + advice + "\n" + log.read()->getBuffer().rtrim());
  // In pieces, since the weights are in memory already.
  std::ifstream file(linked.path, std::ios::binary);
  for (std::string piece(1 << 20, '\0'); file.read(piece.data(), std::ssize(piece)).gcount() > 0;)
    library.write({piece.data(), static_cast<size_t>(file.gcount())});
  if (!file.eof())
    fail("cannot read " + linked.path + ", which '" + linker + "' was to write");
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
  InterruptibleFile code(path), header(std::filesystem::path(path).replace_extension(".h"));
  (path.extension() == ".so" ? compileShared : compileObject)(model, prefix, code);
  header.write(makeHeader(model.signature, prefix, model.machine));
  code.commit();
  header.commit();
}

int main(int argc, char **argv) {
  return runTool(argc, argv, "Compiles a tensor graph to a library that C can call\n", run);
}
