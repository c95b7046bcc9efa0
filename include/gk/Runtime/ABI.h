/* The C interface of compiled code, the same for saved models and for object files.
 *
 * A function NAME lowers to NAME_shapes and NAME_run. The caller owns every buffer: generated
 * code never aborts, and keeps nothing of a call, so many threads may call it at once. It allocates
 * only if the size of a tensor is *late*: computed by a kernel, or changed by a branch or a loop.
 */

#ifndef GK_RUNTIME_ABI_H
#define GK_RUNTIME_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A dense row-major tensor. Its rank and element type are those of the function's signature. */
typedef struct GkBuffer {
  void *data;
  int64_t *shape;
} GkBuffer;

/* The check that failed: static text that names the place, the op and the rule, and the two sizes,
 * or the index and the size, that break the rule. Print it as "MESSAGE: SIZES[0] and SIZES[1]". */
typedef struct GkSizeError {
  const char *message;
  int64_t sizes[2];
} GkSizeError;

/* Does the units of work [begin, end). Results do not depend on how the units are divided. */
typedef void (*GkTask)(void *closure, int64_t begin, int64_t end);

/* Runs `task` on disjoint ranges that cover [0, count), and returns when all are done. The work
 * is too small to gain from more than `maxThreads` threads, which is at least 2. */
typedef void (*GkParallelFor)(void *pool, GkTask task, void *closure, int64_t count,
                              int64_t maxThreads);

/* Called only on the thread that makes the call. `allocate` gives memory at a multiple of
 * GK_WORKSPACE_ALIGNMENT, or null if it has none. `bytes` is a positive multiple of that too. */
typedef struct GkAllocator {
  void *(*allocate)(void *state, int64_t bytes);
  void (*release)(void *state, void *data);
  void *state;
} GkAllocator;

typedef struct GkContext {
  GkParallelFor parallelFor; /* Null keeps all work on the calling thread. */
  void *pool;
  const void *const *constants; /* The data of the function's large constants, in order. */
  GkAllocator allocator;        /* Only a function with late sizes reads this. */
} GkContext;

/* Only the messages of GK_SIZE_ERROR and GK_INDEX_ERROR have sizes. GK_CPU_ERROR, for a processor
 * that lacks the code's instructions, comes only from the output of gk-compile. GK_VALUE_ERROR is
 * for an element that an op has no result for, such as an integer divisor of 0. */
enum {
  GK_OK = 0,
  GK_SIZE_ERROR = 1,
  GK_ARGUMENT_ERROR = 2,
  GK_INDEX_ERROR = 3,
  GK_CPU_ERROR = 4,
  GK_VALUE_ERROR = 5,
  GK_WEIGHTS_ERROR = 6, /* A compiled model lacks its file of weights. */
  GK_MEMORY_ERROR = 7,  /* The allocator has refused `sizes[0]` bytes. */
  GK_LATE_SIZE = -1,
  GK_WORKSPACE_ALIGNMENT = 64
};

/* Writes the shape of each output and the bytes of workspace that a call needs. It reads only the
 * inputs' shapes, and the data of inputs that hold sizes or conditions. A late size is
 * GK_LATE_SIZE. */
typedef int32_t (*GkShapesFunction)(const GkBuffer *inputs, GkBuffer *outputs,
                                    int64_t *workspaceBytes, GkSizeError *error);

/* Computes the outputs, which overlap neither each other nor an input. A result that overwrites an
 * argument goes to that input's data, and its entry in `outputs` is not used. A call that fails
 * changes no input. It may have written parts of outputs, unless NAME_shapes fails too.
 *
 * For an output with a late size, `data` points to a `void *`. A call that succeeds writes the
 * output's shape, and sets that pointer to the elements, which the caller releases as the allocator
 * does. It may be null if there are none. A call releases all else that it has allocated. */
typedef int32_t (*GkRunFunction)(const GkContext *context, const GkBuffer *inputs,
                                 const GkBuffer *outputs, void *workspace, GkSizeError *error);

#ifdef __cplusplus
}
#endif

#endif /* GK_RUNTIME_ABI_H */
