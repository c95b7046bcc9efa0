// One table pairs them.

#include "Engine/Types.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace gk;

std::optional<DType> gk::getDType(mlir::Type element) {
  Builder b(element.getContext());
  auto unsignedType = [&](unsigned bits) { return b.getIntegerType(bits, /*isSigned=*/false); };
  using enum DType;
  const std::pair<mlir::Type, DType> types[] = {{b.getF32Type(), F32},
                                                {b.getF16Type(), F16},
                                                {b.getBF16Type(), BF16},
                                                {b.getF64Type(), F64},
                                                {b.getI1Type(), Bool},
                                                {b.getI8Type(), I8},
                                                {b.getI16Type(), I16},
                                                {b.getI32Type(), I32},
                                                {b.getI64Type(), I64},
                                                {unsignedType(8), U8},
                                                {unsignedType(16), U16},
                                                {unsignedType(32), U32},
                                                {unsignedType(64), U64},
                                                {ComplexType::get(b.getF32Type()), C64},
                                                {ComplexType::get(b.getF64Type()), C128}};
  for (auto [type, dtype] : types)
    if (type == element)
      return dtype;
  return std::nullopt;
}
