// docs/numerics.md states the bounds that these types keep.

#include "Accumulators.h"

using namespace mlir;
using namespace gk;

Type gk::getAccumulatorType(const Nest &nest, const Node &reduction) {
  constexpr int64_t fewFactors = 32;
  Extent length = nest.countPoints(nest.getReducedAxes());
  bool isLong = !length.isStatic() || length.getConstant() > fewFactors;
  if (reduction.combiner == Combiner::Product && reduction.element.isFloat() && isLong)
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
