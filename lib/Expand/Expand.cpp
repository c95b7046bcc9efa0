// The driver: checks the options, then expands, simplifies and legalises.

#include "Expand/Expand.h"

#include "Dialect/Fallback.h"
#include "Legalize.h"
#include "Names.h"
#include "Planner.h"
#include "Reporting.h"
#include "Search.h"
#include "Target/Constants.h"
#include "Tidy.h"

using namespace mlir;
using namespace gk;

namespace {

class Driver {
public:
  Driver(Operation *root, const ExpanderRegistry &registry, const ExpandOptions &options)
      : root(root), registry(registry), options(options), search(registry, options),
        planner(registry, options) {}

  DeadEnds run() {
    rewriteAll(Stage::Expand);
    tidyAll(options.simplifier);
    // Tidying can leave a broadcast with new users, so legalising has the last word.
    constexpr int maxRounds = 4;
    if (!options.target.isCpu())
      for (int round = 1; rewriteAll(Stage::Legalize) && round < maxRounds; ++round)
        tidyAll(/*rules=*/nullptr);
    if (!deadEnds.empty() || !needsAlternatives)
      return std::move(deadEnds);
    ExpandOptions rest = options;
    rest.force.clear();
    return legalize(root, registry, rest);
  }

private:
  void tidyAll(const FrozenRewritePatternSet *rules) {
    if (options.simplifier && deadEnds.empty())
      tidy(root, rules);
  }

  /// Returns whether anything was rewritten.
  bool rewriteAll(Stage stage) {
    bool changed = false;
    auto earlierDeadEnds = std::ssize(deadEnds);
    for (Region &region : root->getRegions())
      for (Block &block : region)
        for (Operation *op : listOps(block, stage))
          changed |= rewrite(op, stage);
    if (stage == Stage::Legalize)
      std::reverse(deadEnds.begin() + earlierDeadEnds, deadEnds.end());
    return changed;
  }

  bool rewrite(Operation *op, Stage stage) {
    if (reported.contains(op) || (stage == Stage::Legalize && eraseIfDead(op)))
      return false;
    if (stage == Stage::Legalize && shareFactor(op))
      return true;
    std::optional<Obstacle> obstacle = search.findObstacle(op, stage);
    if (!obstacle)
      return false;
    std::unique_ptr<DeadEnd> deadEnd = search.rewrite(op, *obstacle, stage);
    if (!deadEnd)
      return true;
    if (!obstacle->isForced && isDeclinedForeignOp(op, *deadEnd))
      return false;
    bool fallsBack = options.target.getProfile().fallsBack;
    if (!obstacle->isForced && (!fallsBack || options.fallsBackOnRequest) && hasAlternative(op)) {
      needsAlternatives = true;
    } else if (!obstacle->isForced && fallsBack) {
      op->setAttr(GkDialect::fallbackAttr, UnitAttr::get(op->getContext()));
    } else {
      deadEnd->op = op;
      reported.insert(op);
      deadEnds.push_back(std::move(deadEnd));
    }
    return false;
  }

  /// A target without broadcasts would otherwise get a copy of a weight for each matrix of a batch.
  bool shareFactor(Operation *op) {
    BroadcastToOp copies = findRepeatedFactor(op);
    Obstacle obstacle{"it would copy a factor", sharedFactorExpander, /*isForced=*/true};
    return copies && search.findObstacle(copies, Stage::Legalize) && !isForFallback(op) &&
           !options.leaves(getRegistryName(op)) && !search.rewrite(op, obstacle, Stage::Legalize);
  }

  /// Whether the planner, which also tries expanders that lead away from primitives, finds a form.
  bool hasAlternative(Operation *op) {
    return !options.target.isCpu() && !options.target.getProfile().writerTest &&
           !Judge(options).judge(op).isLegal() && planner.choose(op);
  }

  /// Such an op is left for its own dialect to lower.
  bool isDeclinedForeignOp(Operation *op, const DeadEnd &deadEnd) {
    return op->isRegistered() && !isa<GkDialect>(op->getDialect()) && !search.mustBeLegal(op) &&
           llvm::none_of(deadEnd.attempts, [](const DeadEnd::Attempt &attempt) {
             return attempt.cause || attempt.refusal.isMistake;
           });
  }

  Operation *root;
  const ExpanderRegistry &registry;
  const ExpandOptions &options;
  Search search;
  Planner planner;
  bool needsAlternatives = false;
  DeadEnds deadEnds;
  DenseSet<Operation *> reported;
};

} // namespace

LogicalResult gk::expand(Operation *root, const ExpanderRegistry &registry,
                         const ExpandOptions &options) {
  if (!registry.getError().empty())
    return emitError(root->getLoc(), registry.getError());
  root->getContext()->loadDialect<GkDialect>();
  if (failed(checkNames(root, registry, options)))
    return failure();
  bool isPlanned = options.target.getProfile().version > 1;
  // A nested op's copy would be cut off from its symbols.
  OwningOpRef<Operation *> source = isPlanned && !root->getParentOp() ? root->clone() : nullptr;
  DeadEnds deadEnds =
      isPlanned ? legalize(root, registry, options) : Driver(root, registry, options).run();
  if (!deadEnds.empty())
    return reportDeadEnds(deadEnds, source.get(), registry, options);
  reportFallbacks(root, source.get(), registry, options);
  return success();
}
