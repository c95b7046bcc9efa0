// Some dynamic sizes call for another schedule altogether. A nest then has several versions, of
// which a call runs one.

#ifndef GK_LIB_SCHEDULE_VERSIONS_H
#define GK_LIB_SCHEDULE_VERSIONS_H

#include "Scheduler.h"

namespace gk {

/// `#gk.versions`, without the conditions and versions that static sizes settle. If they settle
/// all, it is the one schedule that remains. A version's schedule may be null only if its
/// conditions drop axes, or choosing would never end.
mlir::Attribute chooseVersions(const Quantities &quantities, const Versions &versions,
                               mlir::Attribute otherwise, Scheduler &scheduler);

/// As `Scheduler::apply`. A version's temporaries take room only in the calls that run it.
mlir::Attribute applyVersions(const Nest &nest, const Quantities &quantities, VersionsAttr schedule,
                              Scheduler &scheduler);

/// The condition that the quantity is 1.
inline SizeCondition isOne(llvm::StringRef quantity) { return {quantity.str(), {{1, 1}}}; }

/// The nest for calls in which `axes` have one point.
Nest dropAxes(Nest nest, AxisSet axes, const SizeAnalysis &sizes);

} // namespace gk

#endif // GK_LIB_SCHEDULE_VERSIONS_H
