/* Runs a network of one image on x.raw, whose sizes are the arguments, and writes y.raw. */

#include "network.h"

#include <stdio.h>
#include <stdlib.h>

enum { rank = 4 };

static size_t countElements(const int64_t *shape) {
  return shape[0] * shape[1] * shape[2] * shape[3];
}

static void *allocate(size_t bytes) { return aligned_alloc(64, bytes / 64 * 64 + 64); }

int main(int argc, char **argv) {
  int64_t xShape[rank], yShape[rank], bytes;
  if (argc != rank + 1)
    return 1;
  for (int axis = 0; axis < rank; ++axis)
    xShape[axis] = atoi(argv[axis + 1]);
  GkBuffer x = {allocate(countElements(xShape) * sizeof(float)), xShape}, y = {NULL, yShape};
  if (fread(x.data, sizeof(float), countElements(xShape), fopen("x.raw", "rb")) == 0 ||
      network_shapes(&x, &y, &bytes, NULL) != GK_OK)
    return 1;
  y.data = allocate(countElements(yShape) * sizeof(float));
  return network_run(NULL, &x, &y, allocate(bytes), NULL) != GK_OK ||
         fwrite(y.data, sizeof(float), countElements(yShape), fopen("y.raw", "wb")) == 0;
}
