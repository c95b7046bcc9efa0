// A graph that is made legal for a target, as functions that Python can call.

#ifndef GK_TOOLS_PYTHON_LEGAL_H
#define GK_TOOLS_PYTHON_LEGAL_H

#include "Binding.h"
#include "capi/Source.h"

namespace gk::python {

/// Calls `read` without the GIL. Gives a handle and the report, or an error's message and the
/// report if some op stays illegal.
Object legalize(llvm::function_ref<capi::Source()> read);

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_LEGAL_H
