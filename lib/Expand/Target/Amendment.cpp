// Version 1 has only types for each op, so its other limits are widened for all ops at once.

#include "Amendment.h"

#include "mlir/Support/DebugStringHelper.h"

#include <nlohmann/json.hpp>

#include <cmath>

using namespace gk;
using Patch = nlohmann::ordered_json;

static void admit(Limit &limit, const Literal &value) {
  if (limit.admits(value))
    return;
  if (limit.allowed) {
    limit.allowed->push_back(value);
  } else if (const double *number = std::get_if<double>(&value)) {
    limit.min = std::min(limit.min, *number);
    limit.max = std::max(limit.max, *number);
  } else {
    limit = {.allowed = std::vector{value}};
  }
}

static void raiseEveryRank(Profile &profile, double rank) {
  profile.maxRank = std::max(profile.maxRank, static_cast<int64_t>(rank));
  admit(profile.usualRule.ranks, rank);
  for (OpRule &rule : llvm::make_second_range(profile.rules))
    admit(rule.ranks, rank);
}

void gk::amend(Profile &profile, const Violation &violation, mlir::MLIRContext *context) {
  if (violation.kind == Violation::Rank && profile.version == 1)
    return raiseEveryRank(profile, std::get<double>(violation.values.front()));
  if (violation.kind == Violation::Limit && violation.op == "gk.reduce" &&
      violation.subject == "axes" && std::exchange(profile.reducesLastAxisOnly, false))
    return;

  const OpRule *old = profile.findRule(violation.op, mlir::OperationName(violation.op, context));
  OpRule rule = old && old->types.any() ? *old : profile.usualRule;
  if (violation.kind == Violation::Type) {
    const auto *name = llvm::find(elementTypeNames, mlir::debugString(violation.type));
    if (name != elementTypeNames.end())
      rule.types.set(name - elementTypeNames.begin());
  } else if (violation.kind == Violation::Computed) {
    llvm::erase(rule.constants, violation.subject);
    rule.limits.erase(violation.subject);
  } else if (violation.kind == Violation::Rank) {
    admit(rule.ranks, violation.values.front());
  } else if (auto limit = rule.limits.find(violation.subject); limit != rule.limits.end()) {
    for (const Literal &value : violation.values)
      admit(limit->second, value);
  }
  profile.rules[violation.op] = std::move(rule);
}

static Patch toPatch(const Literal &value) {
  const double *number = std::get_if<double>(&value);
  if (!number)
    return std::get<std::string>(value);
  bool isWhole = *number == std::floor(*number) && std::abs(*number) < 0x1p63;
  return isWhole ? Patch(static_cast<int64_t>(*number)) : Patch(*number);
}

static Patch listTypes(TypeSet types) {
  Patch names = Patch::array();
  for (auto [index, name] : llvm::enumerate(elementTypeNames))
    if (types[index])
      names.push_back(name.str());
  return names;
}

/// Null if they are the same.
static Patch compareLimits(const Limit &before, const Limit &after, const char *min,
                           const char *max) {
  Patch patch;
  if (after.allowed && before.allowed != after.allowed)
    for (const Literal &value : *after.allowed)
      patch.push_back(toPatch(value));
  if (!after.allowed && before.min != after.min)
    patch[min] = toPatch(after.min);
  if (!after.allowed && before.max != after.max)
    patch[max] = toPatch(after.max);
  return patch;
}

/// `before` is what the entry's keys mean if they are left out. Null if there is no change.
static Patch compareRules(const OpRule &before, const OpRule &after) {
  Patch patch = compareLimits(before.ranks, after.ranks, "min_rank", "max_rank");
  if (before.types != after.types)
    patch["types"] = listTypes(after.types);
  if (before.constants != after.constants)
    patch["constant"] = after.constants;
  for (const auto &[subject, limit] : after.limits) {
    auto old = before.limits.find(subject);
    Patch change =
        compareLimits(old == before.limits.end() ? Limit() : old->second, limit, "min", "max");
    if (!change.is_null())
      patch["limits"][subject] = change;
  }
  for (const auto &[subject, limit] : before.limits)
    if (!after.limits.contains(subject))
      patch["limits"][subject] = nullptr;
  return patch;
}

static Patch spellEntry(const Profile &before, const Profile &after, const std::string &op) {
  const OpRule &rule = after.rules.at(op), &usual = before.usualRule;
  auto old = before.rules.find(op);
  bool isNew = old == before.rules.end() || old->second.types.none();
  if (rule.types.none() || (before.version == 1 && !isNew && old->second.types == rule.types))
    return nullptr;
  if (before.version == 1)
    return rule.types == usual.types ? Patch(true) : listTypes(rule.types);
  Patch patch = compareRules(isNew ? usual : old->second, rule);
  if (patch.is_null())
    return isNew ? Patch(true) : Patch();
  // The old entry may be a bare list of types, which an object replaces.
  if (rule.types != usual.types)
    patch["types"] = listTypes(rule.types);
  return patch;
}

std::string gk::spellAmendments(const Profile &before, const Profile &after) {
  Patch patch = Patch::object();
  if (before.maxRank != after.maxRank)
    patch["max_rank"] = after.maxRank;
  if (before.reducesLastAxisOnly != after.reducesLastAxisOnly)
    patch["reductions"] = "any-axis";
  if (after.maxError && before.maxError != after.maxError)
    patch["max_error"] = *after.maxError;
  for (const std::string &op : llvm::make_first_range(after.rules))
    if (Patch entry = spellEntry(before, after, op); !entry.is_null())
      patch["ops"][op] = entry;
  return patch.dump(-1, ' ', false, Patch::error_handler_t::replace);
}
