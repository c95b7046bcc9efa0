// The loops that look for an index out of range.

#ifndef GK_LIB_CODEGEN_ENTRY_INDEXSEARCH_H
#define GK_LIB_CODEGEN_ENTRY_INDEXSEARCH_H

#include "Codegen/Emit/Code.h"

namespace gk {

struct BadIndex {
  /// 0 or 1.
  Int isFound;
  Int index, size;
};

/// The first of the indices at `data` that breaks the rule of `op`.
BadIndex searchIndices(Code &code, CheckIndexOp op, SizeAnalysis &sizes, mlir::Value data);

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_INDEXSEARCH_H
