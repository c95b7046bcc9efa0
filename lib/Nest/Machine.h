// The processor that code is generated for.

#ifndef GK_LIB_NEST_MACHINE_H
#define GK_LIB_NEST_MACHINE_H

#include "Caches.h"
#include "Runtime/Processor.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace gk {

/// The sets of instructions that a microkernel may need.
enum class Instructions : uint8_t {
  Baseline, ///< The 128-bit vectors that every machine has.
  Avx2,
  Avx512,     ///< The F, BW, DQ and VL subsets.
  AvxVnni,    ///< Dot products of 8-bit integers, in 256 bits.
  Avx512Vnni, ///< The same in 512 bits.
  Avx512Bf16, ///< Dot products of bf16.
  Neon,
  NeonDotProd, ///< Dot products of 8-bit integers.
  NeonI8mm,    ///< Small matrix products of those, and dot products of mixed signs.
  NeonBf16,    ///< Dot products and small matrix products of bf16.
};

/// As messages show it: "AVX-512 VNNI".
llvm::StringRef getName(Instructions instructions);

/// An x86-64 processor with at least SSE4.1, or an AArch64 one.
struct Machine {
  /// The processor that runs this program. Where that may be unsupported, call `get("")`.
  static Machine host();

  /// The processor that LLVM calls `cpu`. An empty `triple` is the host's. An empty `cpu` is the
  /// host's too, or the baseline of another architecture.
  static llvm::Expected<Machine> get(llvm::StringRef cpu, llvm::StringRef triple = "");

  bool has(Instructions instructions) const {
    return (instructionSets >> static_cast<unsigned>(instructions) & 1) != 0;
  }

  /// Those of Runtime/Extensions.h that it has.
  std::vector<llvm::StringRef> listExtensions() const;

  Processor getProcessor() const;
  /// Fails, naming the cause, if the host cannot execute code for this machine.
  llvm::Error checkRunsOnHost() const;

  /// Generates position-independent code, and never contracts a multiply and an add.
  std::unique_ptr<llvm::TargetMachine> createTargetMachine() const;

  std::string triple;
  std::string cpu;
  /// What differs from the defaults of `cpu`, as in "+avx2,-avx512f".
  std::string features;

  /// 128 for SSE4 and NEON, 256 for AVX2, 512 for AVX-512.
  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  bool isX86 = false;
  bool hasFma = false;
  /// Whether there are instructions that convert between f16 and f32.
  bool hasHalfConversion = false;
  /// Whether the F, BW, DQ and VL subsets are all there.
  bool hasAvx512 = false;
  /// A bit for each of the `Instructions` that it has.
  uint32_t instructionSets = 0;
  Caches caches;
};

} // namespace gk

#endif // GK_LIB_NEST_MACHINE_H
