// Parsing and printing of the dialect's attributes.

#include "gk/Dialect/Attributes.h"

#include "Families.h"
#include "ScheduleSyntax.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gk;

#define GET_ATTRDEF_CLASSES
#include "gk/Dialect/Attributes.cpp.inc"

template <>
void GkDialect::addFamily<AttributeFamily>() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "gk/Dialect/Attributes.cpp.inc"
      >();
}
