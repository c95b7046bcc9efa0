// What a function takes and returns, in the runtime's terms.

#ifndef GK_ENGINE_SIGNATURE_H
#define GK_ENGINE_SIGNATURE_H

#include "gk/Runtime/Array.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace gk {

/// An input or an output.
struct Parameter {
  /// Fails, naming both types, unless a tensor of this type and shape fits.
  llvm::Error check(DType actualType, llvm::ArrayRef<int64_t> actualShape) const;

  /// Its `gk.name`, or else `arg0`, `result0` and so on.
  std::string name;
  DType dtype;
  /// A dynamic size is -1.
  std::vector<int64_t> shape;
  /// For an output that is written in place, the input that receives it.
  std::optional<unsigned> overwrites;
  /// Only the signature of compiled code has these two. Whether it is an output with a late size,
  /// for which a call allocates.
  bool isLate = false;
  /// Whether it is an input whose elements give a size, a condition or a count of trips, and so may
  /// decide the sizes of the outputs and the workspace.
  bool holdsSizes = false;
};

struct Signature {
  /// It is an error to take or return anything but the dialect's tensors, or to give two inputs
  /// one name.
  static mlir::FailureOr<Signature> get(mlir::FunctionOpInterface function);
  /// The same from the parts of a function. The attributes may be null.
  static mlir::FailureOr<Signature> get(mlir::Location location, llvm::StringRef name,
                                        mlir::FunctionType type, mlir::ArrayAttr argumentAttrs,
                                        mlir::ArrayAttr resultAttrs);

  std::string name;
  std::vector<Parameter> inputs, outputs;
};

} // namespace gk

#endif // GK_ENGINE_SIGNATURE_H
