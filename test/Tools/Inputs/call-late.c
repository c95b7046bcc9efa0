/* Calls the two models of late-sizes.test. */

#include "list.h"
#include "ramp.h"

#include "countdown.h"

_Alignas(GK_WORKSPACE_ALIGNMENT) static char workspace[1 << 12];

static Countdown call(int64_t start, const GkAllocator *allocator) {
  Countdown result = {0};
  int64_t one = 1, bytes;
  GkBuffer input = {&start, &one};
  GkBuffer outputs[] = {{&result.list, &result.length}, {&result.twice, &one}};
  CHECK(list_shapes(&input, outputs, &bytes, NULL) == GK_OK);
  CHECK(result.length == GK_LATE_SIZE && bytes <= (int64_t)sizeof workspace);
  GkContext context = {0};
  if (allocator)
    context.allocator = *allocator;
  result.status = list_run(allocator ? &context : NULL, &input, outputs, workspace, NULL);
  return result;
}

static void checkRamp(void) {
  float length = 3.5f;
  int64_t one = 1, size, bytes, ramp[3];
  GkBuffer inputs[] = {{NULL, NULL}, {NULL, &one}}, output = {ramp, &size};
  GkSizeError error;
  CHECK(ramp_shapes(inputs, &output, &bytes, &error) == GK_ARGUMENT_ERROR);
  puts(error.message);
  inputs[0].data = &length;
  CHECK(ramp_shapes(inputs, &output, &bytes, NULL) == GK_OK && size == 3);

  /* It does not look at the allocator. */
  Heap heap = {0, 0, -1};
  inputs[1].data = &one;
  GkContext context = {.allocator = {allocate, NULL, &heap}};
  CHECK(ramp_run(&context, inputs, &output, workspace, NULL) == GK_OK);
  CHECK(ramp[2] == 2 && heap.requests == 0);
}

int main(void) {
  checkCountdown(call);
  checkRamp();
  return 0;
}
