// Index arithmetic, and the edits that keep a nest consistent.

#include "Nest.h"

using namespace gk;

AxisSet Index::getAxes() const {
  AxisSet set = 0;
  for (auto [axis, stride] : llvm::enumerate(strides))
    if (stride != 0)
      set |= axisBit(axis);
  return set;
}

Index Index::operator+(const Index &other) const {
  Index sum = *this + other.offset;
  for (auto [stride, term] : llvm::zip_equal(sum.strides, other.strides))
    stride += term;
  return sum;
}

Index Index::operator*(const Extent &factor) const {
  Index scaled{offset * factor, strides};
  for (Extent &stride : scaled.strides)
    stride *= factor;
  return scaled;
}

NodeId Nest::add(Node node) {
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

void Nest::prepend(Node node) {
  for (Node &user : nodes)
    for (NodeId &operand : user.operands)
      ++operand;
  for (Store &store : stores)
    ++store.value;
  if (scatter)
    ++scatter->row;
  nodes.insert(nodes.begin(), std::move(node));
}

const Node *Nest::find(Node::Kind kind) const {
  auto found = llvm::find_if(nodes, [&](const Node &node) { return node.kind == kind; });
  return found == nodes.end() ? nullptr : &*found;
}

AxisSet Nest::getReducedAxes() const {
  AxisSet set = 0;
  for (auto [id, axis] : llvm::enumerate(axes))
    if (axis.isReduced)
      set |= axisBit(id);
  return set;
}

Extent Nest::countPoints(AxisSet set) const {
  Extent count = 1;
  for (auto [id, axis] : llvm::enumerate(axes))
    if (set & axisBit(id))
      count *= axis.extent;
  return count;
}

Index Nest::getRowMajorIndex(AxisSet set) const {
  Index index = Index::zero(axes.size());
  Extent stride = 1;
  for (AxisId axis = axes.size(); axis-- > 0;) {
    if (!(set & axisBit(axis)) || axes[axis].extent == 1)
      continue;
    index.strides[axis] = stride;
    stride *= axes[axis].extent;
  }
  return index;
}

void Nest::forEachIndex(llvm::function_ref<void(Index &)> visit) {
  for (Node &node : nodes)
    if (node.hasIndex())
      visit(node.index);
  for (Store &store : stores)
    visit(store.index);
}

void Nest::forEachIndex(llvm::function_ref<void(const Index &)> visit) const {
  const_cast<Nest &>(*this).forEachIndex([&](Index &index) { visit(index); });
}

void Nest::insertAxis(AxisId place, const Axis &axis) {
  axes.insert(axes.begin() + place, axis);
  forEachIndex([&](Index &index) { index.strides.insert(index.strides.begin() + place, 0); });
}

void Nest::eraseAxis(AxisId axis) {
  axes.erase(axes.begin() + axis);
  forEachIndex([&](Index &index) { index.strides.erase(index.strides.begin() + axis); });
}

void Nest::update() {
  std::vector<bool> isLive(nodes.size());
  for (const Store &store : stores)
    isLive[store.value] = true;
  if (scatter)
    isLive[scatter->row] = true;
  for (NodeId id = nodes.size(); id-- > 0;)
    if (isLive[id])
      for (NodeId operand : nodes[id].operands)
        isLive[operand] = true;

  std::vector<Node> all = std::exchange(nodes, {});
  std::vector<NodeId> renumbered(all.size());
  for (auto [id, node] : llvm::enumerate(all)) {
    if (!isLive[id])
      continue;
    node.axes = node.hasIndex() ? node.index.getAxes() : 0;
    for (NodeId &operand : node.operands) {
      operand = renumbered[operand];
      node.axes |= nodes[operand].axes;
    }
    if (node.reduces())
      node.axes = getKeptAxes();
    if (node.kind == Node::Kind::Scan)
      node.axes = getKeptAxes() | getReducedAxes();
    renumbered[id] = add(std::move(node));
  }
  for (Store &store : stores)
    store.value = renumbered[store.value];
  if (scatter)
    scatter->row = renumbered[scatter->row];
}

BufferId KernelPlan::add(const Buffer &buffer) {
  buffers.push_back(buffer);
  return buffers.size() - 1;
}

mlir::Type gk::getAccumulatorType(mlir::Type element) {
  mlir::Builder types(element.getContext());
  if (element.isF16() || element.isBF16())
    return types.getF32Type();
  return element.isInteger(1) ? types.getIntegerType(8, /*isSigned=*/false) : element;
}

Node gk::makeLoad(const KernelPlan &plan, BufferId buffer, const Index &index) {
  return {.kind = Node::Kind::Load,
          .element = plan.buffers[buffer].element,
          .index = index,
          .buffer = buffer};
}

Nest gk::makeCopy(const KernelPlan &plan, BufferId from, BufferId to) {
  Nest nest;
  nest.axes.push_back({plan.buffers[from].size});
  Index index = nest.getRowMajorIndex(axisBit(0));
  nest.stores.push_back({nest.add(makeLoad(plan, from, index)), to, index});
  nest.update();
  return nest;
}
