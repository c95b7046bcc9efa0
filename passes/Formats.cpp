// Hands the writers, which come after lib/Expand, to its profiles.

#include "Formats.h"

#include "Conversion/Tosa.h"
#include "Translate/OnnxWriter/Format.h"

using namespace gk;

static llvm::SmallVector<const Format *> getFormats() {
  return {&onnx_export::getFormat(), &getTosaFormat()};
}

llvm::Expected<Target> gk::loadTarget(llvm::StringRef nameOrPath) {
  return Target::load(nameOrPath, getFormats());
}

std::vector<std::string> gk::listLibraries(const ExpandPassOptions &options) {
  std::vector<std::string> libraries;
  // The pass reports a profile that does not load.
  if (std::optional<Target> target = llvm::expectedToOptional(loadTarget(options.target)))
    libraries = target->getProfile().libraries;
  llvm::append_range(libraries, options.libraries);
  return libraries;
}
