// Expanders, which rewrite one op into others, and the registry that lists them for each op.

#ifndef GK_EXPAND_REGISTRY_H
#define GK_EXPAND_REGISTRY_H

#include "gk/Dialect/Builder.h"
#include "gk/Expand/Violation.h"

#include <functional>
#include <map>
#include <vector>

namespace gk {

/// What an expander returns: one tensor for each result of the op, or `Emitter::decline`.
class Expansion {
public:
  Expansion(Tensor result) : results{result} {}
  Expansion(std::initializer_list<Tensor> results) : results(results) {}
  Expansion(llvm::ArrayRef<Tensor> results) : results(results) {}
  template <unsigned N>
  Expansion(const llvm::SmallVector<Tensor, N> &results)
      : results(results.begin(), results.end()) {}

  llvm::ArrayRef<Tensor> getResults() const { return results; }
  /// Why the expander declined, if it did.
  const std::optional<std::string> &getRefusal() const { return refusal; }
  /// The error of an approximation, whether or not the target permits it.
  std::optional<double> getError() const { return error; }
  bool isLastResort() const { return error || !caveat.empty(); }
  /// What a last resort loses. It is empty for any other form.
  llvm::StringRef getCaveat() const { return caveat; }

private:
  friend class Emitter;
  Expansion() = default;

  llvm::SmallVector<Tensor, 3> results;
  std::optional<std::string> refusal;
  std::optional<double> error;
  std::string caveat;
};

/// What an expander may know of the target. By default, that it takes every type and every op.
struct TargetFacts {
  llvm::ArrayRef<Violation> violations;
  std::function<bool(mlir::Type)> hasType;
  std::function<std::vector<Violation>(mlir::Operation *)> judge;
  bool computesNarrow = false;
  std::optional<double> maxError;
};

/// The formula builder of one attempt to expand an op. What it emits has the op's location, and
/// is discarded unless the attempt succeeds.
class Emitter : public Builder {
public:
  Emitter(const mlir::OpBuilder &ir, mlir::Operation *op, TargetFacts target = {});

  /// `value` with f16 and bf16 lifted to f32, unless the target computes in those.
  Tensor widen(mlir::Value value) {
    return computesNarrow() ? tensor(value) : Builder::widen(value);
  }
  /// The results, each cast to the element type of the op's result in the same place.
  Expansion narrow(llvm::ArrayRef<Tensor> results);
  /// Passes the op on to the next expander. If none succeeds, the error quotes `reason`.
  Expansion decline(const llvm::Twine &reason);
  /// `results`, if the profile's `max_error` is at least `error`. An exact form is preferred.
  Expansion approximate(double error, Expansion results);
  /// `results`, which lose range or accuracy, so that other forms are preferred even if longer.
  /// If they are used, a warning says that the form does what `caveat` says.
  Expansion lastResort(Expansion results, const llvm::Twine &caveat = "loses range or accuracy");

  /// All that a profile of version 2 has against the op.
  llvm::ArrayRef<Violation> getViolations() const { return target.violations; }
  /// The first of that kind, or with that role. Null if there is none.
  const Violation *findViolation(Violation::Kind kind) const;
  const Violation *findViolation(llvm::StringRef role) const;
  /// Whether any op of the target takes this element type.
  bool hasType(mlir::Type element) const { return !target.hasType || target.hasType(element); }
  /// Whether the target runs the op that gives `result`, as it is.
  bool runs(Tensor result) const;
  /// All that the target has against an op that was just emitted.
  std::vector<Violation> judge(mlir::Operation *emitted) const;
  /// Whether the target computes in f16 or bf16, and not in f32. Formulas must then not overflow.
  bool computesNarrow() const { return target.computesNarrow; }

private:
  mlir::Operation *op;
  TargetFacts target;
};

/// When a new expander is tried, beside those that its op already has.
enum class Precedence : uint8_t {
  /// Ahead of them, even where they give fewer ops.
  First,
  Last,
  /// Only for a target that lacks something, and so never for the CPU. It need not lead toward
  /// primitives.
  Alternative
};

/// One way to rewrite an op. It may emit any ops, composite ones too, and may run on several
/// threads at once. It changes no existing op, and does not use the results of its own.
struct Expander {
  using Function = std::function<Expansion(mlir::Operation *, Emitter &)>;

  std::string name;
  Function function;
  Precedence precedence = Precedence::Last;
};

/// One op of a kind, on which recognition runs the expanders to learn what they emit.
struct Example {
  /// Static tensor types, such as "4x6xf32". Only the operands' shapes count.
  std::vector<std::string> operands, results = {"f32"};
  /// The attributes that every match gets, in MLIR's syntax: "approximate, axis = -1". A value of
  /// -1, or of `array<i64: -1>`, stands for the axes that the graph reduces.
  std::string attributes;
  /// The real attributes whose values come from the graph.
  std::vector<std::string> unknowns;
  /// From this one on, the operands may be smaller and broadcast.
  unsigned firstBroadcast = 1;
  /// Whether it is left out, and no error, if its op is not valid.
  bool isTentative = false;

  bool operator==(const Example &) const = default;
};

/// For each op name, of any dialect, the expanders to try, in order.
class ExpanderRegistry {
public:
  /// Every expander that GraphKernel ships.
  static ExpanderRegistry builtin();

  /// Adds `Expansion function(SomeOp, Emitter &)` for the op that its first parameter names.
  template <typename Function>
  void add(llvm::StringRef name, Function function, Precedence precedence = Precedence::Last) {
    using Op = typename llvm::function_traits<Function>::template arg_t<0>;
    auto untyped = [function](mlir::Operation *op, Emitter &emit) -> Expansion {
      return function(llvm::cast<Op>(op), emit);
    };
    add(Op::getOperationName(), name, untyped, precedence);
  }

  /// Adds an expander for an op of any dialect, registered or not, or for a `gk.opaque`'s name.
  void add(llvm::StringRef opName, llvm::StringRef name, Expander::Function function,
           Precedence precedence = Precedence::Last);

  /// Adds a way in which graphs write an op. Recognition looks for it as for an expander, but
  /// nothing is expanded by it.
  template <typename Function>
  void addSpelling(llvm::StringRef name, Function function) {
    using Op = typename llvm::function_traits<Function>::template arg_t<0>;
    addSpelling(Op::getOperationName(), name, [function](mlir::Operation *op, Emitter &emit) {
      return Expansion(function(llvm::cast<Op>(op), emit));
    });
  }
  void addSpelling(llvm::StringRef opName, llvm::StringRef name, Expander::Function function);
  /// An op with attributes needs one to be recognised, as does one of ours with several operands.
  void addExample(llvm::StringRef opName, Example example);
  llvm::ArrayRef<Expander> getSpellings(llvm::StringRef opName) const;
  llvm::ArrayRef<Example> getExamples(llvm::StringRef opName) const;

  /// The ops that have expanders, in alphabetical order.
  llvm::SmallVector<llvm::StringRef> getOpNames() const;
  llvm::ArrayRef<Expander> lookup(llvm::StringRef opName) const;

  /// The first mistake, or empty: `add` refuses a name that the op's expanders already have, and
  /// `--gk-expand` then refuses the registry.
  llvm::StringRef getError() const { return error; }

  /// Prints a line for each op, with the names of its expanders.
  void print(llvm::raw_ostream &stream) const;

private:
  std::map<std::string, std::vector<Expander>, std::less<>> expanders, spellings;
  std::map<std::string, std::vector<Example>, std::less<>> examples;
  std::string error;
};

/// The name under which the registry lists `op`: its own, or the one that a `gk.opaque` holds.
llvm::StringRef getRegistryName(mlir::Operation *op);

} // namespace gk

#endif // GK_EXPAND_REGISTRY_H
