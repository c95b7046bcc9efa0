// Packing a constant once, here, leaves a call nothing to do but stream it.

#include "Packing.h"

#include "Codegen/Emit/Tiling.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace gk;

static ArrayRef<char> getBytes(ElementsAttr data) {
  if (auto dense = dyn_cast_if_present<DenseElementsAttr>(data))
    return dense.isSplat() ? ArrayRef<char>() : dense.getRawData();
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(data);
  return resource ? resource.getData() : ArrayRef<char>();
}

bool gk::isPackable(const Node &load, const Nest &nest, const KernelPlan &plan) {
  const Buffer &buffer = plan.buffers[load.buffer];
  AxisSet axes = load.axes | nest.getReducedAxes();
  Extent points = nest.countPoints(axes);
  // Windows of a constant would grow it many times.
  return buffer.size * getElementBytes(buffer.element) == std::ssize(getBytes(buffer.data)) &&
         buffer.data && points.isStatic() && points.getConstant() <= buffer.size.getConstant() &&
         load.index.offset.isStatic() &&
         llvm::all_of(load.index.strides, [](const Extent &stride) { return stride.isStatic(); });
}

/// The offset of each point of `axes`, in row-major order.
static std::vector<int64_t> listOffsets(const Index &index, const Nest &nest, AxisSet axes) {
  std::vector<int64_t> offsets{0};
  for (AxisId axis : listAxes(axes))
    for (int64_t outer : std::exchange(offsets, {}))
      for (int64_t position : llvm::seq(nest.axes[axis].extent.getConstant()))
        offsets.push_back(outer + position * index.strides[axis].getConstant());
  return offsets;
}

template <size_t Bytes>
static void copyStrided(char *to, const char *from, int64_t stride, int64_t count) {
  for (int64_t at = 0; at < count; ++at)
    std::memcpy(to + at * Bytes, from + at * stride * int64_t(Bytes), Bytes);
}

void gk::packConstant(Node &load, const Nest &nest, AxisId columns, int64_t width,
                      KernelPlan &plan) {
  Buffer source = plan.buffers[load.buffer];
  AxisSet reduced = nest.getReducedAxes(), batch = load.axes & ~reduced & ~axisBit(columns);
  std::vector<int64_t> matrices = listOffsets(load.index, nest, batch);
  std::vector<int64_t> rows = listOffsets(load.index, nest, reduced);
  int64_t columnCount = nest.axes[columns].extent.getConstant();
  int64_t stride = load.index.strides[columns].getConstant();
  int64_t bytes = getElementBytes(source.element);
  int64_t matrixSize = roundUp(columnCount, width) * std::ssize(rows);
  int64_t size = matrixSize * std::ssize(matrices);

  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(size * bytes, /*align=*/64, /*dataIsMutable=*/true);
  char *to = blob.getMutableData().data();
  const char *from = getBytes(source.data).data() + load.index.offset.getConstant() * bytes;
  auto *copy = std::array{copyStrided<1>, copyStrided<2>, copyStrided<4>,
                          copyStrided<8>}[llvm::Log2_64(bytes)];
  for (int64_t matrix : matrices)
    for (int64_t column = 0; column < columnCount; column += width)
      for (int64_t row : rows) {
        int64_t count = std::min(width, columnCount - column);
        copy(to, from + (matrix + row + column * stride) * bytes, stride, count);
        std::memset(to + count * bytes, 0, (width - count) * bytes);
        to += width * bytes;
      }

  auto type = RankedTensorType::get(size, source.element);
  load.buffer = plan.add({.kind = Buffer::Kind::Input,
                          .element = source.element,
                          .size = size,
                          .data = DenseResourceElementsAttr::get(type, "packed", std::move(blob))});
  load.index = nest.getRowMajorIndex(batch) * matrixSize + nest.getRowMajorIndex(reduced) * width;
  load.index.strides[columns] = std::ssize(rows);
}
