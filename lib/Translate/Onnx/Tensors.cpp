// Reads a TensorProto's data from wherever it keeps it.

#include "Tensors.h"

#include "../../Dialect/OpSupport.h"
#include "../SourceOp.h"
#include "Dialect/Resources.h"
#include "Files.h"
#include "NarrowTypes.h"

#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"

#include <onnx/onnx_pb.h>

using namespace mlir;
using namespace gk;
using namespace gk::onnx_import;
using llvm::Expected;
using onnx::TensorProto;

static_assert(llvm::endianness::native == llvm::endianness::little, "ONNX's data is little-endian");

Expected<Type> onnx_import::getElementType(int64_t code, MLIRContext &context) {
  mlir::Builder types(&context);
  auto getUnsigned = [&](unsigned width) { return types.getIntegerType(width, false); };
  Type f32 = types.getF32Type(), f64 = types.getF64Type();
  // In the order of the enumeration, which has grown past the classes that we build with.
  const std::pair<StringRef, Type> members[] = {{"UNDEFINED", {}},
                                                {"FLOAT", f32},
                                                {"UINT8", getUnsigned(8)},
                                                {"INT8", types.getI8Type()},
                                                {"UINT16", getUnsigned(16)},
                                                {"INT16", types.getI16Type()},
                                                {"INT32", types.getI32Type()},
                                                {"INT64", types.getI64Type()},
                                                {"STRING", {}},
                                                {"BOOL", types.getI1Type()},
                                                {"FLOAT16", types.getF16Type()},
                                                {"DOUBLE", f64},
                                                {"UINT32", getUnsigned(32)},
                                                {"UINT64", getUnsigned(64)},
                                                {"COMPLEX64", ComplexType::get(f32)},
                                                {"COMPLEX128", ComplexType::get(f64)},
                                                {"BFLOAT16", types.getBF16Type()},
                                                {"FLOAT8E4M3FN", {}},
                                                {"FLOAT8E4M3FNUZ", {}},
                                                {"FLOAT8E5M2", {}},
                                                {"FLOAT8E5M2FNUZ", {}},
                                                {"UINT4", {}},
                                                {"INT4", {}},
                                                {"FLOAT4E2M1", {}},
                                                {"FLOAT8E8M0", {}},
                                                {"UINT2", {}},
                                                {"INT2", {}},
                                                {"FLOAT6E2M3", {}},
                                                {"FLOAT6E3M2", {}}};
  if (code < 0 || code >= std::ssize(members))
    return mistake("element type {0} is unknown", code);
  if (!members[code].second)
    return mistake("element type {0} is not supported", members[code].first);
  return members[code].second;
}

Expected<RankedTensorType> onnx_import::getTensorType(ShapeRef shape, Type element) {
  if (std::ssize(shape) > limits::maxRank)
    return mistake("rank {0} is past the limit of {1}", shape.size(), limits::maxRank);
  if (llvm::Error error = checkShape(shape))
    return error;
  return RankedTensorType::get(shape, element);
}

Expected<RankedTensorType> onnx_import::getTensorType(ShapeRef shape, int64_t code,
                                                      MLIRContext &context) {
  Expected<Type> element = getElementType(code, context);
  if (!element)
    return element.takeError();
  return getTensorType(shape, *element);
}

/// A blob that owns `bytes`.
static AsmResourceBlob adopt(std::string bytes, size_t alignment) {
  auto owner = std::make_unique<std::string>(std::move(bytes));
  ArrayRef<char> data(owner->data(), owner->size());
  if (reinterpret_cast<uintptr_t>(data.data()) % alignment != 0)
    return copyToBlob(data);
  return {data, alignment, [owner = std::move(owner)](void *, size_t, size_t) {},
          /*dataIsMutable=*/false};
}

/// Each number, cut to `width` bytes. A field holds narrower types than its own.
template <typename Number>
static std::string takeField(google::protobuf::RepeatedField<Number> &field, size_t width) {
  google::protobuf::RepeatedField<Number> numbers(std::move(field));
  std::string bytes;
  bytes.reserve(numbers.size() * width);
  for (const Number &number : numbers)
    bytes.append(reinterpret_cast<const char *>(&number), width);
  return bytes;
}

static std::string takeBytes(TensorProto &tensor, size_t width) {
  if (tensor.has_raw_data())
    return std::move(*tensor.mutable_raw_data());
  switch (tensor.data_type()) {
  case TensorProto::FLOAT:
  case TensorProto::COMPLEX64:
    return takeField(*tensor.mutable_float_data(), sizeof(float));
  case TensorProto::DOUBLE:
  case TensorProto::COMPLEX128:
    return takeField(*tensor.mutable_double_data(), sizeof(double));
  case TensorProto::INT64:
    return takeField(*tensor.mutable_int64_data(), width);
  case TensorProto::UINT32:
  case TensorProto::UINT64:
    return takeField(*tensor.mutable_uint64_data(), width);
  default:
    return takeField(*tensor.mutable_int32_data(), width);
  }
}

Expected<ElementsAttr> onnx_import::takeTensor(TensorProto &tensor, StringRef modelPath,
                                               MLIRContext &context) {
  Shape shape(tensor.dims().begin(), tensor.dims().end());
  if (ShapedType::isDynamicShape(shape))
    return mistake("its shape has a negative size");
  const NarrowType *narrow = NarrowType::find(tensor.data_type());
  Expected<RankedTensorType> type =
      getTensorType(shape, narrow ? TensorProto::UINT8 : tensor.data_type(), context);
  if (!type)
    return type.takeError();
  if (narrow)
    *type = type->clone(ShapeRef((type->getNumElements() * narrow->bits + 7) / 8));
  size_t width = getElementBytes(type->getElementType()), bytes = type->getNumElements() * width;

  AsmResourceBlob blob;
  if (tensor.data_location() == TensorProto::EXTERNAL) {
    if (llvm::Error error = readExternalData(tensor, modelPath, bytes).moveInto(blob))
      return error;
  } else {
    blob = adopt(takeBytes(tensor, width), width);
  }
  ArrayRef<char> data = blob.getData();
  if (data.size() != bytes)
    return mistake("{0} needs {1} bytes, but its data has {2}", *type, bytes, data.size());
  if (type->getNumElements() <= maxFoldedElements)
    return getDense(*type, data);
  if (type->getElementType().isInteger(1) && llvm::any_of(data, [](char x) { return x & ~1; }))
    return mistake("its booleans are not all 0 or 1");
  // The name is a key in the printed IR.
  std::string name = "w_" + StringRef(tensor.name()).take_front(100).str();
  std::ranges::replace_if(name, [](char x) { return !llvm::isAlnum(x) && x != '.'; }, '_');
  return DenseResourceElementsAttr::get(*type, name, std::move(blob));
}
