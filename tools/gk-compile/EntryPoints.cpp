// Writes in LLVM IR the checks that `Call` makes for the JIT.

#include "EntryPoints.h"

#include "Constants.h"
#include "Engine/Emit.h"
#include "gk/Runtime/ABI.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gk::tool {
namespace {

/// Builds one entry point. Every field of the interface's structures is a word of 8 bytes.
class EntryBuilder : public IRBuilder<> {
public:
  /// The function has the type of `model`, whose last parameter is the error.
  EntryBuilder(Function &model, const Twine &name)
      : IRBuilder<>(model.getContext()),
        function(Function::Create(model.getFunctionType(), Function::ExternalLinkage, name,
                                  model.getParent())) {
    function->setDoesNotThrow();
    SetInsertPoint(addBlock());
    Value *given = getArgument(function->arg_size() - 1);
    Value *unread = allocate(sizeof(GkSizeError));
    error = CreateSelect(CreateIsNull(given), unread, given);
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
    returnUnless(condition, getInt32(sizes.empty() ? GK_ARGUMENT_ERROR : GK_SIZE_ERROR), [&] {
      store(CreateGlobalString(message.str()), error, offsetof(GkSizeError, message));
      for (size_t i : {0, 1})
        store(sizes.empty() ? getInt64(0) : sizes[i], error, offsetof(GkSizeError, sizes) + 8 * i);
    });
  }

  void checkNotNull(Value *pointer, const Twine &what) {
    check(CreateIsNotNull(pointer), what + " is null");
  }

private:
  BasicBlock *addBlock() { return BasicBlock::Create(getContext(), "", function); }

  Function *function;
  Value *error;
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

private:
  Value *getSize(size_t axis) { return b.load(b.getInt64Ty(), shape, 8 * axis); }

  EntryBuilder &b;
  const Parameter &parameter;
  std::string name;
  Value *data, *shape;
};

} // namespace

static void checkInputs(EntryBuilder &b, Value *inputs, const Signature &signature,
                        function_ref<bool(DType)> needsData) {
  if (!signature.inputs.empty())
    b.checkNotNull(inputs, "the array of inputs");
  for (auto [index, parameter] : enumerate(signature.inputs)) {
    Buffer input(b, inputs, index, parameter, "input");
    input.checkAgainstSignature();
    if (needsData(parameter.dtype))
      input.checkData();
  }
}

static void addShapes(Function &shapes, const Signature &signature, StringRef name,
                      bool readsSizes) {
  EntryBuilder b(shapes, name + "_shapes");
  Value *inputs = b.getArgument(0), *outputs = b.getArgument(1), *bytes = b.getArgument(2);
  checkInputs(b, inputs, signature,
              [&](DType type) { return readsSizes && DType::I8 <= type && type <= DType::U64; });
  if (!signature.outputs.empty())
    b.checkNotNull(outputs, "the array of outputs");
  for (auto [index, parameter] : enumerate(signature.outputs)) [[maybe_unused]]
    Buffer withShape(b, outputs, index, parameter, "output");
  b.checkNotNull(bytes, "the pointer to the workspace's size");
  b.CreateRet(b.CreateCall(&shapes, {inputs, outputs, bytes, b.getError()}));
}

/// Checks the outputs against what `shapes` gives for these inputs, and returns the workspace's
/// size.
static Value *checkOutputs(EntryBuilder &b, Function &shapes, Value *inputs, Value *outputs,
                           const Signature &signature) {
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
    for (size_t axis = 0; axis < parameter.shape.size(); ++axis)
      output.checkSize(axis, b.load(b.getInt64Ty(), inferredShapes[index], 8 * axis));
    output.checkData();
  }
  return b.load(b.getInt64Ty(), bytes, 0);
}

static Constant *addConstant(Module &module, Constant *value) {
  auto *global = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                    GlobalValue::PrivateLinkage, value, "gk.constant");
  global->setAlignment(Align(8));
  return global;
}

/// The caller's context, which may be null, with the model's constants.
static Value *completeContext(EntryBuilder &b, Module &module, Value *given, Constants constants) {
  SmallVector<Constant *> addresses = reserveConstants(module, constants);
  auto pointers = [&](size_t count) { return ArrayType::get(b.getPtrTy(), count); };
  Constant *table = addConstant(module, ConstantArray::get(pointers(addresses.size()), addresses));
  Constant *empty = addConstant(module, Constant::getNullValue(pointers(sizeof(GkContext) / 8)));

  Value *source = b.CreateSelect(b.CreateIsNull(given), empty, given);
  Value *context = b.allocate(sizeof(GkContext));
  for (size_t offset : {offsetof(GkContext, parallelFor), offsetof(GkContext, pool)})
    b.store(b.load(b.getPtrTy(), source, offset), context, offset);
  b.store(table, context, offsetof(GkContext, constants));
  return context;
}

static void addRun(Function &run, Function &shapes, const LoweredFunction &function,
                   StringRef name) {
  EntryBuilder b(run, name + "_run");
  Value *inputs = b.getArgument(1), *outputs = b.getArgument(2), *workspace = b.getArgument(3);
  checkInputs(b, inputs, function.signature, [](DType) { return true; });
  Value *needsNone = b.CreateIsNull(checkOutputs(b, shapes, inputs, outputs, function.signature));
  b.check(b.CreateOr(b.CreateIsNotNull(workspace), needsNone), "the workspace is null");
  Value *address = b.CreatePtrToInt(workspace, b.getInt64Ty());
  b.check(b.CreateOr(b.CreateIsNull(b.CreateAnd(address, GK_WORKSPACE_ALIGNMENT - 1)), needsNone),
          "the workspace is not aligned to GK_WORKSPACE_ALIGNMENT");
  Value *context = completeContext(b, *run.getParent(), b.getArgument(0), function.constants);
  b.CreateRet(b.CreateCall(&run, {context, inputs, outputs, workspace, b.getError()}));
}

void addEntryPoints(Module &module, const LoweredFunction &function, StringRef name,
                    bool readsSizes) {
  auto [shapes, run] = renameFunctions(module, function);
  for (Function &defined : module)
    if (!defined.isDeclaration())
      defined.setLinkage(GlobalValue::InternalLinkage);
  addShapes(*shapes, function.signature, name, readsSizes);
  addRun(*run, *shapes, function, name);
}

} // namespace gk::tool
