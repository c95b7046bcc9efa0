// What both entry points start with: the sizes of a call, and the checks on them.

#ifndef GK_LIB_CODEGEN_ENTRY_ENTRYCODE_H
#define GK_LIB_CODEGEN_ENTRY_ENTRYCODE_H

#include "Codegen/Emit/Code.h"
#include "Codegen/Memory/Layout.h"

namespace gk {

/// The texts of failed checks, as constants of a module.
class Messages {
public:
  explicit Messages(mlir::ModuleOp module) : module(module) {}
  mlir::LLVM::GlobalOp get(mlir::Operation *op, llvm::StringRef rule);

private:
  mlir::ModuleOp module;
  llvm::StringMap<mlir::LLVM::GlobalOp> globals;
};

/// The integer that a `gk.read_size` finds in a constant, if its tensor is one.
std::optional<int64_t> readConstantSize(ReadSizeOp op, const MemoryLayout &buffers);

struct WorkspaceOffsets {
  std::map<unsigned, Int> slots;
  /// Where scratch starts.
  Int end = 0;
};

/// A size computed on first use serves all later ones.
class EntryCode : public Code {
public:
  enum class Field : uint8_t { Data, Shape };

  /// `inputs` and `error` are the numbers of those arguments.
  EntryCode(mlir::LLVM::LLVMFuncOp function, const Setting &setting, const MemoryLayout &buffers,
            unsigned inputs, unsigned error);

  /// Reads the sizes that `graph` takes from tensors, and returns the first check that fails.
  void checkSizes(mlir::func::FuncOp graph, Messages &messages);
  WorkspaceOffsets layOutWorkspace();
  /// A field of one of an array of GkBuffers.
  mlir::Value loadField(mlir::Value array, unsigned number, Field field);
  void returnStatus(int32_t status);

  Int getSymbol(SymbolId symbol) override;
  mlir::Value getBuffer(BufferId) override { llvm_unreachable("only tasks touch tensors"); }

protected:
  /// Unless `holds`, reports the message and the two numbers, and returns `status`.
  void require(mlir::Value holds, int32_t status, mlir::LLVM::GlobalOp message, const Int &first,
               const Int &second);
  /// Emits the body of a branch, and then forgets the sizes that it computed.
  void inBranch(llvm::function_ref<void()> body);

  const MemoryLayout &buffers;
  mlir::Value inputs;

private:
  Int computeSymbol(const Symbol &symbol);
  mlir::Value computeScalar(mlir::Value value);
  mlir::Value readSize(ReadSizeOp op);
  /// Whether the check holds, and the two sizes to report if not.
  std::tuple<mlir::Value, Int, Int> test(const SizeCheck &check);

  mlir::Value error;
  /// For each status, the block that reports a failure.
  llvm::SmallDenseMap<int32_t, mlir::Block *> exits;
  llvm::DenseMap<SymbolId, Int> symbols;
  llvm::DenseMap<mlir::Value, mlir::Value> scalars;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_ENTRYCODE_H
