// Writes in LLVM IR the checks that `Call` makes for a loaded model.

#include "EntryPoints.h"

#include "Engine/Emit.h"
#include "ProcessorCheck.h"
#include "gk/Runtime/ABI.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gk::tool {
namespace {

/// Builds one entry point. Every field of the interface's structures is a word of 8 bytes.
class EntryBuilder : public IRBuilder<> {
public:
  /// The function has the type of `model`, whose last parameter is the error. It runs on any
  /// processor, and begins by calling `checkProcessor`.
  EntryBuilder(Function &model, const Twine &name, Function &checkProcessor, const Machine &machine)
      : IRBuilder<>(model.getContext()),
        function(Function::Create(model.getFunctionType(), Function::ExternalLinkage, name,
                                  model.getParent())) {
    function->setDoesNotThrow();
    SetInsertPoint(addBlock());
    Value *given = getArgument(function->arg_size() - 1);
    Value *unread = allocate(sizeof(GkSizeError));
    error = CreateSelect(CreateIsNull(given), unread, given);
    useBaseline(*function, machine);
    Value *lack = CreateCall(&checkProcessor);
    returnUnless(CreateIsNull(lack), getInt32(GK_CPU_ERROR), [&] { describeError(lack); });
  }

  Value *getArgument(unsigned index) const { return function->getArg(index); }
  Value *getError() const { return error; }

  Value *allocate(size_t bytes) {
    IRBuilder<> entry(&function->getEntryBlock(), function->getEntryBlock().begin());
    return entry.CreateAlloca(ArrayType::get(getInt64Ty(), bytes / 8));
  }
  Value *load(Type *type, Value *base, size_t offset) {
    return CreateLoad(type, CreatePtrAdd(base, getInt64(offset)));
  }
  void store(Value *value, Value *base, size_t offset) {
    CreateStore(value, CreatePtrAdd(base, getInt64(offset)));
  }

  /// Unless `condition` holds, returns `status`, having run `explain`.
  void returnUnless(Value *condition, Value *status, function_ref<void()> explain = [] {}) {
    BasicBlock *failing = addBlock(), *rest = addBlock();
    CreateCondBr(condition, rest, failing);
    SetInsertPoint(failing);
    explain();
    CreateRet(status);
    SetInsertPoint(rest);
  }

  /// With two sizes a failure is GK_SIZE_ERROR, and without them GK_ARGUMENT_ERROR.
  void check(Value *condition, const Twine &message, ArrayRef<Value *> sizes = {}) {
    returnUnless(condition, getInt32(sizes.empty() ? GK_ARGUMENT_ERROR : GK_SIZE_ERROR),
                 [&] { describeError(CreateGlobalString(message.str()), sizes); });
  }

  void describeError(Value *message, ArrayRef<Value *> sizes = {}) {
    store(message, error, offsetof(GkSizeError, message));
    for (size_t i : {0, 1})
      store(sizes.empty() ? getInt64(0) : sizes[i], error, offsetof(GkSizeError, sizes) + 8 * i);
  }

  /// Runs `body` for each number in [begin, end).
  void loop(Value *begin, Value *end, function_ref<void(Value *)> body) {
    BasicBlock *before = GetInsertBlock(), *test = addBlock(), *step = addBlock(),
               *rest = addBlock();
    CreateBr(test);
    SetInsertPoint(test);
    PHINode *number = CreatePHI(getInt64Ty(), 2);
    number->addIncoming(begin, before);
    CreateCondBr(CreateICmpULT(number, end), step, rest);
    SetInsertPoint(step);
    body(number);
    number->addIncoming(CreateAdd(number, getInt64(1)), GetInsertBlock());
    CreateBr(test);
    SetInsertPoint(rest);
  }

  void checkNotNull(Value *pointer, const Twine &what) {
    check(CreateIsNotNull(pointer), what + " is null");
  }

private:
  BasicBlock *addBlock() { return BasicBlock::Create(getContext(), "", function); }

  Function *function;
  Value *error;
};

/// The memory of a tensor, or of the workspace.
struct Span {
  std::string name;
  Value *data, *bytes;
  bool isWritten;
};

/// An element of an array of GkBuffer.
class Buffer {
public:
  Buffer(EntryBuilder &b, Value *array, size_t index, const Parameter &parameter, StringRef role)
      : b(b), parameter(parameter), name((role + " '" + parameter.name + "'").str()) {
    size_t offset = index * sizeof(GkBuffer);
    data = b.load(b.getPtrTy(), array, offset + offsetof(GkBuffer, data));
    shape = b.load(b.getPtrTy(), array, offset + offsetof(GkBuffer, shape));
    if (!parameter.shape.empty())
      b.checkNotNull(shape, "the shape of " + name);
  }

  void checkSize(size_t axis, Value *expected) {
    Value *size = getSize(axis);
    b.check(b.CreateICmpEQ(size, expected),
            "the given and the required size of axis " + Twine(axis) + " of " + name + " differ",
            {size, expected});
  }

  void checkAgainstSignature() {
    for (auto [axis, declared] : enumerate(parameter.shape)) {
      if (declared >= 0)
        checkSize(axis, b.getInt64(declared));
      else
        b.check(b.CreateIsNotNeg(getSize(axis)),
                "axis " + Twine(axis) + " of " + name + " has a negative size");
    }
  }

  void checkData() {
    Value *isValid = b.CreateIsNotNull(data);
    for (size_t axis = 0; axis < parameter.shape.size(); ++axis)
      isValid = b.CreateOr(isValid, b.CreateIsNull(getSize(axis)));
    b.check(isValid, "the data of " + name + " is null");
  }

  void checkHasPointer() { b.checkNotNull(data, "the address for the data of " + name); }

  Span getSpan(bool isWritten) {
    Value *bytes = b.getInt64(getByteWidth(parameter.dtype));
    for (size_t axis = 0; axis < parameter.shape.size(); ++axis)
      bytes = b.CreateMul(bytes, getSize(axis));
    return {name, data, bytes, isWritten};
  }

private:
  Value *getSize(size_t axis) { return b.load(b.getInt64Ty(), shape, 8 * axis); }

  EntryBuilder &b;
  const Parameter &parameter;
  std::string name;
  Value *data, *shape;
};

} // namespace

static std::vector<Buffer> checkInputs(EntryBuilder &b, Value *inputs, const Signature &signature,
                                       bool needsAllData) {
  if (!signature.inputs.empty())
    b.checkNotNull(inputs, "the array of inputs");
  std::vector<Buffer> buffers;
  for (auto [index, parameter] : enumerate(signature.inputs)) {
    Buffer &input = buffers.emplace_back(b, inputs, index, parameter, "input");
    input.checkAgainstSignature();
    if (needsAllData || parameter.holdsSizes)
      input.checkData();
  }
  return buffers;
}

/// Loops over a table, since a model may have hundreds of tensors.
static void checkOverlaps(EntryBuilder &b, MutableArrayRef<Span> spans) {
  enum : uint8_t { Begin = 0, End = 8, Message = 16, RowBytes = 24 };
  int64_t written = 0;
  for (Span &span : spans)
    if (span.isWritten)
      std::swap(span, spans[written++]);
  Value *table = b.allocate(spans.size() * RowBytes);
  for (auto [index, span] : enumerate(spans)) {
    b.store(span.data, table, index * RowBytes + Begin);
    b.store(b.CreatePtrAdd(span.data, span.bytes), table, index * RowBytes + End);
    if (span.isWritten)
      b.store(b.CreateGlobalString(span.name + " is written, but overlaps another buffer"), table,
              index * RowBytes + Message);
  }
  auto read = [&](Value *row, size_t field) {
    return b.load(field == Message ? static_cast<Type *>(b.getPtrTy()) : b.getInt64Ty(),
                  b.CreatePtrAdd(table, b.CreateMul(row, b.getInt64(RowBytes))), field);
  };
  b.loop(b.getInt64(0), b.getInt64(written), [&](Value *row) {
    Value *begin = read(row, Begin), *end = read(row, End);
    b.loop(b.CreateAdd(row, b.getInt64(1)), b.getInt64(spans.size()), [&](Value *other) {
      Value *from = b.CreateBinaryIntrinsic(Intrinsic::umax, begin, read(other, Begin));
      Value *to = b.CreateBinaryIntrinsic(Intrinsic::umin, end, read(other, End));
      b.returnUnless(b.CreateICmpUGE(from, to), b.getInt32(GK_ARGUMENT_ERROR),
                     [&] { b.describeError(read(row, Message)); });
    });
  });
}

static void buildShapes(EntryBuilder b, Function &shapes, const Signature &signature) {
  Value *inputs = b.getArgument(0), *outputs = b.getArgument(1), *bytes = b.getArgument(2);
  checkInputs(b, inputs, signature,
              /*needsAllData=*/false);
  if (!signature.outputs.empty())
    b.checkNotNull(outputs, "the array of outputs");
  for (auto [index, parameter] : enumerate(signature.outputs)) [[maybe_unused]]
    Buffer withShape(b, outputs, index, parameter, "output");
  b.checkNotNull(bytes, "the pointer to the workspace's size");
  b.CreateRet(b.CreateCall(&shapes, {inputs, outputs, bytes, b.getError()}));
}

/// Checks the outputs against what `shapes` gives for these inputs, adds them to `spans`, and
/// returns the workspace's size.
static Value *checkOutputs(EntryBuilder &b, Function &shapes, Value *inputs, Value *outputs,
                           const Signature &signature, std::vector<Span> &spans) {
  Value *inferred = b.allocate(signature.outputs.size() * sizeof(GkBuffer));
  SmallVector<Value *> inferredShapes;
  for (auto [index, parameter] : enumerate(signature.outputs)) {
    inferredShapes.push_back(b.allocate(8 * parameter.shape.size()));
    b.store(inferredShapes.back(), inferred, index * sizeof(GkBuffer) + offsetof(GkBuffer, shape));
  }
  Value *bytes = b.allocate(8);
  Value *status = b.CreateCall(&shapes, {inputs, inferred, bytes, b.getError()});
  b.returnUnless(b.CreateICmpEQ(status, b.getInt32(GK_OK)), status);

  if (any_of(signature.outputs, [](const Parameter &output) { return !output.overwrites; }))
    b.checkNotNull(outputs, "the array of outputs");
  for (auto [index, parameter] : enumerate(signature.outputs)) {
    if (parameter.overwrites)
      continue;
    Buffer output(b, outputs, index, parameter, "output");
    if (parameter.isLate) {
      output.checkHasPointer();
      continue;
    }
    for (size_t axis = 0; axis < parameter.shape.size(); ++axis)
      output.checkSize(axis, b.load(b.getInt64Ty(), inferredShapes[index], 8 * axis));
    output.checkData();
    spans.push_back(output.getSpan(/*isWritten=*/true));
  }
  return b.load(b.getInt64Ty(), bytes, 0);
}

static Constant *addConstant(Module &module, Constant *value) {
  auto *global = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    GlobalValue::PrivateLinkage, value, "gk.constant");
  global->setAlignment(Align(8));
  return global;
}

/// Copies the caller's allocator. In place of a null one, it puts one on the C library.
static void completeAllocator(EntryBuilder &b, Module &module, Value *source, Value *context) {
  auto define = [&](Type *result, Type *argument) {
    auto *function = Function::Create(FunctionType::get(result, {b.getPtrTy(), argument}, false),
                                      Function::InternalLinkage, "gk.function", module);
    function->setDoesNotThrow();
    BasicBlock::Create(module.getContext(), "", function);
    return function;
  };
  Function *allocate = define(b.getPtrTy(), b.getInt64Ty());
  IRBuilder<> body(&allocate->getEntryBlock());
  // Windows has no aligned_alloc.
  bool isWindows = module.getTargetTriple().isOSWindows();
  std::array<Value *, 2> arguments{b.getInt64(GK_WORKSPACE_ALIGNMENT), allocate->getArg(1)};
  if (isWindows)
    std::swap(arguments[0], arguments[1]);
  body.CreateRet(
      body.CreateCall(module.getOrInsertFunction(isWindows ? "_aligned_malloc" : "aligned_alloc",
                                                 b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty()),
                      arguments));
  Function *release = define(b.getVoidTy(), b.getPtrTy());
  body.SetInsertPoint(&release->getEntryBlock());
  body.CreateCall(
      module.getOrInsertFunction(isWindows ? "_aligned_free" : "free", b.getVoidTy(), b.getPtrTy()),
      release->getArg(1));
  body.CreateRetVoid();

  auto read = [&](size_t field) {
    return b.load(b.getPtrTy(), source, offsetof(GkContext, allocator) + field);
  };
  Value *isOurs = b.CreateIsNull(read(offsetof(GkAllocator, allocate)));
  b.check(b.CreateOr(isOurs, b.CreateIsNotNull(read(offsetof(GkAllocator, release)))),
          "the allocator's `release` is null");
  for (auto [field, ours] : {std::pair<size_t, Value *>(offsetof(GkAllocator, allocate), allocate),
                             {offsetof(GkAllocator, release), release},
                             {offsetof(GkAllocator, state), Constant::getNullValue(b.getPtrTy())}})
    b.store(b.CreateSelect(isOurs, ours, read(field)), context,
            offsetof(GkContext, allocator) + field);
}

/// The caller's context, which may be null, with the model's constants.
static Value *completeContext(EntryBuilder &b, Module &module, Value *given,
                              ConstantTable constants, bool allocates) {
  if (constants.lack) {
    Value *lack = b.CreateLoad(b.getPtrTy(), constants.lack);
    b.returnUnless(b.CreateIsNull(lack), b.getInt32(GK_WEIGHTS_ERROR),
                   [&] { b.describeError(lack); });
  }
  Constant *empty = addConstant(
      module, Constant::getNullValue(ArrayType::get(b.getPtrTy(), sizeof(GkContext) / 8)));

  Value *source = b.CreateSelect(b.CreateIsNull(given), empty, given);
  Value *context = b.allocate(sizeof(GkContext));
  for (size_t offset : {offsetof(GkContext, parallelFor), offsetof(GkContext, pool)})
    b.store(b.load(b.getPtrTy(), source, offset), context, offset);
  b.store(constants.addresses, context, offsetof(GkContext, constants));
  if (allocates)
    completeAllocator(b, module, source, context);
  return context;
}

static void buildRun(EntryBuilder b, Function &run, Function &shapes,
                     const LoweredFunction &function, ConstantTable constants) {
  Value *inputs = b.getArgument(1), *outputs = b.getArgument(2), *workspace = b.getArgument(3);
  const Signature &signature = function.signature;
  std::vector<Span> spans;
  for (Buffer &input : checkInputs(b, inputs, signature, /*needsAllData=*/true))
    spans.push_back(input.getSpan(/*isWritten=*/false));
  for (const Parameter &output : signature.outputs)
    if (output.overwrites)
      spans[*output.overwrites].isWritten = true;
  Value *bytes = checkOutputs(b, shapes, inputs, outputs, signature, spans);
  Value *needsNone = b.CreateIsNull(bytes);
  b.check(b.CreateOr(b.CreateIsNotNull(workspace), needsNone), "the workspace is null");
  Value *address = b.CreatePtrToInt(workspace, b.getInt64Ty());
  b.check(b.CreateOr(b.CreateIsNull(b.CreateAnd(address, GK_WORKSPACE_ALIGNMENT - 1)), needsNone),
          "the workspace is not aligned to GK_WORKSPACE_ALIGNMENT");
  spans.push_back({"the workspace", workspace, bytes, /*isWritten=*/true});
  checkOverlaps(b, spans);
  Value *context =
      completeContext(b, *run.getParent(), b.getArgument(0), constants, function.allocates);
  b.CreateRet(b.CreateCall(&run, {context, inputs, outputs, workspace, b.getError()}));
}

void addEntryPoints(Module &module, const LoweredFunction &function, StringRef name,
                    ConstantTable constants, const Machine &machine) {
  auto [shapes, run] = renameFunctions(module, function);
  for (Function &defined : module)
    if (!defined.isDeclaration())
      defined.setLinkage(GlobalValue::InternalLinkage);
  Function &checkProcessor = *addProcessorCheck(module, machine);
  buildShapes({*shapes, name + "_shapes", checkProcessor, machine}, *shapes, function.signature);
  buildRun({*run, name + "_run", checkProcessor, machine}, *run, *shapes, function, constants);
}

} // namespace gk::tool
