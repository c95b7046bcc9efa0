// What each version of each standard ONNX op takes.

#ifndef GK_LIB_TRANSLATE_ONNXWRITER_SCHEMAS_H
#define GK_LIB_TRANSLATE_ONNXWRITER_SCHEMAS_H

#include "Expand/Target/Profile.h"

namespace gk::onnx_export {

inline constexpr int64_t oldestOpset = 7, newestOpset = 29;

struct Schema {
  struct Port {
    llvm::StringRef name;
    /// Its place in `types`. Ports that share one have the same element type.
    size_t variable;
  };

  /// The last of each may repeat.
  llvm::SmallVector<Port> inputs, outputs;
  /// Each with its default, if it has one.
  std::map<llvm::StringRef, std::optional<Literal>> attributes;
  llvm::SmallVector<TypeSet> types;

  std::optional<size_t> findInput(llvm::StringRef name) const;
};

/// Null if that opset has no such op.
const Schema *findSchema(llvm::StringRef op, int64_t opset);
/// The ops of every opset.
llvm::SmallVector<llvm::StringRef> listStandardOps();

} // namespace gk::onnx_export

#endif // GK_LIB_TRANSLATE_ONNXWRITER_SCHEMAS_H
