// How far a result may be from its reference.

#ifndef GK_RUNTIME_TOLERANCES_H
#define GK_RUNTIME_TOLERANCES_H

#include <optional>

namespace gk {

/// gk-run's `--rtol` and `--atol`. One that is left out follows from the graph.
struct Tolerances {
  std::optional<double> relative, absolute;
};

} // namespace gk

#endif // GK_RUNTIME_TOLERANCES_H
