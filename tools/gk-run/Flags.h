// gk-run's own flags. Those that say how to compile are in Common/Model.cpp.

#ifndef GK_TOOLS_GKRUN_FLAGS_H
#define GK_TOOLS_GKRUN_FLAGS_H

#include "Common/Tool.h"
#include "gk/Engine/Signature.h"
#include "gk/Runtime/ABI.h"
#include "gk/Runtime/Array.h"
#include "gk/Runtime/Tolerances.h"

namespace gk::tool {
namespace flags {

extern llvm::cl::list<std::string> inputs, outputs, expectations, dims;
extern llvm::cl::opt<std::string> save;
extern llvm::cl::opt<uint64_t> seed;
extern llvm::cl::opt<int64_t> dynamicSize;
extern llvm::cl::opt<bool> check, explain, bench, json, compileOnly, interpret;

/// Refuses values out of range, and flags that exclude each other.
void validate();

/// Whether inputs that the call overwrites are needed after it.
bool keepsOriginals(const Signature &signature);

Tolerances getTolerances();
bool hasTolerances();
int getThreadCount();
Array::Placement getPlacement();

} // namespace flags

/// The two halves of a flag's NAME=VALUE.
struct Binding {
  size_t index;
  std::string value;
};

/// Finds NAME among `names`, the first of equal ones. `what` is what they are, for the error.
Binding parseBinding(const llvm::cl::Option &flag, llvm::StringRef text,
                     llvm::ArrayRef<std::string> names, llvm::StringRef what);

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_FLAGS_H
