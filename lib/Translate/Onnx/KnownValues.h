// Evaluates the small tensors from which a model computes its shapes.

#ifndef GK_LIB_TRANSLATE_ONNX_KNOWNVALUES_H
#define GK_LIB_TRANSLATE_ONNX_KNOWNVALUES_H

#include "gk/Dialect/Builder.h"

namespace gk::onnx_import {

/// Works backward from a tensor, and only when asked. The graph's own values still come from its
/// arguments, even where those are known here.
class KnownValues {
public:
  void assume(mlir::Value argument, mlir::DenseElementsAttr value);

  /// Null unless every element is known now.
  mlir::DenseElementsAttr getConstant(Tensor tensor) { return evaluate(tensor).constant; }
  /// The elements of an integer tensor, if they are known before any kernel runs.
  std::optional<Sizes> getSizes(Tensor tensor);
  /// Where that has failed, the first tensor on the way whose elements are not known.
  mlir::Value findObstacle(mlir::Value value) const;

private:
  struct Known {
    mlir::DenseElementsAttr constant;
    /// For integers that are not all constants: an attribute or an `index` value for each.
    llvm::SmallVector<mlir::OpFoldResult, 0> sizes;
  };

  const Known &evaluate(Tensor tensor);
  Known compute(Tensor tensor);
  Known fold(mlir::OpResult result);
  /// Also finds a larger constant, from which a model may pick its sizes.
  mlir::Attribute findConstant(mlir::Value value) const;

  llvm::DenseMap<mlir::Value, Known> known;
};

/// Whether `size` derives only from the sizes of tensors, and so is not negative.
bool isExtent(Size size);

/// `size`. If it is dynamic, a call in which it is 0 fails.
Size requireNonZero(Size size);

/// False only if `size` and `others` follow from different sizes of the arguments.
bool mayShareSource(Size size, llvm::ArrayRef<Size> others);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_KNOWNVALUES_H
