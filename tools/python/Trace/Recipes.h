// Creates any op from its name, with the result types that the dialect infers.

#ifndef GK_TOOLS_PYTHON_TRACE_RECIPES_H
#define GK_TOOLS_PYTHON_TRACE_RECIPES_H

#include "gk/Dialect/Builder.h"

namespace gk::python {

struct Request {
  /// An op's mnemonic, "scalar", or "size" and an operator, such as "size+".
  llvm::StringRef name;
  /// A group for each of the op's operands. A list of sizes includes the static ones.
  std::vector<std::vector<mlir::Value>> operands;
  mlir::DictionaryAttr attributes;
  /// The element type of each result.
  llvm::SmallVector<mlir::Type> elements;
};

/// The results. They mean nothing if the builder has an error, and are not yet verified.
llvm::SmallVector<mlir::Value> create(Builder &builder, const Request &request);

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_TRACE_RECIPES_H
