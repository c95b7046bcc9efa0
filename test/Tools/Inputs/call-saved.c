/* Runs the model of saved.test, and saves a copy of it. */

#include "check.h"

#include <gk/C/GraphKernel.h>
#include <stdio.h>

static void report(GkError *error) {
  CHECK(error != NULL);
  puts(gkErrorMessage(error));
  gkFreeError(error);
}

int main(int argc, char **argv) {
  GkModel *model = NULL;
  CHECK(argc == 2 && !gkLoadModel(argv[1], (const char *[]){"threads=2", NULL}, &model));
  static float x[2][300] = {{0}, {1000}};
  static float y[2][300];
  int64_t shape[] = {2, 300};
  DLTensor input = {
      .data = x, .device = {kDLCPU, 0}, .ndim = 2, .dtype = {kDLFloat, 32, 1}, .shape = shape};
  DLTensor output = input;
  output.data = y;
  CHECK(!gkRun(model, &input, 1, &output, 1));
  /* The first row is even, and the second is far from its largest at column 0. */
  printf("%.2f %.2f\n", 300 * y[0][0], 300 * y[1][0]);
  shape[1] = 299;
  report(gkRun(model, &input, 1, &output, 1));
  CHECK(!gkSaveModel(model, "copy.gkm"));
  gkFreeModel(model);
  report(gkLoadModel(argv[1], (const char *[]){"cpu=haswell", NULL}, &model));
  return model != NULL;
}
