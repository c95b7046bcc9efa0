// Takes each function of a file through every stage, and makes the calls written above it.

#include "Case.h"
#include "Nest/Machine.h"
#include "gk/Dialect/Dialect.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace gk::test;
namespace cl = llvm::cl;

/// The CALL lines in the comment above the function, or else its seeded call.
static FailureOr<SmallVector<Call, 1>> readCalls(func::FuncOp function, ArrayRef<StringRef> lines) {
  auto place = cast<FileLineColLoc>(function.getLoc());
  SmallVector<Call, 1> calls;
  unsigned first = place.getLine() - 1;
  while (first > 0 && lines[first - 1].starts_with("//"))
    --first;
  for (unsigned line = first; line + 1 < place.getLine(); ++line) {
    StringRef text = lines[line];
    if (!text.consume_front("// CALL:"))
      continue;
    FailureOr<Call> call =
        parseCall(text, function, FileLineColLoc::get(place.getFilename(), line + 1, 1));
    if (failed(call))
      return failure();
    calls.push_back(std::move(*call));
  }
  try {
    if (calls.empty())
      calls.push_back(makeSeededCall(function));
  } catch (const gk::RuntimeError &error) {
    return emitError(place, "the function needs a CALL line: ") << error.what();
  }
  return calls;
}

static bool passes(func::FuncOp function, ArrayRef<Call> calls, Stage stage, const Twine &name) {
  if (succeeded(check(function, calls, stage)))
    return true;
  llvm::errs() << "@" << function.getName() << " fails " << name << "\n\n";
  return false;
}

/// Tells lit that the test was skipped.
constexpr int skippedStatus = 77;

static bool passesAllStages(func::FuncOp function, ArrayRef<Call> calls, bool interprets) {
  if (interprets && !function->hasAttr(largeAttr) &&
      !(passes(function, calls, Stage::Source, "in the interpreter") &&
        passes(function, calls, Stage::Fused,
               "in the interpreter, after optimisation, expansion and fusion")))
    return false;
  return passes(function, calls, Stage::Compiled, "when compiled");
}

static bool passesWithEdits(func::FuncOp function, ArrayRef<Call> calls, unsigned first,
                            unsigned count) {
  return llvm::all_of(llvm::seq(first, first + count), [&](unsigned seed) {
    function->setAttr(editsAttr, Builder(function).getI64IntegerAttr(seed));
    return passes(function, calls, Stage::Compiled, "with the edits of seed " + Twine(seed));
  });
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::OptionCategory category("gk-check options");
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE"), cl::cat(category));
  cl::opt<std::string> only("function", cl::desc("Check only this one"), cl::cat(category));
  cl::opt<std::string> cpu("cpu", cl::desc("Only compile, and for this processor"),
                           cl::cat(category));
  cl::opt<unsigned> edits("edits",
                          cl::desc("Only compile, this often, with plans edited at random"),
                          cl::cat(category));
  cl::opt<unsigned> seed("seed", cl::desc("The seed of the first edits"), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Runs execution tests\n");

  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<gk::GkDialect, func::FuncDialect>();
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(path, sources, &context);
  if (!module)
    return 1;
  auto lines = llvm::to_vector(llvm::split(sources.getMemoryBuffer(1)->getBuffer(), '\n'));

  int count = 0, failures = 0, skipped = 0, elsewhere = 0;
  for (func::FuncOp function : module->getOps<func::FuncOp>()) {
    if (!only.empty() && function.getName() != only)
      continue;
    ++count;
    auto wanted = function->getAttrOfType<StringAttr>(cpuAttr);
    // A function that names its processor belongs to the run that names none.
    if (wanted && !cpu.empty()) {
      ++elsewhere;
      continue;
    }
    if (!wanted)
      function->setAttr(cpuAttr, wanted = StringAttr::get(&context, cpu));
    // A misspelt name fails in the compiler.
    llvm::Expected<gk::Machine> machine = gk::Machine::get(wanted);
    if (!llvm::errorToBool(machine.takeError()) && !canRun(wanted)) {
      ++skipped;
      continue;
    }
    FailureOr<SmallVector<Call, 1>> calls = readCalls(function, lines);
    bool hasPassed =
        succeeded(calls) && (edits > 0 ? passesWithEdits(function, *calls, seed, edits)
                                       : passesAllStages(function, *calls, cpu.empty()));
    failures += hasPassed ? 0 : 1;
  }
  llvm::outs() << count << " functions, " << failures << " failed\n";
  if (count == 0 || failures > 0)
    return 1;
  if (skipped == 0 && elsewhere < count)
    return 0;
  llvm::outs() << skipped + elsewhere << " skipped, which need another processor\n";
  return skippedStatus;
}
