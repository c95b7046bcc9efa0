// Any bytes are either a valid module, which stays valid when it is expanded, or an error.

#include "Expand/Expand.h"
#include "Translate/KernelJson.h"

#include "mlir/IR/Verifier.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const auto registry = gk::ExpanderRegistry::builtin();
  // A context keeps every type that it has seen, and a new one takes longer than the rest.
  static std::unique_ptr<mlir::MLIRContext> context;
  static int uses = 0;
  if (uses++ % 10'000 == 0)
    context = std::make_unique<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);

  bool hasReported = false;
  mlir::ScopedDiagnosticHandler handler(context.get(),
                                        [&](mlir::Diagnostic &) { hasReported = true; });
  llvm::StringRef json(reinterpret_cast<const char *>(data), size);
  auto module = gk::importKernelJson({json, "kernel.json"}, *context);
  if (module ? mlir::failed(mlir::verify(*module)) : !hasReported)
    std::abort();
  if (module && mlir::succeeded(gk::expand(*module, registry)) &&
      mlir::failed(mlir::verify(*module)))
    std::abort();
  return 0;
}
