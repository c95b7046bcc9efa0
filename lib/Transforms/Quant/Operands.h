// What the rules on quantised layers ask of an operand.

#ifndef GK_LIB_TRANSFORMS_QUANT_OPERANDS_H
#define GK_LIB_TRANSFORMS_QUANT_OPERANDS_H

#include "Transforms/Rewriting.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/QuantOps.h"

namespace gk {

/// Whether a few ops compute it from constants alone.
bool isConstantData(mlir::Value tensor);

/// The op that gives `tensor` from i8 or ui8, or null.
DequantizeOp findDequantizedBytes(mlir::Value tensor);

inline bool hasOneScale(auto op) { return op.getScale().getType().getRank() == 0; }
/// Whether its scales vary along this axis alone, if at all.
bool scalesOnlyAlong(DequantizeOp op, int64_t axis);

/// The value of a constant scale of rank 0, if that is positive and far from both ends of its type.
std::optional<double> findTameScale(mlir::Value scale);

/// The op's zero, or else 0 in the shape of its scale.
Tensor getZeroPoint(DequantizeOp op, Builder &build);
Tensor getZeroPoint(QuantizeOp op, Builder &build);

/// Null unless `tensor` is a constant.
mlir::DenseElementsAttr findElements(mlir::Value tensor);

/// x + 128 or x - 128, in the other type of bytes.
Tensor changeSign(Tensor x);
/// The same at once for a constant, since later steps ask for a zero point's value.
Tensor changeSignOfZero(Tensor zero);
/// An integer layer again, with one of its factors in the other type of bytes.
Tensor replaceFactor(mlir::Operation *layer, unsigned side, mlir::Value factor, Builder &build);

/// Of a layer's right factor: the axis along which the results run, and the terms of each sum.
struct WeightShape {
  int64_t resultAxis, terms;
};
/// The terms are fewer than 1 unless they are static, and there are some.
WeightShape findWeightShape(DenseOp op);
WeightShape findWeightShape(ConvOp op);

/// A factor of an integer layer.
struct Bytes {
  mlir::Value integers, zero;
};
/// The layer's sums in i32, on these factors.
Tensor sumIntegers(DenseOp op, Bytes lhs, Bytes rhs, Builder &build);
Tensor sumIntegers(ConvOp op, Bytes input, Bytes filter, mlir::Value bias, Builder &build);

/// As `replaceByFormula`, where the formula may know more sizes than the op's type.
mlir::LogicalResult replaceLoosely(mlir::PatternRewriter &rewriter, mlir::Operation *op,
                                   llvm::function_ref<Tensor(Builder &)> formula);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_QUANT_OPERANDS_H
