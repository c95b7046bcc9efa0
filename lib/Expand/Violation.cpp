// Tests values against limits, and words what breaks them.

#include "gk/Expand/Violation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace gk;

bool Limit::admits(const Literal &value) const {
  const double *number = std::get_if<double>(&value);
  // A format may hold 0.1 as the nearest f32.
  auto matches = [&](const Literal &listed) {
    const double *other = std::get_if<double>(&listed);
    return listed == value || (number && other && *number == static_cast<float>(*other));
  };
  if (allowed)
    return llvm::any_of(*allowed, matches);
  return number && ((min <= *number && *number <= max) || matches(min) || matches(max));
}

static std::string spellLiteral(const Literal &value) {
  if (const auto *word = std::get_if<std::string>(&value))
    return "'" + *word + "'";
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.9g", std::get<double>(value));
  return text;
}

static std::string spellAll(llvm::ArrayRef<Literal> values, llvm::StringRef separator) {
  return llvm::join(llvm::map_range(values, spellLiteral), separator);
}

static std::string spellLimit(const Limit &limit) {
  if (limit.allowed)
    return "only " + spellAll(*limit.allowed, " or ");
  if (std::isinf(limit.min))
    return "at most " + spellLiteral(limit.max);
  if (std::isinf(limit.max))
    return "at least " + spellLiteral(limit.min);
  return limit.min == limit.max ? "only " + spellLiteral(limit.min)
                                : spellLiteral(limit.min) + " to " + spellLiteral(limit.max);
}

std::string Violation::describe() const {
  switch (kind) {
  case Missing:
    return "the target has no '" + op + "'";
  case Type:
    return llvm::formatv("the target does not run '{0}' on {1}", op, type);
  case Computed:
    return llvm::formatv("the target needs a constant '{1}' for '{0}'", op, subject);
  case Rank:
  case Limit:
    return llvm::formatv("'{0}' has {1} {2}, but the target takes {3}", op,
                         kind == Rank ? "rank" : subject, spellAll(values, ", "),
                         spellLimit(limit));
  case Unwritable:
    return subject;
  }
  llvm_unreachable("every kind is handled");
}
