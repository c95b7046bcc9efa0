// --gk-expand.

#include "Expand/Expand.h"
#include "ExpandSettings.h"
#include "OptionTable.h"
#include "SideFile.h"
#include "Transforms/Rules.h"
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
                      ExpanderRegistry registry = ExpanderRegistry::builtin(),
                      OnReport onReport = {})
      : ExpandPassBase(std::move(options)),
        given(std::make_shared<const ExpanderRegistry>(std::move(registry))),
        onReport(std::move(onReport)) {}

  LogicalResult initializeOptions(StringRef text,
                                  function_ref<LogicalResult(const Twine &)> report) override {
    return ExpandPassBase::initializeOptions(text, [&](const Twine &error) {
      std::optional<std::string> unknown = findUnknownOption(text, target);
      return unknown ? report(*unknown + "\n") : report(error);
    });
  }

  LogicalResult initialize(MLIRContext *context) override {
    Location nowhere = UnknownLoc::get(context);
    if (failed(loadSettings(*context, target, settings)))
      return failure();
    for (const std::string &warning : settings.target.getWarnings())
      emitWarning(nowhere, warning);
    settings.only = only;
    settings.skip = skip;
    if (Profile profile = settings.target.getProfile(); fallback && !settings.target.isCpu()) {
      profile.fallsBack = settings.fallsBackOnRequest = true;
      settings.target = settings.target.withProfile(std::move(profile));
    }
    if (simplify)
      rules = getGraphRules(context);
    for (StringRef pair : force) {
      auto [op, expander] = pair.rsplit(':');
      if (expander.empty())
        return emitError(nowhere) << "in 'force': '" << pair << "' is not OP:EXPANDER";
      if (settings.force.try_emplace(op.str(), expander).first->second != expander)
        return emitError(nowhere) << "in 'force': '" << op << "' has two expanders";
    }

    registry = extendRegistry(*context, given, settings.target, plugins, libraries);
    return success(registry != nullptr);
  }

  void runOnOperation() override {
    settings.simplifier = simplify ? &rules : nullptr;
    bool isWritten = true;
    settings.onReport = onReport;
    if (!report.empty())
      settings.onReport = [&](const TargetReport &found) {
        isWritten = succeeded(writeSideFile(report, found.toJson(), &getContext()));
        if (onReport)
          onReport(found);
      };
    if (failed(expand(getOperation(), *registry, settings)) || !isWritten)
      signalPassFailure();
  }

private:
  /// Before and after adding plugins and libraries. Each thread's copy of the pass shares them.
  std::shared_ptr<const ExpanderRegistry> given, registry;
  OnReport onReport;
  ExpandOptions settings;
  FrozenRewritePatternSet rules;
};

} // namespace

std::unique_ptr<Pass> createExpandPass(ExpandPassOptions options, ExpanderRegistry registry,
                                       OnReport onReport) {
  return std::make_unique<ExpandPass>(std::move(options), std::move(registry), std::move(onReport));
}

} // namespace gk
