// Reads the attributes that the lowering leaves on an entry point.

#include "Engine/LoweredFunction.h"

#include "Codegen/Entry/Lowered.h"
#include "Engine/Types.h"
#include "gk/Dialect/Dialect.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace gk;

static KernelReport readKernel(DictionaryAttr entries) {
  KernelReport kernel{.ops = entries.getAs<StringAttr>("ops").str(),
                      .schedule = entries.getAs<StringAttr>("schedule").str()};
  if (auto lanes = entries.getAs<IntegerAttr>("lanes"))
    kernel.lanes = lanes.getInt();
  if (auto bytes = entries.getAs<IntegerAttr>("bytes"))
    kernel.bytes = bytes.getInt();
  if (auto bytes = entries.getAs<IntegerAttr>("constant_bytes"))
    kernel.constantBytes = bytes.getInt();
  if (auto operations = entries.getAs<IntegerAttr>("operations"))
    kernel.operations = operations.getInt();
  if (auto boundaries = entries.getAs<ArrayAttr>("boundaries"))
    for (StringRef boundary : boundaries.getAsValueRange<StringAttr>())
      kernel.boundaries.push_back(boundary.str());
  return kernel;
}

/// MLIR keeps one element of a splat, and one bit for each i1.
static Array unpack(DenseElementsAttr dense) {
  Array array(*getDType(dense.getElementType()), dense.getType().getShape());
  if (array.dtype() == DType::Bool) {
    llvm::copy(dense.getValues<bool>(), array.elements<uint8_t>().begin());
    return array;
  }
  ArrayRef<char> element = dense.getRawData();
  for (int64_t offset = 0; offset < array.bytes(); offset += std::ssize(element))
    llvm::copy(element, &array.elements<char>()[offset]);
  return array;
}

static LogicalResult addConstant(LoweredFunction &function, Attribute constant, Location location) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant)) {
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    ArrayRef<char> data = blob ? blob->getData() : ArrayRef<char>();
    int64_t needed = resource.getNumElements() * getElementBytes(resource.getElementType());
    if (std::ssize(data) != needed)
      return emitError(location) << "the resource '" << resource.getRawHandle().getKey()
                                 << "' holds " << data.size() << " bytes, but "
                                 << resource.getType() << " takes " << needed;
    function.constants.push_back(data);
    return success();
  }
  auto dense = cast<DenseElementsAttr>(constant);
  if (!dense.isSplat() && !dense.getElementType().isInteger(1)) {
    function.constants.push_back(dense.getRawData());
    return success();
  }
  try {
    std::span<char> data = function.unpacked.emplace_back(unpack(dense)).elements<char>();
    function.constants.emplace_back(data.data(), data.size());
    return success();
  } catch (const RuntimeError &error) {
    return emitError(location, error.what());
  }
}

static FailureOr<LoweredFunction> read(Operation *run, StringRef name) {
  auto array = [&](StringRef key) { return run->getAttrOfType<ArrayAttr>(key); };
  auto type = cast<FunctionType>(run->getAttrOfType<TypeAttr>(lowered::typeAttr).getValue());
  FailureOr<Signature> signature = readSignature(
      run->getLoc(), name, type, array(lowered::argumentsAttr), array(lowered::resultsAttr));
  if (failed(signature))
    return failure();
  LoweredFunction function{.signature = std::move(*signature)};
  if (auto results = run->getAttrOfType<DenseI32ArrayAttr>(lowered::allocatesAttr)) {
    function.allocates = true;
    for (int32_t number : results.asArrayRef())
      function.signature.outputs[number].isLate = true;
  }
  if (auto arguments = run->getAttrOfType<DenseI32ArrayAttr>(lowered::sizeArgumentsAttr))
    for (int32_t number : arguments.asArrayRef())
      function.signature.inputs[number].holdsSizes = true;
  if (ArrayAttr kernels = array(lowered::kernelsAttr))
    for (auto kernel : kernels.getAsRange<DictionaryAttr>())
      function.kernels.push_back(readKernel(kernel));
  if (ArrayAttr constants = array(lowered::constantsAttr))
    for (Attribute constant : constants)
      if (failed(addConstant(function, constant, run->getLoc())))
        return failure();
  return function;
}

FailureOr<LoweredFunction> LoweredFunction::find(ModuleOp lowered, StringRef name) {
  for (auto run : lowered.getOps<LLVM::LLVMFuncOp>())
    if (auto own = run->getAttrOfType<StringAttr>(lowered::functionAttr))
      if (name.empty() || own == name)
        return read(run, own);
  return emitError(lowered.getLoc())
         << "the module has no lowered function" << (name.empty() ? "" : " '" + name.str() + "'");
}
