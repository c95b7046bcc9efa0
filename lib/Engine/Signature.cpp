// Reads signatures from function types and their attributes.

#include "gk/Engine/Signature.h"

#include "Engine/Types.h"
#include "gk/Dialect/Dialect.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace gk;

static FailureOr<std::vector<Parameter>> getParameters(Location location, TypeRange types,
                                                       ArrayAttr attributes, StringRef prefix) {
  std::vector<Parameter> parameters;
  for (auto [index, type] : llvm::enumerate(types)) {
    Parameter &parameter = parameters.emplace_back();
    parameter.name = (prefix + Twine(index)).str();
    if (attributes) {
      auto own = cast<DictionaryAttr>(attributes[index]);
      if (auto name = own.getAs<StringAttr>(GkDialect::nameAttr))
        parameter.name = name.str();
      if (auto argument = own.getAs<IntegerAttr>(GkDialect::overwritesAttr))
        parameter.overwrites = argument.getInt();
    }
    auto tensor = dyn_cast<RankedTensorType>(type);
    std::optional<DType> dtype = tensor ? getDType(tensor.getElementType()) : std::nullopt;
    if (!dtype)
      return emitError(location) << "'" << parameter.name << "' has the type " << type
                                 << ", but must be a ranked tensor of f16, bf16, f32, f64, i1, "
                                    "iN or uiN of 8 to 64 bits, complex<f32> or complex<f64>";
    parameter.dtype = *dtype;
    for (int64_t size : tensor.getShape())
      parameter.shape.push_back(ShapedType::isDynamic(size) ? -1 : size);
  }
  return parameters;
}

FailureOr<Signature> gk::readSignature(Location location, StringRef name, FunctionType type,
                                       ArrayAttr argumentAttrs, ArrayAttr resultAttrs) {
  auto inputs = getParameters(location, type.getInputs(), argumentAttrs, "arg");
  if (failed(inputs))
    return failure();
  auto outputs = getParameters(location, type.getResults(), resultAttrs, "result");
  if (failed(outputs))
    return failure();
  llvm::StringSet<> names;
  for (const Parameter &input : *inputs)
    if (!names.insert(input.name).second)
      return emitError(location) << "two inputs have the name '" << input.name << "'";
  return Signature{name.str(), std::move(*inputs), std::move(*outputs)};
}

FailureOr<Signature> gk::readSignature(FunctionOpInterface function) {
  return readSignature(function.getLoc(), function.getName(),
                       cast<FunctionType>(function.getFunctionType()), function.getAllArgAttrs(),
                       function.getAllResultAttrs());
}
