// The primitives that are contractions, and where each reads its two factors.

#ifndef GK_LIB_NEST_CONTRACTIONLOOPS_H
#define GK_LIB_NEST_CONTRACTIONLOOPS_H

#include "Access.h"

#include <functional>

namespace gk {

/// The loops of an op that adds up products of its two operands.
struct ContractionLoops {
  using Factors = llvm::SmallVector<std::pair<mlir::Value, Access>, 2>;

  /// Nothing unless `op` is a contraction.
  static std::optional<ContractionLoops> get(mlir::Operation *op, SizeAnalysis &sizes);

  /// The kept loops visit the result in row-major order.
  Extents kept, reduced;
  /// The elements of the factors that meet, given a coordinate for each loop. Only a product in
  /// blocks has more than two.
  std::function<Factors(const Access &kept, const Access &reduced)> read;
};

bool isContraction(mlir::Operation *op);

/// Whether `op` is a cast that a factor's prologue can do, so that the factor stays narrow.
bool widensFactor(mlir::Operation *op);

} // namespace gk

#endif // GK_LIB_NEST_CONTRACTIONLOOPS_H
