// An op of a kernel's description, as the rules see it.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_JSONOP_H
#define GK_LIB_TRANSLATE_KERNELJSON_JSONOP_H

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
  llvm::StringRef signature;
  /// The operands that the op overwrites, by position, with their new values.
  llvm::SmallVector<std::pair<size_t, Tensor>> writes;

  mlir::RankedTensorType getResultType() const { return desc.results.front().type; }
  /// The element types of `count` results. A result that the file leaves out is like the first.
  llvm::SmallVector<mlir::Type> getElements(size_t count = 1) const;
  /// The declared sizes of the first result, with -1 for those that no symbol gives.
  Sizes getDeclaredSizes();

  /// Reads an empty list of operands, or an empty constant, as None: an operand that is absent, and
  /// leaves the later ones in their positions.
  void placeNones();
  const TensorDesc &getDesc(size_t position) const {
    return desc.operands[places.lookup_or(position, position)];
  }

private:
  /// Where the operands lie among the file's, once they have moved.
  llvm::SmallDenseMap<size_t, size_t> places;
};

/// Gives constants the type of the tensors beside them, and reals that of a complex result.
llvm::SmallVector<Tensor> unify(JsonOp &op, llvm::ArrayRef<Tensor> operands);

/// The channel axis of the operand at `position`.
int64_t getChannelAxis(JsonOp &op, size_t position = 0);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_JSONOP_H
