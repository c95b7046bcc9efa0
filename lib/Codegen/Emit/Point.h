// The element emitter that every schedule shares: loops over a box, and the nodes' values in them.

#ifndef GK_LIB_CODEGEN_EMIT_POINT_H
#define GK_LIB_CODEGEN_EMIT_POINT_H

#include "Lanes.h"
#include "Tiling.h"

namespace gk {

/// base[index].
struct Memory {
  mlir::Value base;
  mlir::Type element;
  Index index;
  /// Whether it has room for the idle lanes of a tail, so that a store needs no mask.
  bool isPadded = false;

  /// Memory for the points of one box, whose first point is at `start`.
  static Memory forBox(Code &code, mlir::Value start, mlir::Type element, const Index &index,
                       const Box &box);
};

/// Nodes that an earlier stage left in memory, and that are not computed again.
using HeldNodes = llvm::SmallDenseMap<NodeId, Memory>;

/// Not 0 if no size of 1 broadcasts along the row, and it is long enough for the loop's tail.
Int isUsualRow(Code &code, const Nest &nest, const VectorLoop &loop, const Interval &row);

/// A place in a nest's loops. It computes each node once, outside every loop that does not move it.
/// A value has one lane if it is the same for all lanes.
class Point {
public:
  using Body = llvm::function_ref<void(Point &)>;

  /// The first point of `box`. Nothing is hoisted to before the present place.
  Point(Code &code, const Nest &nest, const KernelPlan &plan, const Box &box,
        const HeldNodes &held);

  void forEach(AxisSet axes, Body body);
  /// The same without a loop. The counts must be static.
  void unroll(AxisSet axes, Body body);
  /// The one point of `axes` that has this number in row-major order.
  void visit(AxisSet axes, Int number, Body body);
  /// Whole vectors, then a tail. Where only run time tells whether a row is a usual one, the
  /// loops exist twice: for that case, and in less code for every other.
  void forEachVector(const VectorLoop &loop, Body body) { forEachVector(0, loop, body); }
  /// Loops over the other `axes`, and within them over the vectors.
  void forEachVector(AxisSet axes, const VectorLoop &loop, Body body);

  mlir::Value get(NodeId node);
  /// The node's value in every lane, converted to `element`.
  mlir::Value getLanes(NodeId node, mlir::Type element);
  /// Uses `value` for the node here.
  void define(NodeId node, mlir::Value value) { values[node] = value; }
  /// The first lane of an integer node.
  Int getInteger(NodeId node);

  Int evaluate(const Index &index);
  mlir::Value getAddress(const Memory &memory);
  Memory getMemory(BufferId buffer, const Index &index) const;
  mlir::Value load(const Memory &memory);
  void store(mlir::Value value, const Memory &memory);

  /// Fetches what the lanes would touch `distance` elements further on, if that is consecutive.
  void prefetch(const Memory &memory, const Int &distance, bool forWriting, int level);

  using Write = std::pair<NodeId, Memory>;
  llvm::SmallVector<Write, 2> getWrites(llvm::ArrayRef<Store> stores) const;
  /// Computes all the values before it stores any, since a store may overwrite an input.
  void write(llvm::ArrayRef<Write> writes);

  Lanes lanes;
  /// An axis whose rows are known to be usual ones.
  std::optional<AxisId> usualAxis;

private:
  Point(Point &parent, AxisSet moved);
  void forVector(const VectorLoop &loop, const Int &offset, const Lanes &walked, Body body);
  /// The usual case gets the faster tail, and any other the smaller one.
  void walkRow(const VectorLoop &loop, bool isUsual, Body body);
  void walkTailReachingBack(const VectorLoop &loop, const Int &done, Body body);
  /// The op of the parent's block in which code is now emitted, or null in that block itself.
  mlir::Operation *findOpInParent() const;
  const Lanes &getLanesOf(AxisSet axes) const;
  /// For a load or a prefetch: gives an open stride along `usualAxis` its value.
  Memory closeStride(Memory memory) const;

  mlir::Value compute(const Node &node);
  mlir::Value computeElementwise(const Node &node);
  mlir::Value computePosition(const Node &node);
  mlir::Value computePad(const Node &node);
  mlir::Value computeGather(const Node &node);
  mlir::Value fromMemory(mlir::Value value, mlir::Type element);
  mlir::Value toMemory(mlir::Value value, mlir::Type element);

  Code &code;
  const Nest &nest;
  const KernelPlan &plan;
  const Box &box;
  const HeldNodes &held;
  Point *parent = nullptr;
  mlir::Block *block;
  /// The axes on which it differs from its parent.
  AxisSet moved = 0;
  /// From the first point of the box.
  llvm::SmallVector<Int, 4> offsets;
  llvm::DenseMap<NodeId, mlir::Value> values;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_POINT_H
