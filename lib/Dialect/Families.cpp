// Fills the dialect with its ops.

#include "Families.h"

#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace gk;

void GkDialect::initialize() {
  // Formulas branch and loop with its ops.
  getContext()->loadDialect<scf::SCFDialect>();
#define GK_ADD_FAMILY(Name) addFamily<Name##Family>();
  GK_FOR_EACH_FAMILY(GK_ADD_FAMILY)
#undef GK_ADD_FAMILY
}

Operation *GkDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                          Location loc) {
  if (auto elements = dyn_cast<ElementsAttr>(value))
    return elements.getType() == type ? ConstantOp::create(builder, loc, type, elements) : nullptr;
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
