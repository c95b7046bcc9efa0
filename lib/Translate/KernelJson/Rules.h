// The table of MindSpore's op names.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_RULES_H
#define GK_LIB_TRANSLATE_KERNELJSON_RULES_H

#include "../SourceOp.h"
#include "Description.h"

namespace gk::kernel_json {

/// A source op that knows its declared results, and may write into its operands.
class JsonOp : public SourceOp {
public:
  JsonOp(mlir::Block &block, mlir::NameLoc location, const OpDesc &desc, const Symbols &symbols)
      : SourceOp(block, "op", location, desc.attributes), desc(desc), symbols(symbols) {}

  const OpDesc &desc;
  const Symbols &symbols;
  /// The operands that the op overwrites, by position, with their new values.
  llvm::SmallVector<std::pair<size_t, Tensor>> writes;

  mlir::RankedTensorType getResultType() const { return desc.results.front().type; }
  /// The element types of `count` results. A result that the file leaves out is like the first.
  llvm::SmallVector<mlir::Type> getElements(size_t count = 1) const;
  /// The declared sizes of the first result, with -1 for those that no symbol gives.
  Sizes getDeclaredSizes();
};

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
