// Adds up a lower bound, in floating point so that nothing overflows.

#include "Footprint.h"

#include "Common/Values.h"
#include "Flags.h"
#include "Runtime/Memory.h"

using namespace mlir;

namespace gk::tool {

static double countElements(ArrayRef<int64_t> shape) {
  double count = 1;
  for (int64_t size : shape)
    count *= static_cast<double>(std::max<int64_t>(size, 0));
  return count;
}

/// The interpreter holds a real float in 8 bytes, and any other element in 16.
static double getInterpretedBytes(ArrayRef<int64_t> shape, bool isReal) {
  return countElements(shape) * (isReal ? 8 : 16);
}

/// What the interpreter holds at its start, at its end, or for one op.
static double getInterpreterPeak(const Model &model, ArrayRef<Parameter> inputs,
                                 ArrayRef<Parameter> outputs) {
  double peak = 0;
  for (ArrayRef<Parameter> parameters : {inputs, outputs}) {
    double total = 0;
    for (const Parameter &parameter : parameters)
      total += getInterpretedBytes(parameter.shape, isRealFloat(parameter.dtype));
    peak = std::max(peak, total);
  }
  for (Operation &op : model.getEntry().front())
    for (Type type : op.getResultTypes())
      if (auto tensor = dyn_cast<RankedTensorType>(type))
        peak = std::max(peak,
                        getInterpretedBytes(tensor.getShape(), tensor.getElementType().isFloat()));
  return peak;
}

void checkFootprint(const Model &model, ArrayRef<Parameter> inputs, ArrayRef<Parameter> outputs) {
  double total = 0;
  auto add = [&](const Parameter &parameter) {
    total += countElements(parameter.shape) * static_cast<double>(getByteWidth(parameter.dtype));
  };
  auto check = [&](std::string_view purpose) {
    checkFitsInMemory(total < 0x1p63 ? static_cast<int64_t>(total) : INT64_MAX, purpose);
  };
  llvm::for_each(inputs, add);
  for (const Parameter &output : outputs)
    if (!output.overwrites)
      add(output);
  check("the inputs and outputs");
  if (flags::keepsOriginals(model.signature))
    llvm::for_each(inputs, add);
  if (flags::check || flags::interpret)
    total += getInterpreterPeak(model, inputs, outputs);
  check("the tensors and the copies that these flags need");
}

} // namespace gk::tool
