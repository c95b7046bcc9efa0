// Sorts and merges axes.

#include "AxisOrder.h"

#include "Contraction.h"

#include <cmath>

using namespace gk;

Index gk::findMainIndex(const Nest &nest, const SizeAnalysis &sizes) {
  if (nest.getReducedAxes() == 0 || nest.storesByData() || multipliesMatrices(nest))
    return nest.stores.front().index;
  Index main = nest.getRowMajorIndex(~AxisSet(0));
  double most = 0;
  auto consider = [&](const Index &index, mlir::Type element) {
    double bytes = sizes.estimate(nest.countPoints(index.getAxes()) * getElementBytes(element));
    if ((index.getAxes() & nest.getReducedAxes()) && bytes > most) {
      most = bytes;
      main = index;
    }
  };
  for (const Node &node : nest.nodes)
    if (node.readsMemory())
      consider(node.index, node.element);
  for (const Store &store : nest.stores)
    consider(store.index, nest.nodes[store.value].element);
  return main;
}

/// The axis along which a gather reads whole vectors, if along `inner` it would read single lanes.
static std::optional<AxisId> findGatheredRun(const Nest &nest, AxisId inner,
                                             const SizeAnalysis &sizes) {
  constexpr double leastLength = 8;
  const Node *gather = nest.find(Node::Kind::Gather);
  if (!gather || nest.getReducedAxes() != 0 || !(gather->axes & axisBit(inner)) ||
      gather->index.strides[inner] == 1)
    return std::nullopt;
  const Extents &stored = nest.stores.front().index.strides;
  for (auto [id, axis, stride] : llvm::enumerate(nest.axes, gather->index.strides))
    if (stride == 1 && !(nest.nodes[gather->operands.front()].axes & axisBit(id)) &&
        stored[inner] == 1 &&
        std::min(sizes.estimate(axis.extent), sizes.estimate(stored[id])) >= leastLength)
      return id;
  return std::nullopt;
}

static void sortAxes(Nest &nest, const SizeAnalysis &sizes) {
  Index main = findMainIndex(nest, sizes);
  // Axes that the main index ignores keep their places, and so do those that run in sequence.
  bool isSequential = nest.storesByData() || nest.find(Node::Kind::Scan);
  auto order = llvm::to_vector(llvm::seq<AxisId>(nest.axes.size()));
  auto places = llvm::filter_to_vector(
      order, [&](AxisId axis) { return main.strides[axis] != 0 && !isSequential; });
  llvm::SmallVector<AxisId> sorted = places;
  auto key = [&](AxisId axis) {
    return std::pair(-std::abs(sizes.estimate(main.strides[axis])), axis);
  };
  llvm::sort(sorted, [&](AxisId lhs, AxisId rhs) { return key(lhs) < key(rhs); });
  for (auto [place, axis] : llvm::zip_equal(places, sorted))
    order[place] = axis;
  // A store can be transposed in registers, and a gather cannot.
  if (auto run = order.empty() ? std::nullopt : findGatheredRun(nest, order.back(), sizes)) {
    llvm::erase(order, *run);
    order.push_back(*run);
  }

  auto permute = [&](auto &list) {
    list = llvm::map_to_vector<4>(order, [&](AxisId axis) { return list[axis]; });
  };
  permute(nest.axes);
  nest.forEachIndex([&](Index &index) { permute(index.strides); });
}

void gk::mergeAxes(Nest &nest) {
  for (AxisId inner = nest.axes.size(); inner-- > 1;) {
    AxisId outer = inner - 1;
    bool walksAsOne = nest.axes[outer].isReduced == nest.axes[inner].isReduced;
    nest.forEachIndex([&](Index &index) {
      walksAsOne &= index.strides[outer] == index.strides[inner] * nest.axes[inner].extent;
    });
    if (!walksAsOne)
      continue;
    nest.axes[inner].extent *= nest.axes[outer].extent;
    nest.eraseAxis(outer);
  }
  nest.update();
}

void gk::orderAxes(Nest &nest, const SizeAnalysis &sizes) {
  nest.update();
  bool hasReducedLoop = nest.storesByData() || llvm::any_of(nest.nodes, [](const Node &node) {
                          return node.reduces() || node.kind == Node::Kind::Scan;
                        });
  // Every reduction may have folded to a constant.
  for (AxisId axis = nest.axes.size(); axis-- > 0;)
    if (nest.axes[axis].extent == 1 || (!hasReducedLoop && nest.axes[axis].extent == 0))
      nest.eraseAxis(axis);
  if (!hasReducedLoop)
    for (Axis &axis : nest.axes)
      axis.isReduced = false;

  nest.update();
  sortAxes(nest, sizes);
  mergeAxes(nest);
  if (hasReducedLoop && nest.getReducedAxes() == 0)
    nest.insertAxis(0, {1, true});
  if (nest.getKeptAxes() == 0)
    nest.insertAxis(0, {1, false});
  nest.update();
}
