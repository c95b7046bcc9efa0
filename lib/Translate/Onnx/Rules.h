// The table of ONNX's ops.

#ifndef GK_LIB_TRANSLATE_ONNX_RULES_H
#define GK_LIB_TRANSLATE_ONNX_RULES_H

#include "Node.h"

namespace gk::onnx_import {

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

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_RULES_H
