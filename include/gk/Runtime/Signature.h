// What a function takes and returns.

#ifndef GK_RUNTIME_SIGNATURE_H
#define GK_RUNTIME_SIGNATURE_H

#include "gk/Runtime/Array.h"

#include <optional>

namespace gk {

/// An input or an output.
struct Parameter {
  /// A message that names both types, unless a tensor of this type and shape fits.
  std::optional<std::string> findMismatch(DType actualType,
                                          std::span<const int64_t> actualShape) const;

  /// Its `gk.name`, or else `arg0`, `result0` and so on.
  std::string name;
  DType dtype;
  /// A dynamic size is -1.
  std::vector<int64_t> shape;
  /// For an output that is written in place, the input that receives it.
  std::optional<unsigned> overwrites;
  /// Only the signature of compiled code has these two. Whether it is an output with a late size,
  /// for which a call allocates.
  bool isLate = false;
  /// Whether it is an input whose elements give a size, a condition or a count of trips, and so may
  /// decide the sizes of the outputs and the workspace.
  bool holdsSizes = false;
};

struct Signature {
  std::string name;
  std::vector<Parameter> inputs, outputs;
};

} // namespace gk

#endif // GK_RUNTIME_SIGNATURE_H
