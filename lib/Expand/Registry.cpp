// The expander registry, and the emitter that expanders build with.

#include "gk/Expand/Registry.h"

#include "gk/Dialect/ShapeOps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

StringRef gk::getRegistryName(Operation *op) {
  if (auto opaque = dyn_cast<OpaqueOp>(op))
    return opaque.getOpName();
  return op->getName().getStringRef();
}

Emitter::Emitter(const OpBuilder &ir, Operation *op, TargetFacts target)
    : Builder(ir, op->getLoc(), getRegistryName(op)), op(op), target(std::move(target)) {}

Expansion Emitter::narrow(ArrayRef<Tensor> results) {
  Expansion expansion(results);
  for (auto [result, type] : llvm::zip(expansion.results, op->getResultTypes()))
    if (result)
      result = gk::cast(result, getElementTypeOrSelf(type));
  return expansion;
}

Expansion Emitter::decline(const Twine &reason) {
  Expansion expansion;
  expansion.refusal = reason.str();
  return expansion;
}

Expansion Emitter::approximate(double error, Expansion results) {
  if (results.refusal)
    return results;
  if (!target.maxError || error > *target.maxError)
    results = decline(llvm::formatv("it needs a 'max_error' of {0:e1}", error));
  results.error = error;
  return results;
}

Expansion Emitter::lastResort(Expansion results, const Twine &caveat) {
  results.caveat = caveat.str();
  return results;
}

const Violation *Emitter::findViolation(Violation::Kind kind) const {
  const Violation *found = std::ranges::find(target.violations, kind, &Violation::kind);
  return found == target.violations.end() ? nullptr : found;
}

const Violation *Emitter::findViolation(StringRef role) const {
  const Violation *found = std::ranges::find(target.violations, role.str(), &Violation::role);
  return found == target.violations.end() ? nullptr : found;
}

bool Emitter::runs(Tensor result) const {
  Operation *producer = result.getValue().getDefiningOp();
  return !target.judge || !producer || (getError().empty() && judge(producer).empty());
}

std::vector<Violation> Emitter::judge(Operation *emitted) const {
  return target.judge ? target.judge(emitted) : std::vector<Violation>();
}

void ExpanderRegistry::add(StringRef opName, StringRef name, Expander::Function function,
                           Precedence precedence) {
  std::vector<Expander> &list = expanders[opName.str()];
  if (llvm::any_of(list, [&](const Expander &other) { return other.name == name; })) {
    if (error.empty())
      error = ("'" + opName + "' already has an expander named '" + name + "'").str();
    return;
  }
  list.insert(precedence == Precedence::First ? list.begin() : list.end(),
              {name.str(), std::move(function), precedence});
}

SmallVector<StringRef> ExpanderRegistry::getOpNames() const {
  return llvm::to_vector_of<StringRef>(llvm::make_first_range(expanders));
}

template <typename Entry>
static ArrayRef<Entry>
findEntries(const std::map<std::string, std::vector<Entry>, std::less<>> &all, StringRef opName) {
  auto found = all.find(opName);
  return found == all.end() ? ArrayRef<Entry>() : ArrayRef(found->second);
}

ArrayRef<Expander> ExpanderRegistry::lookup(StringRef opName) const {
  return findEntries(expanders, opName);
}

void ExpanderRegistry::addSpelling(StringRef opName, StringRef name, Expander::Function function) {
  spellings[opName.str()].push_back({name.str(), std::move(function)});
}

void ExpanderRegistry::addExample(StringRef opName, Example example) {
  if (!llvm::is_contained(getExamples(opName), example))
    examples[opName.str()].push_back(std::move(example));
}

ArrayRef<Expander> ExpanderRegistry::getSpellings(StringRef opName) const {
  return findEntries(spellings, opName);
}

ArrayRef<Example> ExpanderRegistry::getExamples(StringRef opName) const {
  return findEntries(examples, opName);
}

void ExpanderRegistry::print(raw_ostream &stream) const {
  for (const auto &[opName, list] : expanders) {
    std::array<SmallVector<StringRef>, 2> names;
    for (const Expander &expander : list)
      names[expander.precedence == Precedence::Alternative].push_back(expander.name);
    stream << opName << ": " << llvm::join(names[0], ", ");
    if (!names[1].empty())
      stream << "; alternatives: " << llvm::join(names[1], ", ");
    stream << "\n";
  }
}
