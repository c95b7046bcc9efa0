// Follows the channels of each convolution's result through the ops after it.

#ifndef GK_LIB_TRANSFORMS_LAYOUT_CHANNELS_H
#define GK_LIB_TRANSFORMS_LAYOUT_CHANNELS_H

#include "gk/Dialect/Builder.h"

namespace gk {

/// Where the channels lie among a tensor's axes.
struct ChannelAxes {
  /// What each axis is split into, so that the channels are whole axes. Mostly that is itself.
  llvm::SmallVector<Shape, 4> parts;
  /// The channels are the parts in [first, end).
  int64_t first, end;

  int64_t countParts() const;
  bool splitsAxes() const { return countParts() != std::ssize(parts); }
};

/// An op that should compute with its channels last.
struct LayoutChoice {
  mlir::Operation *op;
  /// Those of its input. Only a convolution may have none.
  std::optional<ChannelAxes> channels;
};

/// In program order. Views are not among them, since they move no data.
std::vector<LayoutChoice> chooseLayouts(mlir::Operation *function);

} // namespace gk

#endif // GK_LIB_TRANSFORMS_LAYOUT_CHANNELS_H
