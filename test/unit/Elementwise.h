// Runs one elementwise op as compiled code, on each kind of processor.

#ifndef GK_TEST_UNIT_ELEMENTWISE_H
#define GK_TEST_UNIT_ELEMENTWISE_H

#include "Nest/Machine.h"

#include "llvm/ADT/ArrayRef.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <vector>

namespace gk::test {

/// One op, such as `gk.add` or `gk.compare lt`, and its element types.
struct ElementwiseOp {
  std::string name, operandType, resultType = operandType;
  /// The text of a constant that is the last operand.
  std::string constant;
};

/// A test whose parameter names a CPU. It is skipped where the host cannot run code for that.
class OnEachCpu : public testing::TestWithParam<const char *> {
protected:
  void SetUp() override;

  /// Elements of i1 are bytes, and those of f16 and bf16 their bits.
  template <typename Out, typename In>
  std::vector<Out> run(const ElementwiseOp &op, const std::vector<In> &x,
                       const std::vector<In> &y = {}) {
    std::vector<Out> result(x.size());
    std::vector<const void *> inputs = {x.data()};
    if (!y.empty())
      inputs.push_back(y.data());
    runOnBytes(op, x.size(), inputs, result.data());
    return result;
  }

  void runOnBytes(const ElementwiseOp &op, size_t count, llvm::ArrayRef<const void *> inputs,
                  void *result);

private:
  Machine machine;
};

/// The host, then AVX-512, AVX2 with FMA, and SSE4 without.
inline auto cpus() { return testing::Values("", "skylake-avx512", "haswell", "x86-64-v2"); }

} // namespace gk::test

#endif // GK_TEST_UNIT_ELEMENTWISE_H
