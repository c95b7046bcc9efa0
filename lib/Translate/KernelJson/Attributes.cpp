// The attributes that no rule needs: hints for other back ends, and what the tensors say already.

#include "Attributes.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace gk::kernel_json {

namespace {
struct Hints {
  /// Both are separated by spaces. No op means every op.
  StringRef ops, names;
};
} // namespace

// docs/kernel-json.md says what each is.
static const Hints hints[] = {
    {"", "Akg enable_atomic_add fusion parallel_fusion_type stitch stitch_with_atomic"},
    {"", "cast_type io_format is_AICPU_kernel pri_format primitive_target"},
    {"", "cross_batch is_backed_cast is_backend_cast keep_value_node_input output_used_num "
         "side_effect_mem visited IsFeatureMapInputList IsFeatureMapOutput"},
    {"", "dyn_input_sizes input_is_dynamic_shape input_names is_dynamic_len is_dynamic_shape "
         "output_is_dynamic_shape output_names"},
    {"Mul", "data_format x_shape y_shape"},
    {"Reshape", "format"},
    {"Adam AdamWeightDecay ApplyMomentum", "use_locking"},
};

void dropHints(JsonOp &op) {
  mlir::NamedAttrList attributes(op.attributes);
  for (const Hints &row : hints)
    if (row.ops.empty() || llvm::is_contained(llvm::split(row.ops, ' '), op.desc.name))
      for (StringRef name : llvm::split(row.names, ' '))
        attributes.erase(name);
  op.attributes = attributes.getDictionary(op.attributes.getContext());
}

/// The type that an attribute names, or that an operand gives by MindSpore's number for it.
static std::string readTypeName(JsonOp &op, StringRef name) {
  if (op.attributes.getAs<mlir::StringAttr>(name))
    return op.getString(name, "").lower();
  constexpr int64_t firstNumber = 30;
  constexpr std::array<StringRef, 16> names = {
      "bool",   "",       "int8",   "int16", "int32",   "int64",   "",        "uint8",
      "uint16", "uint32", "uint64", "",      "float16", "float32", "float64", "bfloat16"};
  int64_t number = op.getInt(name);
  if (number >= firstNumber && number < firstNumber + std::ssize(names))
    if (StringRef known = names[number - firstNumber]; !known.empty())
      return known.str();
  // The numbers past these, of the complex types, differ between MindSpore's releases.
  StringRef declared = getDataType(op.getResultType().getElementType());
  return number >= firstNumber + std::ssize(names) && declared.starts_with("complex")
             ? declared.str()
             : "type " + std::to_string(number);
}

void checkNamedTypes(JsonOp &op) {
  auto check = [&](StringRef name, const TensorDesc &tensor) {
    if (!op.has(name))
      return;
    StringRef declared = getDataType(tensor.type.getElementType());
    if (std::string named = readTypeName(op, name); named != declared)
      op.refuse("'{0}' is {1}, but {2} is declared as {3}", name, quote(named), quote(tensor.name),
                declared);
  };
  for (StringRef name : {"dst_type", "DstT", "dtype", "output_type", "type"})
    check(name, op.desc.results.front());
  if (!op.desc.operands.empty())
    check("SrcT", op.desc.operands.front());
}

StringRef findSpelling(JsonOp &op, llvm::ArrayRef<StringRef> names) {
  const StringRef *found = llvm::find_if(names, [&](StringRef name) { return op.has(name); });
  return found == names.end() ? names.front() : *found;
}

int64_t getCode(JsonOp &op, StringRef name, llvm::ArrayRef<StringRef> words, int64_t fallback) {
  if (!op.has(name))
    return fallback;
  int64_t code = op.attributes.getAs<mlir::StringAttr>(name)
                     ? llvm::find(words, op.getString(name, "")) - words.begin()
                     : op.getInt(name);
  if (code >= 0 && code < std::ssize(words))
    return code;
  op.refuse("'{0}' must be one of {1}, or its place in that list", name, llvm::join(words, ", "));
  return fallback;
}

void checkRestated(JsonOp &op, StringRef name, ShapeRef actual) {
  if (!op.has(name))
    return;
  Shape given = op.getInts(name);
  if (given.size() == 1)
    given.resize(actual.size(), given.front());
  if (failed(mlir::verifyCompatibleShape(given, actual)))
    op.refuse("'{0}' is {1}, but the op's tensors give {2}", name, formatShape(given),
              formatShape(actual));
}

} // namespace gk::kernel_json
