// Each of these is a constant or a shuffle, which LLVM matches to instructions.

#include "Vectors.h"

#include "Codegen/Math/ElementMath.h"

using namespace mlir;

namespace gk {

Type getMemoryType(Type element) {
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : ElementMath::registerType(element);
}

int64_t countLanes(Value vector) { return cast<VectorType>(vector.getType()).getNumElements(); }

Value getTable(Flow &code, unsigned width, int64_t lanes, function_ref<int64_t(int64_t)> entry) {
  SmallVector<APInt> entries;
  for (int64_t lane = 0; lane < lanes; ++lane)
    entries.push_back(APInt(64, entry(lane)).trunc(width));
  auto type = VectorType::get(lanes, code.builder.getIntegerType(width));
  return code.emit<LLVM::ConstantOp>(type, DenseElementsAttr::get(type, entries));
}

Value getZeros(Flow &code, Type element, int64_t lanes) {
  return code.emit<LLVM::ZeroOp>(VectorType::get(lanes, getMemoryType(element)));
}

Value shuffle(Flow &code, Value a, Value b, int64_t lanes, function_ref<int64_t(int64_t)> source) {
  SmallVector<int32_t> mask;
  for (int64_t lane = 0; lane < lanes; ++lane)
    mask.push_back(static_cast<int32_t>(source(lane)));
  return code.emit<LLVM::ShuffleVectorOp>(a, b, mask);
}

Value extractLanes(Flow &code, Value vector, int64_t start, int64_t lanes) {
  int64_t all = countLanes(vector);
  if (start == 0 && lanes == all)
    return vector;
  return shuffle(code, vector, vector, lanes,
                 [&](int64_t lane) { return std::min(start + lane, all - 1); });
}

Value insertLanes(Flow &code, Value vector, int64_t start, Value part) {
  int64_t all = countLanes(vector), end = start + countLanes(part);
  if (start == 0 && end == all)
    return part;
  return shuffle(code, vector, extractLanes(code, part, 0, all), all, [&](int64_t lane) {
    return lane >= start && lane < end ? all + lane - start : lane;
  });
}

Value getFirstLane(Flow &code, Value vector) {
  return code.emit<LLVM::ExtractElementOp>(vector, code.get(0));
}

Value splat(Flow &code, Value value, int64_t lanes) {
  if (isa<VectorType>(value.getType())) {
    if (countLanes(value) == lanes)
      return value;
    value = getFirstLane(code, value);
  }
  Value empty = code.emit<LLVM::PoisonOp>(VectorType::get(lanes, value.getType()));
  Value first = code.emit<LLVM::InsertElementOp>(empty, value, code.get(0));
  return lanes == 1 ? first : shuffle(code, first, empty, lanes, [](int64_t) { return 0; });
}

} // namespace gk
