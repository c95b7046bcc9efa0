// A node of a model, as the rules see it.

#ifndef GK_LIB_TRANSLATE_ONNX_NODE_H
#define GK_LIB_TRANSLATE_ONNX_NODE_H

#include "../SourceOp.h"
#include "KnownValues.h"
#include "NarrowTypes.h"

namespace onnx {
class GraphProto;
class NodeProto;
} // namespace onnx

namespace gk::onnx_import {

/// A source op whose operands may be known through a chain of shape computations.
class Node : public SourceOp {
public:
  Node(mlir::Block &block, llvm::StringRef kind, mlir::NameLoc location, KnownValues &known,
       NarrowValues &narrow, int64_t opset, size_t resultCount)
      : SourceOp(block, kind, location, mlir::DictionaryAttr::get(location.getContext())),
        opset(opset), resultCount(resultCount), known(known), narrow(narrow) {}

  const int64_t opset;
  const size_t resultCount;
  /// How many nodes were read before this one.
  int64_t number = 0;
  /// An i64 that tells apart the trips of loops, and calls with different seeds. It may be null.
  Tensor trip;

  /// The graph that an attribute holds, or null.
  virtual const onnx::GraphProto *getGraph(llvm::StringRef name) = 0;
  /// Reads that graph to where `emit` stands, and gives its outputs. For the body of a loop,
  /// `ownTrip` is the trip's number.
  virtual Results readGraph(llvm::StringRef name, llvm::ArrayRef<Tensor> inputs,
                            Tensor ownTrip = {}) = 0;
  /// Forgets what is known of the values of the block where `emit` stands, which may be discarded.
  void forgetBody();
  /// The node that reads an output, if nothing else does.
  virtual const onnx::NodeProto *findOnlyReader(size_t output) = 0;

  mlir::DenseElementsAttr getConstant(Tensor tensor) override { return known.getConstant(tensor); }
  Sizes readSizes(Tensor tensor) override { return known.getSizes(tensor); }
  /// An attribute or an operand that is one integer.
  Size getSize(llvm::StringRef name);
  /// A tensor of one element, of any type, which is cast to an integer.
  Size toSize(Tensor number);
  /// `size`, in a call that fails with the error `rule` if `holds` is 0, and not 1.
  Size require(Size size, Size holds, llvm::StringRef rule);
  /// The elements of an operand, as tensors of rank 0. Those that are known now are constants.
  llvm::SmallVector<Tensor> getScalars(llvm::StringRef name);
  /// Null if the attribute is absent.
  Tensor getTensorAttribute(llvm::StringRef name);

  /// That of the first operand, which most results have too.
  mlir::Type getElementType() const { return operands.front().getElementType(); }
  /// An operand that must have this type and these sizes. A list of one element may stand for a
  /// scalar.
  Tensor getOperandLike(size_t position, mlir::Type element, llvm::ArrayRef<Size> sizes);
  /// The element type that an attribute names.
  mlir::Type getTypeAttribute(llvm::StringRef name);
  /// The float type that `stash_type` names, or else f32.
  mlir::Type getStashType();

  /// Null unless the model gives `tensor` a narrow type.
  const NarrowType *getNarrowType(Tensor tensor) const { return narrow.lookup(tensor.getValue()); }
  /// The numbers of `tensor`, as a value that has this narrow type, or with null none.
  Tensor withNarrowType(Tensor tensor, const NarrowType *type);

private:
  KnownValues &known;
  NarrowValues &narrow;
};

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_NODE_H
