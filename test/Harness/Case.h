// A case is a function, with the calls to make and `case.` attributes that say how to compile it.

#ifndef GK_TEST_HARNESS_CASE_H
#define GK_TEST_HARNESS_CASE_H

#include "gk/Runtime/Array.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gk::test {

// On the function.
constexpr llvm::StringLiteral cpuAttr = "case.cpu", threadsAttr = "case.threads",
                              targetAttr = "case.target", unfusedAttr = "case.unfused",
                              largeAttr = "case.large";
// On the function: the seed of random edits to its schedules and slots, when it is compiled.
constexpr llvm::StringLiteral editsAttr = "case.edits";
// On each argument: the sizes that it has in the seeded call, and its `Data`.
constexpr llvm::StringLiteral shapeAttr = "case.shape", dataAttr = "case.data";

/// A description of seeded elements.
struct Data {
  enum class Kind : uint8_t {
    Small,   ///< Integers near 0, whose sums are exact in any order.
    Dense,   ///< Every bit of precision in use.
    Awkward, ///< Small ones, with NaN, infinities, -0 and the ends of the range among them.
    Indices, ///< In [0, number), and now and then outside.
    Size,    ///< All equal to `number`.
  };

  Kind kind = Kind::Small;
  int64_t seed = 0, number = 0;

  mlir::Attribute toAttribute(mlir::MLIRContext *context) const;
  Array makeArray(llvm::ArrayRef<int64_t> shape, mlir::Type element) const;
};

struct Call {
  enum class Outcome : uint8_t {
    Allowed,     ///< Any results that the numerical rules allow.
    Exact,       ///< `results`, with the signs of their zeros.
    Approximate, ///< The same, to six digits.
    Error,       ///< A message that `error` matches.
  };

  mlir::Location location;
  llvm::SmallVector<Array> inputs, results;
  Outcome outcome = Outcome::Allowed;
  std::string error;
};

/// The call that the attributes of the arguments describe.
Call makeSeededCall(mlir::func::FuncOp function);

/// Reads what follows "CALL:". docs/testing.md has the syntax.
mlir::FailureOr<Call> parseCall(llvm::StringRef text, mlir::func::FuncOp function,
                                mlir::Location location);

enum class Stage : uint8_t {
  Source,   ///< Interprets the function as it is written.
  Fused,    ///< Interprets it after expansion and fusion.
  Compiled, ///< Runs it as machine code, with a guard page after every buffer.
};

/// Takes the function to `stage` once, and makes every call. Failures are diagnostics.
mlir::LogicalResult check(mlir::func::FuncOp function, llvm::ArrayRef<Call> calls, Stage stage);

/// Describes the first zero of `result` whose sign is not that of `stated`, if there is one.
std::optional<std::string> findWrongZero(const Array &result, const Array &stated);

/// Whether this machine executes code for `cpu`.
bool canRun(llvm::StringRef cpu);

} // namespace gk::test

#endif // GK_TEST_HARNESS_CASE_H
