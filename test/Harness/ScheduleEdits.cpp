// The edits work on the printed text, so they reach the fields of new schedules too.

#include "ScheduleEdits.h"

#include "Analysis/FunctionSizes.h"
#include "Schedule/Schedule.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <random>

using namespace mlir;
using namespace gk;

namespace {

class ScheduleEditor {
public:
  explicit ScheduleEditor(uint64_t seed) : random(seed) {}

  /// An edit of the structure resets fields, so those edits come first.
  std::string edit(std::string schedule, bool editsStructure) {
    text = std::move(schedule);
    using Self = ScheduleEditor;
    if (editsStructure)
      (this->*pick({&Self::changeKind, &Self::dropVersion, &Self::addVersion}))();
    else
      (this->*pick({&Self::changeField, &Self::changeField, &Self::changeField, &Self::changeLanes,
                    &Self::changeNumber, &Self::changeWord, &Self::shuffleList, &Self::dropField,
                    &Self::addField}))();
    return text;
  }

private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }

  /// The first group of one of the pattern's matches, or nothing.
  StringRef find(StringRef pattern) {
    llvm::Regex regex(pattern);
    SmallVector<StringRef> found, groups;
    for (StringRef rest = text; regex.match(rest, &groups);
         rest = rest.drop_front(groups[1].end() - rest.begin()))
      found.push_back(groups[1]);
    return found.empty() ? StringRef() : found[random() % found.size()];
  }

  /// Extends a part that ends with '<' to the matching '>'.
  static StringRef close(StringRef part) {
    const char *end = part.end();
    for (int depth = part.empty() ? 0 : 1; depth > 0; ++end)
      depth += *end == '<' ? 1 : *end == '>' ? -1 : 0;
    return {part.begin(), static_cast<size_t>(end - part.begin())};
  }
  StringRef findSchedule() { return close(find("(#gk\\.[a-z_]+<)")); }

  void replace(StringRef part, const Twine &replacement) {
    if (!part.empty())
      text.replace(part.begin() - text.data(), part.size(), replacement.str());
  }

  std::string pickNumber(StringRef near = "8") {
    int64_t old = 0;
    near.getAsInteger(10, old);
    return std::to_string(pick<int64_t>({old / 2,
                                         old / 4,
                                         old % 65536 * 2,
                                         old % 65536 * 4,
                                         old - 1,
                                         old % 65536 + 1,
                                         0,
                                         1,
                                         2,
                                         3,
                                         4,
                                         5,
                                         7,
                                         8,
                                         16,
                                         17,
                                         32,
                                         33,
                                         64,
                                         100,
                                         128,
                                         256,
                                         512,
                                         1000,
                                         -1,
                                         int64_t(1) << 40}));
  }

  void changeField() {
    StringRef number = find("= ([0-9]+)[,>]");
    replace(number, pickNumber(number));
  }

  /// The next field depends on it, so that one is left out.
  void changeLanes() {
    StringRef fields = find("lanes = ([0-9]+(, vector_axes = [0-9]+)?)");
    replace(fields, Twine(1 << random() % 8));
  }

  /// Also in lists, thresholds and conditions.
  void changeNumber() {
    StringRef number = find("[[ ]([0-9]+)");
    replace(number, pickNumber(number));
  }

  void changeWord() {
    StringRef word = find("= ([a-z_]+( [0-9]+)?)[,>]");
    if (word == "true" || word == "false")
      replace(word, word == "true" ? "false" : "true");
    else if (word == "never" || word == "always" || word.starts_with("from"))
      replace(word, pick({"never", "always", "from 1", "from 4096"}));
    else
      replace(word, pick({"none", "all", "crowded", "lhs", "rhs", "copied", "packed", "unpacked"}));
  }

  void shuffleList() {
    StringRef list = find("= \\[([0-9]+(, [0-9]+)+)\\]");
    SmallVector<StringRef> numbers;
    list.split(numbers, ", ");
    llvm::shuffle(numbers.begin(), numbers.end(), random);
    replace(list, llvm::join(numbers, ", "));
  }

  void dropField() { replace(find("(, [a-z_]+ = [a-z0-9 ]+)[,>]"), ""); }

  /// One of those that a schedule prints only where they matter.
  void addField() {
    StringRef end = find("[a-z0-9](>)");
    const char *name = pick({"batch_points", "least_batches", "streams", "short_terms",
                             "prefetch = from", "prefetch_batch = from"});
    replace(end, Twine(", ") + name + (StringRef(name).contains('=') ? " " : " = ") + pickNumber() +
                     ">");
  }

  void changeKind() {
    StringRef schedule = findSchedule();
    replace(schedule, pick({"#gk.map<>", "#gk.tile<>", "#gk.row<>", "#gk.column<>", "#gk.split<>",
                            "#gk.split<chunk = 16>", "#gk.split<chunk = 50>", "#gk.scan<>",
                            "#gk.scatter<>", "#gk.versions<otherwise auto>", "unit"}));
  }

  void dropVersion() {
    StringRef version = close(find("(when [^#]* use #gk\\.[a-z_]+<)"));
    if (!version.empty())
      replace({version.begin(), version.size() + 1}, "");
  }

  void addVersion() {
    StringRef schedule = findSchedule();
    const char *quantity = pick({"rows", "columns", "points", "results", "terms", "scans",
                                 "updates", "updates_per_4_rows", "depth"});
    const char *range = pick({"= 1", "= 1", "= 0", "in [0, 32]", "in [2, 4] or [9, inf]"});
    StringRef other = pick<StringRef>({"auto", schedule});
    replace(schedule, llvm::formatv("#gk.versions<when {0} {1} use {2}, otherwise {3}>", quantity,
                                    range, other, schedule));
  }

  std::mt19937_64 random;
  std::string text;
};

} // namespace

static std::string printSchedule(Attribute schedule) {
  std::string text;
  llvm::raw_string_ostream(text) << schedule;
  return text;
}

/// Gives the completed schedule, or else null and the message.
static Attribute trySchedule(KernelOp kernel, StringRef text, const Machine &machine,
                             SizeAnalysis &sizes, std::string &message) {
  ScopedDiagnosticHandler trap(kernel.getContext(),
                               [&](Diagnostic &error) { message = error.str(); });
  Attribute schedule = parseAttribute(text, kernel.getContext());
  if (!schedule)
    return nullptr;
  kernel->setAttr(GkDialect::scheduleAttr, schedule);
  FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, machine, sizes);
  return succeeded(scheduled) ? scheduled->schedule : nullptr;
}

LogicalResult test::editSchedules(func::FuncOp function, const Machine &machine, uint64_t seed) {
  constexpr int tries = 50, structuralTries = 6;
  if (failed(scheduleKernels(function, machine)))
    return failure();
  ScheduleEditor editor(seed);
  FunctionSizes allSizes(function);
  for (KernelOp kernel : function.getOps<KernelOp>()) {
    SizeAnalysis &sizes = allSizes.at(kernel);
    Attribute schedule = kernel->getAttr(GkDialect::scheduleAttr);
    for (int turn = 0; turn < tries; ++turn) {
      std::string message, text = editor.edit(printSchedule(schedule), turn < structuralTries);
      if (Attribute accepted = trySchedule(kernel, text, machine, sizes, message))
        schedule = accepted;
      else if (message.empty())
        return kernel.emitOpError("refuses this schedule with no message: ") << text;
    }
    kernel.emitRemark("the edited schedule is ") << schedule;
    if (std::string message;
        trySchedule(kernel, printSchedule(schedule), machine, sizes, message) != schedule)
      return kernel.emitOpError("does not keep its completed schedule: ") << message;
  }
  return success();
}
