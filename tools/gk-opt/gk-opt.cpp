// mlir-opt, with the gk dialect and passes.

#include "Common/DebugFlags.h"
#include "Common/Outputs.h"
#include "Common/Signals.h"
#include "Compile/Steps.h"
#include "Dialect/Limits.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

/// Unlike MlirOptMain alone, this refuses deep nesting, and a failure leaves the output as it was.
static mlir::LogicalResult run(const std::string &input, const std::string &output,
                               mlir::DialectRegistry &dialects) {
  auto config = mlir::MlirOptMainConfig::createFromCLOptions();
  // These two read no input, and so must not wait for any.
  auto file = config.shouldShowDialects() || config.shouldListPasses()
                  ? llvm::MemoryBuffer::getMemBuffer("")
                  : llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!file)
    throw gk::RuntimeError(input + ": cannot read: " + file.getError().message());
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.getDiagEngine().registerHandler([&](mlir::Diagnostic &diagnostic) {
    llvm::errs() << gk::formatDiagnostic(diagnostic, input);
  });
  mlir::FailureOr<llvm::MemoryBufferRef> text = gk::limits::checkText(**file, context);
  if (mlir::failed(text))
    return mlir::failure();

  std::string result;
  llvm::raw_string_ostream buffered(result);
  if (mlir::failed(mlir::MlirOptMain(output == "-" ? llvm::outs()
                                                   : static_cast<llvm::raw_ostream &>(buffered),
                                     llvm::MemoryBuffer::getMemBuffer(*text), dialects, config)))
    return mlir::failure();
  if (output != "-") {
    gk::tool::Outputs outputs;
    outputs.add(output).write(result);
    outputs.commit();
  }
  return mlir::success();
}

int main(int argc, char **argv) {
  mlir::DialectRegistry dialects;
  mlir::registerAllDialects(dialects);
  mlir::registerAllExtensions(dialects);
  dialects.insert<gk::GkDialect>();

  auto expanders = gk::ExpanderRegistry::builtin();
  mlir::registerAllPasses();
  gk::registerPasses(expanders);

  llvm::cl::opt<bool> listExpanders("list-expanders",
                                    llvm::cl::desc("Print each op's expanders, and exit"));
  gk::tool::registerDebugFlags();
  auto [input, output] = mlir::registerAndParseCLIOptions(argc, argv, "GraphKernel", dialects);
  gk::tool::InitProgram program(argc, argv);
  try {
    if (listExpanders)
      expanders.print(llvm::outs());
    bool isDone = listExpanders || mlir::succeeded(run(input, output, dialects));
    gk::tool::flushStandardOutput();
    return isDone ? 0 : 1;
  } catch (const gk::RuntimeError &error) {
    llvm::errs() << "gk-opt: error: " << error.what() << '\n';
    return 1;
  }
}
