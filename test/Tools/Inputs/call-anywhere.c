/* Prints what each function of a model says of this processor. */

#include "softmax.h"

#include <stdio.h>

int main(void) {
  _Alignas(64) static char workspace[1 << 16];
  float x[100] = {0}, y[100] = {0};
  int64_t xShape[] = {20, 5}, yShape[] = {20, 5}, bytes;
  GkBuffer input = {x, xShape}, output = {y, yShape};
  GkSizeError error = {"none", {0, 0}};
  int shapes = softmax_shapes(&input, &output, &bytes, NULL);
  int run = softmax_run(NULL, &input, &output, workspace, &error);
  printf("%d %d %.2f: %s\n", shapes, run, y[0], error.message);
  return 0;
}
