// An ONNX graph before it has names or bytes.

#ifndef GK_LIB_TRANSLATE_ONNXWRITER_GRAPH_H
#define GK_LIB_TRANSLATE_ONNXWRITER_GRAPH_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OperationSupport.h"

#include <deque>

namespace gk::onnx_export {

/// A tensor: an input, a node's output or a constant.
struct Wire {
  mlir::RankedTensorType type;
  bool isConstant = false;
  /// A constant's elements, in any shape, or one for all. Null until it is folded. Those of 4 bits
  /// are packed into bytes.
  mlir::ElementsAttr data;
  /// What the source calls it, if anything.
  llvm::StringRef name;
};

struct Node;

struct Graph {
  std::vector<Wire *> inputs, outputs;
  std::vector<Node> nodes;
};

struct Node {
  /// A vendor's op is `domain.Name`.
  std::string op;
  llvm::StringRef name;
  /// An input that is left out is null.
  llvm::SmallVector<Wire *, 3> inputs, outputs;
  mlir::NamedAttrList attributes;
  std::vector<std::pair<llvm::StringRef, Graph>> bodies;
};

struct Model {
  std::deque<Wire> wires;
  Graph graph;
};

/// The member of `TensorProto.DataType`.
inline int64_t getTypeCode(mlir::Type element) {
  if (auto complex = llvm::dyn_cast<mlir::ComplexType>(element))
    return complex.getElementType().isF32() ? 14 : 15;
  bool isUnsigned = element.isUnsignedInteger();
  if (element.isFloat())
    return element.isF32() ? 1 : element.isF16() ? 10 : element.isF64() ? 11 : 16;
  switch (element.getIntOrFloatBitWidth()) {
  case 1:
    return 9;
  case 4:
    return isUnsigned ? 21 : 22;
  case 8:
    return isUnsigned ? 2 : 3;
  case 16:
    return isUnsigned ? 4 : 5;
  case 32:
    return isUnsigned ? 12 : 6;
  default:
    return isUnsigned ? 13 : 7;
  }
}

} // namespace gk::onnx_export

#endif // GK_LIB_TRANSLATE_ONNXWRITER_GRAPH_H
