// Loads a shared library of expanders.

#include "gk/Expand/Plugin.h"

#include "llvm/Support/DynamicLibrary.h"

llvm::Error gk::addPlugin(ExpanderRegistry &registry, llvm::StringRef path) {
  // The loader would search the system's folders for a bare name.
  std::string file = (path.contains('/') ? "" : "./") + path.str(), reason;
  auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(file.c_str(), &reason);
  if (!library.isValid())
    return llvm::createStringError(path + ": cannot load the plugin: " + reason);
  void *entry = library.getAddressOfSymbol("gkAddExpanders");
  if (!entry)
    return llvm::createStringError(path + ": the plugin does not define gkAddExpanders");
  reinterpret_cast<decltype(&gkAddExpanders)>(entry)(registry);
  if (!registry.getError().empty())
    return llvm::createStringError(path + ": " + registry.getError());
  return llvm::Error::success();
}
