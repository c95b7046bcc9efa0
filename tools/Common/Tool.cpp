// Turns exceptions into messages and exit statuses.

#include "Common/Tool.h"

#include "Common/DebugFlags.h"
#include "Common/Outputs.h"
#include "Common/PipelineFlags.h"
#include "Common/Signals.h"
#include "gk/Expand/Registry.h"
#include "gk/Runtime/Array.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/Signals.h"

namespace cl = llvm::cl;

namespace gk::tool {

namespace {
struct AlreadyReported {};
} // namespace

cl::OptionCategory &getCategory() {
  static cl::OptionCategory category("GraphKernel options");
  return category;
}

static cl::opt<std::string> file(cl::Positional, cl::Required, cl::desc("FILE"),
                                 cl::cat(getCategory()));

llvm::StringRef getFile() { return file.getValue(); }

[[noreturn]] static void exitOutOfMemory() {
  llvm::errs() << file << ": error: out of memory\n";
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

int runTool(int argc, char **argv, llvm::StringRef overview, void (*body)()) {
  InitProgram program(argc, argv);
  registerPipelineFlags(getCategory());
  // For --mlir-print-ir-after=PASS.
  registerPasses(ExpanderRegistry());
  mlir::registerAsmPrinterCLOptions();
  mlir::registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(getCategory());
  registerDebugFlags();
  cl::SetVersionPrinter(
      [](llvm::raw_ostream &stream) { stream << "GraphKernel " GK_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, overview);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { exitOutOfMemory(); });
  try {
    body();
    flushStandardOutput();
    return 0;
  } catch (const AlreadyReported &) {
    return 1;
  } catch (const std::bad_alloc &) {
    exitOutOfMemory();
  } catch (const std::exception &error) {
    llvm::errs() << file << ": error: " << error.what() << '\n';
    return 1;
  }
}

void fail(const llvm::Twine &message) { throw RuntimeError(message.str()); }

bool isGiven(llvm::StringRef flag) {
  return cl::getRegisteredOptions().lookup(flag)->getNumOccurrences() > 0;
}

void exclude(llvm::StringRef mode, llvm::ArrayRef<llvm::StringRef> flags) {
  for (llvm::StringRef name : flags)
    if (isGiven(name))
      fail(mode + " cannot go with --" + name);
}

void require(mlir::LogicalResult result) {
  if (mlir::failed(result))
    throw AlreadyReported();
}

void require(llvm::Error error) {
  if (error)
    fail(llvm::toString(std::move(error)));
}

} // namespace gk::tool
