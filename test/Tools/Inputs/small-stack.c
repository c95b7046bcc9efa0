/* Calls a model on a thread with the stack that docs/c.md states. Its pool has such threads too,
 * and uses them all whatever it is asked for. */

#define _POSIX_C_SOURCE 200809L

#include "check.h"
#include "scratch.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

enum { STACK_BYTES = 64 << 10, THREADS = 6 };

static pthread_t start(void *(*function)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_t thread;
  size_t bytes = STACK_BYTES < PTHREAD_STACK_MIN ? PTHREAD_STACK_MIN : STACK_BYTES;
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, bytes) == 0);
  /* A large frame would step over a single page. */
  CHECK(pthread_attr_setguardsize(&attributes, 4 << 20) == 0);
  CHECK(pthread_create(&thread, &attributes, function, argument) == 0);
  pthread_attr_destroy(&attributes);
  return thread;
}

typedef struct Share {
  GkTask task;
  void *closure;
  int64_t begin, end;
} Share;

static void *runShare(void *argument) {
  Share *share = argument;
  if (share->begin < share->end)
    share->task(share->closure, share->begin, share->end);
  return NULL;
}

static void useAllThreads(void *pool, GkTask task, void *closure, int64_t count, int64_t most) {
  (void)pool, (void)most;
  Share shares[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; ++i) {
    shares[i] = (Share){task, closure, count * i / THREADS, count * (i + 1) / THREADS};
    threads[i] = start(runShare, &shares[i]);
  }
  for (int i = 0; i < THREADS; ++i)
    CHECK(pthread_join(threads[i], NULL) == 0);
}

static float *makeMatrix(const int64_t *shape) {
  float *data = malloc(shape[0] * shape[1] * sizeof(float));
  for (int64_t i = 0; i < shape[0] * shape[1]; ++i)
    data[i] = (float)(i * i % 17 - 8) / 64;
  return data;
}

static void compareCalls(int64_t rows, int64_t depth, int64_t columns) {
  int64_t aShape[] = {rows, depth}, bShape[] = {depth, columns}, yShape[2], bytes;
  GkBuffer inputs[] = {{makeMatrix(aShape), aShape}, {makeMatrix(bShape), bShape}};
  GkBuffer alone = {NULL, yShape}, shared = alone;
  CHECK(scratch_shapes(inputs, &alone, &bytes, NULL) == GK_OK);
  alone.data = makeMatrix(yShape);
  shared.data = makeMatrix(yShape);
  void *workspace = aligned_alloc(GK_WORKSPACE_ALIGNMENT, (bytes + 63) / 64 * 64);
  CHECK(scratch_run(NULL, inputs, &alone, workspace, NULL) == GK_OK);
  GkContext context = {.parallelFor = useAllThreads};
  CHECK(scratch_run(&context, inputs, &shared, workspace, NULL) == GK_OK);
  CHECK(memcmp(alone.data, shared.data, rows * columns * sizeof(float)) == 0);

  float total = 0;
  for (int64_t column = 0; column < columns; ++column)
    total += ((float *)alone.data)[column];
  CHECK(total > 0.99f && total < 1.01f);
  free(workspace), free(alone.data), free(shared.data), free(inputs[0].data), free(inputs[1].data);
}

static void *callModel(void *argument) {
  compareCalls(300, 600, 1100);
  compareCalls(40, 80, 100); /* Worth fewer threads than the pool uses. */
  compareCalls(3, 2000, 200);
  return argument;
}

int main(void) { return pthread_join(start(callModel, NULL), NULL); }
