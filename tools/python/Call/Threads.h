// The package's side of gk/Runtime/Threads.h.

#ifndef GK_TOOLS_PYTHON_CALL_THREADS_H
#define GK_TOOLS_PYTHON_CALL_THREADS_H

namespace gk::python {

/// From now on, kernels run on the threads of PyTorch, whose library `dlopen` gave.
void useTorchThreads(void *library);

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_CALL_THREADS_H
