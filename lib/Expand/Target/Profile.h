// The contents of a target profile, and the test of an op against them.

#ifndef GK_LIB_EXPAND_TARGET_PROFILE_H
#define GK_LIB_EXPAND_TARGET_PROFILE_H

#include "Groups.h"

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

/// Expanders that each remove one obstacle, and that are tried only against it.
inline constexpr llvm::StringLiteral mergedAxesExpander = "merged-axes";
inline constexpr llvm::StringLiteral lastAxisExpander = "last-axis";
inline constexpr llvm::StringLiteral realPartsExpander = "real-parts";
inline constexpr llvm::StringLiteral uncheckedExpander = "unchecked";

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
  /// The element types of each op or group. An op's own entry overrides its groups'.
  std::map<std::string, TypeSet, std::less<>> ops;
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

  /// Nothing, if the target runs `op` where it stands. A broadcast is taken to suit `openUser`,
  /// which stands for users that are not known yet.
  std::optional<Obstacle> findObstacle(mlir::Operation *op,
                                       mlir::Operation *openUser = nullptr) const;
  /// Whether the target runs `op` on whatever it runs any op on.
  bool alwaysRuns(mlir::OperationName op) const;
  /// The types that some op has.
  TypeSet getAllTypes() const;
  bool limitsRank() const { return maxRank != std::numeric_limits<int64_t>::max(); }
};

bool isPrimitive(mlir::OperationName op);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_PROFILE_H
