// JITLink lays each object out at an address that is made up. Only whole pointers depend on that
// address, and the image lists those.

#include "Link.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/ExecutionEngine/JITLink/aarch64.h"
#include "llvm/ExecutionEngine/JITLink/x86_64.h"

namespace gk {
namespace {

namespace jitlink = llvm::jitlink;
using llvm::orc::ExecutorAddr;

/// Too high and too far apart for any shorter form of an address, to which the linker would relax.
constexpr uint64_t imageAddress = uint64_t{1} << 40, externalAddress = uint64_t{1} << 44;

struct LinkedImage {
  CodeImage image;
  /// The offset of each function that the objects share.
  llvm::StringMap<uint64_t> offsets;
  std::string error;
};

/// The name in C.
llvm::StringRef getPlainName(const jitlink::LinkGraph &graph, const jitlink::Symbol &symbol) {
  return (*symbol.getName()).drop_front(graph.getTargetTriple().isOSBinFormatMachO() ? 1 : 0);
}

/// Appends each object to the image.
class ImageMemory final : public jitlink::JITLinkMemoryManager {
public:
  explicit ImageMemory(std::string &bytes) : bytes(bytes) {}

  void allocate(const jitlink::JITLinkDylib *, jitlink::LinkGraph &graph,
                OnAllocatedFunction then) override {
    jitlink::BasicLayout layout(graph);
    for (auto &[group, segment] : layout.segments()) {
      bytes.resize(llvm::alignTo(bytes.size(), segment.Alignment));
      segment.Addr = ExecutorAddr(imageAddress + bytes.size());
      bytes.resize(bytes.size() + segment.ContentSize + segment.ZeroFillSize);
    }
    for (auto &[group, segment] : layout.segments())
      segment.WorkingMem = bytes.data() + (segment.Addr.getValue() - imageAddress);
    if (llvm::Error error = layout.apply())
      return then(std::move(error));
    then(std::make_unique<Allocation>());
  }

  void deallocate(std::vector<FinalizedAlloc>, OnDeallocatedFunction then) override {
    then(llvm::Error::success());
  }

private:
  struct Allocation final : InFlightAlloc {
    void abandon(OnAbandonedFunction then) override { then(llvm::Error::success()); }
    void finalize(OnFinalizedFunction then) override { then(FinalizedAlloc()); }
  };

  std::string &bytes;
};

class ImageContext final : public jitlink::JITLinkContext {
public:
  ImageContext(LinkedImage &linked, ImageMemory &memory)
      : JITLinkContext(nullptr), linked(linked), memory(memory) {}

  jitlink::JITLinkMemoryManager &getMemoryManager() override { return memory; }
  void notifyFailed(llvm::Error error) override { linked.error = llvm::toString(std::move(error)); }
  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc) override {}
  llvm::Error notifyResolved(jitlink::LinkGraph &) override { return llvm::Error::success(); }

  void lookup(const LookupMap &symbols,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> then) override {
    jitlink::AsyncLookupResult found;
    for (const auto &[name, flags] : symbols)
      found[name] = {ExecutorAddr(externalAddress), llvm::JITSymbolFlags::Exported};
    then->run(std::move(found));
  }

  llvm::Error modifyPassConfig(jitlink::LinkGraph &, jitlink::PassConfiguration &passes) override {
    passes.PostFixupPasses.emplace_back(
        [this](jitlink::LinkGraph &graph) { return record(graph); });
    return llvm::Error::success();
  }

private:
  llvm::Error record(jitlink::LinkGraph &graph) {
    auto toOffset = [](ExecutorAddr address) { return address.getValue() - imageAddress; };
    for (jitlink::Symbol *symbol : graph.defined_symbols())
      if (symbol->hasName() && symbol->getScope() != jitlink::Scope::Local)
        linked.offsets[getPlainName(graph, *symbol)] = toOffset(symbol->getAddress());
    jitlink::Edge::Kind pointer = jitlink::aarch64::Pointer64;
    if (graph.getTargetTriple().isX86())
      pointer = jitlink::x86_64::Pointer64;
    for (jitlink::Block *block : graph.blocks())
      for (const jitlink::Edge &edge : block->edges()) {
        const jitlink::Symbol &target = edge.getTarget();
        if (edge.getKind() != pointer)
          continue;
        CodeImage::Pointer &entry = linked.image.pointers.emplace_back(
            CodeImage::Pointer{toOffset(block->getFixupAddress(edge)), "", edge.getAddend()});
        if (target.isExternal())
          entry.symbol = getPlainName(graph, target);
        else
          entry.addend += static_cast<int64_t>(toOffset(target.getAddress()));
      }
    return llvm::Error::success();
  }

  LinkedImage &linked;
  ImageMemory &memory;
};

} // namespace

llvm::Expected<CodeImage> linkImage(llvm::ArrayRef<llvm::SmallString<0>> objects,
                                    llvm::StringRef shapes, llvm::StringRef run) {
  LinkedImage linked;
  ImageMemory memory(linked.image.bytes);
  auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  for (llvm::StringRef object : objects) {
    auto graph = jitlink::createLinkGraphFromObject({object, "gk"}, names);
    if (!graph)
      return graph.takeError();
    jitlink::link(std::move(*graph), std::make_unique<ImageContext>(linked, memory));
    if (!linked.error.empty())
      return llvm::createStringError(linked.error);
  }
  for (CodeImage::Pointer &pointer : linked.image.pointers)
    if (auto found = linked.offsets.find(pointer.symbol); found != linked.offsets.end())
      pointer = {pointer.offset, "", pointer.addend + static_cast<int64_t>(found->second)};
  // The linker's order changes from run to run.
  std::ranges::sort(linked.image.pointers, {}, &CodeImage::Pointer::offset);
  linked.image.shapes = linked.offsets.at(shapes);
  linked.image.run = linked.offsets.at(run);
  return std::move(linked.image);
}

} // namespace gk
