// Fills the dialect with its ops.

#include "Families.h"

#include "gk/Dialect/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace gk;

namespace {
/// Lets MLIR's `--inline` move these ops out of a function.
struct Inliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::isLegalToInline;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final { return true; }
};
} // namespace

void GkDialect::initialize() {
  addInterfaces<Inliner>();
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
