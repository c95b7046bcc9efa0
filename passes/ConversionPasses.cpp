// --convert-gk-to-linalg and --convert-linalg-to-gk.

#include "Conversion/Linalg.h"
#include "gk/Dialect/Dialect.h"
#include "gk/Passes/Passes.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_CONVERTGKTOLINALGPASS
#define GEN_PASS_DEF_CONVERTLINALGTOGKPASS
#include "gk/Passes/Passes.h.inc"

namespace {

struct ConvertGkToLinalgPass : impl::ConvertGkToLinalgPassBase<ConvertGkToLinalgPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    addLinalgDialects(registry);
  }

  void runOnOperation() override {
    if (failed(convertToLinalg(getOperation())))
      signalPassFailure();
  }
};

struct ConvertLinalgToGkPass : impl::ConvertLinalgToGkPassBase<ConvertLinalgToGkPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<GkDialect>();
    addLinalgDialects(registry);
  }

  void runOnOperation() override {
    if (failed(convertFromLinalg(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace gk
