/* Calls a model, and again after loading each file of weights that the command line names. */

#include "softmax.h"

#include <stdio.h>

static void run(void) {
  _Alignas(64) static char workspace[1 << 16];
  float x[5] = {0}, y[5] = {0};
  int64_t shape[] = {1, 5};
  GkBuffer input = {x, shape}, output = {y, shape};
  GkSizeError error;
  int status = softmax_run(NULL, &input, &output, workspace, &error);
  if (status == GK_OK)
    printf("run 0: %.4f\n", y[0]);
  else
    printf("run %d: %s\n", status, error.message);
}

int main(int argc, char **argv) {
  run();
  for (int i = 1; i < argc; ++i) {
    GkSizeError error = {"", {0, 0}};
    int status = softmax_load_weights(argv[i], &error);
    printf("load %d: %s\n", status, error.message);
    run();
  }
  return 0;
}
