// One function as it is being emitted: integers, loops, pointers and shuffles.

#ifndef GK_LIB_CODEGEN_EMIT_CODE_H
#define GK_LIB_CODEGEN_EMIT_CODE_H

#include "Analysis/SizeAnalysis.h"
#include "Codegen/Lower.h"
#include "Codegen/Math/ElementMath.h"
#include "Nest/Nest.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace gk {

class Code;
class Packer;

constexpr int64_t cacheLine = 64;

/// An i64, or a number known at compile time, so that one formula serves both kinds of size.
class Int {
public:
  Int(int64_t constant = 0) : constant(constant) {}
  Int(Code &code, mlir::Value value) : code(&code), value(value) {}

  bool isStatic() const { return !value; }
  int64_t getConstant() const { return constant; }
  bool is(int64_t number) const { return isStatic() && constant == number; }

  friend Int operator+(const Int &a, const Int &b);
  friend Int operator-(const Int &a, const Int &b);
  friend Int operator*(const Int &a, const Int &b);
  // The dividend is never negative, and the divisor is positive.
  friend Int operator/(const Int &a, const Int &b);
  friend Int operator%(const Int &a, const Int &b);
  friend Int smaller(const Int &a, const Int &b);
  friend Int larger(const Int &a, const Int &b);
  friend Int divideRarely(const Int &a, const Int &b);
  friend Int countFitting(const Int &room, const Int &size, int64_t most);

private:
  friend class Code;
  template <typename Op>
  static Int apply(const Int &a, const Int &b);

  Code *code = nullptr;
  mlir::Value value;
  int64_t constant = 0;
};

Int smaller(const Int &a, const Int &b);
Int larger(const Int &a, const Int &b);
/// `a / b`, for a `b` that is mostly 1.
Int divideRarely(const Int &a, const Int &b);
/// How often `size` fits into `room`, from 1 to `most`. At run time it is rounded down to a power
/// of two, so that neither it nor a division by it takes more than a shift.
Int countFitting(const Int &room, const Int &size, int64_t most = int64_t(1) << 62);
inline Int divideUp(const Int &a, const Int &b) { return (a + (b - 1)) / b; }

inline int64_t roundUpToPowerOfTwo(int64_t number) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(std::max<int64_t>(number, 1)));
}
inline int64_t roundUp(int64_t number, int64_t unit) { return (number + unit - 1) / unit * unit; }

/// What all the code of one graph is generated for.
struct Setting {
  const Machine &machine;
  const LowerOptions &options;
  SizeAnalysis &sizes;
  Packer &packer;
};

class Code {
public:
  using Predicate = mlir::LLVM::ICmpPredicate;

  /// Gives `function` a body, and starts to emit there.
  Code(mlir::LLVM::LLVMFuncOp function, const Setting &setting);
  Code(const Code &) = delete;
  virtual ~Code() = default;

  /// Where the things that a nest names come from.
  virtual Int getSymbol(SymbolId symbol) = 0;
  virtual mlir::Value getBuffer(BufferId buffer) = 0;

  template <typename Op, typename... Args>
  Op emit(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }

  mlir::Value get(const Int &number);
  Int evaluate(const Extent &extent);
  mlir::Value compare(Predicate predicate, const Int &a, const Int &b);
  Int select(mlir::Value condition, const Int &onTrue, const Int &onFalse);

  /// Runs `body` on 0, step, 2 * step... below `end`. LLVM is told that it mostly runs.
  void loop(const Int &end, int64_t step, llvm::function_ref<void(Int)> body) {
    loop(0, end, step, body);
  }
  /// The same from `begin` on. Returns the first position that it did not reach.
  Int loop(const Int &begin, const Int &end, int64_t step, llvm::function_ref<void(Int)> body);
  /// Runs `body` once, and again for as long as it gives true.
  void repeat(llvm::function_ref<mlir::Value()> body);
  void when(mlir::Value condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);
  /// Tells LLVM that `condition` mostly holds, so that the code behind it gets the registers.
  mlir::Value expect(mlir::Value condition);
  void unlessZero(const Int &number, llvm::function_ref<void()> body,
                  llvm::function_ref<void()> otherwise = nullptr);
  mlir::Value choose(mlir::Value condition, llvm::function_ref<mlir::Value()> then,
                     llvm::function_ref<mlir::Value()> otherwise);

  /// How memory holds an element: as a register does, but i1 as a byte.
  static mlir::Type getMemoryType(mlir::Type element);
  mlir::Value advance(mlir::Value pointer, mlir::Type element, const Int &count);
  mlir::Value load(mlir::Type type, mlir::Value pointer);
  void store(mlir::Value value, mlir::Value pointer);
  /// Asks for a cache line, for the first or second level. Any address will do.
  void prefetch(mlir::Value pointer, bool forWriting, int level = 1);
  /// Memory of the thread's own, which lives as long as the function.
  virtual mlir::Value allocate(mlir::Type element, int64_t count);

  static int64_t countLanes(mlir::Value vector);
  /// A vector of integers, or of i1 for a width of 1.
  mlir::Value getTable(unsigned width, int64_t lanes, llvm::function_ref<int64_t(int64_t)> entry);
  mlir::Value getZeros(mlir::Type element, int64_t lanes);
  /// Lane i comes from lane `source(i)` of `a` followed by `b`.
  mlir::Value shuffle(mlir::Value a, mlir::Value b, int64_t lanes,
                      llvm::function_ref<int64_t(int64_t)> source);
  /// `lanes` lanes from `start` on. The last lane repeats if there are too few.
  mlir::Value extract(mlir::Value vector, int64_t start, int64_t lanes);
  mlir::Value insert(mlir::Value vector, int64_t start, mlir::Value part);
  /// Repeats a scalar or a single lane. A vector that has `lanes` lanes stays as it is.
  mlir::Value splat(mlir::Value value, int64_t lanes);
  mlir::Value getFirstLane(mlir::Value vector);

  mlir::OpBuilder builder;
  mlir::Location loc;
  const Machine &machine;
  const LowerOptions &options;
  SizeAnalysis &sizes;
  ElementMath math;
  mlir::LLVM::LLVMFuncOp function;
  mlir::Type i64, pointerType;
  /// Variables: every loop and branch passes on what its body leaves here.
  llvm::SmallVector<mlir::Value> carried;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_CODE_H
