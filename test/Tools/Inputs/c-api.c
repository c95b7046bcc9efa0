/* Uses the C API from C. Its argument is models.mlir, and late.mlir is in the current folder. */

#include "gk/C/GraphKernel.h"

#include "check.h"
#include "countdown.h"

#include <pthread.h>
#include <string.h>

static const DLDataType f32 = {kDLFloat, 32, 1}, i32 = {kDLInt, 32, 1};

static DLTensor tensor(void *data, DLDataType type, int rank, int64_t *shape) {
  return (DLTensor){data, {kDLCPU, 0}, rank, type, shape, NULL, 0};
}

static void succeed(GkError *error) {
  if (error)
    fprintf(stderr, "%s\n", gkErrorMessage(error));
  CHECK(!error);
}

static void report(GkError *error) {
  CHECK(error);
  puts(gkErrorMessage(error));
  gkFreeError(error);
}

/* The inputs cancel the model's bias, so that every weight is a fifth. */
static void runSoftmax(const GkModel *model, int64_t rows) {
  static const float row[] = {0, -1, 1, -2, -0.5f};
  float *x = calloc(rows + 1, sizeof row), *y = calloc(rows + 1, sizeof row);
  for (int64_t i = 0; i < rows * 5; ++i)
    x[i] = row[i % 5];
  int64_t xShape[] = {rows, 5}, yShape[2];
  DLTensor input = tensor(x, f32, 2, xShape), output = {.data = y, .shape = yShape};
  succeed(gkInferOutputs(model, &input, 1, &output, 1));
  CHECK(output.ndim == 2 && yShape[0] == rows && yShape[1] == 5);
  succeed(gkRun(model, &input, 1, &output, 1));
  for (int64_t i = 0; i < rows * 5; ++i)
    CHECK(y[i] > 0.199999f && y[i] < 0.200001f);
  free(x);
  free(y);
}

static void *runMany(void *model) {
  for (int64_t rows = 0; rows < 300; ++rows)
    runSoftmax(model, rows);
  return NULL;
}

static void countingFor(void *pool, GkTask task, void *closure, int64_t count, int64_t maxThreads) {
  ++*(int *)pool;
  task(closure, 0, count);
}

static void checkBadTensors(const GkModel *model) {
  float x[20] = {0}, y[20];
  int64_t shape[] = {2, 5}, tall[] = {3, 5}, transposed[] = {1, 2};
  const DLTensor input = tensor(x, f32, 2, shape), output = tensor(y, f32, 2, shape);
  DLTensor bad[] = {input, input, input, input, input};
  bad[0].dtype = i32;
  bad[1].ndim = 1;
  bad[2].strides = transposed;
  bad[3].device.device_type = kDLCUDA;
  bad[4].data = NULL;
  for (size_t i = 0; i < sizeof bad / sizeof *bad; ++i)
    report(gkRun(model, &bad[i], 1, &output, 1));
  DLTensor wrongShape = tensor(y, f32, 2, tall), overlapping = tensor(x + 9, f32, 2, shape);
  report(gkRun(model, &input, 1, &wrongShape, 1));
  report(gkRun(model, &input, 1, &overlapping, 1));
  report(gkRun(model, &input, 0, &output, 1));
  report(gkRun(model, &input, 1, NULL, 1));
  report(gkRun(NULL, &input, 1, &output, 1));
}

static void checkSoftmax(const char *path) {
  GkModel *model;
  succeed(gkCompileFile(path, (const char *[]){"entry=softmax", "threads=2", NULL}, &model));
  const GkParameter *x = gkGetInput(model, 0);
  CHECK(gkCountInputs(model) == 1 && gkCountOutputs(model) == 1 && !gkGetOutput(model, 1));
  CHECK(strcmp(x->name, "x") == 0 && x->ndim == 2 && x->shape[0] == -1 && x->shape[1] == 5);
  CHECK(x->dtype.code == kDLFloat && x->dtype.bits == 32 &&
        gkGetOutput(model, 0)->overwrites == -1);
  checkBadTensors(model);
  runSoftmax(model, 100000);

  pthread_t threads[4];
  for (int i = 0; i < 4; ++i)
    CHECK(pthread_create(&threads[i], NULL, runMany, model) == 0);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);

  int launches = 0;
  gkSetParallelFor(model, countingFor, &launches);
  runSoftmax(model, 100000);
  CHECK(launches > 0);
  gkFreeModel(model);
}

static void checkInPlace(void) {
  /* The text ends before the last character. */
  const char text[] = "!t = tensor<?xi32>\n"
                      "func.func @step(%w: !t, %g: !t) -> (!t {gk.overwrites = 0}) {\n"
                      "  %new = gk.sub %w, %g : !t\n"
                      "  return %new : !t\n"
                      "}?";
  GkModel *model;
  succeed(gkCompileMemory(text, strlen(text) - 1, "step.mlir", NULL, &model));
  CHECK(gkGetOutput(model, 0)->overwrites == 0);
  int32_t w[] = {5, 7}, g[] = {0, 1, 2};
  int64_t two = 2, three = 3, one = 1;
  DLTensor inputs[] = {tensor(w, i32, 1, &two), tensor(g, i32, 1, &three)}, unused = {0};
  report(gkRun(model, inputs, 2, &unused, 1));
  inputs[1].shape = &two;
  inputs[1].strides = &one;
  inputs[1].byte_offset = sizeof *g;
  succeed(gkRun(model, inputs, 2, &unused, 1));
  CHECK(w[0] == 4 && w[1] == 5);
  inputs[0].data = g;
  report(gkRun(model, inputs, 2, &unused, 1));
  inputs[0].shape = inputs[1].shape = &one;
  succeed(gkRun(model, inputs, 2, &unused, 1));
  gkFreeModel(model);

  report(gkCompileMemory(text, strlen(text), "step.mlir", NULL, &model));
  CHECK(!model);
}

static void show(const GkModel *model, const char *what) {
  char *text;
  succeed(gkDescribeModel(model, what, &text));
  printf("%s:\n%s", what, text);
  free(text);
}

static void checkDescriptions(const char *path) {
  GkModel *model;
  succeed(gkCompileFile(path, (const char *[]){"entry=softmax", NULL}, &model));
  const char *stages[] = {"source", "expanded", "fused", "dot", "llvm", "asm", "explain"};
  for (size_t i = 0; i < sizeof stages / sizeof *stages; ++i)
    show(model, stages[i]);
  runSoftmax(model, 3);

  char *text = "";
  report(gkDescribeModel(model, "parsed", &text));
  CHECK(!text);
  report(gkDescribeModel(model, NULL, &text));
  report(gkDescribeModel(NULL, "source", &text));
  gkFreeModel(model);
}

static void checkFixedSizes(const char *path) {
  /* y = Relu(x), where x has the shape (n). */
  const char onnx[] = "\x08\x08\x42\x02\x10\x0d\x3a\x25"
                      "\x0a\x0c\x0a\x01x\x12\x01y\x22\x04Relu"
                      "\x5a\x10\x0a\x01x\x12\x0b\x0a\x09\x08\x01\x12\x05\x0a\x03\x12\x01n"
                      "\x62\x03\x0a\x01y";
  const size_t size = sizeof onnx - 1;
  GkModel *model;
  succeed(gkCompileMemory(onnx, size, "relu.onnx", NULL, &model));
  CHECK(gkGetOutput(model, 0)->shape[0] == -1);
  gkFreeModel(model);
  succeed(gkCompileMemory(onnx, size, "relu.onnx", (const char *[]){"dim=n=7", NULL}, &model));
  CHECK(gkGetInput(model, 0)->shape[0] == 7 && gkGetOutput(model, 0)->shape[0] == 7);
  gkFreeModel(model);
  report(gkCompileMemory(onnx, size, "relu.onnx", (const char *[]){"dim=m=7", NULL}, &model));
  report(gkCompileFile(path, (const char *[]){"dim=n=7", NULL}, &model));
}

/* With `keeping`, every byte becomes 0 and the file keeps its size. */
static void destroy(const char *path, int keeping) {
  FILE *file = fopen(path, keeping ? "r+b" : "wb");
  CHECK(file && fseek(file, 0, SEEK_END) == 0);
  long size = ftell(file);
  rewind(file);
  while (size-- > 0)
    fputc(0, file);
  CHECK(fclose(file) == 0);
}

/* weights.mlirbc holds the numbers from 0 up, and negates them by a template. */
static void checkOutlivesFiles(void) {
  enum { count = 20000 };
  GkModel *model;
  const char *options[] = {"library=negate.mlir", "no-optimize=1", NULL};
  succeed(gkCompileFile("weights.mlirbc", options, &model));
  for (int keeping = 1; keeping >= 0; --keeping) {
    destroy("weights.mlirbc", keeping);
    destroy("negate.mlir", keeping);
    static int32_t y[count];
    int64_t size = count;
    DLTensor output = tensor(y, i32, 1, &size);
    succeed(gkRun(model, NULL, 0, &output, 1));
    for (int i = 0; i < count; ++i)
      CHECK(y[i] == -i);
    char *text;
    succeed(gkDescribeModel(model, "fused", &text));
    CHECK(strstr(text, "gk.neg"));
    free(text);
  }
  gkFreeModel(model);
}

/* The status of a call that looks `index` up in three elements, and divides by what it finds. */
static int32_t lookUpAndDivide(const GkModel *model, int32_t index, int64_t count) {
  int32_t table[] = {4, 0, 2}, indices[] = {index, index}, quotient = 0;
  int64_t three = 3, one = 1;
  DLTensor inputs[] = {tensor(table, i32, 1, &three), tensor(indices, i32, 1, &count)};
  DLTensor output = tensor(&quotient, i32, 1, &one);
  GkError *error = gkRun(model, inputs, 2, &output, 1);
  int32_t status = gkErrorStatus(error);
  gkFreeError(error);
  return status;
}

static void checkStatuses(void) {
  static const char graph[] =
      "!one = tensor<1xi32>\n"
      "func.func @main(%table: tensor<3xi32>, %indices: tensor<?xi32>) -> !one {\n"
      "  %size = gk.dim %table axis 0 : tensor<3xi32>\n"
      "  %index = gk.reshape %indices : tensor<?xi32> -> !one\n"
      "  %checked = gk.check_index %index within %size : !one\n"
      "  %found = gk.take %table, %checked axis 0 : tensor<3xi32>, !one -> !one\n"
      "  %divisor = gk.check_index %found nonzero : !one\n"
      "  %quotient = gk.div %index, %divisor : !one\n"
      "  return %quotient : !one\n"
      "}\n";
  GkModel *model = NULL;
  succeed(gkCompileMemory(graph, strlen(graph), "graph.mlir", NULL, &model));
  CHECK(lookUpAndDivide(model, 2, 1) == GK_OK);
  CHECK(lookUpAndDivide(model, 2, 2) == GK_SIZE_ERROR);
  CHECK(lookUpAndDivide(model, 3, 1) == GK_INDEX_ERROR);
  CHECK(lookUpAndDivide(model, 1, 1) == GK_VALUE_ERROR);
  CHECK(lookUpAndDivide(NULL, 2, 1) == GK_ARGUMENT_ERROR);
  gkFreeModel(model);
}

static GkModel *countdown;

static Countdown countDown(int64_t start, const GkAllocator *allocator) {
  const DLDataType i64 = {kDLInt, 64, 1};
  Countdown result = {0};
  int64_t one = 1;
  DLTensor input = tensor(&start, i64, 1, &one);
  DLTensor outputs[] = {{.data = &result.twice, .shape = &result.length},
                        {.data = &result.twice, .shape = &one}};
  succeed(gkInferOutputs(countdown, &input, 1, outputs, 2));
  CHECK(result.length == GK_LATE_SIZE);
  GkError *error = gkRun(countdown, &input, 1, outputs, 2);
  CHECK(error && strstr(gkErrorMessage(error), "use gkRunAndAllocate"));
  gkFreeError(error);

  error = gkRunAndAllocate(countdown, &input, 1, outputs, 2, allocator);
  result.status = gkErrorStatus(error);
  result.list = outputs[0].data;
  gkFreeError(error);
  return result;
}

static void checkLateSizes(void) {
  succeed(gkCompileFile("late.mlir", (const char *[]){"entry=countdown", NULL}, &countdown));
  CHECK(gkGetOutput(countdown, 0)->isLate && !gkGetOutput(countdown, 1)->isLate);
  checkCountdown(countDown);
  gkFreeModel(countdown);
}

int main(int argc, char **argv) {
  GkModel *model;
  if (argc == 3) { /* An option that must be refused. */
    report(gkCompileFile(argv[1], (const char *[]){"entry=step", argv[2], NULL}, &model));
    return 0;
  }
  CHECK(argc == 2);
  checkSoftmax(argv[1]);
  checkInPlace();
  checkStatuses();
  checkLateSizes();
  checkOutlivesFiles();
  report(gkCompileFile("absent.json", NULL, &model));
  report(gkCompileFile(argv[1], (const char *[]){"colour=red", NULL}, &model));
  report(gkCompileFile(argv[1], (const char *[]){"threads=0", NULL}, &model));
  report(gkCompileFile(NULL, NULL, &model));
  checkDescriptions(argv[1]);
  checkFixedSizes(argv[1]);
  gkFreeModel(NULL);
  gkFreeError(NULL);
  return 0;
}
