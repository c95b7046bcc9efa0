// Links object files into an image that the runtime can load anywhere.

#ifndef GK_LIB_ENGINE_LINK_H
#define GK_LIB_ENGINE_LINK_H

#include "Runtime/CompiledModel.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

namespace gk {

/// The objects hold position-independent code and no variables. `shapes` and `run` are the names of
/// the entry points.
llvm::Expected<CodeImage> linkImage(llvm::ArrayRef<llvm::SmallString<0>> objects,
                                    llvm::StringRef shapes, llvm::StringRef run);

} // namespace gk

#endif // GK_LIB_ENGINE_LINK_H
