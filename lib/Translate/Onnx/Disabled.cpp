// Stands in for the importer and the writer in a build without GK_ENABLE_ONNX.

#include "Translate/Onnx.h"

using namespace mlir;

OwningOpRef<ModuleOp> gk::importOnnx(StringRef path, MLIRContext &context, const OnnxOptions &) {
  emitError(FileLineColLoc::get(&context, path, 0, 0))
      << "this build cannot read ONNX: configure it with -DGK_ENABLE_ONNX=ON";
  return nullptr;
}

OwningOpRef<ModuleOp> gk::importOnnx(llvm::MemoryBufferRef model, MLIRContext &context,
                                     const OnnxOptions &options) {
  return importOnnx(model.getBufferIdentifier(), context, options);
}

LogicalResult gk::writeOnnx(func::FuncOp function, const Profile &, raw_ostream &,
                            const OnnxDataFile &, const Profile *) {
  return emitError(function.getLoc(),
                   "this build cannot write ONNX: configure it with -DGK_ENABLE_ONNX=ON");
}

void gk::printOnnxOps(llvm::raw_ostream &) {}
