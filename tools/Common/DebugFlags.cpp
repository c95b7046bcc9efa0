// A release build of LLVM has the machinery for logging, and lacks only the flags.

#include "Common/DebugFlags.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Debug.h"

namespace cl = llvm::cl;

void gk::tool::registerDebugFlags() {
#ifndef NDEBUG
  if (cl::getRegisteredOptions().contains("debug-only"))
    return;
  static cl::opt<bool, true> all("debug", cl::desc("Log every stage's decisions"),
                                 cl::location(llvm::DebugFlag), cl::Hidden);
  static cl::list<std::string> only(
      "debug-only", cl::desc("Log the decisions of these passes, such as gk-fuse,gk-schedule"),
      cl::value_desc("NAMES"), cl::CommaSeparated, cl::Hidden);
  only.setCallback([](const std::string &) {
    auto names = llvm::map_to_vector(only, [](const std::string &name) { return name.c_str(); });
    llvm::setCurrentDebugTypes(names.data(), names.size());
    llvm::DebugFlag = true;
  });
#endif
}
