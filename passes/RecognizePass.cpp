// --gk-recognize.

#include "Expand/Recognize/Recognize.h"
#include "ExpandSettings.h"
#include "OptionTable.h"
#include "Transforms/Rules.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_RECOGNIZEPASS
#include "gk/Passes/Passes.h.inc"

namespace {

class RecognizePass : public impl::RecognizePassBase<RecognizePass> {
public:
  explicit RecognizePass(RecognizePassOptions options = {},
                         ExpanderRegistry registry = ExpanderRegistry::builtin())
      : RecognizePassBase(std::move(options)),
        given(std::make_shared<const ExpanderRegistry>(std::move(registry))) {}

  LogicalResult initializeOptions(StringRef text,
                                  function_ref<LogicalResult(const Twine &)> report) override {
    return RecognizePassBase::initializeOptions(text, [&](const Twine &error) {
      std::optional<std::string> unknown = findUnknownOption(text, target);
      return unknown ? report(*unknown + "\n") : report(error);
    });
  }

  LogicalResult initialize(MLIRContext *context) override {
    if (failed(loadSettings(*context, target, settings)))
      return failure();
    settings.only = only;
    settings.skip = skip;
    rules = getGraphRules(context);
    registry = extendRegistry(*context, given, settings.target, plugins, libraries);
    return success(registry != nullptr);
  }

  void runOnOperation() override {
    settings.simplifier = &rules;
    if (failed(recognize(getOperation(), *registry, settings)))
      signalPassFailure();
  }

private:
  std::shared_ptr<const ExpanderRegistry> given, registry;
  ExpandOptions settings;
  FrozenRewritePatternSet rules;
};

} // namespace

std::unique_ptr<Pass> createRecognizePass(RecognizePassOptions options, ExpanderRegistry registry) {
  return std::make_unique<RecognizePass>(std::move(options), std::move(registry));
}

} // namespace gk
