// The format whose nodes are gk's own ops.

#ifndef GK_LIB_EXPAND_TARGET_GKFORMAT_H
#define GK_LIB_EXPAND_TARGET_GKFORMAT_H

#include "Format.h"

namespace gk {

const Format &getGkFormat();

/// The attributes of an MLIR op that hold numbers or words, as settings.
llvm::SmallVector<FormatNode::Setting, 4> listSettings(mlir::DictionaryAttr attributes);
/// The elements of a constant, or one if they are equal.
std::vector<Literal> readLiterals(mlir::ElementsAttr data);
/// The elements of a small `gk.constant`. Nothing for any other value.
std::optional<std::vector<Literal>> readLiterals(mlir::Value value);

} // namespace gk

#endif // GK_LIB_EXPAND_TARGET_GKFORMAT_H
