// Shape inference for the composite reductions.

#include "gk/Dialect/ReductionOps.h"

#include "Families.h"
#include "ShapeRule.h"

using namespace mlir;
using namespace gk;

template <typename Op>
static llvm::Expected<Shapes> inferReducedShapes(Op op) {
  ShapeRule rule;
  return rule.give({rule.reduce(shapeOf(op.getInput()), op.getAxes(), op.getKeepDims())});
}

llvm::Expected<Shapes> MeanOp::inferShapes() { return inferReducedShapes(*this); }
llvm::Expected<Shapes> LogSumExpOp::inferShapes() { return inferReducedShapes(*this); }
llvm::Expected<Shapes> SquareSumOp::inferShapes() { return inferReducedShapes(*this); }

llvm::Expected<Shapes> LpNormOp::inferShapes() {
  ShapeRule rule;
  rule.isPositive("p", getP());
  return rule.give({rule.reduce(shapeOf(getInput()), getAxes(), getKeepDims())});
}

llvm::Expected<Shapes> CumSumOp::inferShapes() {
  ShapeRule rule;
  rule.sizeAlong(getAxis(), shapeOf(getInput()));
  return rule.give({Shape(shapeOf(getInput()))});
}

llvm::Expected<Shapes> ArgReduceOp::inferShapes() {
  ShapeRule rule;
  rule.isMaxOrMin(getCombiner());
  return rule.give(Shapes(2, rule.reduce(shapeOf(getInput()), getAxis(), getKeepDims())));
}

llvm::Expected<Shapes> EqualCountOp::inferShapes() {
  ShapeRule rule;
  rule.hasShape("rhs", getRhs(), shapeOf(getLhs()));
  return rule.give({Shape{1}});
}

llvm::Expected<Shapes> FloatStatusOp::inferShapes() { return Shapes{Shape{1}}; }

llvm::Expected<Shapes> SegmentSumOp::inferShapes() {
  ShapeRule rule;
  ShapeRef input = shapeOf(getInput());
  ShapeRef leading = input.take_front(shapeOf(getIds()).size());
  rule.atLeast("segments", getSegments(), 0);
  rule.hasShape("ids", getIds(), leading);
  return rule.give({rule.insert(input.drop_front(leading.size()), 0, getSegments())});
}

#define GET_OP_CLASSES
#include "gk/Dialect/ReductionOps.cpp.inc"

template <>
void GkDialect::addFamily<ReductionFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/ReductionOps.cpp.inc"
      >();
}
