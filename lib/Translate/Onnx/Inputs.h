// Which inputs of a model become arguments, and with what sizes.

#ifndef GK_LIB_TRANSLATE_ONNX_INPUTS_H
#define GK_LIB_TRANSLATE_ONNX_INPUTS_H

#include "gk/Dialect/Shapes.h"
#include "gk/Translate/OnnxOptions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <onnx/onnx_pb.h>

namespace gk::onnx_import {

struct Input {
  const onnx::ValueInfoProto *info;
  Shape shape;
  /// For each axis, the name that ties its size to others, or an empty one.
  std::vector<std::string> symbols;
  std::optional<OnnxOptions::Input> given;
};

/// To override this name, unless an input has it, adds an argument that seeds all random ops.
constexpr llvm::StringLiteral seedName = "seed";

struct ModelInputs {
  llvm::SmallVector<Input, 0> inputs;
  bool takesSeed = false;
  /// The symbols whose sizes are static.
  std::map<std::string, int64_t> fixedSizes;
};

/// `hasDefault` tells whether an initializer has that name. Errors are reported at `location`.
mlir::FailureOr<ModelInputs> readInputs(const onnx::GraphProto &graph, const OnnxOptions &options,
                                        llvm::function_ref<bool(llvm::StringRef)> hasDefault,
                                        mlir::Location location);

/// Applies `OnnxOptions::overwrites` to the imported function.
mlir::LogicalResult declareOverwrites(mlir::func::FuncOp function,
                                      llvm::ArrayRef<std::string> pairs);

/// The declared sizes, where a missing or negative one is dynamic.
Shape getDeclaredShape(const onnx::TypeProto::Tensor &type);

} // namespace gk::onnx_import

#endif // GK_LIB_TRANSLATE_ONNX_INPUTS_H
