// Turns the LLVM dialect into LLVM IR, and that into machine code.

#ifndef GK_LIB_ENGINE_EMIT_H
#define GK_LIB_ENGINE_EMIT_H

#include "Engine/LoweredFunction.h"

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace gk {

/// Translates a lowered module, and optimises it. On failure it emits an error and returns null.
std::unique_ptr<llvm::Module> translateToLLVM(mlir::ModuleOp lowered, llvm::TargetMachine &machine,
                                              llvm::LLVMContext &context);

struct EntryPoints {
  llvm::Function *shapes, *run;
};

/// Gives the module's functions plain names that no C symbol has, and finds those of `function`. A
/// name from a file is any text, which a linker might read as a local label.
EntryPoints renameFunctions(llvm::Module &module, const LoweredFunction &function);

enum class CodeFormat : uint8_t { LLVM, Assembly, Object };

/// Hears how many functions have their machine code, on any thread.
using OnProgress = llvm::function_ref<void(int64_t done, int64_t total)>;

int64_t countDefinedFunctions(const llvm::Module &module);

/// The contents of a .ll, .s or .o file. Generating code uses the module up.
llvm::SmallString<0> emitCode(llvm::Module &module, llvm::TargetMachine &machine, CodeFormat format,
                              OnProgress onProgress = nullptr);
void emitCode(llvm::Module &module, llvm::TargetMachine &machine, CodeFormat format,
              llvm::raw_pwrite_stream &stream, OnProgress onProgress);

} // namespace gk

#endif // GK_LIB_ENGINE_EMIT_H
