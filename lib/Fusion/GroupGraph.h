// A directed acyclic graph whose vertices merge without ever making a cycle.

#ifndef GK_LIB_FUSION_GROUPGRAPH_H
#define GK_LIB_FUSION_GROUPGRAPH_H

#include "llvm/ADT/SetVector.h"

#include <vector>

namespace gk {

using GroupId = unsigned;

/// Keeps a topological order up to date, so that a search for a path looks only between its ends.
class GroupGraph {
public:
  using Groups = llvm::SmallSetVector<GroupId, 4>;

  /// The groups start in the order of their numbers, which every edge must follow.
  explicit GroupGraph(size_t count);
  void addEdge(GroupId from, GroupId to);

  const Groups &getProducers(GroupId group) const { return vertices[group].producers; }
  unsigned getPosition(GroupId group) const { return vertices[group].position; }

  /// Whether no third group lies on a path between the two.
  bool canMerge(GroupId first, GroupId second) const;
  /// Gives `kept` the edges of `absorbed`.
  void merge(GroupId kept, GroupId absorbed);

private:
  struct Vertex {
    Groups producers, consumers;
    unsigned position;
  };
  /// The groups that `edges` lead to from `start`, and that stand between it and `end`.
  Groups reachBetween(GroupId start, GroupId end, Groups Vertex::*edges) const;

  std::vector<Vertex> vertices;
};

} // namespace gk

#endif // GK_LIB_FUSION_GROUPGRAPH_H
