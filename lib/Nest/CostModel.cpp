// The costs, for a processor with 16 lanes. Only their ratios matter.

#include "CostModel.h"

#include "Contraction.h"

#include <cmath>

using namespace mlir;
using namespace gk;

constexpr double lanes = 16;
constexpr double cyclesPerByte = 0.2;
constexpr double launchCycles = 300;

double gk::getVectorCycles(const Node &node) {
  if (node.kind == Node::Kind::Constant)
    return 0;
  if (node.kind == Node::Kind::Pad || node.kind == Node::Kind::Gather)
    return 3;
  double rounding = isa<Float16Type, BFloat16Type>(node.element) && node.op ? 2 : 0;
  if (!node.op)
    return 0.5;
  return rounding + cast<HasCost>(node.op).getVectorCycles();
}

double gk::getPointCycles(const Nest &nest) {
  if (multipliesMatrices(nest))
    return 0.5 / lanes;
  AxisSet inner = axisBit(nest.axes.size() - 1);
  auto cycles = static_cast<double>(nest.stores.size());
  for (const Node &node : nest.nodes)
    if (node.axes & inner || node.reduces())
      cycles += node.readsMemory() ? 1 + getVectorCycles(node) : getVectorCycles(node);
  return cycles / lanes;
}

static double estimateNestBytes(const Nest &nest, const KernelPlan &plan, const SizeAnalysis &sizes,
                                bool onlyConstants = false) {
  std::vector<double> touched(plan.buffers.size());
  auto touch = [&](BufferId buffer, AxisSet axes) {
    touched[buffer] += sizes.estimate(nest.countPoints(axes));
  };
  for (const Node &node : nest.nodes)
    if (node.readsMemory())
      touch(node.buffer, node.axes);
  for (const Store &store : nest.stores)
    touch(store.buffer, nest.scatter ? ~AxisSet(0) : store.index.getAxes());
  double bytes = 0;
  for (auto [buffer, elements] : llvm::zip_equal(plan.buffers, touched))
    if (buffer.isConstant || !onlyConstants)
      bytes += std::min(elements, sizes.estimate(buffer.size)) *
               static_cast<double>(getElementBytes(buffer.element));
  return bytes;
}

double gk::estimateBytes(const KernelPlan &plan, const SizeAnalysis &sizes, bool onlyConstants) {
  double bytes = 0;
  for (const Nest &nest : plan.nests)
    bytes += estimateNestBytes(nest, plan, sizes, onlyConstants);
  return bytes;
}

static Extent countTermOperations(const Nest &nest, const Node &total) {
  if (total.operands.size() <= 2)
    return std::ssize(total.operands);
  // A term of a product in blocks is a word of codes.
  return nest.nodes[total.operands[0]].index.strides[getInnermost(nest.getReducedAxes())] * 2;
}

double gk::countOperations(const KernelPlan &plan, const SizeAnalysis &sizes) {
  double count = 0;
  for (const Nest &nest : plan.nests)
    for (const Node &node : nest.nodes)
      if (node.reduces() || node.kind == Node::Kind::Scan)
        count += sizes.estimate(nest.countPoints(~AxisSet(0)) * countTermOperations(nest, node));
      else if (node.op)
        count += sizes.estimate(nest.countPoints(node.axes));
  return count;
}

static double estimateWork(const Nest &nest, const SizeAnalysis &sizes) {
  // A contraction multiplies as often whatever is fused with it, so only its epilogue counts.
  bool contracts = hasContraction(nest);
  AxisSet reduced = nest.getReducedAxes(), kept = nest.getKeptAxes();
  // How often a loop over `level` computes something that depends on `axes`, in vectors.
  auto countVectors = [&](AxisSet axes) {
    AxisSet level = axes & reduced ? kept | reduced : kept;
    double points = sizes.estimate(nest.countPoints(level));
    AxisId inner = getInnermost(level);
    if (axes == 0)
      return 1.0;
    if (axes & axisBit(inner))
      return points / lanes;
    return points / std::max(lanes, sizes.estimate(nest.axes[inner].extent));
  };
  // Only a map can turn its tiles in registers. Elsewhere a strided vector takes a load a lane.
  auto strideCycles = [&](const Index &index) {
    AxisId inner = getInnermost(index.getAxes() & reduced ? kept | reduced : kept);
    if (std::abs(sizes.estimate(index.strides[inner])) <= 1)
      return 0.0;
    return reduced == 0 ? 6.0 : 3 * lanes;
  };

  auto isAlongLanes = [&](NodeId id) {
    return nest.nodes[id].axes & axisBit(nest.axes.size() - 1);
  };
  double cycles = 0;
  for (const Node &node : nest.nodes) {
    if (contracts && (node.axes & reduced))
      continue;
    double each = getVectorCycles(node) + (node.readsMemory() ? strideCycles(node.index) : 0);
    // Padding that takes whole vectors is a choice of address, and keeps the scalar units busy.
    if (node.kind == Node::Kind::Pad && llvm::none_of(node.operands, isAlongLanes))
      each += 0.5 - getVectorCycles(node);
    if (node.kind == Node::Kind::Position && !(node.axes & axisBit(nest.axes.size() - 1)) &&
        (node.axes & reduced))
      each = 0;
    cycles += each * countVectors(node.reduces() && !contracts ? kept | reduced : node.axes);
  }
  for (const Store &store : nest.stores)
    cycles += (1 + strideCycles(store.index)) * countVectors(store.index.getAxes());
  return cycles;
}

double gk::estimateCycles(const KernelPlan &plan, const SizeAnalysis &sizes) {
  double cycles = launchCycles;
  for (const Nest &nest : plan.nests) {
    double memory = cyclesPerByte * estimateNestBytes(nest, plan, sizes);
    double work = estimateWork(nest, sizes);
    // Work mostly hides behind memory traffic, or the other way round.
    cycles += std::max(memory, work) + 0.2 * std::min(memory, work);
  }
  return cycles;
}
