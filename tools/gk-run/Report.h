// What gk-run says about a run, besides its results.

#ifndef GK_TOOLS_GKRUN_REPORT_H
#define GK_TOOLS_GKRUN_REPORT_H

#include "Bench.h"
#include "Check.h"

namespace gk::tool {

struct Report {
  void printText(llvm::raw_ostream &stream) const;
  void printJson(llvm::raw_ostream &stream) const;

  /// What --check has measured, in place of its verdict.
  std::vector<ResultError> errors;
  double compileMilliseconds = 0;
  /// Whether that time went to loading a saved model.
  bool wasSaved = false;
  std::vector<KernelReport> kernels;
  /// In one call, if branches or loops make that differ from the number of kernels.
  std::optional<int64_t> launches;
  std::optional<Timing> timing;
  /// Empty, or a time for each kernel.
  std::vector<KernelTime> kernelTimes;
};

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_REPORT_H
