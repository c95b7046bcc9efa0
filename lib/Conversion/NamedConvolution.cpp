// Writes gk.convolve as one of linalg's named ops, which back ends look for.

#include "NamedConvolution.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace gk;

template <typename Named>
static Value convolveAs(ImplicitLocOpBuilder &ir, ConvolveOp op, ValueRange inputs, Value sums) {
  return Named::create(ir, sums.getType(), inputs, sums, ir.getI64TensorAttr(op.getStrides()),
                       ir.getI64TensorAttr(op.getDilations()))
      .getResult(0);
}

/// Pairs `axis` with the next, among `rank` axes.
static SmallVector<ReassociationIndices> pairAxes(int64_t rank, int64_t axis) {
  SmallVector<ReassociationIndices> groups;
  for (int64_t next = 0; next < rank; ++next)
    (next == axis + 1 ? groups.back() : groups.emplace_back()).push_back(next);
  return groups;
}

static Value splitIntoGroups(ImplicitLocOpBuilder &ir, Value x, int64_t axis, int64_t groups) {
  Shape shape(tensorType(x).getShape());
  shape[axis] /= groups;
  shape.insert(shape.begin() + axis, groups);
  return tensor::ExpandShapeOp::create(ir, tensorType(x).clone(shape), x,
                                       pairAxes(std::ssize(shape), axis));
}

Value gk::createNamedConvolution(ImplicitLocOpBuilder &ir, ConvolveOp op, Value sums) {
  constexpr std::array plain{convolveAs<linalg::Conv1DNcwFcwOp>,
                             convolveAs<linalg::Conv2DNchwFchwOp>,
                             convolveAs<linalg::Conv3DNcdhwFcdhwOp>};
  constexpr std::array depthwise{convolveAs<linalg::DepthwiseConv1DNcwCwOp>,
                                 convolveAs<linalg::DepthwiseConv2DNchwChwOp>,
                                 convolveAs<linalg::DepthwiseConv3DNcdhwCdhwOp>};
  Value x = op.getInput(), filter = op.getFilter();
  ShapeRef shape = tensorType(filter).getShape();
  int64_t rank = std::ssize(shape), spatialRank = rank - 2, groups = op.getGroups();
  if (spatialRank < 1 || spatialRank > std::ssize(plain) || isUnsigned(getElementTypeOrSelf(x)))
    return {};
  if (groups == 1)
    return plain[spatialRank - 1](ir, op, {x, filter}, sums);
  if (shape[0] == groups && shape[1] == 1) {
    filter = tensor::CollapseShapeOp::create(ir, filter, pairAxes(rank, 0));
    return depthwise[spatialRank - 1](ir, op, {x, filter}, sums);
  }
  if (spatialRank != 2 || tensorType(x).isDynamicDim(1))
    return {};
  x = splitIntoGroups(ir, x, 1, groups);
  filter = splitIntoGroups(ir, filter, 0, groups);
  Value grouped = convolveAs<linalg::Conv2DNgchwGfchwOp>(ir, op, {x, filter},
                                                         splitIntoGroups(ir, sums, 1, groups));
  return tensor::CollapseShapeOp::create(ir, grouped, pairAxes(rank + 1, 1));
}
