// Holds the nodes of a function, and keeps its images channels-last from one layer to the next.

#ifndef GK_LIB_CONVERSION_TOSA_GRAPH_H
#define GK_LIB_CONVERSION_TOSA_GRAPH_H

#include "Node.h"

#include <deque>

namespace gk::tosa_export {

class Graph {
public:
  explicit Graph(const Profile &profile) : profile(profile) {}

  /// Adds `node` as it is.
  Node *keep(Node node);
  /// Gives a node with the value of `node`. Transposes that restore the layout move past it, and
  /// cancel, as far as the profile accepts the outcome.
  Node *add(const Node &node);

  Node *makeShape(mlir::MLIRContext *context, ShapeRef numbers);
  /// Nodes that are not added yet.
  Node draftReshape(Node *x, ShapeRef shape);
  static Node draftTranspose(Node *x, ShapeRef permutation);

  /// The same value by a reshape, if `node` is a transpose that moves no element. Otherwise `node`.
  Node withoutMoving(const Node &node);

  /// The ops that hold the constants and shapes that have been built, so that each is stored once.
  llvm::DenseMap<mlir::Attribute, mlir::Value> stored;

private:
  bool accepts(const Node &node) const;
  Node *addTranspose(const Node &node);
  Node *addReshape(const Node &node);
  Node *addInLayoutOf(const Node &restoring, Node node);

  const Profile &profile;
  std::deque<Node> nodes;
  llvm::DenseMap<std::pair<Node *, mlir::Attribute>, Node *> transposes;
};

} // namespace gk::tosa_export

#endif // GK_LIB_CONVERSION_TOSA_GRAPH_H
