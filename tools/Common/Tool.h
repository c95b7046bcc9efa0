// How gk-run and gk-compile start and fail. A failure is an exception, which `runTool` reports.

#ifndef GK_TOOLS_COMMON_TOOL_H
#define GK_TOOLS_COMMON_TOOL_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace gk::tool {

/// The flags that --help shows.
llvm::cl::OptionCategory &getCategory();
/// The FILE argument.
llvm::StringRef getFile();

/// Parses the command line, calls `body`, and gives the exit status.
int runTool(int argc, char **argv, llvm::StringRef overview, void (*body)());

[[noreturn]] void fail(const llvm::Twine &message);

bool isGiven(llvm::StringRef flag);
/// Fails if any of these flags is given, since `mode` would ignore it.
void exclude(llvm::StringRef mode, llvm::ArrayRef<llvm::StringRef> flags);

/// For these, a diagnostic has already said why.
void require(mlir::LogicalResult result);
template <typename T>
T require(mlir::FailureOr<T> result) {
  require(mlir::LogicalResult(result));
  return std::move(*result);
}

void require(llvm::Error error);
template <typename T>
T require(llvm::Expected<T> result) {
  require(result.takeError());
  return std::move(*result);
}

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_TOOL_H
