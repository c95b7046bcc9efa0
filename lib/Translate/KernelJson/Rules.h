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
};

/// Null for an unknown name.
const Rule *findRule(llvm::StringRef name);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_RULES_H
