// The attributes that the dialect puts on ops and functions.

#include "gk/Dialect/Dialect.h"

#include "SizeNames.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gk;

#include "gk/Dialect/Dialect.cpp.inc"
#include "gk/Dialect/Enums.cpp.inc"

LogicalResult GkDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  StringRef name = attribute.getName();
  if (llvm::is_contained({fallbackAttr, fallbackPartAttr, boundaryAttr, unrollAttr}, name) &&
      !isa<UnitAttr>(attribute.getValue()))
    return op->emitOpError() << "attribute '" << name << "' takes no value";
  if (name == becauseAttr && !isa<StringAttr>(attribute.getValue()))
    return op->emitOpError() << "has a '" << name << "' that is not a string";
  constexpr StringLiteral buffersAttr = "gk.buffers";
  StringRef holder = op->getName().getStringRef();
  bool hasBuffers = llvm::is_contained({"scf.if", "scf.for", "scf.while"}, holder);
  if ((name == scheduleAttr || name == chainAttr || (name == buffersAttr && !hasBuffers)) &&
      holder != "gk.kernel")
    return op->emitOpError() << "has a '" << name << "', which only a gk.kernel can have";
  // Each stage has attributes of its own, so only slips of those that users write are caught.
  for (StringRef known : {fallbackAttr, boundaryAttr, scheduleAttr, buffersAttr})
    if (name != known && name.edit_distance(known) <= 2)
      return op->emitOpError() << "has the unknown attribute '" << name << "'; did you mean '"
                               << known << "'?";
  return success();
}

static LogicalResult verifyName(Operation *function, NamedAttribute attribute) {
  if (attribute.getName() == sizeNamesAttr) {
    auto names = dyn_cast<ArrayAttr>(attribute.getValue());
    if (!names || !llvm::all_of(names, llvm::IsaPred<StringAttr>))
      return function->emitOpError() << "has a 'gk.size_names' that is not a list of strings";
    return success();
  }
  if (attribute.getName() != GkDialect::nameAttr)
    return function->emitOpError()
           << "has the attribute " << attribute.getName()
           << ", where only 'gk.name', 'gk.size_names' or, on a result, 'gk.overwrites' "
              "may stand";
  if (!isa<StringAttr>(attribute.getValue()))
    return function->emitOpError() << "has a 'gk.name' that is not a string";
  return success();
}

LogicalResult GkDialect::verifyRegionArgAttribute(Operation *op, unsigned, unsigned,
                                                  NamedAttribute attribute) {
  return verifyName(op, attribute);
}

LogicalResult GkDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned result,
                                                     NamedAttribute attribute) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function || attribute.getName() != overwritesAttr)
    return verifyName(op, attribute);

  auto index = dyn_cast<IntegerAttr>(attribute.getValue());
  if (!index || !index.getType().isSignlessInteger(64) ||
      index.getValue().uge(function.getNumArguments()))
    return op->emitOpError() << "result " << result << " overwrites argument "
                             << attribute.getValue() << ", but needs an i64 index below "
                             << function.getNumArguments();
  Type written = function.getResultTypes()[result];
  Type argument = function.getArgumentTypes()[index.getInt()];
  if (written != argument)
    return op->emitOpError() << "result " << result << " of type " << written
                             << " cannot overwrite an argument of type " << argument;
  for (unsigned earlier = 0; earlier < result; ++earlier)
    if (function.getResultAttr(earlier, overwritesAttr) == index)
      return op->emitOpError() << "results " << earlier << " and " << result
                               << " both overwrite argument " << index.getInt();
  return success();
}

Type gk::getMaskType(Type type) {
  auto tensor = dyn_cast<ShapedType>(type);
  return tensor ? tensor.clone(IntegerType::get(type.getContext(), 1)) : type;
}

int64_t gk::getElementBytes(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
}
