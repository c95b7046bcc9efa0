// Compares the compiler with the interpreter on random graphs, and shrinks those that fail.

#include "Graph.h"
#include "gk/Dialect/Dialect.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

#include <csignal>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace gk::test;
namespace cl = llvm::cl;

namespace {

struct Options {
  cl::OptionCategory category{"gk-fuzz options"};
  cl::opt<uint64_t> first{"seed", cl::desc("The seed of the first graph"), cl::cat(category)};
  cl::opt<uint64_t> count{"count", cl::desc("How many graphs"), cl::init(100), cl::cat(category)};
  cl::opt<unsigned> maxFailures{"max-failures", cl::desc("Stop after this many"), cl::init(5),
                                cl::cat(category)};
  cl::opt<unsigned> maxShrinks{"max-shrinks", cl::desc("Trials to spend on shrinking a failure"),
                               cl::init(300), cl::cat(category)};
  cl::opt<std::string> folder{"save", cl::desc("Write failures to this folder, not to stdout"),
                              cl::cat(category)};
  cl::opt<bool> print{"print", cl::desc("Print the graphs, and run none"), cl::cat(category)};
  cl::opt<bool> edits{"edits", cl::desc("Edit each graph's schedules and slots at random"),
                      cl::cat(category)};
  cl::opt<Stage> stage{
      "stage", cl::desc("How far to take each graph"), cl::init(Stage::Compiled), cl::cat(category),
      cl::values(clEnumValN(Stage::Fused, "fused", "Interpret it after expansion and fusion"),
                 clEnumValN(Stage::Compiled, "compiled", "Run it as machine code"))};
};

/// What a case printed as it failed.
struct Failure {
  std::string report;

  /// The first line without its numbers and types, which shrinking changes.
  std::string kind() const {
    std::string line =
        StringRef(report).take_until([](char c) { return c == '\n' || c == '<'; }).str();
    llvm::erase_if(line, llvm::isDigit);
    return line;
  }
};

} // namespace

/// Checks the case in a child process, so that a crash or a hang is a failure like any other.
static std::optional<Failure> checkInChild(func::FuncOp function, Stage stage) {
  constexpr unsigned timeoutSeconds = 120;
  llvm::outs().flush();
  std::array<int, 2> ends{};
  pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0)
    llvm::reportFatalInternalError("cannot start a process");
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    // Symbolising a stack trace takes seconds. gk-check gives one for the saved case.
    for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
      std::signal(number, SIG_DFL);
    alarm(timeoutSeconds);
    _exit(failed(check(function, makeSeededCall(function), stage)) ? 1 : 0);
  }
  close(ends[1]);
  llvm::SmallString<256> printed;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(ends[0], printed));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    printed += strsignal(WTERMSIG(status));
  if (status == 0)
    return std::nullopt;
  return Failure{printed.str().str()};
}

static std::string toText(func::FuncOp function) {
  std::string text;
  llvm::raw_string_ostream(text) << function << '\n';
  return text;
}

static OwningOpRef<func::FuncOp> makeCase(Recipe &recipe, uint64_t seed, MLIRContext &context,
                                          const Options &options) {
  OwningOpRef<func::FuncOp> function = generate(recipe, context);
  if (options.edits)
    function.get()->setAttr(editsAttr,
                            Builder(&context).getI64IntegerAttr(static_cast<int64_t>(seed)));
  return function;
}

namespace {

/// Simplifies a recipe for as long as it fails in the same way.
class Shrinker {
public:
  Shrinker(Recipe &recipe, uint64_t seed, Failure &failure, MLIRContext &context,
           const Options &options)
      : recipe(recipe), seed(seed), failure(failure), context(context), options(options) {}

  void run() {
    for (bool shrank = true; shrank;) {
      shrank = false;
      for (Step::Mode mode : {Step::Mode::Skip, Step::Mode::Cut})
        for (size_t i = recipe.steps.size(); i-- > 1;)
          if (recipe.steps[i].mode != Step::Mode::Skip)
            shrank |= attempt([&](Recipe &edited) { edited.steps[i].mode = mode; });
      shrank |= lower([](Recipe &edited) -> Choices & { return edited.settings; });
      for (size_t i = 0; i < recipe.steps.size(); ++i)
        shrank |= lower([&](Recipe &edited) -> Choices & { return edited.steps[i].choices; });
    }
  }

private:
  bool lower(function_ref<Choices &(Recipe &)> choicesOf) {
    bool shrank = false;
    for (size_t i = 0; i < choicesOf(recipe).drawn.size(); ++i) {
      int64_t old = choicesOf(recipe).drawn[i];
      auto tryValue = [&](int64_t value) {
        return value < old && attempt([&](Recipe &edited) { choicesOf(edited).drawn[i] = value; });
      };
      shrank |= tryValue(0) || tryValue(old / 2);
    }
    return shrank;
  }

  bool attempt(function_ref<void(Recipe &)> edit) {
    if (tried.size() >= options.maxShrinks)
      return false;
    Recipe edited = recipe;
    edit(edited);
    OwningOpRef<func::FuncOp> function = makeCase(edited, seed, context, options);
    std::string text = toText(*function);
    if (text.size() > length || !tried.insert(text).second)
      return false;
    std::optional<Failure> again = checkInChild(*function, options.stage);
    if (!again || again->kind() != failure.kind())
      return false;
    recipe = std::move(edited);
    failure = *again;
    length = text.size();
    return true;
  }

  Recipe &recipe;
  uint64_t seed;
  Failure &failure;
  MLIRContext &context;
  const Options &options;
  llvm::StringSet<> tried;
  size_t length = toText(*makeCase(recipe, seed, context, options)).size();
};

} // namespace

static void save(uint64_t seed, func::FuncOp function, const Failure &failure, StringRef folder) {
  std::string path = folder.empty() ? "-" : llvm::formatv("{0}/seed-{1}.mlir", folder, seed).str();
  llvm::errs() << "seed " << seed << ": " << StringRef(failure.report).split('\n').first << '\n';
  llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &stream) {
    for (StringRef line : llvm::split(StringRef(failure.report).trim(), '\n'))
      stream << "// " << line << '\n';
    stream << toText(function);
    return llvm::Error::success();
  });
  if (error)
    llvm::reportFatalUsageError(std::move(error));
}

static bool fuzz(MLIRContext &context, const Options &options) {
  uint64_t run = 0, failures = 0;
  for (; run < options.count && failures < options.maxFailures; ++run) {
    uint64_t seed = options.first + run;
    Recipe recipe(seed);
    OwningOpRef<func::FuncOp> function = makeCase(recipe, seed, context, options);
    if (options.print) {
      llvm::outs() << "// -----\n// seed " << seed << '\n' << toText(*function);
    } else if (std::optional<Failure> failure = checkInChild(*function, options.stage)) {
      Shrinker(recipe, seed, *failure, context, options).run();
      save(seed, *makeCase(recipe, seed, context, options), *failure, options.folder);
      ++failures;
    }
  }
  if (!options.print)
    llvm::outs() << run << " graphs, " << failures << " failed\n";
  return failures == 0;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv, "Compares compiled random graphs with the interpreter\n");

  // A process that forks must have one thread.
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<gk::GkDialect, func::FuncDialect>();
  context.printOpOnDiagnostic(false);
  return fuzz(context, options) ? 0 : 1;
}
