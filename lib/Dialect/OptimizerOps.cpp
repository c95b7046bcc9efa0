// Steps of gradient descent. Their operands only broadcast.

#include "gk/Dialect/OptimizerOps.h"

#include "Families.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/OptimizerOps.cpp.inc"

template <>
void GkDialect::addFamily<OptimizerFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/OptimizerOps.cpp.inc"
      >();
}
