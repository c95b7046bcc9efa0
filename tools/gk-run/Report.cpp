// Prints what --explain, --bench and --json ask for.

#include "Report.h"

#include "Flags.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace json = llvm::json;
using llvm::formatv;

namespace gk::tool {

static std::string count(int64_t number, llvm::StringRef noun) {
  return formatv("{0} {1}{2}", number, noun, number == 1 ? "" : "s");
}

static void explain(llvm::raw_ostream &stream, size_t index, const KernelReport &kernel,
                    std::optional<double> microseconds) {
  stream << formatv("kernel {0}: {1}, {2}", index, kernel.schedule, count(kernel.lanes, "lane"));
  if (kernel.bytes)
    stream << ", " << count(*kernel.bytes, "byte");
  if (microseconds)
    stream << formatv(", {0:f2} us", *microseconds);
  if (kernel.bytes && microseconds > 0)
    stream << formatv(", {0:f1} GB/s", *kernel.bytes / *microseconds / 1e3);
  stream << "\n  ops: " << kernel.ops << '\n';
  for (const std::string &boundary : kernel.boundaries)
    stream << "  " << boundary << '\n';
}

void Report::printText(llvm::raw_ostream &stream) const {
  if (flags::check)
    stream << "check: every result agrees with the interpreter\n";
  if (flags::explain)
    for (auto [index, kernel] : llvm::enumerate(kernels))
      explain(stream, index, kernel,
              timing ? std::optional(kernelMicroseconds[index]) : std::nullopt);
  if (timing || flags::compileOnly)
    stream << formatv("compiled {0} in {1:f1} ms\n", count(std::ssize(kernels), "kernel"),
                      compileMilliseconds);
  if (timing)
    stream << formatv("median {0:f3} us, least {1:f3} us, of {2} calls on {3}\n",
                      timing->medianMicroseconds, timing->leastMicroseconds, timing->calls,
                      count(flags::getThreadCount(), "thread"));
}

/// Names come from files, in any encoding.
static json::Value toText(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

static json::Object toObject(const KernelReport &kernel) {
  return json::Object{{"ops", toText(kernel.ops)},
                      {"schedule", kernel.schedule},
                      {"lanes", kernel.lanes},
                      {"bytes", kernel.bytes},
                      {"boundaries", json::Array(llvm::map_range(kernel.boundaries, toText))}};
}

void Report::printJson(llvm::raw_ostream &stream) const {
  json::Object object;
  if (!flags::interpret)
    object = json::Object{{"compile_ms", compileMilliseconds}, {"kernels", std::ssize(kernels)}};
  if (timing) {
    object["median_us"] = timing->medianMicroseconds;
    object["min_us"] = timing->leastMicroseconds;
    object["calls"] = timing->calls;
    object["threads"] = flags::getThreadCount();
  }
  if (flags::explain) {
    json::Array entries;
    for (auto [index, kernel] : llvm::enumerate(kernels)) {
      json::Object entry = toObject(kernel);
      if (timing)
        entry["median_us"] = kernelMicroseconds[index];
      entries.push_back(std::move(entry));
    }
    object["explain"] = std::move(entries);
  }
  stream << json::Value(std::move(object)) << '\n';
}

} // namespace gk::tool
