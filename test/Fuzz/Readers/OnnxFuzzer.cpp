// Any bytes are either a valid module, which stays valid when it is expanded, or an error.

#include "Dialect/Limits.h"
#include "Expand/Expand.h"
#include "Translate/Onnx.h"

#include "mlir/IR/Verifier.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const auto registry = gk::ExpanderRegistry::builtin();
  // A context keeps every type that it has seen, and a new one takes longer than the rest.
  static std::unique_ptr<mlir::MLIRContext> context;
  static int uses = 0;
  if (uses++ % 10'000 == 0)
    context = std::make_unique<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);

  bool hasError = false;
  mlir::ScopedDiagnosticHandler handler(context.get(), [&](mlir::Diagnostic &diagnostic) {
    hasError |= diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
  });
  llvm::StringRef bytes(reinterpret_cast<const char *>(data), size);
  auto module = gk::importOnnx(llvm::MemoryBufferRef(bytes, "model.onnx"), *context);
  if (module ? hasError || mlir::failed(mlir::verify(*module)) : !hasError)
    std::abort();
  if (module && mlir::succeeded(gk::limits::checkIR(*module)) &&
      mlir::succeeded(gk::expand(*module, registry)) && mlir::failed(mlir::verify(*module)))
    std::abort();
  return 0;
}
