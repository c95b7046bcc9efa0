// Makes the passes known to command lines.

#include "gk/Expand/Registry.h"
#include "gk/Passes/Passes.h"

#include "mlir/Pass/PassRegistry.h"

void gk::registerPasses(const ExpanderRegistry &registry) {
  mlir::registerPass([registry] { return createExpandPass({}, registry); });
  mlir::registerPass(createConvertGkToLinalgPass);
  mlir::registerPass(createConvertLinalgToGkPass);
}
