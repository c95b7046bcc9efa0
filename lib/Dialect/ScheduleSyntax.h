// The syntax of the fields of schedules, which ScheduleAttrs.td names.

#ifndef GK_LIB_DIALECT_SCHEDULESYNTAX_H
#define GK_LIB_DIALECT_SCHEDULESYNTAX_H

#include "gk/Dialect/Versions.h"

#include "gk/Dialect/TileShape.h"

#include "mlir/IR/OpImplementation.h"

namespace gk {

mlir::FailureOr<std::optional<int64_t>> parseNumber(mlir::AsmParser &parser);
void printNumber(mlir::AsmPrinter &printer, std::optional<int64_t> number);

mlir::FailureOr<llvm::SmallVector<int64_t>> parseNumbers(mlir::AsmParser &parser);
void printNumbers(mlir::AsmPrinter &printer, llvm::ArrayRef<int64_t> numbers);

mlir::FailureOr<std::optional<bool>> parseFlag(mlir::AsmParser &parser);
void printFlag(mlir::AsmPrinter &printer, std::optional<bool> flag);

mlir::FailureOr<mlir::StringAttr> parseKeyword(mlir::AsmParser &parser);
void printKeyword(mlir::AsmPrinter &printer, mlir::StringAttr keyword);

mlir::FailureOr<llvm::SmallVector<TileShape>> parseTiles(mlir::AsmParser &parser);
void printTiles(mlir::AsmPrinter &printer, llvm::ArrayRef<TileShape> tiles);

/// `always` is 0, and `never` is `SizeRange::infinity`.
mlir::FailureOr<std::optional<int64_t>> parseThreshold(mlir::AsmParser &parser);
void printThreshold(mlir::AsmPrinter &printer, std::optional<int64_t> threshold);

mlir::ParseResult parseVersions(mlir::AsmParser &parser, Versions &versions,
                                mlir::Attribute &otherwise);
void printVersions(mlir::AsmPrinter &printer, const Versions &versions, mlir::Attribute otherwise);

} // namespace gk

#endif // GK_LIB_DIALECT_SCHEDULESYNTAX_H
