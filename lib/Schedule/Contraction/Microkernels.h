// The innermost loops of contractions, as a table.

#ifndef GK_LIB_SCHEDULE_CONTRACTION_MICROKERNELS_H
#define GK_LIB_SCHEDULE_CONTRACTION_MICROKERNELS_H

#include "Nest/Contraction.h"
#include "Nest/Machine.h"
#include "gk/Dialect/TileShape.h"

namespace gk {

/// Adds the products of a few scalars of one factor and a row of a panel of the other to a tile.
struct Microkernel {
  /// `Codes` are the words of gk.block_matmul.
  enum class Number : uint8_t { F16, BF16, F32, F64, I8, U8, I16, I32, I64, Codes };
  enum class Product : uint8_t {
    Plain,      ///< A multiply and an add, in the type of the sums.
    X86Bytes,   ///< vpdpbusd.
    X86Pairs,   ///< vpmaddwd.
    X86Nibbles, ///< vpmaddubsw, which 4-bit codes cannot make saturate.
    X86Bf16,    ///< vdpbf16ps.
    NeonMixed,  ///< usdot.
    NeonSigned, ///< sdot. Unsigned scalars are first moved by 128.
  };

  /// Whether it can multiply `lhs`, as its scalars, by `rhs`, as its panels, without loss.
  bool multiplies(const Contraction &contraction) const;
  /// The types in which it reads them. Narrower factors are widened first.
  mlir::Type getScalarType(const Contraction &contraction) const;
  mlir::Type getPanelType(const Contraction &contraction) const;

  /// The accumulators in one register.
  int64_t countLanes() const;
  /// The products that one instruction adds to each of them.
  int64_t countTermsAtOnce() const {
    return panel == Number::Codes && product != Product::Plain ? 4 : interleavedTerms;
  }

  llvm::StringRef name;
  Instructions needs;
  Number scalars, panel, accumulator;
  int64_t registerBits;
  /// The largest tile that leaves registers for the factors.
  TileShape tile;
  /// The packed layout: so many terms of a column lie side by side in a panel.
  int64_t interleavedTerms = 1;
  Product product = Product::Plain;
};

/// Best first.
llvm::ArrayRef<Microkernel> getMicrokernels();

/// The rows that the machine runs and that multiply these factors, best first. There is always one.
llvm::SmallVector<const Microkernel *> listMicrokernels(const Contraction &contraction,
                                                        const Machine &machine);

} // namespace gk

#endif // GK_LIB_SCHEDULE_CONTRACTION_MICROKERNELS_H
