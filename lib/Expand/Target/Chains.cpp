// Follows a dead end down to its causes.

#include "Chains.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace gk;

/// How many steps down a chain of expanders the notes go.
constexpr unsigned maxNoteDepth = 4;

static std::string describe(const DeadEnd &deadEnd) {
  return deadEnd.obstacle + (deadEnd.attempts.empty() ? ", and it has no expander" : "");
}

static std::string describe(const DeadEnd::Attempt &attempt) {
  if (attempt.cause)
    return llvm::formatv("expander '{0}' needs '{1}': {2}", attempt.expander, attempt.cause->opName,
                         describe(*attempt.cause));
  return llvm::formatv("expander '{0}' {1}: {2}", attempt.expander,
                       attempt.refusal.isMistake ? "failed" : "declined", attempt.refusal.reason);
}

static void attachAttempts(InFlightDiagnostic &error, const DeadEnd &deadEnd, unsigned depth) {
  for (const DeadEnd::Attempt &attempt : deadEnd.attempts) {
    error.attachNote(deadEnd.location) << std::string(2UL * depth, ' ') << describe(attempt);
    if (attempt.cause && depth < maxNoteDepth)
      attachAttempts(error, *attempt.cause, depth + 1);
  }
}

/// The first mistake in any chain from this op, which is likelier the cause than a refusal is.
static const DeadEnd::Attempt *findMistake(const DeadEnd &deadEnd) {
  for (const DeadEnd::Attempt &attempt : deadEnd.attempts) {
    if (attempt.refusal.isMistake)
      return &attempt;
    if (const DeadEnd::Attempt *nested = attempt.cause ? findMistake(*attempt.cause) : nullptr)
      return nested;
  }
  return nullptr;
}

std::string gk::describeCause(const DeadEnd &deadEnd) {
  if (const DeadEnd::Attempt *mistake = findMistake(deadEnd))
    return describe(*mistake);
  const DeadEnd *last = &deadEnd;
  while (!last->attempts.empty() && last->attempts.front().cause) {
    const DeadEnd *next = last->attempts.front().cause.get();
    // A way back to the first op is only a detour round another obstacle, which is the cause.
    if (next->opName == deadEnd.opName && last->obstacle != next->obstacle)
      break;
    last = next;
  }
  std::string cause = last == &deadEnd ? "" : "it needs '" + last->opName + "', but ";
  cause += describe(*last);
  return last->attempts.empty() ? cause : cause + ", and " + describe(last->attempts.front());
}

void gk::attachChains(InFlightDiagnostic &error, const DeadEnd &deadEnd) {
  error.attachNote(deadEnd.location) << "'" << deadEnd.opName << "': " << describe(deadEnd);
  attachAttempts(error, deadEnd, 1);
}
