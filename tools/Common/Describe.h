// A model in words, the same for the programs and for the C API.

#ifndef GK_TOOLS_COMMON_DESCRIBE_H
#define GK_TOOLS_COMMON_DESCRIBE_H

#include "gk/Passes/Compile.h"

namespace gk::tool {

/// In microseconds.
struct KernelTime {
  double median;
  /// What its arithmetic or its bytes alone would take, if its sizes are static.
  std::optional<double> limit;
};

/// A way to show a model: a value of --emit, and of `gkDescribeModel`.
struct Text {
  enum class Form : uint8_t { MLIR, Dot, LLVM, Assembly };

  llvm::StringRef name, help;
  /// It shows the result of this stage.
  PipelineStage stage;
  Form form = Form::MLIR;
};

llvm::ArrayRef<Text> listTexts();

/// Runs the stages that lead to `text` on a copy of an expanded module of one function, and prints
/// it.
mlir::FailureOr<std::string> printStage(mlir::ModuleOp expanded, const PipelineOptions &options,
                                        const Text &text, const mlir::OpPrintingFlags &flags = {});

/// A paragraph for each kernel. `times` is empty, or has one for each.
std::string explainKernels(llvm::ArrayRef<KernelReport> kernels,
                           llvm::ArrayRef<KernelTime> times = {});

/// Such as "1 lane" or "8 lanes".
std::string count(int64_t number, llvm::StringRef noun);

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_DESCRIBE_H
