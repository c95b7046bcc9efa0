// The part that each axis plays follows from which factors it moves.

#include "Contraction.h"

using namespace gk;

std::optional<NodeId> gk::findSum(const Nest &nest) {
  const Node *sum = nest.find(Node::Kind::Reduce);
  if (!sum || sum->operands.size() == 1)
    return std::nullopt;
  return sum - nest.nodes.data();
}

std::optional<Contraction> Contraction::find(const Nest &nest) {
  std::optional<NodeId> id = findSum(nest);
  if (!id || nest.nodes[*id].operands.empty())
    return std::nullopt;
  const Node &sum = nest.nodes[*id];
  const Node &lhs = nest.nodes[sum.operands[0]], &rhs = nest.nodes[sum.operands[1]];
  AxisSet kept = nest.getKeptAxes();
  return Contraction{.sum = *id,
                     .lhs = {sum.operands[0], lhs.element},
                     .rhs = {sum.operands[1], rhs.element},
                     .accumulator = getAccumulatorType(sum.element),
                     .batch = kept & ~(lhs.axes ^ rhs.axes),
                     .rows = kept & lhs.axes & ~rhs.axes,
                     .columns = kept & rhs.axes & ~lhs.axes,
                     .reduced = nest.getReducedAxes(),
                     .hasBlocks = sum.operands.size() > 2};
}

Contraction Contraction::transpose() const {
  Contraction swapped = *this;
  std::swap(swapped.lhs, swapped.rhs);
  std::swap(swapped.rows, swapped.columns);
  return swapped;
}

Nest Contraction::getEpilogue(Nest nest) const {
  nest.nodes[sum].operands.clear();
  nest.update();
  return nest;
}

bool gk::multipliesMatrices(const Nest &nest) {
  std::optional<Contraction> contraction = Contraction::find(nest);
  return contraction && (contraction->rows != 0 || contraction->hasBlocks) &&
         contraction->columns != 0;
}

void gk::keepRowAxis(Nest &nest) {
  std::optional<Contraction> contraction = Contraction::find(nest);
  if (!contraction || !contraction->hasBlocks || contraction->rows != 0)
    return;
  nest.insertAxis(0, {1});
  nest.nodes[contraction->lhs.load].index.strides.front() = 1;
  nest.update();
}
