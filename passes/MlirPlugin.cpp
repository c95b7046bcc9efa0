// What the stock mlir-opt loads with --load-dialect-plugin and --load-pass-plugin.

#include "gk/Expand/Registry.h"
#include "gk/Passes/Passes.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GraphKernel", GK_VERSION,
          [](mlir::DialectRegistry *dialects) { dialects->insert<gk::GkDialect>(); }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GraphKernel", GK_VERSION,
          [] { gk::registerPasses(gk::ExpanderRegistry::builtin()); }};
}
