// Groups the illegal ops by name, has each group cured, and words the result.

#include "Reporting.h"

#include "Cure.h"
#include "Dialect/Fallback.h"
#include "Dialect/Origin.h"
#include "Judge.h"
#include "Target/Amendment.h"
#include "Target/Chains.h"
#include "gk/Dialect/Ops.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace gk;

static bool hasEditableProfile(const Target &target) {
  return !target.isCpu() && !target.getProfile().writerTest;
}

namespace {
struct Findings : TargetReport {
  /// Whether the whole graph needs more than its entries' cures.
  bool needsMore = false;
};
} // namespace

static Findings makeReport(ArrayRef<Operation *> ops, Operation *source,
                           const ExpanderRegistry &registry, ExpandOptions options) {
  Profile profile = options.target.getProfile();
  Findings report{{.target = profile.name}};
  bool isCurable = hasEditableProfile(options.target);
  // A mark makes any op legal.
  if (std::exchange(profile.fallsBack, false))
    options.target = options.target.withProfile(profile);

  llvm::MapVector<StringRef, SmallVector<Operation *>> kinds;
  for (Operation *op : ops)
    kinds[getRegistryName(op)].push_back(op);
  Cure all;
  for (const auto &[name, group] : kinds) {
    MLIRContext *context = group.front()->getContext();
    TargetReport::Entry &entry = report.illegal.emplace_back(TargetReport::Entry{name.str()});
    auto noteLimit = [&](const std::string &limit) {
      if (!llvm::is_contained(entry.limits, limit))
        entry.limits.push_back(limit);
    };
    for (Operation *op : group) {
      entry.places.push_back(getSourceLocation(op));
      for (const Violation &violation : Judge(options).judgeAsWritten(op).violations)
        noteLimit(violation.describe());
    }
    std::optional<Cure> cure = isCurable ? findCure(group, registry, options) : std::nullopt;
    if (!cure)
      continue;
    llvm::for_each(llvm::make_first_range(cure->violations), noteLimit);
    entry.cure = spellAmendments(profile, cure->applyTo(profile, context));
    all.add(*cure);
  }
  if (ops.empty() ||
      llvm::any_of(report.illegal, [](const auto &each) { return each.cure.empty(); }))
    return report;
  auto spell = [&](const Cure &cure) {
    return spellAmendments(profile, cure.applyTo(profile, ops.front()->getContext()));
  };
  if (std::optional<Cure> whole = source ? completeCure(all, source, registry, options) : all)
    report.cure = spell(*whole);
  report.needsMore = report.cure != spell(all);
  return report;
}

static std::string describeLimits(const TargetReport::Entry &entry) {
  constexpr size_t shown = 4;
  ArrayRef<std::string> limits = entry.limits;
  return llvm::join(limits.take_front(shown), "; ") + (limits.size() > shown ? "; and more" : "");
}

static void attachEntry(InFlightDiagnostic &diagnostic, const TargetReport::Entry &entry,
                        StringRef cause) {
  diagnostic.attachNote(entry.places.front())
      << entry.places.size() << " x '" << entry.op << "': " << cause << ". "
      << (entry.cure.empty() ? "No addition to the profile cures that" : "Add " + entry.cure);
}

static void attachAdvice(InFlightDiagnostic &diagnostic, const Findings &report,
                         ArrayRef<Operation *> ops) {
  if (report.needsMore)
    diagnostic.attachNote(getSourceLocation(ops.front()))
        << "other ops then stay illegal"
        << (report.cure.empty() ? "" : ". In all, add " + report.cure);
  // Fixing the sizes may be a smaller cure than any addition.
  auto isDynamic = [](Type type) {
    return isa<RankedTensorType>(type) && !cast<RankedTensorType>(type).hasStaticShape();
  };
  const auto *found = llvm::find_if(ops, [&](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), isDynamic) ||
           llvm::any_of(op->getResultTypes(), isDynamic);
  });
  if (found != ops.end())
    diagnostic.attachNote(getSourceLocation(*found))
        << "sizes are dynamic here, and more forms take static ones: --dim fixes those of a model";
}

static std::string countOthers(size_t ops) {
  return ops == 1 ? "" : " and " + std::to_string(ops - 1) + (ops == 2 ? " more op" : " more ops");
}

LogicalResult gk::reportDeadEnds(ArrayRef<std::unique_ptr<DeadEnd>> deadEnds, Operation *source,
                                 const ExpanderRegistry &registry, const ExpandOptions &options) {
  const Target &target = options.target;
  auto ops = llvm::map_to_vector(deadEnds, [](const auto &deadEnd) { return deadEnd->op; });
  Findings report = makeReport(ops, source, registry, options);
  if (options.onReport)
    options.onReport(report);
  llvm::StringMap<const DeadEnd *> firsts;
  llvm::StringSet<> varied;
  for (const std::unique_ptr<DeadEnd> &deadEnd : deadEnds)
    if (firsts.try_emplace(deadEnd->opName, deadEnd.get()).first->second->obstacle !=
        deadEnd->obstacle)
      varied.insert(deadEnd->opName);
  // The planner's expanders have no order, so no chain of them is the one that the user expects.
  auto explain = [&](const TargetReport::Entry &entry) {
    bool isPlanned = target.getProfile().version > 1 && !entry.cure.empty();
    return hasEditableProfile(target) && !entry.limits.empty() &&
                   (isPlanned || varied.contains(entry.op))
               ? describeLimits(entry)
               : describeCause(*firsts[entry.op]);
  };

  const DeadEnd &first = *deadEnds.front();
  InFlightDiagnostic error = emitError(first.location)
                             << "cannot expand '" << first.opName << "'"
                             << countOthers(deadEnds.size()) << " for target '" << target.getName()
                             << "': " << explain(report.illegal.front());
  if (first.attempts.empty() && !StringRef(first.opName).starts_with("gk.") &&
      !target.getProfile().writerTest && !varied.contains(first.opName))
    error << "; check its name, or define it in a library of templates"
          << (target.isCpu() ? "" : ", or list it in the profile's 'ops'");
  if (hasEditableProfile(target)) {
    for (const TargetReport::Entry &entry : report.illegal)
      attachEntry(error, entry, explain(entry));
    attachAdvice(error, report, ops);
  } else if (deadEnds.size() > 1 || !first.attempts.empty()) {
    llvm::StringSet<> told;
    for (const std::unique_ptr<DeadEnd> &deadEnd : deadEnds)
      if (told.insert(deadEnd->opName + describeCause(*deadEnd)).second)
        attachChains(error, *deadEnd);
  }
  return error;
}

void gk::reportFallbacks(Operation *root, Operation *source, const ExpanderRegistry &registry,
                         const ExpandOptions &options) {
  if (!options.onReport && !options.fallsBackOnRequest)
    return;
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // Such a broadcast only follows its readers.
    if (op->hasAttr(GkDialect::fallbackAttr) &&
        !(isa<BroadcastToOp>(op) && llvm::all_of(op->getUsers(), isForFallback)))
      ops.push_back(op);
  });
  Findings report = makeReport(ops, source, registry, options);
  if (options.onReport)
    options.onReport(report);
  if (ops.empty() || !options.fallsBackOnRequest)
    return;
  InFlightDiagnostic warning = emitWarning(getSourceLocation(ops.front()))
                               << "target '" << report.target << "' leaves '"
                               << getRegistryName(ops.front()) << "'" << countOthers(ops.size())
                               << " to the host";
  for (const TargetReport::Entry &entry : report.illegal)
    attachEntry(warning, entry,
                entry.limits.empty() ? "the input marks it" : describeLimits(entry));
  attachAdvice(warning, report, ops);
}
