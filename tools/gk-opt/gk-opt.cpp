// mlir-opt, with the gk dialect and passes.

#include "gk/Expand/Registry.h"
#include "gk/Passes/Passes.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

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
  auto [input, output] = mlir::registerAndParseCLIOptions(argc, argv, "GraphKernel", dialects);
  if (listExpanders) {
    expanders.print(llvm::outs());
    return 0;
  }
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, input, output, dialects));
}
