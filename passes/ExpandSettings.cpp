// Reads the files that the options of --gk-recognize and --gk-expand name.

#include "ExpandSettings.h"

#include "Evaluator.h"
#include "Expand/Expand.h"
#include "Formats.h"
#include "Transforms/Constants/Fold.h"
#include "gk/Expand/Plugin.h"

using namespace mlir;
using namespace gk;

LogicalResult gk::loadSettings(MLIRContext &context, StringRef target, ExpandOptions &settings) {
  llvm::Expected<Target> loaded = loadTarget(target);
  if (!loaded)
    return emitError(UnknownLoc::get(&context), llvm::toString(loaded.takeError()));
  settings = {.target = *loaded};
  settings.fold = [](Operation *root, function_ref<bool(Operation *)> stays) {
    return foldConstants(root, evaluateOnHost, {.stays = stays});
  };
  return success();
}

std::shared_ptr<const ExpanderRegistry>
gk::extendRegistry(MLIRContext &context, std::shared_ptr<const ExpanderRegistry> given,
                   const Target &target, ArrayRef<std::string> plugins,
                   ArrayRef<std::string> libraries) {
  std::vector<std::string> templates = target.getProfile().libraries;
  llvm::append_range(templates, libraries);
  if (plugins.empty() && templates.empty())
    return given;
  auto extended = std::make_shared<ExpanderRegistry>(*given);
  for (StringRef path : plugins) {
    if (llvm::Error error = addPlugin(*extended, path)) {
      emitError(UnknownLoc::get(&context), llvm::toString(std::move(error)));
      return nullptr;
    }
  }
  for (StringRef path : templates)
    if (failed(addTemplates(*extended, path, context)))
      return nullptr;
  return extended;
}
