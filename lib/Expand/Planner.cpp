// A best-first search of the graph of problems and ways.

#include "Planner.h"

#include "Dialect/Origin.h"
#include "Tidy.h"
#include "Unroll.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-expand"

using namespace mlir;
using namespace gk;

constexpr double never = std::numeric_limits<double>::infinity();
/// For one op of the graph. It stops expanders that keep making new kinds of op.
constexpr size_t maxProblems = 2000;
/// A way that is to be avoided costs as much as this many more nodes.
constexpr double reluctance = 64;

/// In units of what any node costs, however small.
static double getTraffic(Value tensor) {
  constexpr double elementsPerNode = 1 << 14, dynamicSize = 16;
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  double elements = 1;
  for (int64_t size : type ? type.getShape() : ShapeRef())
    elements *= ShapedType::isDynamic(size) ? dynamicSize : static_cast<double>(size);
  return elements / elementsPerNode;
}

/// Of one node that computes `op`.
static double getNodeCost(Operation *op) {
  if (sharesOperandMemory(op) || op->hasTrait<trait::Reshaping>() || op->getNumResults() == 0)
    return 0.5;
  return 1 + getTraffic(op->getResult(0));
}

/// Expanders that each remove one obstacle are tried only against it.
static bool isWorthTrying(const Expander &expander, Operation *op, ArrayRef<Violation> violations) {
  auto breaks = [&](auto test) { return llvm::any_of(violations, test); };
  auto isComplex = [](Type type) { return isa<ComplexType>(getElementTypeOrSelf(type)); };
  if (expander.name == mergedAxesExpander)
    return breaks([](const Violation &broken) {
      return broken.kind == Violation::Rank && broken.values.front() > Literal(broken.limit.max);
    });
  if (expander.name == lastAxisExpander)
    return breaks([](const Violation &broken) { return broken.role == "axes"; });
  if (expander.name == realPartsExpander)
    return llvm::any_of(op->getOperandTypes(), isComplex) ||
           llvm::any_of(op->getResultTypes(), isComplex);
  if (expander.name == uncheckedExpander)
    return breaks([](const Violation &broken) {
      return broken.kind == Violation::Missing || broken.kind == Violation::Unwritable;
    });
  return true;
}

std::optional<Refusal> Planner::build(Draft &draft, Operation *op, const Expander &expander) const {
  Verdict verdict = judge.judge(op);
  if (std::optional<Refusal> refusal =
          draft.build(op, expander, judge.getFacts(verdict.violations)))
    return refusal;
  // What gives only unused results need not be legal.
  for (OpResult result : llvm::reverse(op->getResults()))
    if (result.use_empty())
      draft.dropResult(result.getResultNumber());
  if (llvm::all_of(op->getResults(),
                   [](Value result) { return result.use_empty() || isFunctionResult(result); }))
    draft.getResultHolder()->setAttr(returnsAttr, UnitAttr::get(op->getContext()));
  unrollLoops(draft.getBlock(), judge);
  tidy(draft.getBlock(), options.simplifier);
  return std::nullopt;
}

Planner::Problem &Planner::findProblem(Operation *op, Problem *parent) {
  Kind kind = getKind(op);
  // Each turn round a cycle may change the ranges and constants a little, but gains nothing.
  for (Problem *above = parent; above; above = above->parent)
    if (above->kind->outline == kind.outline)
      return *above;
  auto [entry, isNew] = problems.try_emplace(std::move(kind));
  if (isNew) {
    entry->second = {op, getRegistryName(op).str(), judge.judge(op).violations, &entry->first,
                     parent};
    pending.push_back(&entry->second);
  }
  return entry->second;
}

void Planner::appraise(Draft &draft, Problem &problem, Way &way) {
  llvm::MapVector<Operation *, Verdict> verdicts;
  // A broadcast or a constant costs something only if an op that stays reads it as it is.
  llvm::SetVector<Value> read;
  read.insert_range(draft.getResultHolder()->getOperands());
  draft.getBlock().walk([&](Operation *op) {
    if (op == draft.getResultHolder() || isa<BroadcastToOp>(op) || judge.willBeFolded(op))
      return;
    Verdict &verdict = verdicts[op] = judge.judge(op);
    if (verdict.isLegal() || judge.findSeam(op, verdict))
      for (Value operand : op->getOperands())
        if (!llvm::is_contained(verdict.absorbed, operand))
          read.insert(operand);
  });
  for (Value value : read) {
    Operation *producer = value.getDefiningOp();
    if (producer && judge.willBeFolded(producer) && !isa<ConstantOp>(producer))
      way.cost += getTraffic(value);
    else if (isa_and_present<BroadcastToOp>(producer))
      verdicts[producer] = judge.judge(producer);
  }

  auto stays = [&](Operation *op) { return verdicts.contains(op) && verdicts[op].isLegal(); };
  for (const auto &[op, verdict] : verdicts) {
    Value seam = judge.findSeam(op, verdict);
    if (verdict.isLegal())
      way.cost += static_cast<double>(verdict.nodeCount) * getNodeCost(op);
    else if (seam && !stays(seam.getDefiningOp()) && llvm::none_of(seam.getUsers(), stays))
      way.cost += getNodeCost(op);
    else
      way.parts.push_back(&findProblem(op, &problem));
  }
}

void Planner::open(Problem &problem) {
  problem.isOpen = true;
  Operation *op = problem.sample;
  const Profile &profile = options.target.getProfile();
  auto preferred = profile.preferred.find(problem.name);
  auto isPreferred = [&](const Expander &expander) {
    return preferred != profile.preferred.end() &&
           llvm::is_contained(preferred->second, expander.name);
  };
  SmallVector<const Expander *> candidates;
  if (preferred != profile.preferred.end())
    for (StringRef name : preferred->second)
      for (const Expander &expander : registry.lookup(problem.name))
        if (expander.name == name)
          candidates.push_back(&expander);
  for (const Expander &expander : registry.lookup(problem.name))
    if (!isPreferred(expander) && isWorthTrying(expander, op, problem.violations))
      candidates.push_back(&expander);

  // What the user has put first is given up only if it leads nowhere.
  constexpr double disobedience = 1e6;
  double handicap = 0;
  for (const Expander *expander : candidates) {
    Draft &draft = drafts.emplace_back();
    Way &way = problem.ways.emplace_back(Way{expander, build(draft, op, *expander)});
    if (way.refusal) {
      LDBG() << problem.name << ": '" << expander->name << "' fails: " << way.refusal->reason;
      drafts.pop_back();
      continue;
    }
    // No way is free, so the cheapest ways form no cycle. The earlier of two equal ones wins.
    way.cost = 1e-3 * static_cast<double>(problem.ways.size()) +
               (handicap + (draft.isLastResort() ? reluctance : 0)) * getNodeCost(op);
    appraise(draft, problem, way);
    if (isPreferred(*expander) || expander->precedence == Precedence::First)
      handicap += disobedience;
  }
}

/// Relaxes the costs until none falls, as Bellman and Ford do.
void Planner::updateCosts() {
  // Guessing low finds the very cheapest form, but opens every problem that might beat it. A search
  // that has grown guesses higher, and so finishes what it has begun.
  double guess = std::clamp(static_cast<double>(pending.size()) / 20, 1.0, 12.0);
  for (Problem *problem : pending) {
    problem->cost = problem->isOpen ? never : guess * getNodeCost(problem->sample);
    problem->best = nullptr;
  }
  for (bool changed = true; std::exchange(changed, false);)
    for (Problem *problem : llvm::reverse(pending))
      for (const Way &way : problem->ways) {
        double cost = way.cost;
        for (const Problem *part : way.parts)
          cost += part->cost;
        if (way.refusal || cost >= problem->cost)
          continue;
        problem->cost = cost;
        problem->best = &way;
        changed = true;
      }
}

void Planner::listPlan(Problem &problem, llvm::SetVector<Problem *> &plan) {
  if (problem.sample && plan.insert(&problem) && problem.best)
    for (Problem *part : problem.best->parts)
      listPlan(*part, plan);
}

/// Keeps the answers that are final, and nothing that refers to a draft.
void Planner::settle(Problem &root) {
  llvm::SetVector<Problem *> plan;
  listPlan(root, plan);
  for (Problem *problem : pending)
    if (plan.contains(problem) || (problem->cost == never && pending.size() <= maxProblems))
      problem->sample = nullptr;
  for (Problem *problem : pending)
    for (Way &way : problem->ways) {
      llvm::erase_if(way.parts, [](Problem *part) { return part->sample || part->cost != never; });
      if (problem == &root && root.cost == never && way.parts.empty() && !way.refusal)
        way.refusal =
            Refusal{"the search stopped after " + std::to_string(maxProblems) + " kinds of op"};
    }
  std::erase_if(problems, [](const auto &entry) { return entry.second.sample; });
  pending.clear();
  // A later draft may read an earlier one.
  while (!drafts.empty())
    drafts.pop_back();
}

Planner::Problem &Planner::solve(Operation *op) {
  Problem &root = findProblem(op);
  if (!root.sample)
    return root;
  for (bool isComplete = false; !std::exchange(isComplete, true);) {
    updateCosts();
    llvm::SetVector<Problem *> plan;
    listPlan(root, plan);
    for (Problem *problem : plan) {
      isComplete &= problem->isOpen;
      if (!problem->isOpen)
        open(*problem);
    }
    if (pending.size() > maxProblems)
      for (Problem *problem : pending)
        problem->isOpen = true;
  }
  LDBG() << root.name << " at " << getSourceLocation(op) << ": "
         << (root.best ? "'" + root.best->expander->name + "'" : "nothing") << " is cheapest, at "
         << root.cost << ", among " << pending.size() << " new kinds of op";
  settle(root);
  return root;
}

const Expander *Planner::choose(Operation *op) {
  const Problem &problem = solve(op);
  if (!problem.best)
    return nullptr;
  // Otherwise a user's broken expander would hide behind the next one.
  for (const Way &way : problem.ways)
    if (way.refusal && way.refusal->isMistake && way.expander->precedence == Precedence::First)
      emitWarning(getSourceLocation(op))
          << "'" << problem.name << "' uses expander '" << problem.best->expander->name
          << "', because '" << way.expander->name << "' failed: " << way.refusal->reason;
  return problem.best->expander;
}

std::unique_ptr<DeadEnd> Planner::explain(const Problem &problem, Location location,
                                          DenseSet<const Problem *> &explained) {
  auto deadEnd = std::make_unique<DeadEnd>(DeadEnd{
      problem.name, location, problem.violations.front().describe(), {}, problem.violations});
  if (problem.best || problem.ways.empty())
    return deadEnd;
  if (!explained.insert(&problem).second) {
    deadEnd->attempts.push_back(
        {problem.ways.front().expander->name, {"it leads to no legal form"}});
    return deadEnd;
  }
  for (const Way &way : problem.ways) {
    DeadEnd::Attempt attempt{way.expander->name, way.refusal.value_or(Refusal())};
    for (const Problem *part : llvm::SetVector<Problem *>(llvm::from_range, way.parts))
      (attempt.cause ? attempt.otherCauses.emplace_back() : attempt.cause) =
          explain(*part, location, explained);
    deadEnd->attempts.push_back(std::move(attempt));
  }
  return deadEnd;
}

std::unique_ptr<DeadEnd> Planner::explain(Operation *op) {
  DenseSet<const Problem *> explained;
  return explain(solve(op), getSourceLocation(op), explained);
}

#undef DEBUG_TYPE
