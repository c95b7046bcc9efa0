// Rules that let the layers of a quantised model compute on its integers.

#ifndef GK_LIB_TRANSFORMS_QUANT_RULES_H
#define GK_LIB_TRANSFORMS_QUANT_RULES_H

#include "mlir/IR/PatternMatch.h"

namespace gk {

/// Move gk.dequantize later, and gk.quantize earlier, until they meet a layer or each other.
void addQuantMoves(mlir::RewritePatternSet &rules);
/// Turn layers of dequantised bytes into integer ones, of the types that dot products take.
void addIntegerLayers(mlir::RewritePatternSet &rules);
/// Turns a product with a dequantised weight into gk.block_matmul.
void addBlockProducts(mlir::RewritePatternSet &rules);

/// Turn ui8 into i8 wherever it is quantised or dequantised.
void addSignedBytes(mlir::RewritePatternSet &rules);
/// Whether a target runs an op as it is.
using RunsOp = std::function<bool(mlir::Operation *)>;
/// Turn what lies between two i8 tensors into integer ops and gk.rescale, where a target runs them.
void addFixedPointLayers(mlir::RewritePatternSet &rules, const RunsOp &runs);

/// Turns gk.matmul into the op that the next two sets of rules take.
void addRoundableProducts(mlir::RewritePatternSet &rules);
/// Round the factors of each layer in f32 to bf16.
void addBf16Layers(mlir::RewritePatternSet &rules);
/// Quantises the weight of each matrix product, to 4 or 8 bits.
void addWeightRounding(mlir::RewritePatternSet &rules, int64_t bits);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_QUANT_RULES_H
