// What both entry points start with: the sizes of a call, and the checks on them.

#ifndef GK_LIB_CODEGEN_ENTRY_ENTRYCODE_H
#define GK_LIB_CODEGEN_ENTRY_ENTRYCODE_H

#include "Analysis/GivenNumbers.h"
#include "Codegen/Emit/Code.h"
#include "Codegen/Memory/Layout.h"

#include "llvm/ADT/SetVector.h"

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

/// A function whose memory is planned.
struct PlannedGraph {
  mlir::func::FuncOp function;
  FunctionSizes &sizes;
  const MemoryLayout &buffers;
};

struct WorkspaceOffsets {
  /// Of the slots that are not allocated.
  std::map<unsigned, Int> slots;
  /// Where scratch starts.
  Int end = 0;
};

/// A size computed on first use serves all later ones.
class EntryCode : public Code {
public:
  enum class Field : uint8_t { Data, Shape };

  /// `inputs` and `error` are the numbers of those arguments.
  EntryCode(mlir::LLVM::LLVMFuncOp function, const Setting &setting, const PlannedGraph &graph,
            Messages &messages, unsigned inputs, unsigned error);

  /// Reads the sizes that the graph takes from its arguments, and makes the checks that need
  /// nothing else, and that every call comes to.
  void checkEarlySizes();
  WorkspaceOffsets layOutWorkspace();
  /// A field of one of an array of GkBuffers.
  mlir::Value loadField(mlir::Value array, unsigned number, Field field);
  virtual void returnStatus(int32_t status);

  /// The arguments whose data it has read.
  llvm::SmallSetVector<int32_t, 2> sizeArguments;

  void inBranch(llvm::function_ref<void()> body) override;
  Int getSymbol(SymbolId symbol) override;
  mlir::Value getBuffer(BufferId) override { llvm_unreachable("only tasks touch tensors"); }

protected:
  /// Makes the phase's other checks.
  void checkLateSizes(const Phase &phase);
  /// Unless `holds`, reports that `op` breaks the rule with the two numbers, and returns `status`.
  void require(mlir::Value holds, int32_t status, mlir::Operation *op, llvm::StringRef rule,
               const Int &first, const Int &second);

  /// The value of an `index`, as an i64, or of another scalar of the graph.
  mlir::Value getScalar(mlir::Value scalar);
  mlir::Type convertScalarType(mlir::Type type) { return type.isIndex() ? i64 : type; }
  /// Gives a value to what no formula defines: a scalar, or an axis of a tensor.
  void define(mlir::Value scalar, mlir::Value value) { scalars[scalar] = value; }
  void define(mlir::Value tensor, int64_t axis, mlir::Value size) { axes[{tensor, axis}] = size; }
  mlir::Value loadSize(ReadSizeOp op, mlir::Value data);

  const PlannedGraph &graph;
  mlir::Value inputs;

private:
  Int computeSymbol(const Symbol &symbol);
  mlir::Value computeScalar(mlir::Value value);
  mlir::Value readGivenSize(ReadSizeOp op);
  /// An element that needs no kernel, as a vector of one lane.
  mlir::Value computeNumber(ElementPlace place);
  mlir::Value loadNumber(mlir::BlockArgument argument, int64_t position);
  /// Whether the check holds, and the two sizes to report if not.
  std::tuple<mlir::Value, Int, Int> test(const SizeCheck &check);
  void checkSizes(const Phase &phase, bool early);
  /// False if the arguments' sizes show that the phase is not entered, or fails its checks.
  mlir::Value mayRun(const Phase &phase);
  Int countBytes(const Slot::Need &need);

  Messages &messages;
  mlir::Value error;
  /// For each status, the block that reports a failure.
  llvm::SmallDenseMap<int32_t, mlir::Block *> exits;
  llvm::DenseMap<SymbolId, Int> symbols;
  llvm::DenseMap<mlir::Value, mlir::Value> scalars;
  llvm::DenseMap<ElementPlace, mlir::Value> numbers;
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, mlir::Value> axes;
  llvm::DenseMap<const Phase *, mlir::Value> chances;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_ENTRY_ENTRYCODE_H
