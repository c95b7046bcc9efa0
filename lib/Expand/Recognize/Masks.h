// What can be told of an attention mask before it is computed.

#ifndef GK_LIB_EXPAND_RECOGNIZE_MASKS_H
#define GK_LIB_EXPAND_RECOGNIZE_MASKS_H

#include "Terms.h"

namespace gk::recognition {

/// The two values of a mask that has one on and below the diagonal of its last two axes, and one
/// above it.
struct Triangle {
  double below, above;
};
std::optional<Triangle> findTriangle(Knowledge &knowledge, mlir::Value mask);

/// False if only an overflow could make an element infinite.
bool mayBeInfinite(Knowledge &knowledge, mlir::Value mask);

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_MASKS_H
