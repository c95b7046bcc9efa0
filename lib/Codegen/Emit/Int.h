// Arithmetic on sizes, which folds where they are static.

#ifndef GK_LIB_CODEGEN_EMIT_INT_H
#define GK_LIB_CODEGEN_EMIT_INT_H

#include "Writer.h"

namespace gk {

/// An i64, or a number known at compile time, so that one formula serves both kinds of size.
class Int {
public:
  Int(int64_t constant = 0) : constant(constant) {}
  Int(Writer &writer, mlir::Value value) : writer(&writer), value(value) {}

  bool isStatic() const { return !value; }
  int64_t getConstant() const { return constant; }
  bool is(int64_t number) const { return isStatic() && constant == number; }
  mlir::Value materialize(Writer &at) const;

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
  template <typename Op>
  static Int apply(const Int &a, const Int &b);

  Writer *writer = nullptr;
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

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_INT_H
