/* Calls the two models of compile.test. */

#include "check.h"
#include "softmax.h"
#include "step.h"

#include <math.h>

enum { columns = 5 };
static const float bias[columns] = {0, 1, -1, 2, 0.5f};

static int launches;

/* A pool that takes the halves in reverse. */
static void halves(void *pool, GkTask task, void *closure, int64_t count, int64_t maxThreads) {
  CHECK(pool == &launches && maxThreads >= 2);
  ++launches;
  task(closure, count / 2, count);
  task(closure, 0, count / 2);
}

static void checkSoftmax(const GkContext *context, int64_t rows) {
  float *x = calloc(rows * columns + 1, sizeof(float)),
        *y = calloc(rows * columns + 1, sizeof(float));
  for (int64_t i = 0; i < rows * columns; ++i)
    x[i] = (float)(i % 13) / 4;
  int64_t xShape[] = {rows, columns}, yShape[2], bytes;
  GkBuffer input = {x, xShape}, output = {y, yShape};
  CHECK(softmax_shapes(&input, &output, &bytes, NULL) == GK_OK);
  CHECK(yShape[0] == rows && yShape[1] == columns);
  void *workspace = aligned_alloc(GK_WORKSPACE_ALIGNMENT, (bytes / 64 + 1) * 64);
  CHECK(softmax_run(context, &input, &output, workspace, NULL) == GK_OK);
  for (int64_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (int i = 0; i < columns; ++i)
      sum += exp((double)x[row * columns + i] + bias[i]);
    for (int i = 0; i < columns; ++i)
      CHECK(fabs(y[row * columns + i] - exp((double)x[row * columns + i] + bias[i]) / sum) < 1e-6);
  }
  free(workspace);
  free(x);
  free(y);
}

static void report(int32_t status, const GkSizeError *error) {
  CHECK(status != GK_OK);
  printf("status %d: %s: %d and %d\n", status, error->message, (int)error->sizes[0],
         (int)error->sizes[1]);
}

static void checkErrors(void) {
  _Alignas(64) static char workspace[1 << 16];
  float x[10] = {0}, y[10];
  int64_t right[] = {2, columns}, wide[] = {2, 6}, tall[] = {3, columns},
          negative[] = {-1, columns};
  GkBuffer input = {x, right}, output = {y, right};
  GkSizeError error;
  report(softmax_run(NULL, &(GkBuffer){x, wide}, &output, workspace, &error), &error);
  report(softmax_run(NULL, &input, &(GkBuffer){y, tall}, workspace, &error), &error);
  report(softmax_run(NULL, &(GkBuffer){x, negative}, &output, workspace, &error), &error);
  report(softmax_run(NULL, &(GkBuffer){NULL, right}, &output, workspace, &error), &error);
  report(softmax_run(NULL, &input, &(GkBuffer){y, NULL}, workspace, &error), &error);
  report(softmax_run(NULL, NULL, &output, workspace, &error), &error);
  report(softmax_run(NULL, &input, &output, NULL, &error), &error);
  report(softmax_run(NULL, &input, &output, workspace + 4, &error), &error);
  report(softmax_shapes(&input, &output, NULL, &error), &error);
  report(softmax_run(NULL, &input, &input, workspace, &error), &error);
  report(softmax_run(NULL, &(GkBuffer){workspace + 36, right}, &output, workspace, &error), &error);
  float both[20] = {0};
  GkBuffer front = {both, right};
  report(softmax_run(NULL, &front, &(GkBuffer){both + 9, right}, workspace, &error), &error);
  CHECK(softmax_run(NULL, &front, &(GkBuffer){both + 10, right}, workspace, &error) == GK_OK);
  CHECK(softmax_run(NULL, NULL, NULL, NULL, NULL) == GK_ARGUMENT_ERROR);

  int32_t w[] = {5, 7}, g[] = {1, 2, 3};
  int64_t two = 2, three = 3;
  report(step_run(NULL, (GkBuffer[]){{w, &two}, {g, &three}}, NULL, workspace, &error), &error);
  report(step_run(NULL, (GkBuffer[]){{g + 1, &two}, {g, &two}}, NULL, workspace, &error), &error);
  CHECK(w[0] == 5 && w[1] == 7);
  CHECK(step_run(NULL, (GkBuffer[]){{w, &two}, {g, &two}}, NULL, workspace, &error) == GK_OK);
  CHECK(w[0] == 4 && w[1] == 5);
}

int main(void) {
  CHECK(softmax_num_inputs == 1 && step_num_inputs == 2 && step_num_outputs == 1);
  checkSoftmax(NULL, 0);
  checkSoftmax(NULL, 37);
  checkSoftmax(&(GkContext){.parallelFor = halves, .pool = &launches}, 100000);
  CHECK(launches > 0);
#ifdef _OPENMP
  checkSoftmax(&(GkContext){.parallelFor = gkOpenMPFor}, 100000);
#endif
  checkErrors();
  return 0;
}
