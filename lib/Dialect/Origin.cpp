// The origin is the metadata of a fused location.

#include "Origin.h"

#include "gk/Dialect/Dialect.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

constexpr StringLiteral originKey = "gk.origin";

static StringAttr findOrigin(Location location) {
  auto fused = dyn_cast<FusedLocWith<DictionaryAttr>>(location);
  return fused ? fused.getMetadata().getAs<StringAttr>(originKey) : nullptr;
}

void gk::setOrigin(Operation *op, StringRef name) {
  if (findOrigin(op->getLoc()))
    return;
  mlir::Builder attributes(op->getContext());
  NamedAttribute origin(originKey, attributes.getStringAttr(name));
  op->setLoc(attributes.getFusedLoc(op->getLoc(), attributes.getDictionaryAttr(origin)));
}

StringRef gk::getOrigin(Operation *op) {
  StringAttr origin = findOrigin(op->getLoc());
  if (!origin && isCheck(op))
    origin = op->getAttrOfType<StringAttr>("origin");
  return origin ? origin.getValue() : op->getName().getStringRef();
}

Location gk::getSourceLocation(Operation *op) {
  if (!findOrigin(op->getLoc()))
    return op->getLoc();
  return FusedLoc::get(op->getContext(), cast<FusedLoc>(op->getLoc()).getLocations());
}

std::string gk::describeLocation(Location location) {
  if (auto name = location->findInstanceOf<NameLoc>())
    return name.getName().str();
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("{0}:{1}:{2}", place.getFilename().strref(), place.getLine(),
                         place.getColumn());
  return "an unknown place";
}
