// Defines the flags that say how to compile, and applies them.

#include "Common/Model.h"

#include "Common/Describe.h"
#include "Common/PipelineFlags.h"
#include "Common/Tool.h"
#include "Formats.h"

#include "llvm/Support/Process.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace gk::tool {
namespace {

const cl::cat category(getCategory());

cl::opt<std::string> entry("entry", cl::desc("The function, if the file has several"),
                           cl::value_desc("NAME"), category);

struct EmitFlag : cl::opt<const Text *> {
  EmitFlag() : opt("emit", cl::desc("Print a stage's result, and do no more"), category) {
    for (const Text &text : listTexts())
      getParser().addLiteralOption(text.name, &text, text.help);
  }
} emit;

} // namespace

Model::Model()
    : context(MLIRContext::Threading::DISABLED), options(getPipelineOptions()),
      machine(require(Machine::get(options.lower.cpu, options.lower.triple))),
      hasTarget(isGiven("target")) {
  // A library of templates may define any dialect's ops.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { progress.print(formatDiagnostic(diagnostic, getFile())); });
}

Model::Model(Executable loaded) : Model() {
  signature = loaded.getSignature();
  saved = std::move(loaded);
  context.loadDialect<func::FuncDialect>();
  Location place = FileLineColLoc::get(&context, getFile(), 0, 0);
  source = ModuleOp::create(place);
  source->push_back(func::FuncOp::create(place, "saved", FunctionType::get(&context, {}, {})));
}

Model::Model(const OnnxOptions &onnx) : Model() {
  bool isTyped = getFile() == "-" && llvm::sys::Process::StandardInIsUserInput();
  OnnxOptions reading = onnx;
  llvm::append_range(reading.libraries, listLibraries(options.expand));
  reading.onDataFile = [&](const std::string &path) {
    dataFiles.push_back(path);
    if (onnx.onDataFile)
      onnx.onDataFile(path);
  };
  source = progress.during(isTyped ? "" : "reading",
                           [&] { return readModule(getFile(), context, reading); });
  require(success(source.get()));
  signature = require(readSignature(require(selectEntry(*source, entry))));
}

Module Model::runStages(PipelineStage last) const {
  Module module = copySource();
  for (PipelineStage stage : {PipelineStage::Expand, PipelineStage::Fuse, PipelineStage::Lower})
    if (stage <= last)
      runStage(*module, stage);
  return module;
}

void Model::runStage(ModuleOp module, PipelineStage stage) const {
  StringRef name = stage == PipelineStage::Expand ? "expanding"
                   : stage == PipelineStage::Fuse ? "fusing"
                                                  : "lowering";
  require(progress.during(
      name, [&] { return runPipeline(module, keepIndexChecks(options), stage, stage); }));
}

std::vector<std::string> listSourceFiles() {
  const ExpandPassOptions &expand = getPipelineOptions().expand;
  std::vector<std::string> files = {getFile().str(), expand.target};
  llvm::append_range(files, listLibraries(expand));
  llvm::append_range(files, expand.plugins);
  return files;
}

bool isTextRequested() { return emit.getNumOccurrences() > 0; }

std::string printRequestedText(const Model &model) {
  const Text &text = *emit.getValue();
  // A graph is shown as the target gets it, and code as it runs here.
  Module module = model.copySource();
  require(runPipeline(
      *module, text.stage <= PipelineStage::Fuse ? model.options : keepIndexChecks(model.options),
      PipelineStage::Expand, PipelineStage::Expand));
  return require(printStage(*module, model.options, text));
}

} // namespace gk::tool
