// All that the compiler makes of a function. It can be loaded into this process, or saved.

#ifndef GK_LIB_RUNTIME_COMPILEDMODEL_H
#define GK_LIB_RUNTIME_COMPILEDMODEL_H

#include "Processor.h"
#include "gk/Runtime/KernelReport.h"
#include "gk/Runtime/Signature.h"

namespace gk {

/// Machine code and its read-only data, which run at the start of any page once `pointers` are set.
struct CodeImage {
  /// Eight bytes at `offset` that get an address: that of `symbol`, or with none the image's own,
  /// plus `addend`.
  struct Pointer {
    uint64_t offset = 0;
    std::string symbol;
    int64_t addend = 0;
  };

  std::string bytes;
  std::vector<Pointer> pointers;
  /// Where the two functions of gk/Runtime/ABI.h start.
  uint64_t shapes = 0, run = 0;
};

struct CompiledModel {
  Signature signature;
  std::vector<KernelReport> kernels;
  /// Whether it needs `GkContext::allocator`.
  bool allocates = false;
  Processor processor;
  CodeImage code;
  /// The data for `GkContext::constants`, and what keeps it alive, unless an MLIR context does.
  std::vector<std::span<const char>> constants;
  std::shared_ptr<const void> storage;
};

} // namespace gk

#endif // GK_LIB_RUNTIME_COMPILEDMODEL_H
