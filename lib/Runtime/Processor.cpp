// Asks x86 by CPUID, and AArch64 by Linux's auxiliary vector.

#include "Processor.h"

#include "Extensions.h"

#include <algorithm>
#include <map>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

namespace gk {

#if defined(__APPLE__)
constexpr std::string_view hostFormat = "macho";
#else
constexpr std::string_view hostFormat = "elf";
#endif

#if defined(__x86_64__)
constexpr std::string_view hostArchitecture = "x86_64";

static std::vector<std::string_view> listHostExtensions() {
  // Each question is slow in a virtual machine.
  std::map<std::pair<uint32_t, uint32_t>, std::array<uint32_t, 4>> answers;
  auto ask = [&](uint32_t leaf, uint32_t subleaf, x86::Register where) {
    auto [entry, isNew] = answers.try_emplace({leaf, subleaf});
    if (uint32_t *words = entry->second.data(); isNew)
      __get_cpuid_count(leaf, subleaf, words, words + 1, words + 2, words + 3);
    return entry->second[where];
  };
  constexpr uint32_t osxsave = 1U << 27;
  uint32_t saved = 0; // NOLINT(misc-const-correctness): the assembly sets it.
  if ((ask(1, 0, x86::Ecx) & osxsave) != 0)
    asm("xgetbv" : "=a"(saved) : "c"(0) : "edx");
#if defined(__APPLE__)
  saved |= x86::Zmm & ~x86::Ymm; // It starts to save those when a thread first uses them.
#endif
  std::vector<std::string_view> names;
  for (const x86::Extension &extension : x86::extensions) {
    uint32_t word = ask(extension.leaf, extension.subleaf, extension.where);
    if ((word >> extension.bit & ((1U << extension.bits) - 1)) >= extension.least &&
        (saved & extension.state) == extension.state)
      names.push_back(extension.name);
  }
  return names;
}
#else
constexpr std::string_view hostArchitecture = "aarch64";

static std::vector<std::string_view> listHostExtensions() {
  std::vector<std::string_view> names;
  for (const aarch64::Extension &extension : aarch64::extensions)
#if defined(__linux__)
    if ((getauxval(extension.word) >> extension.bit & 1) != 0)
#endif
      names.push_back(extension.name);
  return names;
}
#endif

std::optional<std::string> Processor::findObstacle() const {
  std::string host = std::string(hostArchitecture) + " " + std::string(hostFormat);
  if (platform != host)
    return "cannot run code for " + triple + " on this " + std::string(hostArchitecture) + " host";
  static const std::vector<std::string_view> present = listHostExtensions();
  std::string missing;
  for (const std::string &name : extensions)
    if (std::ranges::find(present, name) == present.end())
      missing += (missing.empty() ? "" : ", ") + name;
  if (missing.empty())
    return std::nullopt;
  return "cannot run code for CPU '" + cpu + "': this processor lacks " + missing;
}

} // namespace gk
