// Defines the flags that say how to compile, and applies them.

#include "Common/Model.h"

#include "Common/Describe.h"
#include "Common/Tool.h"

#include "llvm/Support/Process.h"

using namespace mlir;
namespace cl = llvm::cl;

namespace gk::tool {
namespace {

const cl::cat category(getCategory());

cl::opt<std::string> entry("entry", cl::desc("The function, if the file has several"),
                           cl::value_desc("NAME"), category);
cl::opt<std::string> target("target", cl::desc("Expand for a built-in profile, or one in a file"),
                            cl::value_desc("PROFILE"), cl::init("cpu"), category);
cl::list<std::string> libraries("library", cl::desc("Add a file of expander templates"),
                                cl::value_desc("FILE"), category);
cl::list<std::string> plugins("plugin", cl::desc("Add a shared library of expanders"),
                              cl::value_desc("FILE"), category);
cl::opt<bool> noFusion("no-fusion", cl::desc("Make each op that computes a kernel"), category);
cl::opt<bool> fastMath("fast-math", cl::desc("Allow contraction and reciprocals"), category);
cl::opt<std::string> cpu("cpu", cl::desc("Generate code for this processor, such as haswell"),
                         cl::value_desc("NAME"), category);
cl::opt<std::string> triple("triple", cl::desc("Generate code for this x86_64 or aarch64 system"),
                            cl::value_desc("TRIPLE"), category);

cl::opt<Text> emit("emit", cl::desc("Print a stage's result, and do no more"), category,
                   cl::values(clEnumValN(Text::Expanded, "expanded", "The primitives"),
                              clEnumValN(Text::Fused, "fused", "The kernels"),
                              clEnumValN(Text::Dot, "dot", "The kernels, for Graphviz"),
                              clEnumValN(Text::LLVM, "llvm", "Optimised LLVM IR"),
                              clEnumValN(Text::Assembly, "asm", "Assembly")));

} // namespace

Model::Model(const OnnxOptions &onnx)
    : context(MLIRContext::Threading::DISABLED), machine(require(Machine::get(cpu, triple))),
      options{.expand = {.target = target,
                         .libraries = {libraries.begin(), libraries.end()},
                         .plugins = {plugins.begin(), plugins.end()}},
              .fuse = {.fusion = !noFusion},
              .lower = {.cpu = cpu, .triple = triple, .fastMath = fastMath}},
      hasTarget(target.getNumOccurrences() > 0) {
  // A library of templates may define any dialect's ops.
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { progress.print(formatDiagnostic(diagnostic, getFile())); });
  bool isTyped = getFile() == "-" && llvm::sys::Process::StandardInIsUserInput();
  OnnxOptions reading = onnx;
  reading.libraries = libraries;
  reading.onDataFile = [&](const std::string &path) {
    dataFiles.push_back(path);
    if (onnx.onDataFile)
      onnx.onDataFile(path);
  };
  source = progress.during(isTyped ? "" : "reading",
                           [&] { return readModule(getFile(), context, reading); });
  require(success(source.get()));
  signature = require(Signature::get(require(selectEntry(*source, entry))));
}

Module Model::runStages(PipelineStage last) const {
  Module module = copySource();
  for (PipelineStage stage : {PipelineStage::Expand, PipelineStage::Fuse, PipelineStage::Lower})
    if (stage <= last)
      runStage(*module, stage);
  return module;
}

void Model::runStage(ModuleOp module, PipelineStage stage) const {
  constexpr std::array names{"expanding", "fusing", "lowering"};
  require(progress.during(names[llvm::to_underlying(stage)], [&] {
    return runPipeline(module, keepIndexChecks(options), stage, stage);
  }));
}

std::vector<std::string> listSourceFiles() {
  std::vector<std::string> files = {getFile().str(), target.getValue()};
  llvm::append_range(files, libraries);
  llvm::append_range(files, plugins);
  return files;
}

bool isTextRequested() { return emit.getNumOccurrences() > 0; }

std::string printRequestedText(const Model &model) {
  // A graph is shown as the target gets it, and code as it runs here.
  Module module = model.copySource();
  require(runPipeline(*module, emit <= Text::Dot ? model.options : keepIndexChecks(model.options),
                      PipelineStage::Expand, PipelineStage::Expand));
  return require(printStage(*module, model.options, emit));
}

} // namespace gk::tool
