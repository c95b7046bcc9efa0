// The contents of a target profile, and the test of an op against them.

#ifndef GK_LIB_EXPAND_TARGET_PROFILE_H
#define GK_LIB_EXPAND_TARGET_PROFILE_H

#include "Groups.h"
#include "gk/Expand/Violation.h"

#include "mlir/IR/Operation.h"

#include <array>
#include <bitset>
#include <functional>
#include <limits>
#include <map>

namespace gk {

inline constexpr std::array<llvm::StringRef, 15> elementTypeNames = {
    "f16", "bf16", "f32",  "f64",  "i1",   "i8",           "i16",         "i32",
    "i64", "ui8",  "ui16", "ui32", "ui64", "complex<f32>", "complex<f64>"};
/// A subset of `elementTypeNames`.
using TypeSet = std::bitset<elementTypeNames.size()>;
bool contains(TypeSet types, mlir::Type element);

/// What a target asks of one op.
struct OpRule {
  /// None, if it does not run the op.
  TypeSet types;
  Limit ranks;
  /// The inputs that must be constants.
  std::vector<std::string> constants;
  std::map<std::string, Limit, std::less<>> limits;
};

/// Expanders that each remove one obstacle, and that are tried only against it.
inline constexpr llvm::StringLiteral mergedAxesExpander = "merged-axes";
inline constexpr llvm::StringLiteral lastAxisExpander = "last-axis";
inline constexpr llvm::StringLiteral realPartsExpander = "real-parts";
inline constexpr llvm::StringLiteral uncheckedExpander = "unchecked";
inline constexpr llvm::StringLiteral sharedFactorExpander = "shared-factor";

/// Why a target cannot run an op.
struct Obstacle {
  std::string reason;
  /// The expander made for this obstacle, if there is one.
  llvm::StringRef remedy;
  /// Whether no other expander may be used.
  bool isForced = false;
};

/// Why a format cannot hold an op, if it cannot.
using WriterTest = std::function<std::optional<Obstacle>(mlir::Operation *)>;

struct Profile {
  std::string name;
  /// The file, for messages.
  std::string source;
  int64_t version = 1;
  /// Whose names `rules` has, and the version of that format, or 0.
  std::string format = "gk";
  int64_t opset = 0;
  /// For each op or group. An op's own entry overrides its groups'.
  std::map<std::string, OpRule, std::less<>> rules;
  /// The rule of an op that is given as `true`.
  OpRule usualRule;
  std::optional<double> maxError;
  /// The files of templates that define the vendor's own ops.
  std::vector<std::string> libraries;
  /// The version of each vendor's set of ops, where it is not 1.
  std::map<std::string, int64_t, std::less<>> domains;
  int64_t maxRank = std::numeric_limits<int64_t>::max();
  bool reducesLastAxisOnly = false;
  bool broadcastsElementwise = false;
  bool fallsBack = false;
  /// Whether `primitives` also stands for those that are newer than the group. That is true only
  /// of our own back end.
  bool runsNewPrimitives = false;
  /// If there is one, it alone decides what the target runs.
  WriterTest writerTest;
  std::map<std::string, std::vector<std::string>, std::less<>> preferred;
  /// Entries that version 1 admits, but that can never apply.
  std::vector<std::string> warnings;

  /// The entry for a gk op, or else for its group. It may be null.
  const OpRule *findRule(llvm::StringRef name, mlir::OperationName kind) const;
  /// For version 1. Nothing, if the target runs `op` where it stands. A broadcast is taken to suit
  /// `openUser`, which stands for users that are not known yet.
  std::optional<Obstacle> findObstacle(mlir::Operation *op,
                                       mlir::Operation *openUser = nullptr) const;
  /// Whether the target runs `op` on whatever it runs any op on.
  bool alwaysRuns(mlir::OperationName op) const;
  /// The types that some op has.
  TypeSet getAllTypes() const;
  /// Whether most ops take f16 or bf16, and no wider float.
  bool computesNarrow() const;
  bool limitsRank() const { return maxRank != std::numeric_limits<int64_t>::max(); }
};

bool isPrimitive(mlir::OperationName op);
/// Whether the operands of an elementwise op, without their broadcasts, still give its shape.
bool operandsSpanResult(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_PROFILE_H
