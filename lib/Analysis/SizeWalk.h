// One walk over a phase's ops, which applies their shape rules to extents.

#ifndef GK_LIB_ANALYSIS_SIZEWALK_H
#define GK_LIB_ANALYSIS_SIZEWALK_H

#include "FlowOrder.h"
#include "SizeChecks.h"
#include "SizeFacts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace gk {

struct SizeFormula;
struct SizeRequirement;

class SizeWalk {
public:
  /// The walk writes a check for each requirement, unless an `earlier` one has done that. It
  /// goes on from `outer`, the like walk of the phase before, if there is one.
  SizeWalk(Symbols &symbols, SizeChecks &checks, SizeWalk *outer, SizeWalk *earlier = nullptr);
  SizeWalk(const SizeWalk &) = delete;
  SizeWalk &operator=(const SizeWalk &) = delete;

  /// Producers come before their users.
  void visit(FlowStep step);

  Extent getSize(mlir::Value tensor, int64_t axis);
  Extent getSize(mlir::Value index) { return facts.resolve(getSizeAsDefined(index)); }
  /// The same without what the walk learnt after the value's definition.
  Extent getSizeAsDefined(mlir::Value index);
  Extent resolve(const Extent &extent) { return facts.resolve(extent); }
  Extent derive(Symbol::Kind kind, Extents operands) {
    return facts.derive(kind, std::move(operands));
  }

private:
  /// Takes over what the earlier phases know of a value.
  void inherit(mlir::Value value);
  void applyRule();
  void checkOverwrites();
  std::optional<Extent> inferSize();
  std::optional<Extent> inferArithmetic();
  std::optional<Extent> inferBlocks();
  std::optional<Extent> choose(mlir::arith::CmpIPredicate predicate, const Extents &x) const;
  void guardFormula(mlir::Operation *arithmetic, const Extent &formula);
  bool isNonNegative(const Extent &size) const;
  Extent countBlocks(const Extent &size, int64_t block);
  Extent evaluate(const SizeFormula &size);
  void keepProductSmall(Extents &shape);

  void check(SizeCheck::Kind kind, Extents sizes, llvm::StringRef complaint);
  void require(const SizeRequirement &requirement);
  void requireEqual(const Extent &lhs, const Extent &rhs, llvm::StringRef complaint);
  void requireNonNegative(const Extent &size);
  void requireWithin(const Extents &slice, llvm::StringRef complaint);

  Symbols &symbols;
  SizeChecks &checks;
  SizeWalk *outer, *earlier;
  SizeFacts facts;
  /// The op that is being visited, and that a check names.
  mlir::Operation *op = nullptr;
  llvm::DenseMap<mlir::Value, Extents> shapes;
  llvm::DenseMap<mlir::Value, Extent> sizes;
  llvm::DenseSet<mlir::Value> inherited;
};

} // namespace gk

#endif // GK_LIB_ANALYSIS_SIZEWALK_H
