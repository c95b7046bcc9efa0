// LLVM's own figures are the same for every x86 processor. Where the chips of one name differ, or
// cores share a cache, this lists the smaller usual size.

#include "Caches.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

namespace {
struct CacheRow {
  int64_t firstKiB, secondKiB;
  llvm::StringRef models;
  int64_t prefetchedFromMiB = 1;
};
} // namespace

constexpr auto cacheRows = std::to_array<CacheRow>({
    {32, 256, "nehalem westmere sandybridge ivybridge haswell broadwell skylake"},
    {32, 1024, "skylake-avx512 cascadelake cooperlake"},
    {48, 512, "icelake-client rocketlake"},
    {48, 1280, "icelake-server tigerlake alderlake raptorlake"},
    {48, 2048, "sapphirerapids emeraldrapids graniterapids meteorlake"},
    {32, 512, "znver1 znver2 znver3"},
    {32, 1024, "znver4"},
    {48, 1024, "znver5", 24}, // Its hardware streams from the third level faster without help.
    {64, 256, "cortex-a76"},
    {64, 1024, "neoverse-n1 neoverse-n2 neoverse-v1 neoverse-v2 grace"},
    {64, 2048, "ampere1 ampere1a"},
    {128, 3072, "apple-m1"},
    {128, 4096, "apple-m2 apple-m3 apple-m4"},
});

gk::Caches gk::findCaches(llvm::StringRef cpu) {
  for (const CacheRow &row : cacheRows)
    if (llvm::is_contained(llvm::split(row.models, ' '), cpu))
      return {row.firstKiB << 10, row.secondKiB << 10, row.prefetchedFromMiB << 20};
  return {};
}
