// Brings tensors, sizes and scalars of other dialects into one op's expansion.

#ifndef GK_LIB_CONVERSION_IMPORTER_H
#define GK_LIB_CONVERSION_IMPORTER_H

#include "IndexSpace.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace gk {

/// Whether it is a ranked tensor type of the gk dialect, of real numbers.
bool isRealTensor(mlir::Type type);

/// The axis that a tensor.dim asks for, if gk.dim can ask the same.
std::optional<int64_t> findAxis(mlir::tensor::DimOp dim);

Size importSize(Builder &emit, mlir::OpFoldResult size);
Size importSize(Builder &emit, mlir::Value x, int64_t axis);
Sizes importSizes(Builder &emit, mlir::Value x);

/// Fills, empty tensors and constants are rebuilt at each use, so that those which other ops need
/// stay as they are.
Tensor importTensor(Builder &emit, mlir::Value x);

/// Rebuilds scalar arithmetic on whole tensors, which hold a scalar's values along some loops.
class Scalars {
public:
  explicit Scalars(Builder &emit, llvm::ArrayRef<Size> extents = {})
      : emit(emit), loops(emit, extents), starts(extents.size(), 0) {}

  void bind(mlir::Value scalar, Tensor value) { lifted[scalar] = value; }
  /// The values that `x` takes, or a null tensor if gk cannot compute them.
  Tensor lift(mlir::Value x, int depth = 0);
  /// The same for an index, as far as possible in terms of loops and sizes.
  std::optional<Subscript> follow(mlir::OpFoldResult index, int depth = 0);

private:
  Tensor liftOp(mlir::OpResult x, int depth);
  std::optional<Subscript> followOp(mlir::Value index, int depth);
  Tensor load(mlir::tensor::ExtractOp extract, int depth);
  Tensor liftBranches(mlir::scf::IfOp branches, unsigned result, int depth);
  Tensor liftPart(mlir::Block *branch, unsigned result, int64_t loop, Size start, Size extent);
  Tensor liftYielded(mlir::Block *branch, unsigned result);

  Builder &emit;
  IndexSpace loops;
  /// The first index of each loop, which is not 0 in a branch that takes only the later ones.
  Sizes starts;
  /// In a branch, gives the values from outside it.
  std::function<Tensor(mlir::Value)> inherit;
  /// Whether this is a branch that is also computed where it is not taken.
  bool isSpeculative = false;
  llvm::DenseMap<mlir::Value, Tensor> lifted;
  llvm::DenseMap<mlir::Value, std::optional<Subscript>> followed;
};

} // namespace gk

#endif // GK_LIB_CONVERSION_IMPORTER_H
