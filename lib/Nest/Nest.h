// A kernel as a loop nest: axes, and scalar formulas that read and write memory at affine indices.

#ifndef GK_LIB_NEST_NEST_H
#define GK_LIB_NEST_NEST_H

#include "Analysis/Extent.h"
#include "gk/Dialect/Ops.h"

#include <bit>

namespace gk {

using AxisId = unsigned;
using NodeId = unsigned;
using BufferId = unsigned;

/// A set of axes, as bits.
using AxisSet = uint64_t;
constexpr unsigned maxAxes = 60;
constexpr AxisSet axisBit(AxisId axis) { return AxisSet(1) << axis; }
constexpr AxisId getInnermost(AxisSet set) { return std::bit_width(set) - 1; }

/// offset + the sum of stride * position over the axes. A broadcast is a stride of 0.
struct Index {
  Extent offset;
  Extents strides; ///< One for each axis.

  static Index zero(size_t axisCount) { return {0, Extents(axisCount)}; }
  AxisSet getAxes() const;
  bool operator==(const Index &) const = default;
  Index operator+(const Index &other) const;
  Index operator+(const Extent &shift) const { return {offset + shift, strides}; }
  Index operator*(const Extent &factor) const;
};

struct Axis {
  Extent extent;
  /// Whether reductions run along it. The others are kept.
  bool isReduced = false;
};

struct Buffer {
  enum class Kind : uint8_t {
    Input,     ///< The tensor `value`, from outside the kernel.
    Output,    ///< The kernel's result number `result`.
    Temporary, ///< Workspace that passes partial results between the kernel's nests.
  };
  Kind kind;
  mlir::Type element;
  Extent size; ///< In elements.
  mlir::Value value;
  unsigned result = 0;
  bool isConstant = false; ///< Whether it is an input that can be packed at compile time.
  bool isInPlace = false;  ///< Whether it is an output that shares an input's memory.
};

/// One scalar for each point of the axes that it depends on.
struct Node {
  enum class Kind : uint8_t {
    Constant,
    Position, ///< The value of `index`.
    Load,     ///< buffer[index].
    Pad,      ///< buffer[index] if each operand i > 0 is in [0, limits[i - 1]), else operand 0.
    Gather,   ///< buffer[index + operand * limits[1]] if the operand is in [0, limits[0]), else 0.
    Compute,  ///< The elementwise `op` of the operands. With none, a reduction of one term.
    Reduce,   ///< The operand, or the product of two, combined over all the reduced axes.
    Scan,     ///< The operand, combined up to this position on the one reduced axis.
  };
  Kind kind;
  mlir::Type element;
  llvm::SmallVector<NodeId, 3> operands;
  Index index;
  BufferId buffer = 0;
  Extents limits;
  mlir::Operation *op = nullptr;
  mlir::TypedAttr constant;
  Combiner combiner = Combiner::Sum;
  AxisSet axes = 0; ///< Derived by `Nest::update`.

  bool readsMemory() const {
    return kind == Kind::Load || kind == Kind::Pad || kind == Kind::Gather;
  }
  bool hasIndex() const { return readsMemory() || kind == Kind::Position; }
  bool reduces() const { return kind == Kind::Reduce; }
};

/// buffer[index] = value. The index covers the kept axes, or all axes, and never repeats.
struct Store {
  NodeId value;
  BufferId buffer;
  Index index;
};

/// Makes a nest's one store go to index + row * rowStride, if the row is in [0, rowCount).
struct Scatter {
  NodeId row;
  Extent rowCount, rowStride;
  std::optional<Combiner> combiner;
};

/// Makes a nest's one store write, in place of its values, the positions on the one reduced axis
/// that would sort them. It writes only the first `count`.
struct Sorting {
  Extent count;
  bool descends;
};

struct Nest {
  llvm::SmallVector<Axis, 4> axes; ///< Outermost first.
  std::vector<Node> nodes;         ///< Operands first.
  llvm::SmallVector<Store, 2> stores;
  std::optional<Scatter> scatter;
  std::optional<Sorting> sort;

  NodeId add(Node node);
  /// Adds a node that has no operands as node 0.
  void prepend(Node node);
  const Node *find(Node::Kind kind) const;
  /// Whether the data decides where its one store goes.
  bool storesByData() const { return scatter || sort; }
  AxisSet getReducedAxes() const;
  AxisSet getKeptAxes() const { return (axisBit(axes.size()) - 1) & ~getReducedAxes(); }
  Extent countPoints(AxisSet set) const;
  /// The index that numbers the points of `set` in row-major order.
  Index getRowMajorIndex(AxisSet set) const;
  bool isKept(const Store &store) const { return (store.index.getAxes() & getReducedAxes()) == 0; }

  void forEachIndex(llvm::function_ref<void(Index &)> visit);
  void forEachIndex(llvm::function_ref<void(const Index &)> visit) const;
  void insertAxis(AxisId place, const Axis &axis);
  void eraseAxis(AxisId axis);
  /// Drops the nodes that no store needs, and derives the axes of the others.
  void update();
};

/// The nests of one kernel, which run in order.
struct KernelPlan {
  llvm::SmallVector<Buffer, 0> buffers;
  std::vector<Nest> nests;
  /// The temporaries that hold a whole tensor of the graph, which one nest hands to later ones.
  llvm::SmallVector<BufferId, 2> links;

  BufferId add(const Buffer &buffer);
};

/// The type in which a reduction to `element` accumulates.
mlir::Type getAccumulatorType(mlir::Type element);

Node makeLoad(const KernelPlan &plan, BufferId buffer, const Index &index);
/// The nest that copies one buffer into another, converting its elements.
Nest makeCopy(const KernelPlan &plan, BufferId from, BufferId to);

} // namespace gk

#endif // GK_LIB_NEST_NEST_H
