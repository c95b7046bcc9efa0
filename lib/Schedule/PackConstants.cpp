// Packing a constant once, here, leaves a call nothing to do but stream it.

#include "PackConstants.h"

#include "Analysis/FunctionSizes.h"
#include "Dialect/Resources.h"
#include "Nest/ContractionLoops.h"
#include "Schedule.h"
#include "gk/Dialect/PackingOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/DebugLog.h"
#include "llvm/Support/SaveAndRestore.h"

#define DEBUG_TYPE "gk-pack-constants"

using namespace mlir;
using namespace gk;

template <size_t Bytes>
static void copyStrided(char *to, const char *from, int64_t stride, int64_t count) {
  if (stride == 1)
    return (void)std::memcpy(to, from, count * Bytes);
  for (int64_t at = 0; at < count; ++at)
    std::memcpy(to + at * Bytes, from + at * stride * int64_t(Bytes), Bytes);
}

namespace {

/// Writes a packed copy from start to end, with a loop for each of its axes.
class PackedWriter {
public:
  PackedWriter(PackingAttr packing, int64_t bytes, char *to)
      : bytes(bytes), to(to), left(packing.getSizes()) {
    for (auto [axis, size, stride, tile] :
         llvm::enumerate(packing.getSizes(), packing.getStrides(), packing.getTiles()))
      loops.push_back({axis, llvm::divideCeilSigned(size, tile), tile, stride * tile});
    for (auto [axis, stride, tile] : llvm::enumerate(packing.getStrides(), packing.getTiles()))
      if (tile > 1)
        loops.push_back({axis, tile, 1, stride});
  }

  void write(const char *from, size_t depth = 0) {
    const auto &[axis, count, step, stride] = loops[depth];
    int64_t used = step == 1 ? std::min(left[axis], count) : count;
    if (depth + 1 == loops.size()) {
      static constexpr std::array copiers{copyStrided<1>, copyStrided<2>, copyStrided<4>,
                                          copyStrided<8>};
      copiers[llvm::Log2_64(bytes)](to, from, stride, used);
      to += used * bytes;
    } else {
      for (int64_t at = 0; at < used; ++at) {
        // A panel takes a little of each row, which the processor does not foresee.
        LLVM_PREFETCH(from + std::min(at + 16, used - 1) * stride * bytes, 0, 3);
        llvm::SaveAndRestore rest(left[axis], left[axis] - at * step);
        write(from + at * stride * bytes, depth + 1);
      }
    }
    int64_t padding = (count - used) * bytes;
    for (const Loop &inner : llvm::drop_begin(loops, depth + 1))
      padding *= inner.count;
    to = std::fill_n(to, padding, 0);
  }

private:
  struct Loop {
    size_t axis;
    /// Each turn moves `step` positions along the view's axis, and `stride` elements in memory.
    int64_t count, step, stride;
  };

  int64_t bytes;
  char *to;
  SmallVector<Loop> loops;
  /// The positions of each axis from here on.
  SmallVector<int64_t> left;
};

class ConstantPacker {
public:
  ConstantPacker(ModuleOp module, bool releasesWeights) {
    if (releasesWeights)
      module.walk([&](ConstantOp constant) { ++holders[findBlob(constant)]; });
  }

  void pack(OpOperand &operand, PackingAttr packing);

private:
  static AsmResourceBlob *findBlob(ConstantOp constant) {
    auto resource = dyn_cast<DenseResourceElementsAttr>(constant.getValue());
    return resource ? resource.getRawHandle().getBlob() : nullptr;
  }
  void eraseIfUnread(Operation *op);

  /// Layers that share a weight share its copy, and in one function its ops too.
  DenseMap<std::pair<Attribute, PackingAttr>, ElementsAttr> copies;
  DenseMap<std::pair<Value, PackingAttr>, Value> replacements;
  /// How many constants hold each resource that may be freed.
  DenseMap<AsmResourceBlob *, int64_t> holders;
};

} // namespace

static ElementsAttr makePackedCopy(ElementsAttr data, Type element, PackingAttr packing) {
  auto type = RankedTensorType::get(packing.getPackedShape(), element);
  int64_t bytes = getElementBytes(element);
  AsmResourceBlob blob = allocateBlob(type.getNumElements() * bytes);
  PackedWriter(packing, bytes, blob.getMutableData().data())
      .write(getRawBytes(data).data() + packing.getOffset() * bytes);
  auto resource = dyn_cast<DenseResourceElementsAttr>(data);
  std::string name = resource ? (resource.getRawHandle().getKey() + "_packed").str() : "packed";
  LDBG() << "packed " << data.getType() << " as " << name << " : " << type;
  return DenseResourceElementsAttr::get(type, name, std::move(blob));
}

void ConstantPacker::eraseIfUnread(Operation *op) {
  while (op && op->use_empty()) {
    auto constant = dyn_cast<ConstantOp>(op);
    // At once, so that the next packed copy can take its place.
    if (AsmResourceBlob *blob = constant ? findBlob(constant) : nullptr;
        blob && holders.contains(blob) && --holders[blob] == 0)
      *blob = AsmResourceBlob();
    std::exchange(op, constant ? nullptr : op->getOperand(0).getDefiningOp())->erase();
  }
}

void ConstantPacker::pack(OpOperand &operand, PackingAttr packing) {
  Value original = operand.get();
  Value &replacement = replacements[{original, packing}];
  if (!replacement) {
    ElementsAttr data = findConstantData(original);
    ElementsAttr &copy = copies[{data, packing}];
    if (!copy)
      copy = makePackedCopy(data, getElementTypeOrSelf(original), packing);
    ImplicitLocOpBuilder builder(original.getLoc(), original.getDefiningOp());
    Value packed = ConstantOp::create(builder, copy.getType(), copy);
    replacement = UnpackOp::create(builder, original.getType(), packed, packing);
  }
  operand.set(replacement);
  eraseIfUnread(original.getDefiningOp());
}

static bool mayPack(KernelOp kernel) {
  return llvm::any_of(kernel.getInputs(), findConstantData) &&
         llvm::any_of(llvm::make_pointer_range(*kernel.getBody()), isContraction);
}

LogicalResult gk::packConstants(ModuleOp module, const Machine &machine, bool releasesWeights) {
  SmallVector<OperandToPack> wanted;
  for (auto function : module.getOps<func::FuncOp>()) {
    SmallVector<KernelOp> kernels;
    function.walk([&](KernelOp kernel) {
      if (mayPack(kernel))
        kernels.push_back(kernel);
    });
    if (kernels.empty())
      continue;
    FunctionSizes sizes(function);
    for (KernelOp kernel : kernels) {
      FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, machine, sizes.at(kernel));
      if (failed(scheduled))
        return failure();
      // The layout suits this schedule alone, so nothing of it may be left to a later choice.
      kernel->setDiscardableAttr(GkDialect::scheduleAttr, scheduled->schedule);
      llvm::append_range(wanted, scheduled->operandsToPack);
    }
  }
  ConstantPacker packer(module, releasesWeights);
  for (auto [operand, packing] : wanted)
    packer.pack(*operand, packing);
  return success();
}

#undef DEBUG_TYPE
