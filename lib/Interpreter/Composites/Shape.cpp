// The composites that add, drop and repeat axes.

#include "../Definitions.h"
#include "gk/Dialect/ShapeOps.h"

namespace gk::interpreter {

static Dense expandTo(const Dense &x, Ints target) {
  int64_t added = std::ssize(target) - x.rank();
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    if (target[added + axis] == -1)
      target[added + axis] = x.size(axis);
  return broadcastTo(x, target);
}

void defineShapes(Definitions &ops) {
  ops.add([](ExpandDimsOp op, const Frame &in) {
    return llvm::accumulate(op.getAxis(), in[op.getInput()], insertAxis);
  });
  ops.add([](SqueezeOp op, const Frame &in) {
    return dropAxes(in[op.getInput()], op.getDroppedAxes());
  });
  ops.add([](ExpandOp op, const Frame &in) {
    Dense shape = in[op.getShapeTensor()];
    return expandTo(in[op.getInput()],
                    shape ? toInts(shape) : Ints(op.getShapeAttr().asArrayRef()));
  });
  ops.add([](ExpandAsOp op, const Frame &in) {
    Dense other = in[op.getOther()];
    return expandTo(in[op.getInput()],
                    Ints(other ? other.shape() : op.getTargetShapeAttr().asArrayRef()));
  });
}

} // namespace gk::interpreter
