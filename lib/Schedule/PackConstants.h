// Gives constant factors of contractions the layout that their schedules read.

#ifndef GK_LIB_SCHEDULE_PACKCONSTANTS_H
#define GK_LIB_SCHEDULE_PACKCONSTANTS_H

#include "Nest/Machine.h"

#include "mlir/IR/BuiltinOps.h"

namespace gk {

/// Replaces each kernel operand that a schedule reads as packed panels with a `gk.unpack` of a
/// packed constant. With `releasesWeights`, a resource is freed once the module no longer uses it.
mlir::LogicalResult packConstants(mlir::ModuleOp module, const Machine &machine,
                                  bool releasesWeights);

} // namespace gk

#endif // GK_LIB_SCHEDULE_PACKCONSTANTS_H
