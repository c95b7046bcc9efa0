// docs/numerics.md states the bounds that these types keep.

#include "Accumulators.h"

using namespace mlir;
using namespace gk;

Type gk::getAccumulatorType(const Nest &nest, const Node &reduction) {
  constexpr int64_t fewFactors = 32;
  Extent length = nest.countPoints(nest.getReducedAxes());
  bool isLong = !length.isStatic() || length.getConstant() > fewFactors;
  // The chunks of a split product may be few, but their products may not fit in f32.
  auto isWide = [&](NodeId operand) { return nest.nodes[operand].element.isF64(); };
  if (reduction.combiner == Combiner::Product && reduction.element.isFloat() &&
      (isLong || llvm::any_of(reduction.operands, isWide)))
    return Float64Type::get(reduction.element.getContext());
  return getAccumulatorType(reduction.element);
}

TotalFormat::TotalFormat(Combiner combiner, Type element, bool mayWiden)
    : combiner(combiner), element(element), type(element) {
  if (!mayWiden || !element.isFloat() || combiner == Combiner::Max || combiner == Combiner::Min)
    return;
  type = Float64Type::get(element.getContext());
  if (element.isF64() && combiner == Combiner::Sum)
    partCount = 2;
}
