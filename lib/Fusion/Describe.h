// The words in which remarks, reports and run-time errors name ops.

#ifndef GK_LIB_FUSION_DESCRIBE_H
#define GK_LIB_FUSION_DESCRIBE_H

#include "Dialect/Origin.h"
#include "gk/Dialect/Ops.h"

namespace gk {

/// On a kernel: a sentence for each operand that another kernel makes, on why the two are not one.
constexpr llvm::StringLiteral boundariesAttr = "gk.boundaries";

/// The source ops of a kernel, each once.
llvm::SmallVector<std::string> describeSourceOps(KernelOp kernel);

/// A remark for the kernel, and one for each value that it reads from another.
void emitRemarks(KernelOp kernel);

} // namespace gk

#endif // GK_LIB_FUSION_DESCRIBE_H
