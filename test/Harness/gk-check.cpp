// Takes each function of a file through every stage, and makes the calls written above it.

#include "Case.h"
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

static bool passesAllStages(func::FuncOp function, ArrayRef<Call> calls) {
  if (!function->hasAttr(largeAttr) &&
      !(passes(function, calls, Stage::Source, "in the interpreter") &&
        passes(function, calls, Stage::Fused, "in the interpreter, after fusion")))
    return false;
  if (function->hasAttr(cpuAttr))
    return !canRun(function->getAttrOfType<StringAttr>(cpuAttr)) ||
           passes(function, calls, Stage::Compiled, "when compiled");
  return llvm::all_of(ArrayRef<StringRef>{"", "haswell", "x86-64-v2"}, [&](StringRef cpu) {
    function->setAttr(cpuAttr, StringAttr::get(function.getContext(), cpu));
    return !canRun(cpu) || passes(function, calls, Stage::Compiled,
                                  "when compiled for " + (cpu.empty() ? "the host" : cpu));
  });
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::OptionCategory category("gk-check options");
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("FILE"), cl::cat(category));
  cl::opt<std::string> only("function", cl::desc("Check only this one"), cl::cat(category));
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

  int count = 0, failures = 0;
  for (func::FuncOp function : module->getOps<func::FuncOp>()) {
    if (!only.empty() && function.getName() != only)
      continue;
    FailureOr<SmallVector<Call, 1>> calls = readCalls(function, lines);
    failures += succeeded(calls) && passesAllStages(function, *calls) ? 0 : 1;
    ++count;
  }
  llvm::outs() << count << " functions, " << failures << " failed\n";
  return count > 0 && failures == 0 ? 0 : 1;
}
