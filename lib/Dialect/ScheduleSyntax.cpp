// Parsing checks only the form of a schedule. Whether it suits its kernel is for lib/Schedule.

#include "ScheduleSyntax.h"

using namespace mlir;
using namespace gk;

FailureOr<std::optional<int64_t>> gk::parseNumber(AsmParser &parser) {
  int64_t number = 0;
  if (parser.parseDecimalInteger(number))
    return failure();
  return std::optional(number);
}

void gk::printNumber(AsmPrinter &printer, std::optional<int64_t> number) { printer << *number; }

FailureOr<SmallVector<int64_t>> gk::parseNumbers(AsmParser &parser) {
  SmallVector<int64_t> numbers;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parser.parseDecimalInteger(numbers.emplace_back());
      }))
    return failure();
  return numbers;
}

void gk::printNumbers(AsmPrinter &printer, ArrayRef<int64_t> numbers) {
  printer << '[';
  llvm::interleaveComma(numbers, printer);
  printer << ']';
}

FailureOr<std::optional<bool>> gk::parseFlag(AsmParser &parser) {
  StringRef word;
  if (parser.parseOptionalKeyword(&word, {"true", "false"}))
    return parser.emitError(parser.getCurrentLocation(), "expected 'true' or 'false'");
  return std::optional(word == "true");
}

void gk::printFlag(AsmPrinter &printer, std::optional<bool> flag) {
  printer << (*flag ? "true" : "false");
}

FailureOr<StringAttr> gk::parseKeyword(AsmParser &parser) {
  std::string word;
  if (parser.parseKeywordOrString(&word))
    return failure();
  return StringAttr::get(parser.getContext(), word);
}

void gk::printKeyword(AsmPrinter &printer, StringAttr keyword) {
  printer.printKeywordOrString(keyword);
}

FailureOr<SmallVector<TileShape>> gk::parseTiles(AsmParser &parser) {
  SmallVector<TileShape> tiles;
  auto parseTile = [&]() -> ParseResult {
    SMLoc place = parser.getCurrentLocation();
    SmallVector<int64_t, 2> sides;
    if (parser.parseDimensionList(sides, /*allowDynamic=*/false, /*withTrailingX=*/false))
      return failure();
    if (sides.size() != 2)
      return parser.emitError(place, "expected a tile as ROWSxCOLUMNS, such as 6x16");
    tiles.push_back({sides[0], sides[1]});
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseTile))
    return failure();
  return tiles;
}

std::string gk::formatTiles(ArrayRef<TileShape> tiles) {
  auto format = [](TileShape tile) {
    return std::to_string(tile.rows) + "x" + std::to_string(tile.columns);
  };
  return "[" + llvm::join(llvm::map_to_vector(tiles, format), ", ") + "]";
}

void gk::printTiles(AsmPrinter &printer, ArrayRef<TileShape> tiles) {
  printer << formatTiles(tiles);
}

FailureOr<std::optional<int64_t>> gk::parseThreshold(AsmParser &parser) {
  StringRef word;
  if (parser.parseOptionalKeyword(&word, {"never", "always", "from"}))
    return parser.emitError(parser.getCurrentLocation(),
                            "expected 'never', 'always', or 'from' and a number");
  if (word == "from")
    return parseNumber(parser);
  return std::optional(word == "never" ? SizeRange::infinity : 0);
}

void gk::printThreshold(AsmPrinter &printer, std::optional<int64_t> threshold) {
  if (threshold == 0)
    printer << "always";
  else if (threshold == SizeRange::infinity)
    printer << "never";
  else
    printer << "from " << *threshold;
}

llvm::hash_code gk::hash_value(const Versions &versions) {
  llvm::hash_code hash(0);
  for (const Version &version : versions) {
    hash = llvm::hash_combine(hash, version.schedule);
    for (const SizeCondition &condition : version.conditions)
      for (const SizeRange &range : condition.ranges)
        hash = llvm::hash_combine(hash, condition.quantity, range.least, range.most);
  }
  return hash;
}

static ParseResult parseSizeRange(AsmParser &parser, SizeRange &range) {
  return failure(parser.parseLSquare() || parser.parseDecimalInteger(range.least) ||
                 parser.parseComma() ||
                 (parser.parseOptionalKeyword("inf") && parser.parseDecimalInteger(range.most)) ||
                 parser.parseRSquare());
}

static ParseResult parseSizeCondition(AsmParser &parser, SizeCondition &condition) {
  if (parser.parseKeywordOrString(&condition.quantity))
    return failure();
  if (succeeded(parser.parseOptionalEqual())) {
    int64_t only = 0;
    ParseResult result = parser.parseDecimalInteger(only);
    condition.ranges = {{only, only}};
    return result;
  }
  if (parser.parseKeyword("in", " or '='"))
    return failure();
  do {
    if (parseSizeRange(parser, condition.ranges.emplace_back()))
      return failure();
  } while (succeeded(parser.parseOptionalKeyword("or")));
  return success();
}

static void printSizeCondition(AsmPrinter &printer, const SizeCondition &condition) {
  printer.printKeywordOrString(condition.quantity);
  ArrayRef<SizeRange> ranges = condition.ranges;
  if (ranges.size() == 1 && ranges.front().least == ranges.front().most) {
    printer << " = " << ranges.front().least;
    return;
  }
  llvm::ListSeparator separator(" or ");
  printer << " in ";
  for (auto [least, most] : ranges)
    printer << StringRef(separator) << '[' << least << ", "
            << (most == SizeRange::infinity ? "inf" : std::to_string(most)) << ']';
}

static ParseResult parseScheduleOrAuto(AsmParser &parser, Attribute &schedule) {
  return failure(parser.parseOptionalKeyword("auto") && parser.parseAttribute(schedule));
}

static void printScheduleOrAuto(AsmPrinter &printer, Attribute schedule) {
  if (schedule)
    printer << schedule;
  else
    printer << "auto";
}

ParseResult gk::parseVersions(AsmParser &parser, Versions &versions, Attribute &otherwise) {
  while (succeeded(parser.parseOptionalKeyword("when"))) {
    Version &version = versions.emplace_back();
    do {
      if (parseSizeCondition(parser, version.conditions.emplace_back()))
        return failure();
    } while (succeeded(parser.parseOptionalKeyword("and")));
    if (parser.parseKeyword("use", " or 'and'") || parseScheduleOrAuto(parser, version.schedule))
      return failure();
    if (parser.parseOptionalComma())
      return parser.emitError(parser.getCurrentLocation(),
                              "expected ',' and then 'when' or 'otherwise'");
  }
  return failure(parser.parseKeyword("otherwise", " or 'when'") ||
                 parseScheduleOrAuto(parser, otherwise));
}

void gk::printVersions(AsmPrinter &printer, const Versions &versions, Attribute otherwise) {
  printer.increaseIndent();
  printer.increaseIndent();
  for (const Version &version : versions) {
    printer.printNewline();
    printer << "when ";
    llvm::interleave(
        version.conditions, printer,
        [&](const SizeCondition &condition) { printSizeCondition(printer, condition); }, " and ");
    printer << " use ";
    printScheduleOrAuto(printer, version.schedule);
    printer << ',';
  }
  printer.printNewline();
  printer << "otherwise ";
  printScheduleOrAuto(printer, otherwise);
  printer.decreaseIndent();
  printer.decreaseIndent();
}
