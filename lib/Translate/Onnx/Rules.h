// The tables of ONNX's ops, and what their rules share.

#ifndef GK_LIB_TRANSLATE_ONNX_RULES_H
#define GK_LIB_TRANSLATE_ONNX_RULES_H

#include "Node.h"

namespace gk::onnx_import {

struct Rule {
  llvm::StringRef name;
  llvm::StringRef signature;
  Results (*apply)(Node &op);
  /// What a user must know, for the manual.
  llvm::StringRef note = {};
};

// The tables of other files.
llvm::ArrayRef<Rule> getCodeRules();
llvm::ArrayRef<Rule> getControlRules();
llvm::ArrayRef<Rule> getListRules();
llvm::ArrayRef<Rule> getQuantRules();
llvm::ArrayRef<Rule> getRandomRules();
llvm::ArrayRef<Rule> getSelectionRules();
llvm::ArrayRef<Rule> getRecurrenceRules();
llvm::ArrayRef<Rule> getSequenceRules();
llvm::ArrayRef<Rule> getSignalRules();

/// A rule that is one expression of `op`.
#define RULE(...) [](Node &op) -> Results { return __VA_ARGS__; }

/// The last opset that the rules were checked against.
constexpr int64_t newestOpset = 29;

/// Whether an op may be read at later opsets. Its revisions have only added types, attributes and
/// inputs, and a node that uses one that we do not know is refused in any case.
bool hasSettledMeaning(llvm::StringRef name);

/// Whether that operand of the op can be no sequence and no empty optional.
bool takesOnlyTensors(const Rule &rule, size_t position);

/// Null for an unsupported op. Outside the standard domain, the name is `DOMAIN.OpType`.
const Rule *findRule(llvm::StringRef name);

llvm::ArrayRef<Rule> getBlockRules();
llvm::ArrayRef<Rule> getImageRules();
llvm::ArrayRef<Rule> getMicrosoftRules();

/// The place of an attribute's word among `words`, the first of which is the default.
size_t getChoice(Node &op, llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> words);

/// Creates a composite of the first operand and some attributes, whose result has its type.
template <typename Op, typename... Args>
Results function(Node &op, const Args &...args) {
  return op.create<Op>(op.getElementType(), op[0], args...);
}

bool isTraining(Node &op);

/// How a window slides over the spatial axes of the first operand.
struct Sliding {
  Shape window, strides, dilations, low, high;
  /// Where `auto_pad` follows from dynamic sizes, `low` and `high` are 0, and these have the pads
  /// of every axis.
  Sizes dynamicLow, dynamicHigh;

  bool isDynamic() const { return !dynamicLow.empty(); }
  /// `x` with those pads, if there are any.
  Tensor pad(Tensor x, Operand value) const;
};
Sliding getSliding(Node &op, ShapeRef window);
/// The same for the window of a filter, which `kernel_shape` may repeat.
Sliding getFilterSliding(Node &op, ShapeRef filter);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_RULES_H
