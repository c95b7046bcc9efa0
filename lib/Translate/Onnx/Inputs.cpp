// Applies the options' sizes and overrides to the inputs that a model declares.

#include "Inputs.h"

#include "../SourceOp.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace mlir;
using namespace gk;
using namespace gk::onnx_import;

Shape onnx_import::getDeclaredShape(const onnx::TypeProto::Tensor &type) {
  return llvm::map_to_vector(type.shape().dim(), [](const auto &dim) {
    return dim.has_dim_value() && dim.dim_value() >= 0 ? dim.dim_value() : ShapedType::kDynamic;
  });
}

/// Whether a size's name only says that it is dynamic, and so does not tie it to others.
static bool isPlaceholder(StringRef symbol) {
  return llvm::is_contained<StringRef>(
      {"", "?", "*", "-1", "none", "null", "unk", "unknown", "dyn", "dynamic"}, symbol.lower());
}

static FailureOr<Input> readInput(const onnx::ValueInfoProto &info,
                                  const std::map<std::string, OnnxOptions::Input> &given,
                                  Location location) {
  if (!info.type().has_tensor_type())
    return emitError(location) << "input " << quote(info.name())
                               << " is no tensor: sequences, maps and optionals are not supported";
  const onnx::TypeProto::Tensor &type = info.type().tensor_type();
  Input input{&info, getDeclaredShape(type)};
  if (auto found = given.find(info.name()); found != given.end())
    input.given = found->second;
  if (!type.has_shape() && !input.given)
    return emitError(location) << "input " << quote(info.name()) << " has no declared rank";
  if (!type.has_shape())
    input.shape = input.given->shape;
  // A wrong input is for the caller to refuse, against the declared type.
  if (input.given && failed(verifyCompatibleShape(input.shape, input.given->shape)))
    input.given.reset();
  for (const onnx::TensorShapeProto::Dimension &dim : type.shape().dim())
    input.symbols.push_back(dim.dim_param());
  input.symbols.resize(input.shape.size());
  return input;
}

/// Applies the options' sizes, then the given shapes, then what those say of the symbols.
static LogicalResult fixSizes(ModelInputs &model, const OnnxOptions &options, Location location) {
  auto &[inputs, takesSeed, fixedSizes] = model;
  std::map<std::string, int64_t> dims;
  for (StringRef dim : options.dims) {
    auto [name, text] = dim.rsplit('=');
    if (int64_t &size = dims[name.str()]; text.getAsInteger(10, size) || size < 0)
      return emitError(location) << "dim " << quote(dim)
                                 << " must be NAME=SIZE, with a size from 0 up";
  }
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
  for (Input &input : inputs)
    for (auto [axis, size, symbol] : llvm::enumerate(input.shape, input.symbols)) {
      if (ShapedType::isStatic(size))
        continue;
      for (const std::string &name : {symbol, input.info->name() + "." + std::to_string(axis)}) {
        names.insert(name);
        if (auto fixed = dims.find(name); fixed != dims.end())
          size = fixed->second;
      }
      if (input.given && ShapedType::isDynamic(size))
        size = input.given->shape[axis];
      if (isPlaceholder(symbol))
        symbol.clear();
      else if (ShapedType::isStatic(size))
        fixedSizes.try_emplace(symbol, size);
    }
  names.remove("");
  for (const auto &[name, size] : dims)
    if (!names.contains(name))
      return emitError(location) << "no input has a dynamic size " << quote(name) << "; there are "
                                 << (names.empty()
                                         ? "none"
                                         : llvm::join(llvm::map_range(names, quote), ", "));
  for (Input &input : inputs)
    for (auto [size, symbol] : llvm::zip_equal(input.shape, input.symbols))
      if (auto fixed = fixedSizes.find(symbol);
          ShapedType::isDynamic(size) && fixed != fixedSizes.end())
        size = fixed->second;
  return success();
}

FailureOr<ModelInputs> onnx_import::readInputs(const onnx::GraphProto &graph,
                                               const OnnxOptions &options,
                                               function_ref<bool(StringRef)> hasDefault,
                                               Location location) {
  // An initializer is the default of the input of its name. Old models list every weight so.
  SmallVector<std::reference_wrapper<const onnx::ValueInfoProto>> infos;
  for (bool isLast : {false, true})
    llvm::copy_if(graph.input(), std::back_inserter(infos),
                  [&](const auto &info) { return hasDefault(info.name()) == isLast; });
  SmallVector<std::string> names =
      llvm::map_to_vector(infos, [](const onnx::ValueInfoProto &info) { return info.name(); });
  ModelInputs model;
  for (const std::string &name : options.overrides)
    if (name == seedName && !llvm::is_contained(names, name))
      model.takesSeed = true;
    else if (!hasDefault(name) || !llvm::is_contained(names, name))
      return emitError(location) << "cannot override " << quote(name)
                                 << ": the model has no such input with an initializer";
  std::map<std::string, OnnxOptions::Input> given;
  if (options.describeInputs)
    given = options.describeInputs(names);
  llvm::StringSet<> seen;
  for (const onnx::ValueInfoProto &info : infos) {
    if (hasDefault(info.name()) && !given.contains(info.name()) &&
        !llvm::is_contained(options.overrides, info.name()))
      continue;
    if (!seen.insert(info.name()).second)
      return emitError(location) << "input " << quote(info.name()) << " is listed twice";
    FailureOr<Input> input = readInput(info, given, location);
    if (failed(input))
      return failure();
    model.inputs.push_back(std::move(*input));
  }
  if (failed(fixSizes(model, options, location)))
    return failure();
  return model;
}

static std::optional<unsigned> findNamed(ArrayAttr parameters, StringRef name) {
  for (auto [number, attributes] :
       llvm::enumerate(parameters ? parameters.getValue() : ArrayRef<Attribute>()))
    if (cast<DictionaryAttr>(attributes).getAs<StringAttr>(GkDialect::nameAttr) == name)
      return number;
  return std::nullopt;
}

LogicalResult onnx_import::declareOverwrites(func::FuncOp function, ArrayRef<std::string> pairs) {
  DenseSet<unsigned> outputs, inputs;
  for (StringRef pair : pairs) {
    auto refuse = [&] {
      return emitError(function.getLoc()) << "cannot overwrite " << quote(pair) << ": ";
    };
    auto [outputName, inputName] = pair.split('=');
    std::optional<unsigned> output = findNamed(function.getResAttrsAttr(), outputName);
    std::optional<unsigned> input = findNamed(function.getArgAttrsAttr(), inputName);
    if (!output || !input)
      return refuse() << "expected OUTPUT=INPUT, but the model has no "
                      << (output ? "input " + quote(inputName) : "output " + quote(outputName));
    if (!outputs.insert(*output).second || !inputs.insert(*input).second)
      return refuse() << "one of the two is in an earlier pair";
    Type written = function.getResultTypes()[*output], held = function.getArgumentTypes()[*input];
    if (written != held)
      return refuse() << "the output is " << written << ", but the input " << held;
    function.setResultAttr(*output, GkDialect::overwritesAttr,
                           OpBuilder(function).getI64IntegerAttr(*input));
  }
  return success();
}
