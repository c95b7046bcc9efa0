// Defines and checks gk-run's own flags.

#include "Flags.h"

#include "Common/Model.h"
#include "Runtime/ModelFile.h"
#include "gk/Runtime/Threads.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace cl = llvm::cl;
using llvm::Twine;

namespace gk::tool {
namespace flags {

static const cl::cat category(getCategory());

cl::list<std::string> inputs("input", cl::desc("Read an input"), cl::value_desc("NAME=FILE.npy"),
                             category);
cl::list<std::string> outputs("output", cl::desc("Write a result"), cl::value_desc("NAME=FILE.npy"),
                              category);
cl::list<std::string> expectations("expect", cl::desc("Compare a result with a file"),
                                   cl::value_desc("NAME=FILE.npy"), category);
cl::list<std::string> dims("dim", cl::desc("Give a dynamic size, by its name or as INPUT.AXIS"),
                           cl::value_desc("NAME=SIZE"), category);
cl::opt<std::string> save("save", cl::desc("Write the compiled model, which gk-run can load"),
                          cl::value_desc("FILE.gkm"), category);
cl::opt<uint64_t> seed("seed", cl::desc("Seed the inputs that no file gives"), cl::value_desc("N"),
                       category);
cl::opt<int64_t> dynamicSize("dynamic-size", cl::desc("Every other dynamic size of a random input"),
                             cl::value_desc("SIZE"), cl::init(19), category);
static cl::opt<double> rtol("rtol", cl::desc("The relative tolerance of --check and --expect"),
                            category);
static cl::opt<double> atol("atol", cl::desc("The absolute tolerance of --check and --expect"),
                            category);
cl::opt<bool> check("check", cl::desc("Compare the results with the interpreter's"), category);
cl::opt<bool> explain("explain", cl::desc("Describe each kernel"), category);
cl::opt<bool> bench("bench", cl::desc("Time the call"), category);
cl::opt<bool> json("json", cl::desc("Print one JSON object"), category);
cl::opt<bool> compileOnly("compile-only", cl::desc("Compile, and do not run"), category);
cl::opt<bool> interpret("interpret", cl::desc("Interpret, and do not compile"), category);

/// LLVM's library has a flag of this name, for link-time optimisation.
static llvm::StringRef takeFromLLVM(llvm::StringRef name) {
  if (cl::Option *flag = cl::getRegisteredOptions().lookup(name))
    flag->removeArgument();
  return name;
}

static cl::opt<int> threads(takeFromLLVM("threads"), cl::desc("Use at most this many threads"),
                            cl::value_desc("N"), category);
static cl::opt<bool> guardPages("guard-pages", cl::desc("End each buffer at an inaccessible page"),
                                category);

/// Refuses each flag that would have no effect.
static void checkModes() {
  if (isSavedModel(getFile().str())) {
    constexpr auto ofCalls =
        std::to_array<llvm::StringRef>({"input", "output", "dim", "seed", "dynamic-size", "explain",
                                        "bench", "json", "threads", "guard-pages"});
    for (const auto &[name, flag] : cl::getRegisteredOptions())
      if (!llvm::is_contained(ofCalls, name))
        exclude("a saved model", name);
  }
  if (compileOnly || isTextRequested()) {
    llvm::StringRef mode = compileOnly ? "--compile-only" : "--emit";
    exclude(mode, {"output", "expect", "check", "bench", "interpret", "seed", "dynamic-size",
                   "threads", "guard-pages"});
    // An ONNX model is specialised on these.
    if (!isOnnxFile(getFile()))
      exclude(mode, {"input", "dim"});
  }
  if (isTextRequested())
    exclude("--emit", {"compile-only", "explain", "json", "save"});
  if (interpret)
    exclude("--interpret", {"bench", "explain", "no-fusion", "fast-math", "cpu", "triple",
                            "threads", "guard-pages", "save"});
  for (const cl::opt<double> *tolerance : {&rtol, &atol})
    if (tolerance->getNumOccurrences() > 0 && !check && expectations.empty())
      fail("--" + tolerance->ArgStr + " needs --check or --expect");
}

void validate() {
  if (threads.getNumOccurrences() > 0 && (threads < 1 || threads > maxThreadCount))
    fail("--threads is " + Twine(threads.getValue()) + ", but must be from 1 to " +
         Twine(maxThreadCount));
  if (dynamicSize < 0)
    fail("--dynamic-size must not be negative");
  for (const cl::opt<double> *tolerance : {&rtol, &atol})
    if (!std::isfinite(tolerance->getValue()) || *tolerance < 0)
      fail("--" + tolerance->ArgStr + " must be a finite number, and not negative");
  checkModes();
}

bool keepsOriginals(const Signature &signature) {
  return (check || bench || !expectations.empty()) && !interpret &&
         llvm::any_of(signature.outputs,
                      [](const Parameter &output) { return output.overwrites.has_value(); });
}

Tolerances getTolerances() {
  auto read = [](const cl::opt<double> &flag) {
    return flag.getNumOccurrences() > 0 ? std::optional(flag.getValue()) : std::nullopt;
  };
  return {read(rtol), read(atol)};
}

bool hasTolerances() { return rtol.getNumOccurrences() + atol.getNumOccurrences() > 0; }

int getThreadCount() { return threads > 0 ? threads.getValue() : getDefaultThreadCount(); }

Array::Placement getPlacement() {
  return guardPages ? Array::Placement::Guarded : Array::Placement::Aligned;
}

} // namespace flags

Binding parseBinding(const cl::Option &flag, llvm::StringRef text,
                     llvm::ArrayRef<std::string> names, llvm::StringRef what) {
  // Both names and paths may hold '=', so the longest name decides.
  const std::string *best = nullptr;
  for (const std::string &name : names)
    if (text.starts_with(name + "=") && (!best || name.size() > best->size()))
      best = &name;
  if (best && text.size() > best->size() + 1)
    return {static_cast<size_t>(best - names.begin()), text.substr(best->size() + 1).str()};

  std::string place = ("--" + flag.ArgStr + " " + text + ": ").str();
  if (best || !text.contains('='))
    fail(place + "expected " + flag.ValueStr);
  constexpr size_t maxListed = 20;
  std::string known = names.empty()
                          ? "there are none"
                          : "expected one of " + llvm::join(names.take_front(maxListed), ", ");
  fail(place + "no " + what + " is named '" + text.split('=').first + "': " + known +
       (names.size() > maxListed ? ", ..." : ""));
}

} // namespace gk::tool
