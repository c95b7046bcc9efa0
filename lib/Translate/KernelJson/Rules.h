// The table of MindSpore's op names.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_RULES_H
#define GK_LIB_TRANSLATE_KERNELJSON_RULES_H

#include "JsonOp.h"

namespace gk::kernel_json {

/// What an op makes of an operand in the FRACTAL_NZ format.
enum class Fractals : uint8_t {
  /// It sees the axes as they are stored.
  Stored,
  /// So too, and its plain operands are laid out likewise.
  Aligned,
  /// It sees the matrix.
  Unpacked,
};

struct Rule {
  /// Separated by spaces.
  llvm::StringRef names;
  llvm::StringRef signature;
  Results (*apply)(JsonOp &op);
  Fractals fractals;
  /// The gk ops that are written under these names, in turn. ExportedOps.cpp adds any attributes.
  llvm::StringRef writes;
};

/// Null for an unknown name.
const Rule *findRule(llvm::StringRef name);
/// The name that a gk op, such as "erf", is written under, or else empty.
llvm::StringRef findWrittenName(llvm::StringRef op);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_RULES_H
