// Reads JSON text into a KernelDesc.

#include "Description.h"

#include "../../Dialect/ExactNumbers.h"
#include "../../Dialect/OpSupport.h"
#include "../SourceOp.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>
#include <nlohmann/json.hpp>

using namespace mlir;
using namespace gk;
using namespace gk::kernel_json;
using Json = nlohmann::json;

/// Far more than any kernel has, and few enough that recursion is safe.
constexpr int maxDepth = 64;

static bool isDeeperThan(const Json &json, int depth) {
  return json.is_structured() && (depth == 0 || llvm::any_of(json, [&](const Json &child) {
                                    return isDeeperThan(child, depth - 1);
                                  }));
}

/// The member `key`, where a missing one is null.
static const Json &getMember(const Json &object, const char *key) {
  static const Json null;
  auto found = object.find(key);
  return found == object.end() ? null : *found;
}

/// The integer that a number such as 2 or 2.0 is.
static std::optional<int64_t> getInteger(const Json &json) {
  if (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX)
    return std::nullopt;
  if (json.is_number_integer())
    return json.get<int64_t>();
  double real = json.is_number() ? json.get<double>() : NAN;
  if (std::abs(real) < 0x1p63 && real == std::trunc(real))
    return static_cast<int64_t>(real);
  return std::nullopt;
}

/// JSON has no numbers for these, or none that every writer and reader keeps.
static std::optional<double> getSpecialReal(const Json &json) {
  if (!json.is_string())
    return std::nullopt;
  return llvm::StringSwitch<std::optional<double>>(json.get_ref<const std::string &>())
      .CasesLower({"inf", "infinity"}, INFINITY)
      .CasesLower({"-inf", "-infinity"}, -INFINITY)
      .CaseLower("nan", NAN)
      .Case("-0.0", -0.0)
      .Default(std::nullopt);
}

static std::string show(const Json &json) {
  return json.is_structured() ? std::string("an ") + json.type_name()
                              : StringRef(json.dump()).take_front(60).str();
}

static void flatten(const Json &json, std::vector<const Json *> &leaves) {
  if (!json.is_array())
    return leaves.push_back(&json);
  for (const Json &child : json)
    flatten(child, leaves);
}

static SmallVector<std::pair<StringRef, Type>, 16> listDataTypes(MLIRContext &context) {
  mlir::Builder types(&context);
  auto getUnsigned = [&](unsigned width) { return types.getIntegerType(width, false); };
  return {{"float32", types.getF32Type()},
          {"float16", types.getF16Type()},
          {"bfloat16", types.getBF16Type()},
          {"float64", types.getF64Type()},
          {"bool", types.getI1Type()},
          {"int8", types.getI8Type()},
          {"int16", types.getI16Type()},
          {"int32", types.getI32Type()},
          {"int64", types.getI64Type()},
          {"uint8", getUnsigned(8)},
          {"uint16", getUnsigned(16)},
          {"uint32", getUnsigned(32)},
          {"uint64", getUnsigned(64)},
          {"complex64", ComplexType::get(types.getF32Type())},
          {"complex128", ComplexType::get(types.getF64Type())}};
}

namespace {

/// Keeps the first mistake, and reads on with placeholders.
class Reader {
public:
  explicit Reader(MLIRContext &context) : builder(&context), dataTypes(listDataTypes(context)) {}

  llvm::Expected<KernelDesc> readKernel(const Json &json) {
    KernelDesc kernel;
    if (json.contains("op_desc")) {
      kernel.name = readString(json, "op", "");
      kernel.inputs = readTensors(json, "input_desc");
      for (auto [index, op] : llvm::enumerate(readList(json, "op_desc")))
        if (error.empty())
          kernel.ops.push_back(readOp(op, llvm::formatv("op_desc[{0}]", index)));
      kernel.outputs = readTensors(json, "output_desc");
    } else if (json.contains("name")) {
      namesByPosition = true;
      const OpDesc &op = kernel.ops.emplace_back(readOp(json, "op"));
      kernel.name = op.name;
      kernel.inputs = op.operands;
      kernel.outputs = op.results;
    } else {
      fail("a kernel is an object with 'op_desc', or with the 'name' of one op");
    }
    if (!error.empty())
      return llvm::createStringError(error);
    return kernel;
  }

private:
  template <typename... Args>
  void fail(const char *format, const Args &...args) {
    if (error.empty())
      error = opPlace + tensorPlace + llvm::formatv(format, args...).str();
  }

  void failAt(const char *key, const char *wanted, const Json &found) {
    if (found.is_null())
      fail("'{0}' is missing", key);
    else
      fail("'{0}' must be {1}, but is {2}", key, wanted, show(found));
  }

  std::string readString(const Json &object, const char *key,
                         const std::optional<std::string> &fallback = {}) {
    const Json &json = getMember(object, key);
    if (json.is_string())
      return json.get<std::string>();
    if (!fallback || !json.is_null())
      failAt(key, "a string", json);
    return fallback.value_or("");
  }

  /// MindSpore writes an empty list as null or as {}, or leaves it out.
  ArrayRef<Json> readList(const Json &object, const char *key) {
    const Json &json = getMember(object, key);
    if (json.is_array())
      return json.get_ref<const Json::array_t &>();
    if (!json.empty())
      failAt(key, "a list", json);
    return {};
  }

  /// Null for what no op could use.
  Attribute readValue(const Json &json, StringRef dataType) {
    std::optional<int64_t> integer = getInteger(json);
    if (integer && (json.is_number_integer() || dataType.contains_insensitive("int")))
      return builder.getI64IntegerAttr(*integer);
    if (json.is_number_unsigned())
      return IntegerAttr::get(builder.getIntegerType(64, /*isSigned=*/false),
                              APInt(64, json.get<uint64_t>()));
    if (json.is_number())
      return builder.getF64FloatAttr(json.get<double>());
    if (json.is_boolean())
      return builder.getBoolAttr(json.get<bool>());
    if (std::optional<double> real = getSpecialReal(json); real && dataType != "str")
      return builder.getF64FloatAttr(*real);
    if (json.is_string())
      return builder.getStringAttr(json.get_ref<const std::string &>());
    if (!json.is_array())
      return nullptr;
    auto items = llvm::map_to_vector(json, [&](const Json &x) { return readValue(x, dataType); });
    return llvm::is_contained(items, nullptr) ? nullptr : builder.getArrayAttr(items);
  }

  /// Unknown keys are for other back ends, unless one looks meant for a key that is absent.
  void refuseSlips(const Json &object, ArrayRef<const char *> keys) {
    for (const char *key : keys)
      if (object.is_object() && !object.contains(key))
        for (const auto &[other, value] : object.items())
          if (StringRef(other).edit_distance_insensitive(key, true, 1) <= 1 ||
              (StringRef(key) == "attr" && other == "attributes"))
            fail("unknown key {0}; did you mean '{1}'?", quote(other), key);
  }

  DictionaryAttr readAttributes(const Json &op) {
    refuseSlips(op, {"attr"});
    NamedAttrList attributes;
    llvm::StringMap<const Json *> values;
    for (const Json &attribute : readList(op, "attr")) {
      if (!attribute.is_object())
        fail("'attr' holds {0} in place of an attribute", show(attribute));
      std::string name = readString(attribute, "name");
      if (name.empty() || !attribute.contains("value"))
        fail("attribute {0} needs a 'name' and a 'value'", quote(name));
      const Json &value = getMember(attribute, "value"), &type = getMember(attribute, "data_type");
      auto [earlier, isNew] = values.try_emplace(name, &value);
      if (*earlier->second != value)
        fail("attribute {0} has two values", quote(name));
      // Null is MindSpore's None. An empty dictionary stands for a value that no op could use.
      if (Attribute read = readValue(value, type.is_string() ? type.get<std::string>() : "");
          isNew && error.empty() && !value.is_null())
        attributes.append(name, read ? read : builder.getDictionaryAttr({}));
    }
    return attributes.getDictionary(builder.getContext());
  }

  Type readElementType(const Json &tensor) {
    std::string name = readString(tensor, "data_type");
    for (auto [known, type] : dataTypes)
      if (known == name)
        return type;
    fail("data_type {0} is none of {1}", quote(name),
         llvm::join(llvm::make_first_range(dataTypes), ", "));
    return builder.getF32Type();
  }

  Shape readShape(const Json &tensor, std::vector<std::string> &symbols) {
    if (getMember(tensor, "shape").is_null())
      fail("'shape' is missing");
    Shape shape;
    for (const Json &entry : readList(tensor, "shape")) {
      int64_t size = getInteger(entry).value_or(INT64_MIN);
      if (size == -2)
        fail("its rank is unknown (-2 in 'shape'), and must be known");
      if (size < -1)
        fail("'shape' holds {0}, but a size is an integer from 0 up, or -1", show(entry));
      shape.push_back(size < 0 ? ShapedType::kDynamic : size);
    }
    if (std::ssize(shape) > limits::maxRank)
      fail("rank {0} is past the limit of {1}", shape.size(), limits::maxRank);

    ArrayRef<Json> entries = readList(tensor, "symbolic_shape");
    if (ShapedType::isDynamicShape(shape) && !entries.empty() && entries.size() != shape.size())
      fail("'symbolic_shape' has {0} entries for {1} axes", entries.size(), shape.size());
    symbols.resize(shape.size());
    for (auto [size, symbol, entry] : llvm::zip(shape, symbols, entries)) {
      if (ShapedType::isStatic(size))
        continue;
      std::string text = entry.is_string() ? entry.get<std::string>() : entry.dump();
      int64_t literal = getInteger(entry).value_or(-1);
      if (!entry.is_number() && StringRef(text).getAsInteger(10, literal))
        symbol = text;
      else if (literal >= 0)
        size = literal;
    }
    if (llvm::Error mistake = checkShape(shape))
      fail("{0}", llvm::toString(std::move(mistake)));
    return error.empty() ? shape : Shape();
  }

  DenseElementsAttr readConstant(const Json &json, RankedTensorType type) {
    if (!type.hasStaticShape()) {
      fail("a constant needs a static shape");
      return nullptr;
    }
    // An empty constant's value is garbage.
    std::vector<const Json *> leaves;
    if (type.getNumElements() > 0)
      flatten(json, leaves);
    if (std::ssize(leaves) != type.getNumElements() && json.is_array())
      fail("'value' has {0} numbers for shape {1}", leaves.size(), formatShape(type.getShape()));
    auto complex = dyn_cast<ComplexType>(type.getElementType());
    Type element = complex ? complex.getElementType() : type.getElementType();
    SmallVector<Attribute> numbers;
    for (const Json *leaf : leaves) {
      Attribute number = readValue(*leaf, "");
      if (!isa_and_present<IntegerAttr, FloatAttr>(number)) {
        fail("'value' holds {0}, which is no number", show(*leaf));
        break;
      }
      if (!holdsExactly(element, number))
        fail("'value' holds {0}, which does not fit {1}", show(*leaf), getDataType(element));
      number = convertElement(number, element);
      numbers.push_back(complex ? builder.getArrayAttr({number, builder.getZeroAttr(element)})
                                : number);
    }
    return error.empty() ? DenseElementsAttr::get(type, numbers) : nullptr;
  }

  TensorDesc readTensor(const Json &json, const std::string &defaultName) {
    TensorDesc tensor;
    bool isConstant = json.contains("value");
    tensor.name =
        readString(json, "tensor_name",
                   namesByPosition || isConstant ? std::optional(defaultName) : std::nullopt);
    llvm::SaveAndRestore place(tensorPlace, "tensor " + quote(tensor.name) + ": ");
    refuseSlips(json, {"value", "format", "symbolic_shape"});
    Type element = readElementType(json);
    tensor.type = RankedTensorType::get(readShape(json, tensor.symbols), element);
    tensor.format = readString(json, "format", "");
    if (isConstant)
      tensor.value = readConstant(getMember(json, "value"), tensor.type);
    return tensor;
  }

  std::vector<TensorDesc> readTensors(const Json &object, const char *key) {
    std::vector<TensorDesc> tensors;
    for (auto [group, entry] : llvm::enumerate(readList(object, key))) {
      std::vector<const Json *> leaves;
      if (!entry.is_null())
        flatten(entry, leaves);
      for (const Json *leaf : leaves) {
        if (!leaf->is_object())
          fail("'{0}' holds {1} in place of a tensor", key, show(*leaf));
        StringRef role = StringRef(key).take_until([](char letter) { return letter == '_'; });
        tensors.push_back(readTensor(*leaf, (role + "_" + Twine(tensors.size())).str()));
        tensors.back().group = group;
      }
    }
    return tensors;
  }

  OpDesc readOp(const Json &json, const std::string &position) {
    llvm::SaveAndRestore place(opPlace, position + ": ");
    if (!json.is_object())
      fail("an op must be an object, but is {0}", show(json));
    OpDesc op{readString(json, "name")};
    opPlace = position + " " + quote(op.name) + ": ";
    op.attributes = readAttributes(json);
    op.operands = readTensors(json, "input_desc");
    op.results = readTensors(json, "output_desc");
    if (op.results.empty())
      fail("'output_desc' lists no result");
    return op;
  }

  mlir::Builder builder;
  SmallVector<std::pair<StringRef, Type>, 16> dataTypes;
  /// The tensors of a bare op need no names.
  bool namesByPosition = false;
  std::string error, opPlace, tensorPlace;
};

} // namespace

StringRef kernel_json::getDataType(Type element) {
  for (auto [name, type] : listDataTypes(*element.getContext()))
    if (type == element)
      return name;
  return "";
}

llvm::Expected<KernelDesc> kernel_json::parseKernel(StringRef text, MLIRContext &context) {
  std::string converted;
  if (ArrayRef bytes(text.data(), text.size()); llvm::hasUTF16ByteOrderMark(bytes)) {
    if (text.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(bytes, converted))
      return llvm::createStringError("the file starts as UTF-16, but is not valid as such");
    text = converted;
  }
  Json json;
  try {
    json = Json::parse(text.begin(), text.end(), /*cb=*/nullptr, /*allow_exceptions=*/true,
                       /*ignore_comments=*/true);
  } catch (const Json::exception &exception) {
    // The message starts with the exception's name, in brackets.
    StringRef message = StringRef(exception.what()).split("] ").second;
    return llvm::createStringError("malformed JSON: " + message.take_front(300));
  }
  if (isDeeperThan(json, maxDepth))
    return llvm::createStringError("the JSON nests past the limit of " + Twine(maxDepth) +
                                   " levels");
  return Reader(context).readKernel(json);
}
