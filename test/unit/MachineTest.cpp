// Looking up processors, and refusing those that cannot be used.

#include "Nest/Machine.h"

#include "Runtime/Extensions.h"

#include <gtest/gtest.h>

using gk::Machine;

static std::string refusal(llvm::StringRef cpu, llvm::StringRef triple) {
  return toString(Machine::get(cpu, triple).takeError());
}

TEST(Machine, VectorWidthFollowsTheCpu) {
  for (auto [cpu, bits] : {std::pair("x86-64-v2", 128U), {"haswell", 256U}, {"znver4", 512U}})
    EXPECT_EQ(cantFail(Machine::get(cpu, "x86_64-linux-gnu")).vectorBits, bits);
  EXPECT_EQ(cantFail(Machine::get("neoverse-n1", "aarch64-linux-gnu")).vectorRegisters, 32U);
}

TEST(Machine, NativeIsTheHost) {
  Machine host = Machine::host(), native = cantFail(Machine::get("native"));
  EXPECT_EQ(std::tie(native.cpu, native.features), std::tie(host.cpu, host.features));
  EXPECT_TRUE(refusal("native", host.isX86 ? "aarch64-linux" : "x86_64-linux")
                  .starts_with("unknown CPU 'native'"));
}

TEST(Machine, RefusalsNameTheCause) {
  EXPECT_TRUE(refusal("hasbeen", "x86_64-linux-gnu").starts_with("unknown CPU 'hasbeen'"));
  EXPECT_TRUE(refusal("core2", "x86_64-linux-gnu").ends_with("needs SSE4.1, as in x86-64-v2"));
  EXPECT_TRUE(refusal("", "riscv64-linux-gnu").starts_with("unsupported target triple"));
}

TEST(Machine, LLVMKnowsEveryExtension) {
  auto countKnown = [](const char *triple, const auto &extensions) {
    Machine machine = cantFail(Machine::get("", triple));
    for (const auto &extension : extensions)
      machine.features += ",+" + std::string(extension.name);
    return machine.listExtensions().size();
  };
  EXPECT_EQ(countKnown("x86_64-linux", gk::x86::extensions), gk::x86::extensions.size());
  EXPECT_EQ(countKnown("aarch64-linux", gk::aarch64::extensions), gk::aarch64::extensions.size());
}

TEST(Machine, OnlyCodeForThisProcessorRuns) {
  Machine host = Machine::host();
  EXPECT_EQ(toString(host.checkRunsOnHost()), "");
  Machine foreign = cantFail(Machine::get("", host.isX86 ? "aarch64-linux" : "x86_64-linux"));
  EXPECT_TRUE(toString(foreign.checkRunsOnHost()).starts_with("cannot run code for"));
}

TEST(Machine, MissingInstructionsAreNamed) {
  if (!Machine::host().isX86)
    GTEST_SKIP() << "the host is not x86";
  // No processor has both XOP and AVX-512.
  std::string reasons = toString(cantFail(Machine::get("bdver2")).checkRunsOnHost());
  reasons += toString(cantFail(Machine::get("znver4")).checkRunsOnHost());
  EXPECT_NE(reasons.find("this processor lacks"), std::string::npos);
}

TEST(Machine, KnowsDotProducts) {
  using enum gk::Instructions;
  auto list = [](const char *cpu, const char *triple) {
    Machine machine = cantFail(Machine::get(cpu, triple));
    std::vector<gk::Instructions> found;
    for (auto set : {AvxVnni, Avx512Vnni, Avx512Bf16, NeonDotProd, NeonI8mm, NeonBf16})
      if (machine.has(set))
        found.push_back(set);
    return found;
  };
  EXPECT_TRUE(list("znver3", "x86_64-linux").empty());
  EXPECT_EQ(list("alderlake", "x86_64-linux"), std::vector{AvxVnni});
  EXPECT_EQ(list("cascadelake", "x86_64-linux"), std::vector{Avx512Vnni});
  EXPECT_EQ(list("znver4", "x86_64-linux"), (std::vector{Avx512Vnni, Avx512Bf16}));
  EXPECT_TRUE(list("generic", "aarch64-linux").empty());
  EXPECT_EQ(list("neoverse-n1", "aarch64-linux"), std::vector{NeonDotProd});
  EXPECT_EQ(list("neoverse-v1", "aarch64-linux"), (std::vector{NeonDotProd, NeonI8mm, NeonBf16}));
}

TEST(Machine, CachesFollowTheModel) {
  auto inKiB = [](const char *cpu) {
    gk::Caches caches = cantFail(Machine::get(cpu, "x86_64-linux")).caches;
    return std::to_string(caches.first >> 10) + " " + std::to_string(caches.second >> 10);
  };
  EXPECT_EQ(inKiB("haswell"), "32 256");
  EXPECT_EQ(inKiB("znver5"), "48 1024");
  EXPECT_EQ(inKiB("x86-64-v3"), "32 512");
}
