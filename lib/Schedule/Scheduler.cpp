// Refusals, and what the enclosing versions establish.

#include "Scheduler.h"

using namespace mlir;
using namespace gk;

Scheduler::Scheduler(KernelPlan &plan, const Machine &machine, SizeAnalysis &sizes,
                     MLIRContext *context)
    : plan(plan), machine(machine), sizes(sizes), context(context) {}

Attribute Scheduler::refuse(const Twine &reason) {
  if (refusal.empty())
    refusal = reason.str();
  return nullptr;
}

std::string gk::describeKind(Attribute schedule) {
  if (isa<GkDialect>(schedule.getDialect()))
    return ("#" + schedule.getAbstractAttribute().getName()).str();
  std::string text;
  llvm::raw_string_ostream(text) << schedule;
  constexpr size_t mostLetters = 40;
  return text.size() <= mostLetters ? text : text.substr(0, mostLetters) + "...";
}

Attribute Scheduler::refuseKind(Attribute schedule, StringRef what, StringRef accepted) {
  return refuse(describeKind(schedule) + " is no schedule for " + what + ", which needs " +
                accepted);
}

SizeRange Scheduler::getRange(const Extent &size) const {
  if (size.isStatic())
    return {size.getConstant(), size.getConstant()};
  SizeRange known;
  for (const auto &[subject, range] : facts)
    if (subject == size)
      known = {std::max(known.least, range.least), std::min(known.most, range.most)};
  return known;
}

/// 1 - `condition`, but with no negative term.
static Extent negateCondition(const Extent &condition, SizeAnalysis &sizes) {
  if (std::optional<SymbolId> id = condition.asSymbol()) {
    Symbol test = sizes.getSymbol(*id);
    if (test.kind == Symbol::Kind::IsWithin && test.operands[1] == 0 &&
        test.operands[2] == SizeRange::infinity)
      return sizes.isWithin(test.operands[0] * -1, 1);
  }
  return sizes.isWithin(condition * -1, 0);
}

Extent Scheduler::isLeftOver() {
  Extent all = 1;
  for (const Branch &branch : path)
    if (!branch.holds)
      all *= negateCondition(branch.condition, sizes);
  return all;
}
