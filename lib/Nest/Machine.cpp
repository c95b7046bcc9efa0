// Looks processors up in LLVM's tables.

#include "Machine.h"

#include "Runtime/Extensions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Config/Targets.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

using namespace llvm;

namespace gk {

namespace {
struct InstructionSet {
  Instructions instructions;
  StringRef name;
  Triple::ArchType architecture;
  StringRef features; ///< LLVM's.
};
} // namespace

constexpr auto knownSets = std::to_array<InstructionSet>({
    {Instructions::Avx2, "AVX2", Triple::x86_64, "+avx2"},
    {Instructions::Avx512, "AVX-512", Triple::x86_64, "+avx512f,+avx512bw,+avx512dq,+avx512vl"},
    {Instructions::AvxVnni, "AVX-VNNI", Triple::x86_64, "+avxvnni"},
    {Instructions::Avx512Vnni, "AVX-512 VNNI", Triple::x86_64, "+avx512vnni,+avx512vl"},
    {Instructions::Avx512Bf16, "AVX-512 BF16", Triple::x86_64, "+avx512bf16,+avx512vl"},
    {Instructions::Neon, "NEON", Triple::aarch64, "+neon"},
    {Instructions::NeonDotProd, "NEON dotprod", Triple::aarch64, "+dotprod"},
    {Instructions::NeonI8mm, "NEON i8mm", Triple::aarch64, "+i8mm"},
    {Instructions::NeonBf16, "NEON bf16", Triple::aarch64, "+bf16"},
});

StringRef getName(Instructions instructions) {
  for (const InstructionSet &set : knownSets)
    if (set.instructions == instructions)
      return set.name;
  return "128-bit vectors";
}

static Triple hostTriple() { return Triple(sys::getProcessTriple()); }

// Asking the processor is slow in a virtual machine.
static const StringMap<bool> &getHostFeatures() {
  static const StringMap<bool> features = [] {
    StringMap<bool> found = sys::getHostCPUFeatures();
#if defined(__aarch64__) && defined(__linux__)
    // LLVM asks about only a few of these.
    for (const aarch64::Extension &extension : aarch64::extensions)
      found[extension.name] = (getauxval(extension.word) >> extension.bit & 1) != 0;
#endif
    return found;
  }();
  return features;
}

// Only the two back ends that we use: a static link would otherwise take in all of them.
static bool registerOtherTarget() {
#if LLVM_HAS_AARCH64_TARGET && !defined(__aarch64__)
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
#endif
#if LLVM_HAS_X86_TARGET && !defined(__x86_64__)
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
#endif
  return true;
}

// The statics make each registration happen once, whichever threads get here.
static const Target *findTarget(const Triple &triple) {
  [[maybe_unused]] static const bool native =
      InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  if (triple.getArch() != hostTriple().getArch()) {
    [[maybe_unused]] static const bool other = registerOtherTarget();
  }
  std::string ignored;
  return TargetRegistry::lookupTarget(triple, ignored);
}

static std::unique_ptr<MCSubtargetInfo> describe(const Triple &triple, StringRef cpu,
                                                 StringRef features) {
  return std::unique_ptr<MCSubtargetInfo>(
      findTarget(triple)->createMCSubtargetInfo(triple, cpu, features));
}

/// Only where the host differs from `cpu`, since LLVM applies the list again and again, slowly.
static std::string listHostFeatures(const Triple &triple, StringRef cpu) {
  std::unique_ptr<MCSubtargetInfo> info = describe(triple, cpu, "");
  SmallVector<std::string> flags;
  // What the host lacks comes last, in case something that it has implies that.
  for (bool isPresent : {true, false})
    for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures()) {
      auto found = getHostFeatures().find(feature.Key);
      if (found != getHostFeatures().end() && found->second == isPresent &&
          info->hasFeature(feature.Value) != isPresent)
        info->ApplyFeatureFlag(flags.emplace_back((isPresent ? "+" : "-") + found->first().str()));
    }
  return join(flags, ",");
}

Machine Machine::host() {
  Expected<Machine> machine = get("");
  if (!machine)
    reportFatalUsageError(machine.takeError());
  return *machine;
}

Expected<Machine> Machine::get(StringRef cpu, StringRef tripleName) {
  Triple triple = tripleName.empty() ? hostTriple() : Triple(Triple::normalize(tripleName));
  bool isX86 = triple.getArch() == Triple::x86_64;
  bool hasShortPointers = triple.isX32() || triple.getEnvironment() == Triple::GNUILP32;
  bool hasUsualFormat =
      is_contained({Triple::ELF, Triple::MachO, Triple::COFF}, triple.getObjectFormat());
  if ((!isX86 && triple.getArch() != Triple::aarch64) || hasShortPointers || !hasUsualFormat ||
      !findTarget(triple))
    return createStringError("unsupported target triple '" + triple.str() +
                             "': expected x86_64 or aarch64, as in aarch64-linux-gnu");

  bool isHostArch = triple.getArch() == hostTriple().getArch();
  if (cpu == "native" && isHostArch)
    cpu = "";
  Machine machine{.triple = triple.str(), .cpu = cpu.str(), .isX86 = isX86};
  if (cpu.empty() && isHostArch) {
    machine.cpu = sys::getHostCPUName();
    machine.features = listHostFeatures(triple, machine.cpu);
  } else if (cpu.empty()) {
    machine.cpu = isX86 ? "x86-64-v2" : "generic";
  }
  if (!describe(triple, "", "")->isCPUStringValid(machine.cpu))
    return createStringError(
        "unknown CPU '" + machine.cpu + "' for " + triple.getArchName() +
        ": expected one of LLVM's names, such as " +
        (isX86 ? "x86-64-v2, haswell, skylake-avx512 or znver4" : "neoverse-n1 or apple-m1"));

  std::unique_ptr<MCSubtargetInfo> info = describe(triple, machine.cpu, machine.features);
  if (!info->checkFeatures(isX86 ? "+sse4.1,+64bit" : "+neon"))
    return createStringError("CPU '" + machine.cpu + "' is unsupported: generated code needs " +
                             (isX86 ? "SSE4.1, as in x86-64-v2" : "NEON"));
  machine.hasFma = !isX86 || info->checkFeatures("+fma");
  machine.hasHalfConversion = !isX86 || info->checkFeatures("+f16c");
  machine.instructionSets = 1U << static_cast<unsigned>(Instructions::Baseline);
  for (const InstructionSet &set : knownSets)
    if (set.architecture == triple.getArch() && info->checkFeatures(set.features))
      machine.instructionSets |= 1U << static_cast<unsigned>(set.instructions);
  machine.caches = findCaches(machine.cpu);
  machine.hasAvx512 = machine.has(Instructions::Avx512);
  if (machine.hasAvx512)
    machine.vectorBits = 512;
  else if (machine.has(Instructions::Avx2))
    machine.vectorBits = 256;
  machine.vectorRegisters = machine.hasAvx512 || !isX86 ? 32 : 16;
  return machine;
}

std::vector<StringRef> Machine::listExtensions() const {
  std::unique_ptr<MCSubtargetInfo> info = describe(Triple(triple), cpu, features);
  auto select = [&](const auto &extensions) {
    std::vector<StringRef> names;
    for (const auto &extension : extensions)
      if (info->checkFeatures("+" + std::string(extension.name)))
        names.emplace_back(extension.name);
    return names;
  };
  return isX86 ? select(x86::extensions) : select(aarch64::extensions);
}

Processor Machine::getProcessor() const {
  Triple own(triple);
  StringRef architecture = Triple::getArchTypeName(own.getArch());
  std::vector<StringRef> names = listExtensions();
  return {triple,
          cpu,
          (architecture + " " + Triple::getObjectFormatTypeName(own.getObjectFormat())).str(),
          {names.begin(), names.end()}};
}

Error Machine::checkRunsOnHost() const {
  std::optional<std::string> obstacle = getProcessor().findObstacle();
  return obstacle ? createStringError(*obstacle) : Error::success();
}

std::unique_ptr<TargetMachine> Machine::createTargetMachine() const {
  TargetOptions options;
  // Standard fuses only llvm.fmuladd, which asks for it.
  options.AllowFPOpFusion = FPOpFusion::Standard;
  // A short loop that straddles two cache lines can take a fifth longer.
  if (isX86)
    options.LoopAlignment = 64;
  options.UseInitArray = true;
  Triple own(triple);
  return std::unique_ptr<TargetMachine>(
      findTarget(own)->createTargetMachine(own, cpu, features, options, Reloc::PIC_));
}

} // namespace gk
