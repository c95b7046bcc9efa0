// Reads and rounds to the narrow types.

#include "NarrowTypes.h"

#include "gk/Dialect/CodeOps.h"

using llvm::APFloat;
using mlir::Type;

namespace gk::onnx_import {

const NarrowType *NarrowType::find(int64_t code) {
  static const NarrowType types[] = {
      {17, "FLOAT8E4M3FN", 8, "f8E4M3FN"}, {18, "FLOAT8E4M3FNUZ", 8, "f8E4M3FNUZ"},
      {19, "FLOAT8E5M2", 8, "f8E5M2"},     {20, "FLOAT8E5M2FNUZ", 8, "f8E5M2FNUZ"},
      {21, "UINT4", 4, {}, false},         {22, "INT4", 4},
      {23, "FLOAT4E2M1", 4, "f4E2M1FN"},   {24, "FLOAT8E8M0", 8, "f8E8M0FNU", false},
      {25, "UINT2", 2, {}, false},         {26, "INT2", 2}};
  const NarrowType *found = std::ranges::find(types, code, &NarrowType::code);
  return found == std::end(types) ? nullptr : found;
}

Type NarrowType::getWideType(mlir::MLIRContext *context) const {
  mlir::Builder types(context);
  if (!format.empty())
    return types.getF32Type();
  return isSigned ? types.getI8Type() : types.getIntegerType(8, false);
}

/// The number that each code of an integer or a float stands for.
static Tensor getNumbers(const NarrowType &type, Tensor codes) {
  Builder &emit = codes.getBuilder();
  Type wide = type.getWideType(emit.getLoc().getContext());
  int count = 1 << type.bits;
  if (type.format.empty())
    return type.isSigned ? cast(codes ^ (count / 2), wide) - count / 2 : cast(codes, wide);
  const llvm::fltSemantics &semantics =
      type.isSigned ? *RoundFloatOp::findSemantics(type.format) : APFloat::Float8E8M0FNU();
  auto table = llvm::map_to_vector(llvm::seq(count), [&](int code) {
    APFloat number(semantics, llvm::APInt(type.bits, code));
    // LLVM would convert the NaN of a format with no fraction to an infinity.
    return number.isNaN() ? std::nanf("") : number.convertToFloat();
  });
  auto numbers =
      mlir::DenseElementsAttr::get(mlir::RankedTensorType::get(count, wide), llvm::ArrayRef(table));
  return gather(emit.constant(numbers), codes, 0);
}

Tensor NarrowType::decode(Tensor bytes, ShapeRef shape) const {
  Sizes sizes(shape.begin(), shape.end()), rows(sizes);
  // Where each row is whole bytes, unpacking it can fuse with what reads it.
  bool hasWholeRows = !shape.empty() && shape.back() * bits % 8 == 0;
  if (hasWholeRows) {
    rows.back() = shape.back() * bits / 8;
    bytes = reshape(bytes, rows);
  }
  Tensor codes = bits == 8
                     ? bytes
                     : createComposite<UnpackCodesOp>(bytes.getBuilder(), bytes.getElementType(),
                                                      bytes.getValue(), -1, 1 << bits)
                           .front();
  return getNumbers(*this,
                    hasWholeRows ? codes : reshape(sliceAxis(codes, 0, 0, product(sizes)), sizes));
}

Tensor NarrowType::convert(Tensor x, bool saturate) const {
  Builder &emit = x.getBuilder();
  mlir::OpBuilder &ir = emit.getOpBuilder();
  if (format.empty())
    return getNumbers(*this, cast(x, ir.getI32Type()) & ((1 << bits) - 1));
  if (!isSigned)
    emit.fail("element type " + name + " is supported only in an initializer");
  x = x.getElementType().isF64() ? x : cast(x, ir.getF32Type());
  return cast(emit.create<RoundFloatOp>(x.getType(), x.getValue(), format, saturate),
              ir.getF32Type());
}

} // namespace gk::onnx_import
