// The product with weights that are quantised in blocks.

#include "gk/Dialect/BlockOps.h"

#include "Families.h"
#include "SizeRule.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/BlockOps.cpp.inc"

template <>
void GkDialect::addFamily<BlockFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/BlockOps.cpp.inc"
      >();
}

void BlockMatMulOp::inferSizes(SizeRule &rule) {
  bool hasBytes = getElementTypeOrSelf(getLhs()).isInteger();
  if (getBits() != 4 && (getBits() != 8 || hasBytes))
    return rule.fail("'bits' is {0}, but must be 4, or 8 with an lhs of f32", getBits());
  if (getLhsBlocks().size() != (hasBytes ? 2 : 0))
    return rule.fail("has {0} operands, but needs 4 with an lhs of f32, and 6 with one of i8",
                     getNumOperands());

  ShapeRef words = shapeOf(getWords()), scales = shapeOf(getScales());
  auto holdsPanels = [](ShapeRef shape) {
    return shape.size() == 3 && shape[0] > 0 && shape[1] > 0 && shape[2] == panelColumns;
  };
  if (!holdsPanels(words) || !holdsPanels(scales) || scales != shapeOf(getZeros()) ||
      words[0] != scales[0] || words[1] % scales[1] != 0 || words[1] < 2 * scales[1])
    return rule.fail("the words {0}, scales {1} and zeros {2} are not the static (P, G * B, 32), "
                     "(P, B, 32) and (P, B, 32), with G of 2 or more",
                     formatShape(words), formatShape(scales), formatShape(shapeOf(getZeros())));

  SizeFormulas lhs = sizesOf(getLhs());
  if (int64_t terms = words[1] * countCodesInWord(); lhs.size() != 2 || lhs[1].getStatic() != terms)
    return rule.fail("lhs is {0}, but the words need (M, {1})", formatSizes(lhs), terms);
  for (Value operand : getLhsBlocks())
    if (SizeFormulas sizes = sizesOf(operand);
        sizes.size() != 2 || sizes[1].getStatic() != scales[1] || !rule.unify(lhs[0], sizes[0]))
      return rule.fail("the scales and sums of lhs {0} must be (M, {1}), but one is {2}",
                       formatSizes(lhs), scales[1], formatSizes(sizes));
  rule.giveNew({lhs[0], words[0], panelColumns});
}
