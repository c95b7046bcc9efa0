// Packing a constant once, here, leaves a call nothing to do but stream it.

#include "Packing.h"

#include "Dialect/Resources.h"
#include "Nest/Blocks.h"
#include "Nest/Rounding.h"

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

static ElementsAttr copyPanels(const Buffer &source, const Index &index, const Nest &nest,
                               AxisSet batch, AxisId columns, int64_t width) {
  std::vector<int64_t> matrices = listOffsets(index, nest, batch);
  std::vector<int64_t> rows = listOffsets(index, nest, nest.getReducedAxes());
  int64_t columnCount = nest.axes[columns].extent.getConstant();
  int64_t stride = index.strides[columns].getConstant();
  int64_t bytes = getElementBytes(source.element);
  int64_t size = std::ssize(matrices) * roundUp(columnCount, width) * std::ssize(rows);

  AsmResourceBlob blob = allocateBlob(size * bytes);
  char *to = blob.getMutableData().data();
  const char *from = getBytes(source.data).data() + index.offset.getConstant() * bytes;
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
  return DenseResourceElementsAttr::get(RankedTensorType::get(size, source.element), "packed",
                                        std::move(blob));
}

static int64_t countReads(const KernelPlan &plan, BufferId buffer) {
  int64_t count = 0;
  for (const Nest &nest : plan.nests)
    count += llvm::count_if(
        nest.nodes, [&](const Node &node) { return node.readsMemory() && node.buffer == buffer; });
  return count;
}

void Packer::pack(Node &load, const Nest &nest, AxisId columns, int64_t width, KernelPlan &plan) {
  Buffer &source = plan.buffers[load.buffer];
  AxisSet reduced = nest.getReducedAxes(),
          batch = load.index.getAxes() & ~reduced & ~axisBit(columns);
  std::vector<int64_t> layout{width, load.index.offset.getConstant(), std::popcount(batch)};
  for (AxisSet axes : {batch, axisBit(columns), reduced})
    for (AxisId axis : listAxes(axes))
      layout.insert(layout.end(),
                    {nest.axes[axis].extent.getConstant(), load.index.strides[axis].getConstant()});
  ElementsAttr &copy = copies[{source.data.getAsOpaquePointer(), layout}];
  if (!copy)
    copy = copyPanels(source, load.index, nest, batch, columns, width);
  source.isReplaced = countReads(plan, load.buffer) == 1;

  Extent rowCount = nest.countPoints(reduced);
  Extent matrixSize = rowCount * roundUp(nest.axes[columns].extent.getConstant(), width);
  load.buffer = plan.add({.kind = Buffer::Kind::Input,
                          .element = load.element,
                          .size = copy.getNumElements(),
                          .data = copy});
  load.index = nest.getRowMajorIndex(batch) * matrixSize + nest.getRowMajorIndex(reduced) * width;
  load.index.strides[columns] = rowCount;
}
