// A C program that calls a compiled model, and needs nothing of GraphKernel to run.

#include "model.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  float scores[] = {1, 2, 3, 5, 5, 5}, chances[6];
  int64_t inputShape[] = {2, 3}, outputShape[2], bytes;
  GkBuffer input = {scores, inputShape}, output = {chances, outputShape};
  GkSizeError error;
  if (model_shapes(&input, &output, &bytes, &error) != GK_OK) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }

  size_t blocks = (size_t)bytes / GK_WORKSPACE_ALIGNMENT + 1;
  void *workspace = aligned_alloc(GK_WORKSPACE_ALIGNMENT, blocks * GK_WORKSPACE_ALIGNMENT);
  int status = model_run(NULL, &input, &output, workspace, &error);
  free(workspace);
  if (status != GK_OK) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  for (int i = 0; i < 6; ++i)
    printf("%.2f ", chances[i]);
  putchar('\n');
}
