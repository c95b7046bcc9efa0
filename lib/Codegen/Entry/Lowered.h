// The attributes through which emitted code tells lib/Engine about itself. All but the last are on
// NAME_run.

#ifndef GK_LIB_CODEGEN_ENTRY_LOWERED_H
#define GK_LIB_CODEGEN_ENTRY_LOWERED_H

#include "llvm/ADT/StringRef.h"

namespace gk::lowered {

/// The function's name, type, and the attributes of its arguments and results, if it had any.
constexpr llvm::StringLiteral functionAttr = "gk.function";
constexpr llvm::StringLiteral typeAttr = "gk.type";
constexpr llvm::StringLiteral argumentsAttr = "gk.arg_attrs";
constexpr llvm::StringLiteral resultsAttr = "gk.res_attrs";
/// The dense or resource attributes whose data `GkContext::constants` must point to, row-major and
/// with a byte for each i1.
constexpr llvm::StringLiteral constantsAttr = "gk.constants";
/// A dictionary for each launch: `ops` (a string: its source ops), `schedule` (a string), `lanes`,
/// `bytes` (absent if dynamic), and `boundaries` (strings: why it ends where it does).
constexpr llvm::StringLiteral kernelsAttr = "gk.kernels";
/// On a function that needs an allocator: the numbers of the results that come from it, as i32.
constexpr llvm::StringLiteral allocatesAttr = "gk.allocates";
/// The numbers of the arguments whose data NAME_shapes reads, as i32, if there are any.
constexpr llvm::StringLiteral sizeArgumentsAttr = "gk.size_args";
/// An LLVM attribute of a kernel's function: its address arithmetic is worth optimising.
constexpr llvm::StringLiteral shortLoopsAttr = "gk-short-loops";

} // namespace gk::lowered

#endif // GK_LIB_CODEGEN_ENTRY_LOWERED_H
