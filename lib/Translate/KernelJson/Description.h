// What a kernel JSON file says, checked for its form but not yet for its meaning.

#ifndef GK_LIB_TRANSLATE_KERNELJSON_DESCRIPTION_H
#define GK_LIB_TRANSLATE_KERNELJSON_DESCRIPTION_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace gk::kernel_json {

struct TensorDesc {
  std::string name;
  mlir::RankedTensorType type;
  std::string format;
  /// Set for a constant.
  mlir::DenseElementsAttr value;
  /// For each axis, a name that equal sizes share; or empty.
  std::vector<std::string> symbols;
  /// Which of the op's lists of operands holds it.
  size_t group = 0;

  bool isFractal() const { return format == "FRACTAL_NZ" && type.getRank() >= 4; }
};

struct OpDesc {
  std::string name;
  mlir::DictionaryAttr attributes;
  std::vector<TensorDesc> operands, results;
};

struct KernelDesc {
  std::string name;
  std::vector<TensorDesc> inputs, outputs;
  std::vector<OpDesc> ops;
};

llvm::Expected<KernelDesc> parseKernel(llvm::StringRef text, mlir::MLIRContext &context);

/// The `data_type` of an element type, or empty if there is none.
llvm::StringRef getDataType(mlir::Type element);

} // namespace gk::kernel_json

#endif // GK_LIB_TRANSLATE_KERNELJSON_DESCRIPTION_H
