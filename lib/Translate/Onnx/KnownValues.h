// Evaluates the small tensors from which a model computes its shapes.

#ifndef GK_LIB_TRANSLATE_ONNX_KNOWNVALUES_H
#define GK_LIB_TRANSLATE_ONNX_KNOWNVALUES_H

#include "gk/Dialect/Builder.h"

namespace gk::onnx_import {

/// What is known of one element of a small tensor.
struct Element {
  mlir::Attribute constant;
  /// Or else an `index` value, or a tensor that holds the element at `position`.
  mlir::Value source;
  int64_t position = 0;
  /// Whether only a kernel can give it, because it follows from more than shapes and arguments.
  bool isComputed = false;
};
using Elements = llvm::SmallVector<Element, 0>;

/// Works backward from a tensor, and only when asked. The graph's own values still come from its
/// arguments, even where those are known here. What it emits for a value stands right after that
/// value's definition, and so serves every reader, in whatever region.
class KnownValues {
public:
  /// `onUse` is called when the value is first needed.
  void assume(mlir::Value argument, mlir::DenseElementsAttr value, std::function<void()> onUse);
  /// For a value that is about to be destroyed.
  void forget(mlir::Value value) { known.erase(value); }

  /// Null unless every element is known now.
  mlir::DenseElementsAttr getConstant(Tensor tensor);
  /// The elements of a small tensor of integers.
  Sizes getSizes(Tensor tensor);
  /// The elements of any small tensor, as tensors of rank 0.
  llvm::SmallVector<Tensor> getScalars(Tensor tensor);

private:
  struct Known {
    mlir::DenseElementsAttr constant;
    /// Empty for a constant, and where nothing is known.
    Elements elements;
    /// The `gk.read_size` of each element that has been asked for.
    llvm::SmallVector<mlir::Value, 0> reads;
  };

  void evaluate(mlir::Value tensor);
  Known compute(mlir::OpResult result);
  mlir::DenseElementsAttr fold(mlir::OpResult result) const;
  /// Also finds a larger constant, from which a model may pick its sizes.
  mlir::Attribute findConstant(mlir::Value value) const;
  Elements getElements(mlir::Value tensor) const;

  // Each gives no elements if it cannot follow the op.
  Elements follow(mlir::OpResult result);
  Elements followMove(mlir::OpResult result) const;
  Elements followLookup(mlir::Value list, mlir::Value indices, Builder &emit);
  Elements followElementwise(mlir::OpResult result, Builder &emit);
  Elements followReduction(ReduceOp op, Builder &emit);

  Size toSize(const Element &element, Builder &emit);

  llvm::DenseMap<mlir::Value, Known> known;
  llvm::DenseMap<mlir::Value, std::pair<mlir::DenseElementsAttr, std::function<void()>>> assumed;
};

/// Whether `size` derives only from the sizes of tensors, and so is not negative.
bool isExtent(Size size);

/// `size`. If it is dynamic, a call in which it is 0 fails.
Size requireNonZero(Size size);

/// False only if `size` and `others` follow from different sizes of the arguments.
bool mayShareSource(Size size, llvm::ArrayRef<Size> others);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_KNOWNVALUES_H
