// --gk-expand.

#include "Evaluator.h"
#include "Expand/Expand.h"
#include "Formats.h"
#include "OptionTable.h"
#include "Transforms/Constants/Fold.h"
#include "Transforms/Rules.h"
#include "gk/Expand/Plugin.h"
#include "gk/Passes/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

namespace gk {

#define GEN_PASS_DEF_EXPANDPASS
#include "gk/Passes/Passes.h.inc"

namespace {

class ExpandPass : public impl::ExpandPassBase<ExpandPass> {
public:
  explicit ExpandPass(ExpandPassOptions options = {},
                      ExpanderRegistry registry = ExpanderRegistry::builtin())
      : ExpandPassBase(std::move(options)),
        given(std::make_shared<const ExpanderRegistry>(std::move(registry))) {}

  LogicalResult initializeOptions(StringRef text,
                                  function_ref<LogicalResult(const Twine &)> report) override {
    return ExpandPassBase::initializeOptions(text, [&](const Twine &error) {
      std::optional<std::string> unknown = findUnknownOption(text, target);
      return unknown ? report(*unknown + "\n") : report(error);
    });
  }

  LogicalResult initialize(MLIRContext *context) override {
    Location nowhere = UnknownLoc::get(context);
    llvm::Expected<Target> loaded = loadTarget(target);
    if (!loaded)
      return emitError(nowhere, llvm::toString(loaded.takeError()));
    for (const std::string &warning : loaded->getWarnings())
      emitWarning(nowhere, warning);
    settings = {.target = *loaded, .only = only, .skip = skip};
    settings.fold = [](Operation *root, function_ref<bool(Operation *)> stays) {
      return foldConstants(root, evaluateOnHost, {.stays = stays});
    };
    if (simplify)
      rules = getGraphRules(context);
    for (StringRef pair : force) {
      auto [op, expander] = pair.rsplit(':');
      if (expander.empty())
        return emitError(nowhere) << "in 'force': '" << pair << "' is not OP:EXPANDER";
      if (settings.force.try_emplace(op.str(), expander).first->second != expander)
        return emitError(nowhere) << "in 'force': '" << op << "' has two expanders";
    }

    registry = given;
    std::vector<std::string> templates = loaded->getProfile().libraries;
    llvm::append_range(templates, libraries);
    if (plugins.empty() && templates.empty())
      return success();
    auto extended = std::make_shared<ExpanderRegistry>(*given);
    registry = extended;
    for (StringRef path : plugins)
      if (llvm::Error error = addPlugin(*extended, path))
        return emitError(nowhere, llvm::toString(std::move(error)));
    return success(llvm::all_of(templates, [&](StringRef path) {
      return succeeded(addTemplates(*extended, path, *context));
    }));
  }

  void runOnOperation() override {
    settings.simplifier = simplify ? &rules : nullptr;
    if (failed(expand(getOperation(), *registry, settings)))
      signalPassFailure();
  }

private:
  /// Before and after adding plugins and libraries. Each thread's copy of the pass shares them.
  std::shared_ptr<const ExpanderRegistry> given, registry;
  ExpandOptions settings;
  FrozenRewritePatternSet rules;
};

} // namespace

std::unique_ptr<Pass> createExpandPass(ExpandPassOptions options, ExpanderRegistry registry) {
  return std::make_unique<ExpandPass>(std::move(options), std::move(registry));
}

} // namespace gk
