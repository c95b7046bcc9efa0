// Follows the planner, simplifies and folds until nothing changes, and then judges what is left.

#include "Legalize.h"

#include "Dialect/Fallback.h"
#include "Dialect/Origin.h"
#include "Planner.h"
#include "Precision.h"
#include "Seams.h"
#include "Search.h"
#include "SharedWeights.h"
#include "Tidy.h"
#include "Unroll.h"
#include "gk/Dialect/QuantOps.h"
#include "gk/Dialect/ShapeOps.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

namespace {

class Legalizer {
public:
  Legalizer(Operation *root, const ExpanderRegistry &registry, const ExpandOptions &options)
      : root(root), registry(registry), options(options), judge(options),
        planner(registry, options) {}

  DeadEnds run() {
    applyForcedExpanders();
    if (!deadEnds.empty())
      return std::move(deadEnds);
    for (Region &region : root->getRegions())
      for (Block &block : region)
        unrollLoops(block, judge);
    openViews();
    for (Operation *op : listAll(Stage::Expand))
      if (!options.leaves(getRegistryName(op)) && !isMarked(op))
        readWeightInPlace(op, judge);
    lowerPrecision();
    // Simplifying may undo a choice, so rewriting has the last word.
    constexpr int maxRounds = 4;
    for (int round = 0; round < maxRounds; ++round) {
      tidy(root, options.simplifier);
      bool changed = rewriteAll(/*rewritesSeams=*/round > 0);
      tidy(root);
      if (options.fold)
        changed |= options.fold(root, [&](Operation *op) { return staysUnfolded(op); });
      if (!changed && round > 0)
        break;
    }
    closeTypeSeams(root);
    tidy(root);
    for (const auto &[text, places] : caveats)
      emitWarning(places.front()) << places.size() << " x " << text;
    return conclude();
  }

private:
  SmallVector<Operation *> listAll(Stage order) const {
    SmallVector<Operation *> ops;
    for (Region &region : root->getRegions())
      for (Block &block : region)
        ops.append(listOps(block, order));
    return ops;
  }

  void applyForcedExpanders() {
    for (Operation *op : listAll(Stage::Expand)) {
      auto forced = options.force.find(getRegistryName(op).str());
      if (forced == options.force.end())
        continue;
      ArrayRef<Expander> expanders = registry.lookup(forced->first);
      const Expander &expander = *std::ranges::find(expanders, forced->second, &Expander::name);
      Verdict verdict = judge.judge(op);
      TargetFacts facts = judge.getFacts(verdict.violations);
      facts.maxError = std::numeric_limits<double>::infinity();
      Draft draft;
      if (std::optional<Refusal> refusal = draft.build(op, expander, facts)) {
        deadEnds.push_back(std::make_unique<DeadEnd>(DeadEnd{
            forced->first, getSourceLocation(op), "an expander is forced on it", {}, {}, op}));
        deadEnds.back()->attempts.push_back({expander.name, *refusal});
      } else {
        draft.replace(op);
      }
    }
  }

  /// Turns composites that only reshape or broadcast into primitives, which their readers and the
  /// graph rules can see through.
  void openViews() {
    for (Operation *op : listAll(Stage::Expand)) {
      StringRef name = getRegistryName(op);
      if (!op->hasTrait<Composite>() ||
          !(op->hasTrait<trait::Reshaping>() || isa<ExpandOp, ExpandAsOp>(op)) ||
          options.target.getProfile().preferred.contains(name) ||
          judge.judgeAsWritten(op).isLegal())
        continue;
      for (const Expander &expander : registry.lookup(name))
        if (Draft draft; !draft.build(op, expander)) {
          draft.replace(op);
          break;
        }
    }
  }

  /// A profile of version 2 that has no f32 asks for the graph in its own precision.
  void lowerPrecision() {
    const Profile &profile = options.target.getProfile();
    if (profile.version == 1 || !profile.computesNarrow())
      return;
    Type half = Float16Type::get(root->getContext());
    Type narrow = contains(profile.usualRule.types & profile.getAllTypes(), half)
                      ? half
                      : BFloat16Type::get(root->getContext());
    narrowFloats(root, narrow, [&](Operation *op) {
      return !judge.willBeFolded(op) && !isForFallback(op) && !options.leaves(getRegistryName(op));
    });
  }

  /// Whether `op` is a broadcast that no op of the target reads as it is.
  bool isAbsorbed(Operation *op) const {
    return isa<BroadcastToOp>(op) && llvm::all_of(op->getUsers(), [&](Operation *user) {
             Verdict verdict = judge.judge(user);
             return isForFallback(user) || llvm::is_contained(verdict.absorbed, op->getResult(0)) ||
                    (!verdict.isLegal() && !judge.findSeam(user, verdict));
           });
  }

  bool staysUnfolded(Operation *op) const {
    if (!isa<DequantizeOp>(op))
      return isAbsorbed(op) || !judge.willBeFolded(op);
    return judge.judgeAsWritten(op).isLegal() &&
           llvm::none_of(op->getUsers(),
                         [&](Operation *user) { return judge.judge(user).needsConstant; });
  }

  /// Users go first, as they decide whether a broadcast is read. Returns whether any op changed.
  bool rewriteAll(bool rewritesSeams) {
    bool changed = false;
    for (Operation *op : listAll(Stage::Legalize))
      changed |= rewrite(op, rewritesSeams);
    return changed;
  }

  /// Takes one step toward a legal form of `op`, and goes on with the new ops.
  bool rewrite(Operation *op, bool rewritesSeams) {
    if (eraseIfDead(op))
      return false;
    Verdict verdict = judge.judge(op);
    if (verdict.isLegal() || isAbsorbed(op) || (!rewritesSeams && judge.findSeam(op, verdict)))
      return false;
    // An op may differ from its like in a draft, so plans that were made apart may form a cycle.
    Kind kind = getKind(op);
    auto repeats = llvm::count(ancestors, kind.outline);
    if (repeats > 1)
      return false;
    if (repeats == 1)
      planner.forget();
    for (int attempt = 0; attempt < 2; ++attempt) {
      const Expander *expander = planner.choose(op);
      if (!expander)
        return false;
      if (Draft draft; !planner.build(draft, op, *expander)) {
        SmallVector<Operation *> added = listOps(draft.getBlock(), Stage::Expand);
        if (!draft.getCaveat().empty())
          caveats[llvm::formatv("'{0}': the target needs the form '{1}', which {2}",
                                getRegistryName(op), expander->name, draft.getCaveat())]
              .push_back(getSourceLocation(op));
        draft.replace(op);
        ancestors.push_back(std::move(kind.outline));
        for (Operation *next : llvm::reverse(llvm::drop_end(added)))
          rewrite(next, /*rewritesSeams=*/false);
        ancestors.pop_back();
        return true;
      }
      planner.forget();
    }
    return false;
  }

  DeadEnds conclude() {
    bool fallsBack = options.target.getProfile().fallsBack;
    auto markFallback = [](Operation *op) {
      op->setAttr(GkDialect::fallbackAttr, UnitAttr::get(op->getContext()));
    };
    for (Operation *op : listAll(Stage::Legalize)) {
      if (isAbsorbed(op)) {
        if (fallsBack && llvm::all_of(op->getUsers(), isForFallback))
          markFallback(op);
        continue;
      }
      Verdict verdict = judge.judgeAsWritten(op);
      if (verdict.isLegal())
        continue;
      if (fallsBack) {
        markFallback(op);
        continue;
      }
      std::unique_ptr<DeadEnd> deadEnd =
          judge.willBeFolded(op)
              ? std::make_unique<DeadEnd>(DeadEnd{getRegistryName(op).str(), getSourceLocation(op)})
              : planner.explain(op);
      deadEnd->obstacle = verdict.violations.front().describe();
      deadEnd->violations = std::move(verdict.violations);
      deadEnd->op = op;
      deadEnds.push_back(std::move(deadEnd));
    }
    std::ranges::reverse(deadEnds);
    return std::move(deadEnds);
  }

  Operation *root;
  const ExpanderRegistry &registry;
  const ExpandOptions &options;
  Judge judge;
  Planner planner;
  /// The outlines of the ops that the one being rewritten comes from.
  std::vector<decltype(Kind::outline)> ancestors;
  /// Where each kind of last resort was taken.
  std::map<std::string, SmallVector<Location>> caveats;
  DeadEnds deadEnds;
};

} // namespace

DeadEnds gk::legalize(Operation *root, const ExpanderRegistry &registry,
                      const ExpandOptions &options) {
  return Legalizer(root, registry, options).run();
}
