// The extensions to each instruction set that generated code may use, and how a processor reports
// them. Others, such as SGX, do not count: virtual machines often hide those.

#ifndef GK_LIB_RUNTIME_EXTENSIONS_H
#define GK_LIB_RUNTIME_EXTENSIONS_H

#include <array>
#include <cstdint>
#include <string_view>

namespace gk {

namespace x86 {

enum Register : uint8_t { Eax, Ebx, Ecx, Edx };
/// The bits of XCR0 that say that the system saves these registers.
enum State : uint32_t { Xmm = 0, Ymm = 0x6, Zmm = 0xE6, Apx = 1U << 19 };

/// It is there if `bits` of what CPUID gives in `where`, from `bit` up, are at least `least`.
struct Extension {
  std::string_view name; ///< LLVM's.
  uint32_t leaf, subleaf;
  Register where;
  uint8_t bit;
  State state = Xmm;
  uint8_t bits = 1, least = 1;
};

constexpr uint32_t extendedLeaves = 0x80000000;

constexpr auto extensions = std::to_array<Extension>({
    {"sse3", 1, 0, Ecx, 0},
    {"ssse3", 1, 0, Ecx, 9},
    {"sse4.1", 1, 0, Ecx, 19},
    {"sse4.2", 1, 0, Ecx, 20},
    {"popcnt", 1, 0, Ecx, 23},
    {"avx", 1, 0, Ecx, 28, Ymm},
    {"f16c", 1, 0, Ecx, 29, Ymm},
    {"fma", 1, 0, Ecx, 12, Ymm},
    {"movbe", 1, 0, Ecx, 22},
    {"avx2", 7, 0, Ebx, 5, Ymm},
    {"bmi", 7, 0, Ebx, 3},
    {"bmi2", 7, 0, Ebx, 8},
    {"avx512f", 7, 0, Ebx, 16, Zmm},
    {"avx512dq", 7, 0, Ebx, 17, Zmm},
    {"avx512ifma", 7, 0, Ebx, 21, Zmm},
    {"avx512cd", 7, 0, Ebx, 28, Zmm},
    {"avx512bw", 7, 0, Ebx, 30, Zmm},
    {"avx512vl", 7, 0, Ebx, 31, Zmm},
    {"avx512vbmi", 7, 0, Ecx, 1, Zmm},
    {"avx512vbmi2", 7, 0, Ecx, 6, Zmm},
    {"gfni", 7, 0, Ecx, 8},
    {"avx512vnni", 7, 0, Ecx, 11, Zmm},
    {"avx512bitalg", 7, 0, Ecx, 12, Zmm},
    {"avx512vpopcntdq", 7, 0, Ecx, 14, Zmm},
    {"avx512fp16", 7, 0, Edx, 23, Zmm},
    {"avxvnni", 7, 1, Eax, 4, Ymm},
    {"avx512bf16", 7, 1, Eax, 5, Zmm},
    {"avxifma", 7, 1, Eax, 23, Ymm},
    {"avxvnniint8", 7, 1, Edx, 4, Ymm},
    {"avxneconvert", 7, 1, Edx, 5, Ymm},
    {"avxvnniint16", 7, 1, Edx, 10, Ymm},
    {"egpr", 7, 1, Edx, 21, Apx},
    {"ndd", 7, 1, Edx, 21, Apx},
    {"avx10.2", 0x24, 0, Ebx, 0, Zmm, 8, 2},
    {"lzcnt", extendedLeaves + 1, 0, Ecx, 5},
    {"sse4a", extendedLeaves + 1, 0, Ecx, 6},
    {"xop", extendedLeaves + 1, 0, Ecx, 11, Ymm},
    {"fma4", extendedLeaves + 1, 0, Ecx, 16, Ymm},
    {"tbm", extendedLeaves + 1, 0, Ecx, 21},
});

} // namespace x86

namespace aarch64 {

/// Linux's AT_HWCAP and AT_HWCAP2, for `getauxval`.
enum Word : uint8_t { Hwcap = 16, Hwcap2 = 26 };

struct Extension {
  std::string_view name; ///< LLVM's.
  Word word;
  uint8_t bit;
};

constexpr auto extensions = std::to_array<Extension>({
    {"fullfp16", Hwcap, 10},
    {"rdm", Hwcap, 12},
    {"complxnum", Hwcap, 14},
    {"sha3", Hwcap, 17},
    {"dotprod", Hwcap, 20},
    {"sve", Hwcap, 22},
    {"fp16fml", Hwcap, 23},
    {"rcpc-immo", Hwcap, 26},
    {"sve2", Hwcap2, 1},
    {"fptoint", Hwcap2, 8},
    {"i8mm", Hwcap2, 13},
    {"bf16", Hwcap2, 14},
    {"cssc", Hwcap2, 34},
    {"sve2p1", Hwcap2, 36},
    {"mops", Hwcap2, 43},
});

} // namespace aarch64

} // namespace gk

#endif // GK_LIB_RUNTIME_EXTENSIONS_H
