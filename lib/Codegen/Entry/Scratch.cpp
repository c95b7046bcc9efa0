// A pool that runs more tasks at once than it was asked to makes some of them wait for a piece.

#include "Scratch.h"

#include "Task.h"

using namespace mlir;
using namespace gk;

namespace {

/// The entries of the closure. It ends with an i32 for each piece, which is 1 while it is lent.
enum class Loan : uint8_t { Task, TaskClosure, Start, PieceBytes, PieceCount, Flags };

Value locate(Code &code, Value closure, Loan entry) {
  return code.advance(closure, code.i64, llvm::to_underlying(entry));
}

class LenderCode : public Code {
public:
  using Code::Code;

  Int getSymbol(SymbolId) override { llvm_unreachable("it knows no sizes"); }
  Value getBuffer(BufferId) override { llvm_unreachable("it touches no tensors"); }

  void emitBody() {
    Int piece = claimPiece();
    Value scratch = advance(read(Loan::Start, pointerType), builder.getI8Type(),
                            piece * Int(*this, read(Loan::PieceBytes, i64)));
    Value task = read(Loan::Task, pointerType), taskClosure = read(Loan::TaskClosure, pointerType);
    emit<LLVM::CallOp>(
        getTaskType(builder.getContext(), /*takesScratch=*/true),
        ValueRange{task, taskClosure, function.getArgument(1), function.getArgument(2), scratch});
    exchangeFlag(piece, 0, LLVM::AtomicOrdering::release);
    emit<LLVM::ReturnOp>(ValueRange());
  }

private:
  Value read(Loan entry, Type type) {
    return load(type, locate(*this, function.getArgument(0), entry));
  }

  Int exchangeFlag(const Int &piece, int64_t flag, LLVM::AtomicOrdering ordering) {
    Type i32 = builder.getI32Type();
    Value place = advance(locate(*this, function.getArgument(0), Loan::Flags), i32, piece);
    Value before = emit<LLVM::AtomicRMWOp>(LLVM::AtomicBinOp::xchg, place,
                                           emit<LLVM::ConstantOp>(i32, flag), ordering);
    return {*this, emit<LLVM::ZExtOp>(i64, before)};
  }

  /// A thread tries the same piece first in every kernel, which keeps that piece in its cache. Its
  /// stack tells it from the others: the caller's lies just below the closure, and so gets piece 0.
  Int claimPiece() {
    auto toNumber = [&](Value pointer) { return Int(*this, emit<LLVM::PtrToIntOp>(i64, pointer)); };
    Int here = toNumber(allocate(i64, 1)), count(*this, read(Loan::PieceCount, i64));
    Int distance = (toNumber(function.getArgument(0)) - here) / (64 << 10);
    constexpr auto goldenRatio = static_cast<int64_t>(0x9e3779b97f4a7c15);
    constexpr int64_t half = int64_t(1) << 32;
    carried = {get(distance * goldenRatio / half * count / half - 1)};
    repeat([&] {
      Int next = Int(*this, carried.front()) + 1;
      Int piece = select(compare(Predicate::eq, next, count), 0, next);
      carried = {get(piece)};
      return compare(Predicate::ne, exchangeFlag(piece, 1, LLVM::AtomicOrdering::acquire), 0);
    });
    return {*this, carried.pop_back_val()};
  }
};

} // namespace

const int64_t Lender::closureSize = llvm::to_underlying(Loan::Flags) + Scratch::maxPieces / 2;

void Lender::fillClosure(Code &code, Value closure, LLVM::LLVMFuncOp task, Value taskClosure,
                         const Scratch &scratch) {
  auto write = [&](Loan entry, Value value) { code.store(value, locate(code, closure, entry)); };
  write(Loan::Task, code.emit<LLVM::AddressOfOp>(task));
  write(Loan::TaskClosure, taskClosure);
  write(Loan::Start, scratch.start);
  write(Loan::PieceBytes, code.get(scratch.pieceBytes));
  write(Loan::PieceCount, code.get(scratch.pieceCount));
  write(Loan::Flags, getZeros(code, code.builder.getI32Type(), Scratch::maxPieces));
}

LLVM::LLVMFuncOp Lender::get(const Setting &setting) {
  if (function)
    return function;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  function = LLVM::LLVMFuncOp::create(builder, builder.getUnknownLoc(), "gk.lend",
                                      getTaskType(module.getContext(), /*takesScratch=*/false),
                                      LLVM::Linkage::Internal);
  function.setNoUnwind(true);
  LenderCode(function, setting).emitBody();
  return function;
}
