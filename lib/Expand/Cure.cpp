// The failed search says which violations block each way. The lightest set of them is lifted, and
// the search is run again, since more obstacles may lie behind those.

#include "Cure.h"

#include "Legalize.h"
#include "Planner.h"
#include "Target/Amendment.h"
#include "gk/Dialect/Dialect.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace gk;

void Cure::add(const Cure &other) {
  violations.insert(other.violations.begin(), other.violations.end());
  error = std::max(error, other.error);
}

Profile Cure::applyTo(Profile profile, MLIRContext *context) const {
  for (const Violation &violation : llvm::make_second_range(violations))
    amend(profile, violation, context);
  profile.maxError = std::max(profile.maxError, error);
  return profile;
}

static ExpandOptions withCure(ExpandOptions options, const Cure &cure, MLIRContext *context) {
  options.target = options.target.withProfile(cure.applyTo(options.target.getProfile(), context));
  return options;
}

namespace {

/// Chooses among the ways that a failed search has tried.
class CureChooser {
public:
  CureChooser(MLIRContext *context, bool mayApproximate)
      : context(context), mayApproximate(mayApproximate) {}

  std::optional<Cure> choose(const DeadEnd &root) {
    // A kind of op is explained only where it first appears, so its cure reaches the other places
    // in a later round.
    best.clear();
    for (int round = 0; round < 3; ++round)
      improve(root);
    return best[identify(root)];
  }

  /// Lifts the op's own violations.
  std::optional<Cure> allow(const DeadEnd &deadEnd) {
    Cure cure;
    bool isComposite = OperationName(deadEnd.opName, context).hasTrait<Composite>();
    for (const Violation &violation : deadEnd.violations) {
      if (violation.kind == Violation::Unwritable)
        return std::nullopt;
      cure.violations.emplace(violation.describe(), violation);
      if (!isComposite)
        primitives.insert(violation.op);
    }
    return cure;
  }

  double weigh(const std::optional<Cure> &cure) const {
    if (!cure)
      return std::numeric_limits<double>::infinity();
    double weight = cure->error ? 3.5 : 0;
    for (const Violation &violation : llvm::make_second_range(cure->violations))
      weight += violation.kind == Violation::Missing ? (primitives.contains(violation.op) ? 4 : 5)
                : violation.kind == Violation::Type  ? 3
                                                     : 2.5;
    return weight;
  }

private:
  static std::string identify(const DeadEnd &deadEnd) {
    std::string key = deadEnd.opName;
    for (const Violation &violation : deadEnd.violations)
      key += "\n" + violation.describe();
    return key;
  }

  std::optional<Cure> follow(const DeadEnd::Attempt &attempt) {
    if (!attempt.cause)
      return attempt.refusal.error && mayApproximate
                 ? std::optional(Cure{.error = attempt.refusal.error})
                 : std::nullopt;
    std::optional<Cure> cure = improve(*attempt.cause);
    for (const std::unique_ptr<DeadEnd> &cause : attempt.otherCauses)
      if (std::optional<Cure> more = improve(*cause); cure && more)
        cure->add(*more);
      else
        cure.reset();
    return cure;
  }

  std::optional<Cure> improve(const DeadEnd &deadEnd) {
    std::optional<Cure> &known = best[identify(deadEnd)];
    auto consider = [&](std::optional<Cure> cure) {
      if (weigh(cure) < weigh(known))
        known = std::move(cure);
    };
    consider(allow(deadEnd));
    for (const DeadEnd::Attempt &attempt : deadEnd.attempts)
      consider(follow(attempt));
    return known;
  }

  MLIRContext *context;
  bool mayApproximate;
  std::map<std::string, std::optional<Cure>> best;
  /// The format's ops that primitives are written as.
  llvm::StringSet<> primitives;
};

/// The search, under a profile with a cure.
class Trial {
public:
  Trial(const ExpanderRegistry &registry, const ExpandOptions &given, const Cure &cure,
        MLIRContext *context)
      : options(withCure(given, cure, context)), planner(registry, options) {}

  /// Null if `op` is legal, or if `mayExpand` and it has a legal form.
  std::unique_ptr<DeadEnd> findDeadEnd(Operation *op, bool mayExpand) {
    Verdict verdict = Judge(options).judgeAsWritten(op);
    if (verdict.isLegal())
      return nullptr;
    if (mayExpand && !Judge(options).willBeFolded(op))
      return planner.choose(op) ? nullptr : planner.explain(op);
    return std::make_unique<DeadEnd>(
        DeadEnd{getRegistryName(op).str(), op->getLoc(), "", {}, verdict.violations});
  }

private:
  ExpandOptions options;
  Planner planner;
};

} // namespace

static std::optional<Cure> growCure(ArrayRef<Operation *> ops, const ExpanderRegistry &registry,
                                    const ExpandOptions &options, CureChooser &chooser,
                                    bool mayExpand) {
  constexpr int maxAdditions = 16;
  Cure cure;
  int additions = 0;
  MLIRContext *context = ops.front()->getContext();
  std::optional<Trial> trial(std::in_place, registry, options, cure, context);
  for (Operation *op : ops)
    while (std::unique_ptr<DeadEnd> deadEnd = trial->findDeadEnd(op, mayExpand)) {
      std::optional<Cure> more = mayExpand ? chooser.choose(*deadEnd) : chooser.allow(*deadEnd);
      if (!more || (mayExpand && ++additions > maxAdditions))
        return std::nullopt;
      Cure old = cure;
      cure.add(*more);
      if (cure.violations.size() == old.violations.size() && cure.error == old.error)
        return std::nullopt;
      trial.emplace(registry, options, cure, context);
    }
  return cure.violations.empty() && !cure.error ? std::nullopt : std::optional(cure);
}

std::optional<Cure> gk::findCure(ArrayRef<Operation *> ops, const ExpanderRegistry &registry,
                                 const ExpandOptions &options) {
  MLIRContext *context = ops.front()->getContext();
  ScopedDiagnosticHandler silence(context, [](Diagnostic &) {});
  CureChooser chooser(context, options.target.getProfile().version > 1);
  std::optional<Cure> direct = growCure(ops, registry, options, chooser, /*mayExpand=*/false);
  std::optional<Cure> roundabout = growCure(ops, registry, options, chooser, /*mayExpand=*/true);
  return chooser.weigh(roundabout) < chooser.weigh(direct) ? roundabout : direct;
}

std::optional<Cure> gk::completeCure(Cure cure, Operation *source, const ExpanderRegistry &registry,
                                     const ExpandOptions &options) {
  constexpr int maxRounds = 6;
  ScopedDiagnosticHandler silence(source->getContext(), [](Diagnostic &) {});
  for (int round = 0; round < maxRounds; ++round) {
    ExpandOptions cured = withCure(options, cure, source->getContext());
    OwningOpRef<Operation *> copy = source->clone();
    DeadEnds deadEnds = legalize(copy.get(), registry, cured);
    if (deadEnds.empty())
      return cure;
    llvm::MapVector<StringRef, SmallVector<Operation *>> kinds;
    for (const std::unique_ptr<DeadEnd> &deadEnd : deadEnds)
      kinds[deadEnd->opName].push_back(deadEnd->op);
    for (ArrayRef<Operation *> ops : llvm::make_second_range(kinds)) {
      std::optional<Cure> more = findCure(ops, registry, cured);
      if (!more)
        return std::nullopt;
      cure.add(*more);
    }
  }
  return std::nullopt;
}
