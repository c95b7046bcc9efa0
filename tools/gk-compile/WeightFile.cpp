// Writes the file of weights, and in LLVM IR the POSIX calls that map it.

#include "WeightFile.h"

#include "ProcessorCheck.h"
#include "gk/Runtime/ABI.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace gk::tool {

constexpr StringLiteral weightsMagic = "GraphKernel weights ";
constexpr uint64_t weightAlignment = 64;

bool needsWeightFile(Constants constants) {
  constexpr uint64_t reach = uint64_t{1} << 31, roomForCode = uint64_t{1} << 24;
  uint64_t bytes = 0;
  for (ArrayRef<char> data : constants)
    bytes += alignTo(data.size(), weightAlignment);
  return bytes > reach - roomForCode;
}

bool isWeightFile(StringRef opening) { return opening.starts_with(weightsMagic); }

WeightFile::WeightFile(Constants constants) : constants(constants), length(weightAlignment) {
  std::string hashes;
  for (ArrayRef<char> data : constants) {
    offsets.push_back(alignTo(length, weightAlignment));
    length = offsets.back() + data.size();
    hashes += formatv("{0} ", xxh3_64bits(StringRef(data.data(), data.size())));
  }
  heading = formatv("{0}{1:x-16}\n", weightsMagic, xxh3_64bits(hashes));
}

void WeightFile::write(OutputFile &file) const {
  file.write(heading + std::string(weightAlignment - heading.size(), '\0'));
  uint64_t written = weightAlignment;
  for (auto [offset, data] : zip_equal(offsets, constants)) {
    file.write(std::string(offset - written, '\0'));
    file.write({data.data(), data.size()});
    written = offset + data.size();
  }
}

namespace {

/// Builds a function that runs on any processor, since it comes before the check of that.
class LoaderBuilder : public IRBuilder<> {
public:
  LoaderBuilder(Module &module, const Twine &name, FunctionType *type, const Machine &machine)
      : IRBuilder<>(module.getContext()),
        function(Function::Create(type, Function::InternalLinkage, name, module)) {
    function->setDoesNotThrow();
    useBaseline(*function, machine);
    SetInsertPoint(addBlock());
  }

  /// Calls the C library. Arguments after the first `fixed` are variadic.
  Value *call(Type *result, StringRef name, ArrayRef<Value *> arguments,
              std::optional<size_t> fixed = {}) {
    auto types = map_to_vector(arguments.take_front(fixed.value_or(arguments.size())),
                               [](Value *argument) { return argument->getType(); });
    auto *type = FunctionType::get(result, types, fixed.has_value());
    return CreateCall(function->getParent()->getOrInsertFunction(name, type), arguments);
  }

  void unmap(Value *mapping, uint64_t length) {
    when(CreateIsNotNull(mapping),
         [&] { call(getInt32Ty(), "munmap", {mapping, getInt64(length)}); });
  }

  /// `body` may end in a return.
  void when(Value *condition, function_ref<void()> body) {
    BasicBlock *inside = addBlock(), *rest = addBlock();
    CreateCondBr(condition, inside, rest);
    SetInsertPoint(inside);
    body();
    if (!GetInsertBlock()->getTerminator())
      CreateBr(rest);
    SetInsertPoint(rest);
  }

  Function *function;

private:
  BasicBlock *addBlock() { return BasicBlock::Create(getContext(), "", function); }
};

/// The same on Linux, macOS and the BSDs.
enum : uint8_t { OpenReadOnly = 0, SeekEnd = 2, ProtectRead = 1, MapPrivate = 2 };

} // namespace

static GlobalVariable *addVariable(Module &module, Constant *initial, StringRef name) {
  return new GlobalVariable(module, initial->getType(), /*isConstant=*/false,
                            GlobalValue::InternalLinkage, initial, name);
}

/// Maps the file at `path`. If that is not the right file, `refuse` gets the reason, and returns.
static Value *mapWeights(LoaderBuilder &b, Value *path, StringRef heading, uint64_t length,
                         function_ref<void(StringRef)> refuse) {
  Type *word = b.getInt32Ty();
  b.when(b.CreateIsNull(path), [&] { refuse("the path of the weights is null"); });
  Value *file = b.call(word, "open", {path, b.getInt32(OpenReadOnly)}, 2);
  b.when(b.CreateIsNeg(file), [&] { refuse("the file of weights cannot be opened"); });
  Value *found = b.call(b.getInt64Ty(), "lseek", {file, b.getInt64(0), b.getInt32(SeekEnd)});
  Value *mapping = b.call(b.getPtrTy(), "mmap",
                          {Constant::getNullValue(b.getPtrTy()), b.getInt64(length),
                           b.getInt32(ProtectRead), b.getInt32(MapPrivate), file, b.getInt64(0)});
  b.call(word, "close", file);
  b.when(b.CreateICmpEQ(b.CreatePtrToInt(mapping, b.getInt64Ty()), b.getInt64(-1)),
         [&] { refuse("the file of weights cannot be mapped into memory"); });
  auto discardIf = [&](Value *condition, StringRef reason) {
    b.when(condition, [&] {
      b.unmap(mapping, length);
      refuse(reason);
    });
  };
  discardIf(b.CreateICmpNE(found, b.getInt64(length)),
            "the file of weights is cut short, or is that of another compilation");
  Value *order =
      b.call(word, "memcmp", {mapping, b.CreateGlobalString(heading), b.getInt64(heading.size())});
  discardIf(b.CreateIsNotNull(order), "the file of weights is that of another compilation");
  return mapping;
}

/// Calls `load` on the file `name` in the folder of the library that holds `load`.
static void loadFromBeside(LoaderBuilder &b, Function *load, StringRef name) {
  constexpr int64_t longestPath = 4096;
  Type *pointer = b.getPtrTy();
  // A Dl_info, whose first field is the library's path.
  Value *info = b.CreateAlloca(pointer, b.getInt64(4));
  Value *path = b.CreateAlloca(b.getInt8Ty(), b.getInt64(longestPath));
  Value *isKnown = b.CreateIsNotNull(b.call(b.getInt32Ty(), "dladdr", {b.function, info}));
  b.when(isKnown, [&] {
    Value *library = b.CreateLoad(pointer, info);
    Value *slash = b.call(pointer, "strrchr", {library, b.getInt32('/')});
    Value *upToSlash = b.CreateAdd(b.CreatePtrDiff(b.getInt8Ty(), slash, library), b.getInt64(1));
    Value *folderLength = b.CreateSelect(b.CreateIsNull(slash), b.getInt32(0),
                                         b.CreateTrunc(upToSlash, b.getInt32Ty()));
    b.call(b.getInt32Ty(), "snprintf",
           {path, b.getInt64(longestPath), b.CreateGlobalString("%.*s%s"), folderLength, library,
            b.CreateGlobalString(name)},
           3);
    b.CreateCall(load, {path, Constant::getNullValue(pointer)});
  });
  b.CreateRetVoid();
}

ConstantTable WeightFile::addLoader(Module &module, StringRef name, StringRef beside,
                                    const Machine &machine) const {
  LLVMContext &context = module.getContext();
  Type *pointer = PointerType::getUnqual(context);
  Constant *null = Constant::getNullValue(pointer);
  auto *loadType = FunctionType::get(Type::getInt32Ty(context), {pointer, pointer}, false);
  auto *hookType = FunctionType::get(Type::getVoidTy(context), false);

  LoaderBuilder b(module, "gk.load_weights", loadType, machine);
  GlobalVariable *current = addVariable(module, null, "gk.mapping");
  ConstantTable table = {
      addVariable(module, Constant::getNullValue(ArrayType::get(pointer, offsets.size())),
                  "gk.addresses"),
      addVariable(module, b.CreateGlobalString("the weights are not loaded"), "gk.lack")};
  Value *mapping = mapWeights(b, b.function->getArg(0), heading, length, [&](StringRef reason) {
    Value *message = b.CreateGlobalString(
        (reason + "; " + name + "_load_weights takes the .weights file that gk-compile wrote")
            .str());
    // Weights that are loaded already stay in use.
    b.when(b.CreateIsNull(b.CreateLoad(pointer, current)),
           [&] { b.CreateStore(message, table.lack); });
    Value *error = b.function->getArg(1);
    b.when(b.CreateIsNotNull(error), [&] {
      b.CreateMemSet(error, b.getInt8(0), sizeof(GkSizeError), MaybeAlign());
      b.CreateStore(message, error);
    });
    b.CreateRet(b.getInt32(GK_WEIGHTS_ERROR));
  });
  b.unmap(b.CreateLoad(pointer, current), length);
  b.CreateStore(mapping, current);
  for (auto [index, offset] : enumerate(offsets))
    b.CreateStore(b.CreatePtrAdd(mapping, b.getInt64(offset)),
                  b.CreateConstGEP1_64(pointer, table.addresses, index));
  b.CreateStore(null, table.lack);
  b.CreateRet(b.getInt32(GK_OK));
  // The constructor calls the local name, which no other library's symbol can replace.
  GlobalAlias::create(GlobalValue::ExternalLinkage, name + "_load_weights", b.function);

  constexpr int priority = 65535;
  LoaderBuilder closing(module, "gk.unload_weights", hookType, machine);
  closing.unmap(closing.CreateLoad(pointer, current), length);
  closing.CreateRetVoid();
  appendToGlobalDtors(module, closing.function, priority);
  if (!beside.empty()) {
    LoaderBuilder opening(module, "gk.find_weights", hookType, machine);
    loadFromBeside(opening, b.function, beside);
    appendToGlobalCtors(module, opening.function, priority);
  }
  return table;
}

} // namespace gk::tool
