// Asks x86 by CPUID, and AArch64 by Linux's auxiliary vector.

#include "ProcessorCheck.h"

#include "Runtime/Extensions.h"

#include "llvm/Config/Targets.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetSelect.h"

#include <map>

using namespace llvm;

namespace gk::tool {

void useBaseline(Function &function, const Machine &machine) {
  function.addFnAttr("target-cpu", machine.isX86 ? "x86-64" : "generic");
  function.addFnAttr("target-features", machine.isX86 ? "+sse2" : "+neon");
}

namespace {

class ProcessorQuestions : public IRBuilder<> {
public:
  ProcessorQuestions(Function &function, const Machine &machine)
      : IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function)), function(function),
        machine(machine), needed(machine.listExtensions()) {}

  /// Returns `result` if `condition` holds.
  void returnIf(Value *condition, Value *result) {
    BasicBlock *leaving = addBlock(), *rest = addBlock();
    CreateCondBr(condition, leaving, rest);
    ReturnInst::Create(getContext(), result, leaving);
    SetInsertPoint(rest);
  }

  void askX86() {
#if LLVM_HAS_X86_TARGET
    LLVMInitializeX86AsmParser(); // For the inline assembly.
#endif
    Value *saved = readSavedState();
    for (const x86::Extension &extension : x86::extensions) {
      if (!isNeeded(extension.name))
        continue;
      // Past its last leaf, a processor answers with some other one.
      Value *lastLeaf = cpuid(extension.leaf & x86::extendedLeaves, 0, x86::Eax);
      Value *word = cpuid(extension.leaf, extension.subleaf, extension.where);
      Value *field = CreateAnd(CreateLShr(word, extension.bit), (1U << extension.bits) - 1);
      Value *hasLeaf = CreateICmpUGE(lastLeaf, getInt32(extension.leaf));
      Value *isSaved = CreateICmpEQ(CreateAnd(saved, extension.state), getInt32(extension.state));
      require(extension.name,
              CreateAnd({hasLeaf, isSaved, CreateICmpUGE(field, getInt32(extension.least))}));
    }
  }

  void askLinux() {
    for (const aarch64::Extension &extension : aarch64::extensions) {
      if (!isNeeded(extension.name))
        continue;
      Value *word = CreateCall(
          function.getParent()->getOrInsertFunction("getauxval", getInt64Ty(), getInt64Ty()),
          getInt64(extension.word));
      require(extension.name, CreateIsNotNull(CreateAnd(word, uint64_t{1} << extension.bit)));
    }
  }

private:
  BasicBlock *addBlock() { return BasicBlock::Create(getContext(), "", &function); }

  bool isNeeded(StringRef name) const { return is_contained(needed, name); }

  void require(StringRef name, Value *isPresent) {
    Value *message = CreateGlobalString(
        ("cannot run code for CPU '" + machine.cpu + "': this processor lacks " + name).str());
    returnIf(CreateNot(isPresent), message);
  }

  Value *execute(StringRef instruction, StringRef registers, unsigned results,
                 ArrayRef<Value *> operands) {
    Type *word = getInt32Ty();
    auto *type = FunctionType::get(StructType::get(getContext(), SmallVector(results, word)),
                                   SmallVector(operands.size(), word), /*isVarArg=*/false);
    return CreateCall(InlineAsm::get(type, instruction, registers, /*hasSideEffects=*/true),
                      operands);
  }

  Value *cpuid(uint32_t leaf, uint32_t subleaf, x86::Register where) {
    Value *&answer = answers[{leaf, subleaf}];
    if (!answer)
      answer = execute("cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                       {getInt32(leaf), getInt32(subleaf)});
    return CreateExtractValue(answer, where);
  }

  /// XCR0, or 0 where reading it would fault.
  Value *readSavedState() {
    constexpr uint32_t osxsave = 1U << 27;
    Value *isReadable = CreateIsNotNull(CreateAnd(cpuid(1, 0, x86::Ecx), osxsave));
    BasicBlock *before = GetInsertBlock(), *reading = addBlock(), *after = addBlock();
    CreateCondBr(isReadable, reading, after);
    SetInsertPoint(reading);
    Value *read = CreateExtractValue(execute("xgetbv", "={ax},={dx},{cx}", 2, getInt32(0)), 0);
    CreateBr(after);
    SetInsertPoint(after);
    PHINode *state = CreatePHI(getInt32Ty(), 2);
    state->addIncoming(getInt32(0), before);
    state->addIncoming(read, reading);
    // macOS starts to save AVX-512's registers when a thread first uses them.
    return Triple(machine.triple).isOSDarwin() ? CreateOr(state, x86::Zmm & ~x86::Ymm) : state;
  }

  Function &function;
  const Machine &machine;
  std::vector<StringRef> needed;
  std::map<std::pair<uint32_t, uint32_t>, Value *> answers;
};

} // namespace

Function *addProcessorCheck(Module &module, const Machine &machine) {
  auto *pointer = PointerType::getUnqual(module.getContext());
  Function *function = Function::Create(FunctionType::get(pointer, /*isVarArg=*/false),
                                        Function::InternalLinkage, "gk.check_processor", module);
  function->setDoesNotThrow();
  useBaseline(*function, machine);
  ProcessorQuestions b(*function, machine);
  // In a virtual machine, CPUID takes longer than a small model does.
  auto *hasPassed = new GlobalVariable(module, b.getInt8Ty(), /*isConstant=*/false,
                                       GlobalValue::InternalLinkage, b.getInt8(0), "gk.has_passed");
  LoadInst *known = b.CreateLoad(b.getInt8Ty(), hasPassed);
  known->setAtomic(AtomicOrdering::Monotonic);
  b.returnIf(b.CreateIsNotNull(known), ConstantPointerNull::get(pointer));
  if (machine.isX86)
    b.askX86();
  else if (Triple(machine.triple).isOSLinux())
    b.askLinux();
  b.CreateStore(b.getInt8(1), hasPassed)->setAtomic(AtomicOrdering::Monotonic);
  b.CreateRet(ConstantPointerNull::get(pointer));
  return function;
}

} // namespace gk::tool
