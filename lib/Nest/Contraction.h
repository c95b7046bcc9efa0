// A sum of products of two factors: a matrix product, a convolution, or a quantised form of either.
//
//   result[batch, rows, columns] = epilogue(sum over reduced of
//       prologue(lhs[batch, rows, reduced]) * prologue(rhs[batch, columns, reduced]))
//
// In a nest it is a Reduce node with two Load operands. What follows that node is the epilogue.
// The node of a gk.block_matmul has that op's other operands too.

#ifndef GK_LIB_NEST_CONTRACTION_H
#define GK_LIB_NEST_CONTRACTION_H

#include "Nest.h"

namespace gk {

/// One side of a contraction. Its prologue reads it through any views, and widens it exactly.
struct Factor {
  NodeId load;
  /// The type in memory, which may be narrower than the accumulator and differ from the other's.
  mlir::Type type;
};

struct Contraction {
  /// The nest's contraction. A nest has one at most, and then no other reduction.
  static std::optional<Contraction> find(const Nest &nest);

  /// The same sums with the factors swapped, and so the rows and the columns.
  Contraction transpose() const;
  /// The nest without the factors. Whoever emits it supplies the node `findSum`.
  Nest getEpilogue(Nest nest) const;

  NodeId sum;
  Factor lhs, rhs;
  /// The type in which products are added up. The sum is rounded to its node's type once.
  mlir::Type accumulator;
  /// Only `lhs` tells rows apart, and only `rhs` columns. The other kept axes are the batch.
  AxisSet batch, rows, columns, reduced;
  /// Whether `rhs` is words of codes, with scales for each block.
  bool hasBlocks = false;
};

/// The node that holds the sums of a contraction, in a whole nest or in an epilogue.
std::optional<NodeId> findSum(const Nest &nest);
inline bool hasContraction(const Nest &nest) { return findSum(nest).has_value(); }

/// Whether the nest has a contraction that uses each factor many times, unlike a dot product.
bool multipliesMatrices(const Nest &nest);

/// Gives a product in blocks an axis of rows, if it has only one row. No reduction can compute it.
void keepRowAxis(Nest &nest);

} // namespace gk

#endif // GK_LIB_NEST_CONTRACTION_H
