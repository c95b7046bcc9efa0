// A build is named by the linker's notes, which are read from memory, since an upgrade may have
// replaced the files.

#include "Key.h"

#include "OptionTable.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/TargetParser/Host.h"

#if __has_include(<link.h>)
#include <link.h>
#endif

using namespace mlir;

namespace gk::capi {

#if __has_include(<link.h>)
static StringRef findBuildNote(const char *notes, const ElfW(Phdr) & segment) {
  for (uint64_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
    const auto &note = *reinterpret_cast<const ElfW(Nhdr) *>(notes + offset);
    uint64_t data = llvm::alignTo(offset + sizeof note + note.n_namesz, segment.p_align);
    if (note.n_type == NT_GNU_BUILD_ID && StringRef(notes + offset + sizeof note) == "GNU")
      return {notes + data, note.n_descsz};
    offset = llvm::alignTo(data + note.n_descsz, segment.p_align);
  }
  return "";
}

/// That of the program or library that holds `function`. It is empty if there is none.
static StringRef findBuildId(auto *function) {
  struct Search {
    uintptr_t address;
    StringRef id;
  } search{reinterpret_cast<uintptr_t>(function)};
  auto visit = [](dl_phdr_info *object, size_t, void *state) {
    auto &[address, id] = *static_cast<Search *>(state);
    ArrayRef segments(object->dlpi_phdr, object->dlpi_phnum);
    uintptr_t offset = address - object->dlpi_addr;
    if (llvm::none_of(segments, [&](const auto &it) { return offset - it.p_vaddr < it.p_memsz; }))
      return 0;
    for (const auto &segment : segments)
      if (segment.p_type == PT_NOTE && id.empty())
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses so.
        id = findBuildNote(reinterpret_cast<const char *>(object->dlpi_addr + segment.p_vaddr),
                           segment);
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.id;
}
#else
static StringRef findBuildId(auto *) { return ""; }
#endif

namespace {
class DigestStream final : public llvm::raw_ostream {
public:
  /// With its length, so that no two lists of texts run together into the same bytes.
  void add(StringRef text) { *this << text.size() << ':' << text; }

  std::string finish() {
    flush();
    return llvm::toHex(hasher.final<20>(), /*LowerCase=*/true);
  }

private:
  void write_impl(const char *data, size_t size) override {
    hasher.update(StringRef(data, size));
    position += size;
  }
  uint64_t current_pos() const override { return position; }

  llvm::BLAKE3 hasher;
  uint64_t position = 0;
};
} // namespace

std::optional<std::string> makeCacheKey(ModuleOp module, PipelineOptions options,
                                        const Machine &machine) {
  static const std::array builds{findBuildId(&makeCacheKey),
                                 findBuildId(&applyPassManagerCLOptions),
                                 findBuildId(&llvm::sys::getHostCPUName)};
  if (llvm::is_contained(builds, ""))
    return std::nullopt;
  DigestStream digest;
  for (StringRef build : builds)
    digest.add(build);
  // Constants are computed by code for the host.
  for (const Machine &each : {machine, Machine::host()})
    digest.add(each.triple + " " + each.cpu + " " + each.features);
  forEachOption(options, Audience::Pipelines,
                [&]<typename Field>(const OptionInfo &, Field &field) {
                  if constexpr (isListField<Field>)
                    for (const auto &item : field)
                      digest.add(llvm::formatv("{0}", item).str());
                  else
                    digest.add(llvm::formatv("{0}", field).str());
                  digest << ';';
                });
  LogicalResult written = writeBytecodeToFile(module, digest);
  std::string key = digest.finish();
  return succeeded(written) ? std::optional(key) : std::nullopt;
}

} // namespace gk::capi
