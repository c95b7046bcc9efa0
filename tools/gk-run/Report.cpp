// Prints what --explain, --bench and --json ask for.

#include "Report.h"

#include "Common/Describe.h"
#include "Flags.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace json = llvm::json;
using llvm::formatv;

namespace gk::tool {

void Report::printText(llvm::raw_ostream &stream) const {
  for (const auto &[name, relative] : errors)
    stream << formatv("check: '{0}' has a relative error of {1:e1}\n", name, relative);
  if (flags::check && errors.empty())
    stream << "check: every result agrees with the interpreter\n";
  if (flags::explain)
    stream << explainKernels(kernels, kernelTimes);
  if (timing || flags::compileOnly)
    stream << formatv("{0} {1} in {2:f1} ms\n", wasSaved ? "loaded" : "compiled",
                      count(std::ssize(kernels), "kernel"), compileMilliseconds);
  if (timing)
    stream << formatv("median {0:f3} us, least {1:f3} us, of {2} calls on {3}\n",
                      timing->medianMicroseconds, timing->leastMicroseconds, timing->calls,
                      count(flags::getThreadCount(), "thread"));
}

/// Names come from files, in any encoding.
static json::Value toText(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

/// With four decimals, where LLVM would print 17 digits.
static void printTime(json::OStream &out, llvm::StringRef key, double time) {
  out.attributeBegin(key);
  out.rawValue(formatv("{0:f4}", time).str());
  out.attributeEnd();
}

static void explain(json::OStream &out, const KernelReport &kernel, const KernelTime *time) {
  out.objectBegin();
  out.attribute("ops", toText(kernel.ops));
  out.attribute("schedule", kernel.schedule);
  out.attribute("lanes", kernel.lanes);
  out.attribute("bytes", kernel.bytes);
  out.attribute("boundaries", json::Array(llvm::map_range(kernel.boundaries, toText)));
  out.attribute("operations", kernel.operations);
  if (time)
    printTime(out, "median_us", time->median);
  if (time && time->limit)
    printTime(out, "limit_us", *time->limit);
  out.objectEnd();
}

void Report::printJson(llvm::raw_ostream &stream) const {
  json::OStream out(stream);
  out.objectBegin();
  if (!flags::interpret) {
    printTime(out, "compile_ms", compileMilliseconds);
    out.attribute("kernels", launches.value_or(std::ssize(kernels)));
  }
  if (timing) {
    printTime(out, "median_us", timing->medianMicroseconds);
    printTime(out, "min_us", timing->leastMicroseconds);
    out.attribute("calls", timing->calls);
    out.attribute("threads", flags::getThreadCount());
  }
  if (!errors.empty())
    out.attribute("errors",
                  json::Array(llvm::map_range(errors, std::mem_fn(&ResultError::relative))));
  if (flags::explain)
    out.attributeArray("explain", [&] {
      for (auto [index, kernel] : llvm::enumerate(kernels))
        explain(out, kernel, kernelTimes.empty() ? nullptr : &kernelTimes[index]);
    });
  out.objectEnd();
  stream << '\n';
}

} // namespace gk::tool
