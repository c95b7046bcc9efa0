// The types are those of the profiles PRO-INT and PRO-FP and of EXT-BF16. Version 1.1's EXT-INT64,
// and ui8, serve only to keep a model's signature.

#include "Schemas.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace gk::tosa_export {

static constexpr Schema unary(StringLiteral op, StringLiteral types) {
  return {op, "input1", "", types, /*suitsAnyLayout=*/true};
}

static constexpr Schema binary(StringLiteral op, StringLiteral types,
                               StringLiteral attributes = "") {
  return {op, "input1 input2", attributes, types, /*suitsAnyLayout=*/true};
}

static constexpr Schema ofInput(StringLiteral op, StringLiteral types,
                                StringLiteral attributes = "") {
  return {op, "input", attributes, types, /*suitsAnyLayout=*/true};
}

static constexpr Schema convolution(StringLiteral op, StringLiteral attributes) {
  return {op, "input weight bias input_zp weight_zp", attributes, "float i8>i32"};
}

ArrayRef<Schema> getSchemas() {
  static constexpr std::array schemas = std::to_array<Schema>({
      {"tosa.argmax", "input", "axis nan_mode", "i8>i32 float>i32"},
      {"tosa.avg_pool2d", "input input_zp output_zp", "kernel stride pad acc_type", "i8 float"},
      convolution("tosa.conv2d", "pad stride dilation acc_type"),
      convolution("tosa.conv3d", "pad stride dilation acc_type"),
      convolution("tosa.depthwise_conv2d", "pad stride dilation acc_type"),
      {"tosa.matmul", "a b a_zp b_zp", "", "f16 float>f32 i8>i32"},
      {"tosa.max_pool2d", "input", "kernel stride pad nan_mode", "i8 float"},
      convolution("tosa.transpose_conv2d", "out_pad stride acc_type"),

      ofInput("tosa.clamp", "i8 float", "min_val max_val nan_mode"),
      ofInput("tosa.erf", "float"),
      ofInput("tosa.sigmoid", "float"),
      ofInput("tosa.tanh", "float"),

      binary("tosa.add", "i32 float"),
      binary("tosa.arithmetic_right_shift", "int", "round"),
      binary("tosa.bitwise_and", "int"),
      binary("tosa.bitwise_or", "int"),
      binary("tosa.bitwise_xor", "int"),
      binary("tosa.intdiv", "i32"),
      binary("tosa.logical_and", "i1"),
      binary("tosa.logical_left_shift", "int"),
      binary("tosa.logical_right_shift", "int"),
      binary("tosa.logical_or", "i1"),
      binary("tosa.logical_xor", "i1"),
      binary("tosa.maximum", "i32 float", "nan_mode"),
      binary("tosa.minimum", "i32 float", "nan_mode"),
      {"tosa.mul", "input1 input2 shift", "", "int>i32 float", /*suitsAnyLayout=*/true},
      binary("tosa.pow", "float"),
      binary("tosa.sub", "i32 float"),
      {"tosa.table", "input1 table", "", "i8"},

      unary("tosa.abs", "i32 float"),
      unary("tosa.bitwise_not", "int"),
      unary("tosa.ceil", "float"),
      unary("tosa.clz", "i32"),
      unary("tosa.cos", "float"),
      unary("tosa.exp", "float"),
      unary("tosa.floor", "float"),
      unary("tosa.log", "float"),
      unary("tosa.logical_not", "i1"),
      {"tosa.negate", "input1 input1_zp output_zp", "", "int float", /*suitsAnyLayout=*/true},
      unary("tosa.reciprocal", "float"),
      unary("tosa.rsqrt", "float"),
      unary("tosa.sin", "float"),

      {"tosa.select", "input1 input2 input3", "", "i1>i1 i1>int i1>float", /*suitsAnyLayout=*/true},
      binary("tosa.equal", "i32>i1 float>i1"),
      binary("tosa.greater", "i32>i1 float>i1"),
      binary("tosa.greater_equal", "i32>i1 float>i1"),

      ofInput("tosa.reduce_all", "i1", "axis"),
      ofInput("tosa.reduce_any", "i1", "axis"),
      ofInput("tosa.reduce_max", "int float", "axis nan_mode"),
      ofInput("tosa.reduce_min", "int float", "axis nan_mode"),
      ofInput("tosa.reduce_product", "float", "axis"),
      ofInput("tosa.reduce_sum", "i32 float", "axis"),

      {"tosa.concat", "input1", "axis", "i1 i8 i32 float", /*suitsAnyLayout=*/true},
      {"tosa.pad", "input1 padding pad_const", "", "i1 int float"},
      {"tosa.reshape", "input1 shape", "", "i1 int i64 float"},
      {"tosa.reverse", "input1", "axis", "i1 int float", /*suitsAnyLayout=*/true},
      {"tosa.slice", "input1 start size", "", "i1 int float", /*suitsAnyLayout=*/true},
      {"tosa.tile", "input1 multiples", "", "i1 int float", /*suitsAnyLayout=*/true},
      {"tosa.transpose", "input1", "perms", "i1 int float"},

      {"tosa.gather", "values indices", "", "int float"},
      {"tosa.scatter", "values_in indices input", "", "int float"},
      {"tosa.resize", "input scale offset border", "mode", "float"},
      ofInput("tosa.cast", "i1>int int>i1 int>int int>float float>int f32>float float>f32 "
                           "i32>i64 i64>i32"),
      {"tosa.rescale", "input multiplier shift input_zp output_zp",
       "scale32 rounding_mode per_channel input_unsigned output_unsigned",
       "int>int ui8>i16 i16>ui8", /*suitsAnyLayout=*/true},
      {"tosa.const", "", "", "i1 int i64 float"},
      unary("tosa.identity", "i1 int float"),
  });
  return schemas;
}

const Schema *findSchema(StringRef op) {
  ArrayRef<Schema> schemas = getSchemas();
  const Schema *found = llvm::find_if(schemas, [&](const Schema &row) { return row.op == op; });
  return found == schemas.end() ? nullptr : found;
}

static SmallVector<StringRef> splitIntoWords(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return words;
}

SmallVector<StringRef> Schema::listInputs() const { return splitIntoWords(inputs); }
SmallVector<StringRef> Schema::listAttributes() const { return splitIntoWords(attributes); }

static bool isNamedBy(Type type, StringRef word) {
  if (word == "int")
    return type.isSignlessInteger(8) || type.isSignlessInteger(16) || type.isSignlessInteger(32);
  if (word == "float")
    return type.isF16() || type.isBF16() || type.isF32();
  if (unsigned width = 0; !word.drop_front().getAsInteger(10, width) && word.front() == 'i')
    return type.isSignlessInteger(width);
  return word == "ui8" ? type.isUnsignedInteger(8) : word == "f16" ? type.isF16() : type.isF32();
}

bool Schema::takes(Type data, Type result) const {
  return llvm::any_of(splitIntoWords(types), [&](StringRef word) {
    auto [from, to] = word.split('>');
    return isNamedBy(data, from) && (to.empty() ? data == result : isNamedBy(result, to));
  });
}

} // namespace gk::tosa_export
