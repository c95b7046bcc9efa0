// Tests a format's nodes against a profile.

#include "Format.h"

#include "Dialect/Spelling.h"
#include "gk/Dialect/Ops.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gk;

Verdict Verdict::unwritable(const Twine &reason) {
  return {.violations = {{.kind = Violation::Unwritable, .subject = reason.str()}}};
}

int64_t gk::spellAxis(const Limit &limit, int64_t axis, int64_t rank) {
  int64_t fromStart = axis < 0 ? axis + rank : axis, fromEnd = fromStart - rank;
  if (limit.allowed)
    return limit.admits(fromEnd) ? fromEnd : fromStart;
  if (limit.max < 0 || (limit.min < 0 && std::isinf(limit.max)))
    return fromEnd;
  return limit.admits(fromStart) || std::isinf(limit.min) ? fromStart : fromEnd;
}

static bool admitsAxis(const Limit &limit, const Literal &axis, int64_t rank) {
  const double *number = std::get_if<double>(&axis);
  return number && std::abs(*number) <= static_cast<double>(rank)
             ? limit.admits(spellAxis(limit, static_cast<int64_t>(*number), rank))
             : limit.admits(axis);
}

static void testTensors(const FormatNode &node, const OpRule &rule, std::vector<Violation> &found) {
  llvm::SmallDenseSet<Type> types;
  llvm::SmallDenseSet<int64_t> ranks;
  for (const FormatNode::Port &port : node.tensors) {
    if (port.isConstant)
      continue;
    if (llvm::is_contained(rule.constants, port.name) || rule.limits.contains(port.name))
      found.push_back({.kind = Violation::Computed, .op = node.op, .subject = port.name});
    Type element = port.type.getElementType();
    if (!contains(rule.types, element) && types.insert(element).second)
      found.push_back({.kind = Violation::Type, .op = node.op, .type = element});
    int64_t rank = port.type.getRank();
    if (rule.ranks.admits(rank) || !ranks.insert(rank).second)
      continue;
    found.push_back({.kind = Violation::Rank,
                     .op = node.op,
                     .values = {static_cast<double>(rank)},
                     .limit = rule.ranks});
  }
}

static void testSettings(const FormatNode &node, const OpRule &rule,
                         std::vector<Violation> &found) {
  for (const FormatNode::Setting &setting : node.settings) {
    auto limit = rule.limits.find(setting.name);
    if (limit == rule.limits.end())
      continue;
    bool isAxis = setting.name == "axis" || setting.name == "axes";
    std::vector<Literal> refused;
    for (const Literal &value : setting.values)
      if (!(isAxis ? admitsAxis(limit->second, value, node.rank) : limit->second.admits(value)) &&
          !llvm::is_contained(refused, value))
        refused.push_back(value);
    if (!refused.empty())
      found.push_back({.kind = Violation::Limit,
                       .op = node.op,
                       .subject = setting.name,
                       .role = setting.role.empty() ? setting.name : setting.role,
                       .values = std::move(refused),
                       .limit = limit->second});
  }
}

void Verdict::add(const FormatNode &node, const Profile &profile) {
  auto rule = profile.rules.find(node.op);
  add(node, rule == profile.rules.end() ? nullptr : &rule->second);
}

void Verdict::add(const FormatNode &node, const OpRule *rule) {
  ++nodeCount;
  if (!rule || rule->types.none())
    return violations.push_back({.kind = Violation::Missing, .op = node.op});
  needsConstant |= llvm::any_of(node.tensors, [&](const FormatNode::Port &port) {
    return llvm::is_contained(rule->constants, port.name);
  });
  testTensors(node, *rule, violations);
  testSettings(node, *rule, violations);
}

llvm::Error gk::checkSubjects(StringRef op, const OpRule &rule, ArrayRef<StringRef> inputs,
                              ArrayRef<StringRef> attributes) {
  for (const std::string &name : rule.constants)
    if (!llvm::is_contained(inputs, name))
      return llvm::createStringError("in 'ops/" + op +
                                     "/constant': " + describeUnknown("input", name, inputs));
  auto subjects = llvm::to_vector(attributes);
  llvm::append_range(subjects, inputs);
  for (const std::string &name : llvm::make_first_range(rule.limits))
    if (!llvm::is_contained(subjects, name))
      return llvm::createStringError(
          "in 'ops/" + op + "/limits': " + describeUnknown("attribute or input", name, subjects));
  return llvm::Error::success();
}

static bool isFunction(Operation *op) { return isa_and_present<FunctionOpInterface>(op); }

bool gk::isFunctionResult(Value value) {
  return llvm::any_of(value.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::ReturnLike>() ? isFunction(user->getParentOp())
                                                 : user->hasAttr(returnsAttr);
  });
}

bool gk::isAtBoundary(Operation *op) {
  if (!isa<CastOp, ReshapeOp>(op))
    return false;
  // Indices are checked on the host too.
  Value input = op->getOperand(0);
  while (auto check = input.getDefiningOp<CheckIndexOp>())
    input = check.getIndices();
  auto argument = dyn_cast<BlockArgument>(input);
  return (argument && isFunction(argument.getOwner()->getParentOp())) ||
         isFunctionResult(op->getResult(0));
}
