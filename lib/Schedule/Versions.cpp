// Each step records the branches that lead to it, from which the entry point rebuilds the tree.

#include "Versions.h"

#include "Fields.h"
#include "Nest/AxisOrder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace gk;

/// More would make the test of a condition, and the size of each temporary, a long formula.
constexpr size_t maxRanges = 4;
/// A bound on a ratio is multiplied by a size.
constexpr int64_t maxRatio = 1 << 20;

/// Lets `then` and `otherwise` add steps, which run if `condition` is 1 and if it is 0.
static void branch(const Extent &condition, Scheduler &scheduler, function_ref<void()> then,
                   function_ref<void()> otherwise) {
  if (condition.isStatic())
    return condition == 1 ? then() : otherwise();
  scheduler.path.push_back({condition, false});
  otherwise();
  size_t bufferCount = scheduler.plan.buffers.size();
  scheduler.path.back().holds = true;
  then();
  scheduler.path.pop_back();
  // These take no room unless they are used. The other side's sizes would get a negative term, and
  // could then not be compared with others to share their slots.
  for (Buffer &added : llvm::drop_begin(scheduler.plan.buffers, bufferCount))
    if (added.kind == Buffer::Kind::Temporary)
      added.size *= condition;
}

Nest gk::dropAxes(Nest nest, AxisSet axes, const SizeAnalysis &sizes) {
  // Every factor of a product that is 1 is 1 too, which may make strides static.
  Extent points = nest.countPoints(axes);
  bool isProduct = points.getConstant() == 0 && points.getTerms().size() == 1;
  auto simplify = [&](Extent &extent) {
    extent = extent.substitute(
        [&](SymbolId id) { return isProduct && points.mentions(id) ? 1 : Extent::symbol(id); });
  };
  nest.forEachIndex([&](Index &index) {
    simplify(index.offset);
    llvm::for_each(index.strides, simplify);
  });
  for (auto [id, axis] : llvm::enumerate(nest.axes))
    if (axes & axisBit(id))
      axis.extent = 1;
    else
      simplify(axis.extent);
  orderAxes(nest, sizes);
  return nest;
}

static const Quantity *findQuantity(const Quantities &quantities, StringRef name) {
  const auto *found = llvm::find_if(quantities, [&](const Quantity &q) { return q.name == name; });
  return found == quantities.end() ? nullptr : found;
}

/// 1 if the condition holds, and otherwise 0.
static Extent evaluateCondition(const SizeCondition &condition, const Quantities &quantities,
                                SizeAnalysis &sizes) {
  const auto &[name, count, axes, divisor] = *findQuantity(quantities, condition.quantity);
  Extent holds = 0;
  for (auto [least, most] : condition.ranges) {
    if (!divisor) {
      holds += sizes.isWithin(count, least, most);
      continue;
    }
    Extent isEnough = sizes.isWithin(count - *divisor * least, 0);
    holds += most == SizeRange::infinity
                 ? isEnough
                 : isEnough * sizes.isWithin(*divisor * (most + 1) - count, 1);
  }
  return holds;
}

/// False if what is known of the calls that get here rules the condition out.
static bool isOpen(const SizeCondition &condition, const Quantities &quantities,
                   const Scheduler &scheduler) {
  const Quantity &quantity = *findQuantity(quantities, condition.quantity);
  SizeRange known = scheduler.getRange(quantity.count);
  return quantity.divisor || llvm::any_of(condition.ranges, [&](SizeRange range) {
           return range.least <= known.most && known.least <= range.most;
         });
}

Attribute gk::chooseVersions(const Quantities &quantities, const Versions &versions,
                             Attribute otherwise, Scheduler &scheduler) {
  Versions open;
  for (const Version &version : versions) {
    Version left{.schedule = version.schedule};
    bool mayHold = true;
    for (const SizeCondition &condition : version.conditions) {
      Extent holds = evaluateCondition(condition, quantities, scheduler.sizes);
      mayHold &= holds != 0 && isOpen(condition, quantities, scheduler);
      if (holds != 1)
        left.conditions.push_back(condition);
    }
    if (!mayHold)
      continue;
    if (left.conditions.empty()) {
      otherwise = version.schedule;
      break;
    }
    open.push_back(left);
  }
  return open.empty() ? otherwise : VersionsAttr::get(scheduler.context, open, otherwise);
}

static LogicalResult checkConditions(ArrayRef<SizeCondition> conditions,
                                     const Quantities &quantities, Scheduler &scheduler) {
  llvm::SmallDenseSet<StringRef> seen;
  for (const SizeCondition &condition : conditions) {
    auto refuse = [&](const Twine &reason) {
      scheduler.refuse("#gk.versions has a condition on " + condition.quantity + reason);
      return failure();
    };
    const Quantity *quantity = findQuantity(quantities, condition.quantity);
    if (!quantity)
      return refuse(", but needs one on " +
                    listChoices(llvm::map_to_vector(quantities, [](auto &q) { return q.name; })));
    if (!seen.insert(quantity->name).second)
      return refuse(" twice in one version, but needs it once");
    if (condition.ranges.size() > maxRanges)
      return refuse(" with " + Twine(condition.ranges.size()) + " ranges, but needs at most " +
                    Twine(maxRanges));
    int64_t before = -1;
    for (auto [least, most] : condition.ranges) {
      std::string range = " in [" + std::to_string(least) + ", " +
                          (most == SizeRange::infinity ? "inf" : std::to_string(most)) + "]";
      if (least <= before || most < least)
        return refuse(range + ", but needs bounds that rise from 0, with no overlap");
      if (quantity->divisor && (most == SizeRange::infinity ? least : most) > maxRatio)
        return refuse(range + ", but needs bounds of at most " + Twine(maxRatio));
      before = most;
    }
  }
  return success();
}

/// Applies a version's schedule to the nest as its conditions leave it.
static Attribute applyVersion(const Nest &nest, const Quantities &quantities,
                              const Version &version, Scheduler &scheduler) {
  llvm::SaveAndRestore keepFacts(scheduler.facts);
  AxisSet dropped = 0;
  for (const SizeCondition &condition : version.conditions) {
    const Quantity &quantity = *findQuantity(quantities, condition.quantity);
    SizeRange range{condition.ranges.front().least, condition.ranges.back().most};
    if (!quantity.divisor)
      scheduler.facts.emplace_back(quantity.count, range);
    if (range == SizeRange{1, 1})
      dropped |= quantity.axes;
  }
  return scheduler.apply(dropped ? dropAxes(nest, dropped, scheduler.sizes) : nest,
                         version.schedule);
}

Attribute gk::applyVersions(const Nest &nest, const Quantities &quantities, VersionsAttr schedule,
                            Scheduler &scheduler) {
  Versions versions = schedule.getVersions();
  Attribute otherwise = schedule.getOtherwise();
  for (const Version &version : versions)
    if (failed(checkConditions(version.conditions, quantities, scheduler)))
      return nullptr;

  // A version that no call reaches is verified all the same.
  auto discard = [&](function_ref<void()> addSteps) {
    size_t stepCount = scheduler.steps.size(), bufferCount = scheduler.plan.buffers.size();
    addSteps();
    scheduler.steps.resize(stepCount);
    scheduler.plan.buffers.truncate(bufferCount);
  };
  std::function<void(size_t)> applyFrom = [&](size_t number) {
    if (number == versions.size()) {
      otherwise = scheduler.apply(nest, otherwise);
      return;
    }
    Version &version = versions[number];
    Extent holds = 1;
    for (const SizeCondition &condition : version.conditions)
      holds *= evaluateCondition(condition, quantities, scheduler.sizes);
    auto then = [&] { version.schedule = applyVersion(nest, quantities, version, scheduler); };
    auto rest = [&] { applyFrom(number + 1); };
    if (holds == 0)
      discard(then);
    if (holds == 1)
      discard(rest);
    branch(holds, scheduler, then, rest);
  };
  applyFrom(0);
  return VersionsAttr::get(scheduler.context, versions, otherwise);
}
