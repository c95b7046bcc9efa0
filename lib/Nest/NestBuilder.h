// Builds one nest on demand: each result asks its operands for the element that it needs.

#ifndef GK_LIB_NEST_NESTBUILDER_H
#define GK_LIB_NEST_NESTBUILDER_H

#include "ContractionLoops.h"
#include "gk/Dialect/SortingOps.h"

namespace gk {

/// Why ops cannot share a kernel, and the op at which that showed.
struct Conflict {
  mlir::Operation *op;
  llvm::StringRef reason;
};

/// The type in which memory holds the tensor: for a complex one, that of its parts.
mlir::Type getStorageType(mlir::Value tensor);

/// Whether it is a concat that a nest takes in, with a copy of its body for each part.
bool isUnrolled(mlir::Operation *op);

/// A value to store, in all of a buffer or, for a concat, in a slice of it.
struct Root {
  mlir::Value value;
  BufferId buffer;
  ConcatOp concat;
  Extent start;
};

/// One attempt at a nest, on fixed axes.
class NestBuilder {
public:
  NestBuilder(llvm::ArrayRef<Axis> axes, KernelPlan &plan,
              llvm::function_ref<bool(mlir::Operation *)> inside, SizeAnalysis &sizes)
      : algebra(axes, sizes), plan(plan), inside(inside), sizes(sizes) {
    nest.axes.assign(axes.begin(), axes.end());
  }

  mlir::LogicalResult addRoots(llvm::ArrayRef<Root> roots, mlir::Operation *anchor,
                               bool hasTranspose);
  mlir::LogicalResult addScatter(ScatterOp op, BufferId buffer);
  mlir::LogicalResult addSort(ArgsortOp op, BufferId buffer);

  Nest nest;
  AccessAlgebra algebra;
  Conflict conflict{};
  /// Axes that get a copy of the body for each point, and no loop. A failure may add to them.
  AxisSet unrolled = 0;

private:
  using Result = mlir::FailureOr<NodeId>;
  struct Visit {
    Access access;
    Index flat;
    NodeId node;
  };

  Result visit(mlir::Value value, const Access &access);
  Result build(mlir::Value value, const Access &access);
  Result buildElementwise(mlir::Operation *op, const Access &access);
  Result buildReduce(ReduceOp op, const Access &access);
  Result buildContraction(mlir::Operation *op, const ContractionLoops &loops, const Access &access);
  Result buildPart(ConcatOp op, const Access &access);
  Result buildPad(PadOp op, const Access &access);
  Result buildGather(GatherOp op, const Access &access);
  /// Looks through no view but a reshape.
  mlir::FailureOr<Node> loadDirectly(mlir::Value value, const Access &access,
                                     bool mayBeSplat = false);
  /// With `mayBeNarrower`, it also looks through one cast that `widensFactor`.
  mlir::FailureOr<Node> loadThroughViews(mlir::Value value, Access access,
                                         bool mayBeNarrower = false);
  mlir::FailureOr<Access> regroup(mlir::Value value, const Access &access);
  std::optional<Access> followProducers(mlir::Value value, AxisSet set,
                                        llvm::DenseSet<mlir::Value> &seen);
  mlir::LogicalResult addStore(const Root &root, Access access);
  Node load(mlir::Value value, const Index &index);
  NodeId addConstant(mlir::TypedAttr value);

  mlir::Operation *getInsideProducer(mlir::Value value) const {
    mlir::Operation *op = value.getDefiningOp();
    return op && inside(op) ? op : nullptr;
  }
  mlir::LogicalResult refuse(mlir::Operation *op, llvm::StringRef reason) {
    conflict = {op, reason};
    return mlir::failure();
  }

  KernelPlan &plan;
  llvm::function_ref<bool(mlir::Operation *)> inside;
  SizeAnalysis &sizes;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Visit, 0>> visits;
  unsigned depth = 0;
};

} // namespace gk

#endif // GK_LIB_NEST_NESTBUILDER_H
