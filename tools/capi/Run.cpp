// The C API: checking DLPack tensors, and calling a model on them.

#include "Model.h"

#include "Runtime/Pages.h"

#include <algorithm>
#include <array>
#include <memory_resource>

using namespace gk;
using namespace gk::capi;

static std::span<const int64_t> getShape(const DLTensor &tensor) {
  return {tensor.shape, static_cast<size_t>(tensor.ndim)};
}

static std::optional<DType> fromDLPack(DLDataType type, DType likely) {
  auto matches = [&](DType candidate) {
    DLDataType own = toDLPack(candidate);
    return own.code == type.code && own.bits == type.bits && own.lanes == type.lanes;
  };
  if (matches(likely))
    return likely;
  for (int candidate = 0; candidate <= static_cast<int>(DType::C128); ++candidate)
    if (matches(static_cast<DType>(candidate)))
      return static_cast<DType>(candidate);
  return std::nullopt;
}

/// The stride of an axis of size 1 means nothing.
static bool isRowMajor(const DLTensor &tensor) {
  int64_t stride = 1;
  for (int axis = tensor.ndim; tensor.strides && axis-- > 0; stride *= tensor.shape[axis])
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != stride)
      return false;
  return true;
}

static GkBuffer toBuffer(const DLTensor &tensor, const Parameter &parameter) {
  auto check = [&](bool condition, const char *otherwise) {
    if (!condition)
      fail("'" + parameter.name + "' " + otherwise);
  };
  check(tensor.device.device_type == kDLCPU, "is not on the CPU");
  check(tensor.ndim == 0 || (tensor.ndim > 0 && tensor.shape), "has no shape");
  std::optional<DType> type = fromDLPack(tensor.dtype, parameter.dtype);
  check(type.has_value(), "has an unsupported element type");
  if (std::optional<std::string> mismatch = parameter.findMismatch(*type, getShape(tensor)))
    fail(*mismatch);
  if (countBytes(*type, getShape(tensor)) == 0)
    return {tensor.data, tensor.shape};
  check(tensor.data != nullptr, "has no data");
  check(isRowMajor(tensor), "is not dense and row-major");
  return {static_cast<char *>(tensor.data) + tensor.byte_offset, tensor.shape};
}

namespace {

/// A workspace on loan. All models share them, so a model for each size needs only the largest.
class Workspace {
public:
  explicit Workspace(int64_t bytes) {
    if (std::lock_guard lock(getShelf().mutex); !getShelf().spare.empty())
      borrowed.splice(borrowed.begin(), getShelf().spare, getShelf().spare.begin());
    if (borrowed.empty() || borrowed.front().bytes() < bytes) {
      for (Array &outgrown : borrowed) {
        dropPages(outgrown.data(), outgrown.bytes());
        // Sizes that grow with each call would fault on every page each time. Spare ones are free.
        bytes *= bytes <= mostDoubledBytes ? 2 : 1;
      }
      borrowed.clear();
      borrowed.emplace_back(DType::U8, std::span(&bytes, 1));
    }
  }
  Workspace(const Workspace &) = delete;
  ~Workspace() {
    std::lock_guard lock(getShelf().mutex);
    getShelf().spare.splice(getShelf().spare.begin(), borrowed);
  }

  void *data() { return borrowed.front().data(); }

  static void freeSpares() {
    std::lock_guard lock(getShelf().mutex);
    getShelf().spare.clear();
  }

private:
  static constexpr int64_t mostDoubledBytes = 256 << 20;

  struct Shelf {
    std::mutex mutex;
    std::list<Array> spare;
  };
  /// It is never destroyed, as models may outlive every static object.
  static Shelf &getShelf() {
    static Shelf &shelf = *new Shelf;
    return shelf;
  }

  std::list<Array> borrowed;
};

/// One call, on scratch memory that it borrows from the model.
class Invocation {
public:
  explicit Invocation(const GkModel &model)
      : model(model), signature(model.loaded->compiled.signature), scratch(borrow()) {}
  Invocation(const Invocation &) = delete;
  ~Invocation() {
    std::lock_guard lock(model.mutex);
    model.spare.splice(model.spare.begin(), borrowed);
  }

  void inferShapes(const DLTensor *inputs, size_t inputCount, const DLTensor *outputs,
                   size_t outputCount) {
    checkCount(inputs, inputCount, signature.inputs.size(), "inputs");
    checkCount(outputs, outputCount, signature.outputs.size(), "outputs");
    scratch.inputs.resize(inputCount);
    scratch.outputs.resize(outputCount);
    scratch.shapes.resize(outputCount);
    for (size_t i = 0; i < inputCount; ++i)
      scratch.inputs[i] = toBuffer(inputs[i], signature.inputs[i]);
    for (size_t i = 0; i < outputCount; ++i) {
      scratch.shapes[i] = signature.outputs[i].shape;
      scratch.outputs[i] = {nullptr, scratch.shapes[i].data()};
    }
    workspaceBytes = model.loaded->inferShapes(scratch.inputs.data(), scratch.outputs.data());
  }

  void describeOutput(size_t index, DLTensor &output) const {
    const GkParameter &parameter = model.outputs[index];
    if (parameter.ndim > 0 && !output.shape)
      fail(std::string("'") + parameter.name + "' has no room for its shape");
    output = {output.data, {kDLCPU, 0}, parameter.ndim, parameter.dtype, output.shape};
    std::ranges::copy(scratch.shapes[index], output.shape);
  }

  /// Lets the run write an output with a late size into `output`.
  void expectLateOutput(size_t index, DLTensor &output) {
    output.data = nullptr;
    describeOutput(index, output);
    scratch.outputs[index] = {static_cast<void *>(&output.data), output.shape};
  }

  void run(const DLTensor *outputs, const GkAllocator *allocator = nullptr) {
    for (size_t i = 0; i < signature.outputs.size(); ++i) {
      const Parameter &parameter = signature.outputs[i];
      if (parameter.overwrites) {
        scratch.outputs[i] = scratch.inputs[*parameter.overwrites];
        continue;
      }
      if (parameter.isLate) {
        if (!scratch.outputs[i].data)
          fail("'" + parameter.name +
               "' has a size that only a run can tell: use gkRunAndAllocate");
        continue;
      }
      scratch.outputs[i] = toBuffer(outputs[i], parameter);
      if (!std::ranges::equal(getShape(outputs[i]), scratch.shapes[i]))
        fail("'" + parameter.name + "' must be a " + spell(parameter.dtype, scratch.shapes[i]) +
             " for these inputs, but is a " + spell(parameter.dtype, getShape(outputs[i])));
    }
    checkOverlaps();
    Workspace workspace(workspaceBytes);
    GkContext context = model.threads;
    if (allocator)
      context.allocator = *allocator;
    model.loaded->run(context, scratch.inputs.data(), scratch.outputs.data(), workspace.data());
  }

private:
  Scratch &borrow() {
    std::lock_guard lock(model.mutex);
    if (model.spare.empty())
      return borrowed.emplace_back();
    borrowed.splice(borrowed.begin(), model.spare, model.spare.begin());
    return borrowed.front();
  }

  void checkCount(const DLTensor *tensors, size_t given, size_t needed, const char *what) const {
    if (given != needed)
      fail("'" + signature.name + "' has " + std::to_string(needed) + " " + what + ", but got " +
           std::to_string(given));
    if (!tensors && needed > 0)
      fail(std::string("the array of ") + what + " is null");
  }

  /// In the order of their addresses, since an optimiser has thousands of tensors.
  void checkOverlaps() const {
    struct Range {
      uintptr_t begin, end;
      const std::string *name;
      bool isWritten;
    };
    std::array<std::byte, 16 * sizeof(Range)> stack;
    std::pmr::monotonic_buffer_resource arena(stack.data(), stack.size());
    std::pmr::vector<Range> ranges(&arena);
    ranges.reserve(scratch.inputs.size() + scratch.outputs.size());
    auto add = [&](const GkBuffer &buffer, const Parameter &parameter, bool isWritten) {
      auto begin = reinterpret_cast<uintptr_t>(buffer.data);
      int64_t bytes = countBytes(parameter.dtype, {buffer.shape, parameter.shape.size()});
      ranges.push_back({begin, begin + bytes, &parameter.name, isWritten});
    };
    for (size_t i = 0; i < scratch.inputs.size(); ++i)
      add(scratch.inputs[i], signature.inputs[i], /*isWritten=*/false);
    for (size_t i = 0; i < scratch.outputs.size(); ++i) {
      const Parameter &output = signature.outputs[i];
      if (output.overwrites)
        ranges[*output.overwrites].isWritten = true;
      else if (!output.isLate)
        add(scratch.outputs[i], output, /*isWritten=*/true);
    }
    std::ranges::sort(ranges, {}, &Range::begin);
    // The ranges so far that reach furthest.
    Range read = {}, written = {};
    for (const Range &range : ranges) {
      if (range.begin == range.end)
        continue;
      if (range.begin < written.end)
        fail("'" + *written.name + "' overlaps '" + *range.name + "'");
      if (range.begin < read.end && range.isWritten)
        fail("'" + *range.name + "' overlaps '" + *read.name + "'");
      if (Range &furthest = range.isWritten ? written : read; range.end > furthest.end)
        furthest = range;
    }
  }

  const GkModel &model;
  const Signature &signature;
  std::list<Scratch> borrowed;
  Scratch &scratch;
  int64_t workspaceBytes = 0;
};

} // namespace

GkModel::~GkModel() { Workspace::freeSpares(); }

GkError *gkInferOutputs(const GkModel *model, const DLTensor *inputs, size_t inputCount,
                        DLTensor *outputs, size_t outputCount) {
  return catchErrors([&] {
    Invocation call(dereference(model));
    call.inferShapes(inputs, inputCount, outputs, outputCount);
    for (size_t index = 0; index < outputCount; ++index)
      call.describeOutput(index, outputs[index]);
  });
}

GkError *gkRun(const GkModel *model, const DLTensor *inputs, size_t inputCount,
               const DLTensor *outputs, size_t outputCount) {
  return catchErrors([&] {
    Invocation call(dereference(model));
    call.inferShapes(inputs, inputCount, outputs, outputCount);
    call.run(outputs);
  });
}

GkError *gkRunAndAllocate(const GkModel *model, const DLTensor *inputs, size_t inputCount,
                          DLTensor *outputs, size_t outputCount, const GkAllocator *allocator) {
  return catchErrors([&] {
    Invocation call(dereference(model));
    if (allocator && !(allocator->allocate && allocator->release))
      fail("the allocator lacks a function");
    call.inferShapes(inputs, inputCount, outputs, outputCount);
    for (size_t index = 0; index < outputCount; ++index)
      if (model->outputs[index].isLate)
        call.expectLateOutput(index, outputs[index]);
    call.run(outputs, allocator);
  });
}
