/* Holds any way of calling late.mlir's `countdown` to the rules for allocators. */

#ifndef GK_TEST_COUNTDOWN_H
#define GK_TEST_COUNTDOWN_H

#include "check.h"

typedef struct {
  int requests, blocks;
  /* The first request that it refuses, or -1. */
  int refused;
} Heap;

static void *allocate(void *state, int64_t bytes) {
  Heap *heap = state;
  CHECK(bytes > 0 && bytes % GK_WORKSPACE_ALIGNMENT == 0);
  if (heap->requests++ == heap->refused)
    return NULL;
  ++heap->blocks;
  return aligned_alloc(GK_WORKSPACE_ALIGNMENT, bytes);
}

static void release(void *state, void *data) {
  CHECK(data && ((Heap *)state)->blocks-- > 0);
  free(data);
}

typedef struct {
  int32_t status;
  int64_t *list, length, twice;
} Countdown;

static void checkList(Countdown result, int64_t start) {
  CHECK(result.status == GK_OK && result.length == start && result.twice == 2 * start);
  for (int64_t i = 0; i < start; ++i)
    CHECK(result.list[i] == start - i);
}

static void checkCountdown(Countdown (*call)(int64_t start, const GkAllocator *)) {
  for (int64_t start = 0; start < 20; ++start) {
    Countdown result = call(start, NULL);
    checkList(result, start);
    free(result.list);
  }

  Heap heap = {0, 0, -1};
  GkAllocator allocator = {allocate, release, &heap};
  Countdown result = call(5000, &allocator);
  checkList(result, 5000);
  release(&heap, result.list);
  /* The list's memory doubles. */
  int requests = heap.requests;
  CHECK(heap.blocks == 0 && requests > 1 && requests < 16);

  for (int refused = 0; refused < requests; ++refused) {
    heap = (Heap){0, 0, refused};
    CHECK(call(5000, &allocator).status == GK_MEMORY_ERROR && heap.blocks == 0);
  }
  heap = (Heap){0, 0, -1};
  CHECK(call(5001, &allocator).status == GK_INDEX_ERROR && heap.requests > 0 && heap.blocks == 0);
  CHECK(call(1, &(GkAllocator){allocate, NULL, &heap}).status == GK_ARGUMENT_ERROR);
}

#endif
