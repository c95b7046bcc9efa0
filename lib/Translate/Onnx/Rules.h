// The table of ONNX's ops.

#ifndef GK_LIB_TRANSLATE_ONNX_RULES_H
#define GK_LIB_TRANSLATE_ONNX_RULES_H

#include "../SourceOp.h"
#include "KnownValues.h"

namespace gk::onnx_import {

/// A source op whose operands may be known through a chain of shape computations.
class Node : public SourceOp {
public:
  Node(mlir::Block &block, llvm::StringRef kind, mlir::NameLoc location, KnownValues &known,
       int64_t opset, size_t resultCount)
      : SourceOp(block, kind, location, mlir::DictionaryAttr::get(location.getContext())),
        opset(opset), resultCount(resultCount), known(known) {}

  const int64_t opset;
  const size_t resultCount;

  mlir::DenseElementsAttr getConstant(Tensor tensor) override { return known.getConstant(tensor); }
  Sizes readSizes(Tensor tensor) override;

  /// That of the first operand, which most results have too.
  mlir::Type getElementType() const { return operands.front().getElementType(); }
  /// The element type that an attribute names.
  mlir::Type getTypeAttribute(llvm::StringRef name);
  /// The float type that `stash_type` names, or else f32.
  mlir::Type getStashType();

private:
  KnownValues &known;
};

struct Rule {
  llvm::StringRef name;
  llvm::StringRef signature;
  /// Null for If, whose branches only the importer can read.
  Results (*apply)(Node &op);
  /// What a user must know, for the manual.
  llvm::StringRef note = {};
};

/// The last opset that the rules were checked against.
constexpr int64_t newestOpset = 29;

/// Whether an op may be read at later opsets. Its revisions have only added types, attributes and
/// inputs, and a node that uses one that we do not know is refused in any case.
bool hasSettledMeaning(llvm::StringRef name);

/// Null for an unsupported op.
const Rule *findRule(llvm::StringRef name);

// The rules in ShapeRules.cpp, which turn ONNX's conventions for shapes and axes into ours.
Results importConstant(Node &op);
Results importConstantOfShape(Node &op);
Results importRange(Node &op);
Results importShape(Node &op);
Results importReshape(Node &op);
Results importExpand(Node &op);
Results importSqueeze(Node &op);
Results importUnsqueeze(Node &op);
Results importTranspose(Node &op);
Results importSlice(Node &op);
Results importSplit(Node &op);
Results importPad(Node &op);
Results importOneHot(Node &op);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_RULES_H
