// Every way out of a call releases all cells, so nothing needs to know which of them are in use.

#include "Places.h"

#include "gk/Runtime/ABI.h"

using namespace mlir;
using namespace gk;

/// The i64 entries of a cell.
constexpr int64_t cellSize = 2;

static Value locateCapacity(Code &code, Value cell) { return code.advance(cell, code.i64, 1); }

/// Calls the function at this offset of the context's GkAllocator.
static LLVM::CallOp callAllocator(Code &code, Value context, size_t offset, Type result,
                                  Value argument) {
  auto read = [&](size_t field) {
    auto bytes = static_cast<int64_t>(offsetof(GkContext, allocator) + field);
    return code.load(code.pointerType, code.advance(context, code.builder.getI8Type(), bytes));
  };
  auto type = LLVM::LLVMFunctionType::get(result, {code.pointerType, argument.getType()});
  return code.emit<LLVM::CallOp>(
      type, ValueRange{read(offset), read(offsetof(GkAllocator, state)), argument});
}

static Value isNotNull(Code &code, Value pointer) {
  return code.emit<LLVM::ICmpOp>(Code::Predicate::ne, pointer,
                                 code.emit<LLVM::ZeroOp>(code.pointerType));
}

static void clearCell(Code &code, Value cell) {
  code.store(code.emit<LLVM::ZeroOp>(code.pointerType), cell);
  code.store(code.get(0), locateCapacity(code, cell));
}

static void releaseCell(Code &code, Value context, Value cell) {
  Value data = code.load(code.pointerType, cell);
  code.when(isNotNull(code, data), [&] {
    callAllocator(code, context, offsetof(GkAllocator, release),
                  LLVM::LLVMVoidType::get(code.builder.getContext()), data);
    clearCell(code, cell);
  });
}

namespace {

class ReserverCode : public Code {
public:
  using Code::Code;

  Int getSymbol(SymbolId) override { llvm_unreachable("it knows no sizes"); }
  Value getBuffer(BufferId) override { llvm_unreachable("it touches no tensors"); }

  void emitBody() {
    Value context = function.getArgument(0), cell = function.getArgument(1);
    Int bytes(*this, function.getArgument(2)), factor(*this, function.getArgument(3));
    Int keepsData(*this, function.getArgument(4));
    auto getCapacity = [&] { return Int(*this, load(i64, locateCapacity(*this, cell))); };
    Int before = getCapacity();
    when(compare(Predicate::sgt, bytes, before), [&] {
      when(compare(Predicate::eq, keepsData, 0), [&] { releaseCell(*this, context, cell); });
      Int lines = divideUp(larger(bytes, before * factor), GK_WORKSPACE_ALIGNMENT);
      Value capacity = get(lines * GK_WORKSPACE_ALIGNMENT);
      Value data =
          callAllocator(*this, context, offsetof(GkAllocator, allocate), pointerType, capacity)
              .getResult();
      when(isNotNull(*this, data), [&] {
        Int kept = getCapacity();
        unlessZero(kept, [&] {
          emit<LLVM::MemcpyOp>(data, load(pointerType, cell), get(kept), /*isVolatile=*/false);
        });
        releaseCell(*this, context, cell);
        store(data, cell);
        store(capacity, locateCapacity(*this, cell));
      });
    });
    emit<LLVM::ReturnOp>(compare(Predicate::sle, bytes, getCapacity()));
  }
};

} // namespace

LLVM::LLVMFuncOp Reserver::get(const Setting &setting) {
  if (function)
    return function;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  Type pointer = LLVM::LLVMPointerType::get(module.getContext()), i64 = builder.getI64Type();
  auto type = LLVM::LLVMFunctionType::get(builder.getI1Type(), {pointer, pointer, i64, i64, i64});
  function = LLVM::LLVMFuncOp::create(builder, builder.getUnknownLoc(), "gk.reserve", type,
                                      LLVM::Linkage::Internal);
  function.setNoUnwind(true);
  ReserverCode(function, setting).emitBody();
  return function;
}

Places::Places(Code &code, const MemoryLayout &layout, Value context)
    : code(code), layout(layout), context(context) {
  SmallVector<Place> allocated;
  for (unsigned number : layout.allocatedResults)
    allocated.push_back({Place::Kind::Result, number});
  for (const auto &[number, slot] : layout.slots)
    if (slot.isAllocated)
      allocated.push_back({Place::Kind::Slot, number});
  if (allocated.empty())
    return;
  allocatedCells = code.allocate(code.i64, std::ssize(allocated) * cellSize);
  for (Place place : allocated)
    clearCell(code,
              cells[place] = code.advance(allocatedCells, code.i64, cellSize * allocatedCount++));
}

void Places::start(Value memory, const std::map<unsigned, Int> &slotOffsets) {
  workspace = memory;
  offsets = slotOffsets;
  for (unsigned number : llvm::make_first_range(offsets))
    if (layout.slots.at(number).isTraded) {
      Place place{Place::Kind::Slot, number};
      Value data = locate(place);
      code.store(data, cells[place] = code.allocate(code.i64, 1));
    }
}

Value Places::locate(Place place) {
  if (auto cell = cells.find(place); cell != cells.end())
    return code.load(code.pointerType, cell->second);
  return code.advance(workspace, code.builder.getI8Type(), offsets.at(place.number));
}

void Places::trade(ArrayRef<Move> moves) {
  auto swap = [&](Type type, Value first, Value second) {
    Value wasFirst = code.load(type, first), wasSecond = code.load(type, second);
    code.store(wasSecond, first);
    code.store(wasFirst, second);
  };
  auto sources = llvm::map_to_vector(
      moves, [&](const Move &move) { return *layout.storage[move.source].place; });
  for (auto [number, move] : llvm::enumerate(moves)) {
    Place source = sources[number], target = *layout.storage[move.target].place;
    if (source == target)
      continue;
    swap(code.pointerType, cells.at(source), cells.at(target));
    if (layout.storage[move.target].isAllocated)
      swap(code.i64, locateCapacity(code, cells.at(source)),
           locateCapacity(code, cells.at(target)));
    llvm::replace(sources, target, source);
  }
}

Value Places::reserve(LLVM::LLVMFuncOp reserver, Place place, const Int &bytes, Growth growth) {
  SmallVector<Value> arguments{context, cells.at(place), code.get(bytes),
                               code.get(growth.doubles ? 2 : 1), code.get(growth.keepsData)};
  return code.emit<LLVM::CallOp>(reserver, arguments).getResult();
}

Value Places::giveAway(Place place) {
  Value data = locate(place);
  clearCell(code, cells.at(place));
  return data;
}

void Places::releaseAll() {
  code.loop(allocatedCount * cellSize, cellSize, [&](const Int &position) {
    releaseCell(code, context, code.advance(allocatedCells, code.i64, position));
  });
}
