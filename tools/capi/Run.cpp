// The C API: checking DLPack tensors, and calling a model on them.

#include "Model.h"

#include "Runtime/Pages.h"

using namespace gk;
using namespace gk::capi;
using llvm::ArrayRef;
using llvm::Twine;

static void require(llvm::Error error) {
  if (!error)
    return;
  int32_t status = GK_ARGUMENT_ERROR;
  llvm::visitErrors(error, [&](const llvm::ErrorInfoBase &cause) {
    if (cause.isA<CallError>())
      status = static_cast<const CallError &>(cause).status;
  });
  throw Failure(llvm::toString(std::move(error)), status);
}

static ArrayRef<int64_t> getShape(const DLTensor &tensor) {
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
  require(parameter.check(*type, getShape(tensor)));
  if (countBytes(*type, getShape(tensor)) == 0)
    return {tensor.data, tensor.shape};
  check(tensor.data != nullptr, "has no data");
  check(isRowMajor(tensor), "is not dense and row-major");
  char *data = static_cast<char *>(tensor.data) + tensor.byte_offset;
  int64_t alignment = getByteWidth(*type) / (tensor.dtype.code == kDLComplex ? 2 : 1);
  check((reinterpret_cast<intptr_t>(data) & (alignment - 1)) == 0,
        "is not aligned to its elements");
  return {data, tensor.shape};
}

namespace {

/// A workspace on loan. All models share them, so a model for each size needs only the largest.
class Workspace {
public:
  explicit Workspace(int64_t bytes) {
    if (std::lock_guard lock(getShelf().mutex); !getShelf().spare.empty())
      borrowed.splice(borrowed.begin(), getShelf().spare, getShelf().spare.begin());
    if (borrowed.empty() || borrowed.front().bytes() < bytes) {
      for (Array &outgrown : borrowed)
        dropPages(outgrown.data(), outgrown.bytes());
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
      : model(model), signature(model.executable->getSignature()), scratch(borrow()) {}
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
    require(model.executable->inferShapes(scratch.inputs.data(), scratch.outputs.data(),
                                          workspaceBytes));
  }

  void describeOutput(size_t index, DLTensor &output) const {
    const GkParameter &parameter = model.outputs[index];
    if (parameter.ndim > 0 && !output.shape)
      fail(Twine("'") + parameter.name + "' has no room for its shape");
    output = {output.data, {kDLCPU, 0}, parameter.ndim, parameter.dtype, output.shape};
    llvm::copy(scratch.shapes[index], output.shape);
  }

  /// Lets the run write an output with a late size into `output`.
  void expectLateOutput(size_t index, DLTensor &output) {
    output.data = nullptr;
    describeOutput(index, output);
    scratch.outputs[index] = {static_cast<void *>(&output.data), output.shape};
  }

  void run(const DLTensor *outputs, const GkAllocator *allocator = nullptr) {
    for (auto [i, parameter] : llvm::enumerate(signature.outputs)) {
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
      if (getShape(outputs[i]) != ArrayRef(scratch.shapes[i]))
        fail("'" + parameter.name + "' must be a " + spell(parameter.dtype, scratch.shapes[i]) +
             " for these inputs, but is a " + spell(parameter.dtype, getShape(outputs[i])));
    }
    checkOverlaps();
    Workspace workspace(workspaceBytes);
    GkContext context = model.threads;
    if (allocator)
      context.allocator = *allocator;
    require(model.executable->run(context, scratch.inputs.data(), scratch.outputs.data(),
                                  workspace.data()));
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
      fail("'" + signature.name + "' has " + Twine(needed) + " " + what + ", but got " +
           Twine(given));
    if (!tensors && needed > 0)
      fail(Twine("the array of ") + what + " is null");
  }

  /// In the order of their addresses, since an optimiser has thousands of tensors.
  void checkOverlaps() const {
    struct Range {
      uintptr_t begin, end;
      const std::string *name;
      bool isWritten;
    };
    llvm::SmallVector<Range, 16> ranges;
    auto add = [&](const GkBuffer &buffer, const Parameter &parameter, bool isWritten) {
      auto begin = reinterpret_cast<uintptr_t>(buffer.data);
      int64_t bytes = countBytes(parameter.dtype, {buffer.shape, parameter.shape.size()});
      ranges.push_back({begin, begin + bytes, &parameter.name, isWritten});
    };
    for (auto [buffer, input] : llvm::zip_equal(scratch.inputs, signature.inputs))
      add(buffer, input, /*isWritten=*/false);
    for (auto [buffer, output] : llvm::zip_equal(scratch.outputs, signature.outputs)) {
      if (output.overwrites)
        ranges[*output.overwrites].isWritten = true;
      else if (!output.isLate)
        add(buffer, output, /*isWritten=*/true);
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
