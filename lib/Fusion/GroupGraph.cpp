// Edge contraction with the dynamic topological order of Pearce and Kelly.

#include "GroupGraph.h"

#include "llvm/ADT/STLExtras.h"

using namespace gk;

GroupGraph::GroupGraph(size_t count) : vertices(count) {
  for (auto [position, vertex] : llvm::enumerate(vertices))
    vertex.position = position;
}

void GroupGraph::addEdge(GroupId from, GroupId to) {
  if (from == to)
    return;
  vertices[from].consumers.insert(to);
  vertices[to].producers.insert(from);
}

GroupGraph::Groups GroupGraph::reachBetween(GroupId start, GroupId end,
                                            Groups Vertex::*edges) const {
  unsigned low = std::min(getPosition(start), getPosition(end));
  unsigned high = std::max(getPosition(start), getPosition(end));
  Groups reached;
  auto expand = [&](GroupId group) {
    for (GroupId next : vertices[group].*edges)
      if (getPosition(next) > low && getPosition(next) < high)
        reached.insert(next);
  };
  expand(start);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (size_t next = 0; next < reached.size(); ++next)
    expand(reached[next]);
  return reached;
}

bool GroupGraph::canMerge(GroupId first, GroupId second) const {
  if (getPosition(first) > getPosition(second))
    std::swap(first, second);
  return llvm::none_of(reachBetween(first, second, &Vertex::consumers),
                       [&](GroupId group) { return vertices[group].consumers.contains(second); });
}

void GroupGraph::merge(GroupId kept, GroupId absorbed) {
  GroupId early = kept, late = absorbed;
  if (getPosition(early) > getPosition(late))
    std::swap(early, late);
  // What the later one needs moves before the pair, and what needs the earlier one moves after it.
  auto byPosition = [&](GroupId lhs, GroupId rhs) { return getPosition(lhs) < getPosition(rhs); };
  auto order = reachBetween(late, early, &Vertex::producers).takeVector();
  auto after = reachBetween(early, late, &Vertex::consumers).takeVector();
  llvm::sort(order, byPosition);
  llvm::sort(after, byPosition);
  order.append({kept, absorbed});
  order.append(after);
  llvm::SmallVector<unsigned> positions;
  for (GroupId group : order)
    positions.push_back(getPosition(group));
  llvm::sort(positions);
  for (auto [group, position] : llvm::zip_equal(order, positions))
    vertices[group].position = position;

  for (GroupId producer : std::exchange(vertices[absorbed].producers, {})) {
    vertices[producer].consumers.remove(absorbed);
    addEdge(producer, kept);
  }
  for (GroupId consumer : std::exchange(vertices[absorbed].consumers, {})) {
    vertices[consumer].producers.remove(absorbed);
    addEdge(kept, consumer);
  }
}
