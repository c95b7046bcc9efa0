// Nests that can run tile by tile, so that only a tile of each link between them exists at a time.

#ifndef GK_LIB_NEST_CHAIN_H
#define GK_LIB_NEST_CHAIN_H

#include "Nest.h"

namespace gk {

struct Chain {
  explicit Chain(const KernelPlan &plan);

  /// The outer axes of every link, which all the nests walk alike. There may be none.
  Extents shared;
  /// Those of the plan, with the shared axes first.
  std::vector<Nest> nests;
};

} // namespace gk

#endif // GK_LIB_NEST_CHAIN_H
