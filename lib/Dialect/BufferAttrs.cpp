// The syntax of places, and what can be said of `gk.buffers` from one kernel alone.

#include "gk/Dialect/Attributes.h"

using namespace mlir;
using namespace gk;

constexpr std::array<StringLiteral, 3> placeKeywords{"argument", "result", "slot"};

std::string Place::str() const {
  return (placeKeywords[llvm::to_underlying(kind)] + " " + Twine(number)).str();
}

FailureOr<SmallVector<Place>> gk::parsePlaces(AsmParser &parser) {
  SmallVector<Place> places;
  auto parsePlace = [&]() -> ParseResult {
    SMLoc start = parser.getCurrentLocation();
    auto *keyword = llvm::find_if(placeKeywords, [&](StringRef word) {
      return succeeded(parser.parseOptionalKeyword(word));
    });
    if (keyword == placeKeywords.end())
      return parser.emitError(start, "expected 'slot N', 'result N' or 'argument N'");
    int32_t number = 0;
    if (parser.parseInteger(number))
      return failure();
    if (number < 0)
      return parser.emitError(start) << *keyword << " numbers start at 0";
    places.push_back({Place::Kind(keyword - placeKeywords.begin()), unsigned(number)});
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parsePlace))
    return failure();
  return places;
}

void gk::printPlaces(AsmPrinter &printer, ArrayRef<Place> places) {
  printer << '[' << llvm::join(llvm::map_range(places, std::mem_fn(&Place::str)), ", ") << ']';
}

LogicalResult BuffersAttr::verifyOn(Operation *op, Attribute attribute) {
  auto buffers = llvm::dyn_cast<BuffersAttr>(attribute);
  if (!buffers)
    return op->emitOpError() << "has a '" << key << "' that is not a #gk.buffers";
  if (buffers.getResults().size() != op->getNumResults())
    return op->emitOpError() << "has " << op->getNumResults() << " results, but '" << key
                             << "' places " << buffers.getResults().size();
  for (Place place : buffers.getTemporaries())
    if (place.kind != Place::Kind::Slot)
      return op->emitOpError() << "has a temporary in " << place.str() << ", but needs a slot";
  return success();
}
