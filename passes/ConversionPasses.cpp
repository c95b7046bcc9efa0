// --convert-gk-to-linalg, --convert-gk-to-tosa and --convert-linalg-to-gk.

#include "Formats.h"

#include "Conversion/Linalg.h"
#include "Conversion/Tosa.h"
#include "gk/Dialect/Dialect.h"
#include "gk/Passes/Passes.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_CONVERTGKTOLINALGPASS
#define GEN_PASS_DEF_CONVERTGKTOTOSAPASS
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

struct ConvertGkToTosaPass : impl::ConvertGkToTosaPassBase<ConvertGkToTosaPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override { addTosaDialect(registry); }

  void runOnOperation() override {
    if (failed(convert()))
      signalPassFailure();
  }

  LogicalResult convert() {
    Location location = getOperation().getLoc();
    llvm::Expected<Target> loaded = loadTarget(target);
    if (!loaded)
      return emitError(location, llvm::toString(loaded.takeError()));
    if (&loaded->getFormat() != &getTosaFormat())
      return emitError(location) << "cannot write TOSA for target '" << target
                                 << "': its format is '" << loaded->getProfile().format << "'";
    return convertToTosa(getOperation(), loaded->getProfile());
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
