// Makes vectors, and moves their lanes.

#ifndef GK_LIB_CODEGEN_EMIT_VECTORS_H
#define GK_LIB_CODEGEN_EMIT_VECTORS_H

#include "Flow.h"

namespace gk {

/// How memory holds an element: as a register does, but i1 as a byte.
mlir::Type getMemoryType(mlir::Type element);

int64_t countLanes(mlir::Value vector);
/// A vector of integers, or of i1 for a width of 1.
mlir::Value getTable(Flow &code, unsigned width, int64_t lanes,
                     llvm::function_ref<int64_t(int64_t)> entry);
mlir::Value getZeros(Flow &code, mlir::Type element, int64_t lanes);
/// Lane i comes from lane `source(i)` of `a` followed by `b`.
mlir::Value shuffle(Flow &code, mlir::Value a, mlir::Value b, int64_t lanes,
                    llvm::function_ref<int64_t(int64_t)> source);
/// `lanes` lanes from `start` on. The last lane repeats if there are too few.
mlir::Value extractLanes(Flow &code, mlir::Value vector, int64_t start, int64_t lanes);
mlir::Value insertLanes(Flow &code, mlir::Value vector, int64_t start, mlir::Value part);
/// Repeats a scalar or a single lane. A vector that has `lanes` lanes stays as it is.
mlir::Value splat(Flow &code, mlir::Value value, int64_t lanes);
mlir::Value getFirstLane(Flow &code, mlir::Value vector);

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_VECTORS_H
