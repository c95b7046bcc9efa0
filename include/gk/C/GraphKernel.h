/* GraphKernel's C API: compile a graph, and run it on DLPack tensors. Link to libGraphKernel,
 * or if you only run saved models, to libGraphKernelRuntime. That lacks gkCompileFile,
 * gkCompileMemory and gkDescribeModel.
 *
 * A function that can fail returns null on success, and otherwise an error to free. */

#ifndef GK_C_GRAPHKERNEL_H
#define GK_C_GRAPHKERNEL_H

#include "gk/Runtime/ABI.h"

#include <dlpack/dlpack.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct GkError GkError;
typedef struct GkModel GkModel;

/* Its first line names the place and the cause. It lives as long as the error. */
const char *gkErrorMessage(const GkError *error);
/* GK_SIZE_ERROR, GK_INDEX_ERROR, GK_VALUE_ERROR or GK_MEMORY_ERROR if the model's own code refused
 * a call, GK_OK for null, and GK_ARGUMENT_ERROR for all else. */
int32_t gkErrorStatus(const GkError *error);
/* Both accept null. */
void gkFreeError(GkError *error);
void gkFreeModel(GkModel *model);

/* Compiles a file that gk-run reads. On failure `*model` is null. `options` is null, or a list of
 * "KEY=VALUE" that ends in null. The keys are those of gk-run's flags: entry, target, library, dim,
 * cpu, threads, precision, weights, and with the value 0 or 1, fast-math and those that start with
 * no-. override and overwrite are gk-compile's. Code is kept in a cache on disk, unless the
 * environment has GK_CACHE_MB=0. */
GkError *gkCompileFile(const char *path, const char *const *options, GkModel **model);
/* The same for a file's contents, which are not needed afterwards. `name`, such as "graph.mlir",
 * gives the format and the place in errors. */
GkError *gkCompileMemory(const void *data, size_t size, const char *name,
                         const char *const *options, GkModel **model);

/* Writes the code and the weights into one file, which replaces any other by a rename. */
GkError *gkSaveModel(const GkModel *model, const char *path);
/* Maps such a file, which must not be written to while the model lives. It holds machine code, so
 * load only what you trust. The one option is threads. */
GkError *gkLoadModel(const char *path, const char *const *options, GkModel **model);

/* Sets `*text`, which the caller frees with free(), or on failure to null. `what` is "source", a
 * value of gk-run's --emit (expanded, fused, dot, scheduled, packed, planned, llvm or asm), or
 * "explain". A loaded model has only the last. */
GkError *gkDescribeModel(const GkModel *model, const char *what, char **text);

/* DLPack's kDLBool, which headers before version 0.8 lack. An i1 has this code and 8 bits. */
enum { GK_DL_BOOL = 6 };

/* An input or an output. It lives as long as its model. */
typedef struct GkParameter {
  const char *name;
  DLDataType dtype;
  int32_t ndim;
  const int64_t *shape; /* A dynamic size is -1. */
  int32_t overwrites;   /* The input that an output is written into, or -1. */
  int32_t isLate;       /* Whether it is an output with a size that only a run can tell. */
} GkParameter;

size_t gkCountInputs(const GkModel *model);
size_t gkCountOutputs(const GkModel *model);
/* Null past the last. */
const GkParameter *gkGetInput(const GkModel *model, size_t index);
const GkParameter *gkGetOutput(const GkModel *model, size_t index);

/* Runs kernels on the host's pool in place of the library's threads, or with null on the calling
 * thread. This and gkFreeModel must not overlap another call on the model. All else may, from any
 * threads. */
void gkSetParallelFor(GkModel *model, GkParallelFor parallelFor, void *pool);

/* Describes each output for these inputs: it sets all but `data`, and writes through `shape`,
 * which must have room for the output's sizes. A late size is GK_LATE_SIZE. */
GkError *gkInferOutputs(const GkModel *model, const DLTensor *inputs, size_t inputCount,
                        DLTensor *outputs, size_t outputCount);

/* Computes the outputs. Tensors are on the CPU, dense and row-major, and what is written overlaps
 * no other tensor. The entry of an output that is written into an input is not used. All models
 * share workspaces, which are kept until one of them is freed, so only a call that needs more than
 * earlier ones allocates. */
GkError *gkRun(const GkModel *model, const DLTensor *inputs, size_t inputCount,
               const DLTensor *outputs, size_t outputCount);

/* The same, also for a model with an output that `isLate`, which gkRun refuses. Such an output
 * needs only room for its shape. The call describes it, and gives it `data` from `allocator`, which
 * the caller releases. That may be null if the output is empty. If `allocator` is null, use free().
 */
GkError *gkRunAndAllocate(const GkModel *model, const DLTensor *inputs, size_t inputCount,
                          DLTensor *outputs, size_t outputCount, const GkAllocator *allocator);

#ifdef __cplusplus
}
#endif

#endif /* GK_C_GRAPHKERNEL_H */
