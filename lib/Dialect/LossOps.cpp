// The losses of binary classifiers. Their operands only broadcast.

#include "gk/Dialect/LossOps.h"

#include "Families.h"

using namespace mlir;
using namespace gk;

#define GET_OP_CLASSES
#include "gk/Dialect/LossOps.cpp.inc"

template <>
void GkDialect::addFamily<LossFamily>() {
  addOperations<
#define GET_OP_LIST
#include "gk/Dialect/LossOps.cpp.inc"
      >();
}
