// One function lists the fields of each record, for both writing and reading.

#include "ModelFile.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gk {

constexpr std::array<char, 8> savedMagic = {'\x89', 'G', 'K', 'M', '\r', '\n', '\x1a', '\n'};
constexpr uint64_t savedVersion = 1, constantAlignment = 64;

namespace {

struct FileHeader {
  std::array<char, 8> magic;
  uint64_t version, fileBytes;
};

/// Calls `visit` on the fields of a record, in the file's order.
template <typename Record>
void listFields(Record &x, auto visit) {
  using T = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<T, Parameter>)
    visit(x.name, x.dtype, x.shape, x.overwrites, x.isLate, x.holdsSizes);
  else if constexpr (std::is_same_v<T, Signature>)
    visit(x.name, x.inputs, x.outputs);
  else if constexpr (std::is_same_v<T, KernelReport>)
    visit(x.ops, x.schedule, x.lanes, x.bytes, x.boundaries, x.constantBytes, x.operations);
  else if constexpr (std::is_same_v<T, Processor>)
    visit(x.triple, x.cpu, x.platform, x.extensions);
  else if constexpr (std::is_same_v<T, CodeImage::Pointer>)
    visit(x.offset, x.symbol, x.addend);
  else if constexpr (std::is_same_v<T, CodeImage>)
    visit(x.bytes, x.pointers, x.shapes, x.run);
  else
    visit(x.signature, x.kernels, x.allocates, x.processor, x.code);
}

template <typename T>
concept IsNumber = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept IsList = requires(T list) { list.emplace_back(); };
template <typename T>
concept IsOptional = requires(T maybe) { maybe.has_value(); };

struct Encoder {
  template <typename T>
  void put(const T &x) {
    if constexpr (IsNumber<T>) {
      auto word = static_cast<uint64_t>(x);
      bytes.append(reinterpret_cast<const char *>(&word), sizeof word);
    } else if constexpr (std::is_same_v<T, std::string>) {
      put(x.size());
      bytes += x;
    } else if constexpr (IsList<T>) {
      put(x.size());
      for (const auto &item : x)
        put(item);
    } else if constexpr (IsOptional<T>) {
      put(x.has_value());
      put(x.value_or(0));
    } else {
      listFields(x, [this](const auto &...fields) { (this->put(fields), ...); });
    }
  }

  std::string bytes;
};

struct Decoder {
  static void require(bool condition) {
    if (!condition)
      throw RuntimeError("the file is damaged: its description makes no sense");
  }

  std::string_view take(uint64_t count) {
    require(count <= rest.size());
    return std::exchange(rest, rest.substr(count)).substr(0, count);
  }

  template <typename T>
  void get(T &x) {
    if constexpr (IsNumber<T>) {
      uint64_t word = 0;
      std::memcpy(&word, take(sizeof word).data(), sizeof word);
      x = static_cast<T>(word);
    } else if constexpr (std::is_same_v<T, std::string>) {
      x = take(read<uint64_t>());
    } else if constexpr (IsList<T>) {
      for (auto count = read<uint64_t>(); count > 0; --count)
        get(x.emplace_back());
    } else if constexpr (IsOptional<T>) {
      bool isPresent = read<bool>();
      auto value = read<typename T::value_type>();
      x = isPresent ? T(value) : std::nullopt;
    } else {
      listFields(x, [this](auto &...fields) { (this->get(fields), ...); });
    }
  }

  template <typename T>
  T read() {
    T x{};
    get(x);
    return x;
  }

  std::string_view rest;
};

class Checksum {
public:
  explicit Checksum(std::string_view key) {
    XXH3_64bits_reset(&state);
    add(key);
  }
  void add(std::string_view bytes) { XXH3_64bits_update(&state, bytes.data(), bytes.size()); }
  uint64_t get() const { return XXH3_64bits_digest(&state); }

private:
  XXH3_state_t state = {};
};

} // namespace

static uint64_t countPadding(uint64_t offset) { return -offset % constantAlignment; }

template <typename T>
static std::string_view viewBytes(const T &x) {
  return {reinterpret_cast<const char *>(&x), sizeof x};
}

bool isSavedModel(const std::filesystem::path &path) {
  std::array<char, savedMagic.size()> start = {};
  // Reading would take the start of a pipe away.
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return start == savedMagic || path.extension() == savedModelExtension;
}

static std::string describeModel(const CompiledModel &model) {
  Encoder description;
  description.put(model);
  description.put(model.constants.size());
  for (std::span<const char> constant : model.constants)
    description.put(constant.size());
  return description.bytes;
}

uint64_t countSavedBytes(const CompiledModel &model) {
  uint64_t end = sizeof(FileHeader) + describeModel(model).size();
  for (std::span<const char> constant : model.constants)
    end += countPadding(end) + constant.size();
  return end + sizeof(uint64_t);
}

void writeSavedModel(const CompiledModel &model, OutputFile &file, std::string_view key) {
  Checksum checksum(key);
  uint64_t offset = 0;
  auto append = [&](std::string_view bytes) {
    checksum.add(bytes);
    file.write(bytes);
    offset += bytes.size();
  };
  append(viewBytes(FileHeader{savedMagic, savedVersion, countSavedBytes(model)}));
  append(describeModel(model));
  for (std::span<const char> constant : model.constants) {
    append(std::string(countPadding(offset), '\0'));
    append({constant.data(), constant.size()});
  }
  file.write(viewBytes(checksum.get()));
}

/// Maps a file whose header is right, and gives its bytes.
static std::string_view mapFile(const std::filesystem::path &path, CompiledModel &owner) {
  auto refuse = [] {
    throw RuntimeError("cannot read: " + std::generic_category().message(errno));
  };
  // Opening a pipe would wait for its writer.
  int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    refuse();
  std::unique_ptr<int, void (*)(const int *)> closer(&descriptor,
                                                     [](const int *it) { close(*it); });
  struct stat status = {};
  FileHeader header = {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    throw RuntimeError("a saved model must be a regular file, since it is mapped into memory");
  if (read(descriptor, &header, sizeof header) < 0)
    refuse();
  auto size = static_cast<uint64_t>(status.st_size);
  if (header.magic != savedMagic)
    throw RuntimeError(size == 0 ? "the file is empty" : "this is not a saved model");
  if (size < sizeof header + sizeof(uint64_t))
    throw RuntimeError("the file is cut short, within its header");
  if (header.version != savedVersion)
    throw RuntimeError("it is a saved model of version " + std::to_string(header.version) +
                       ", but this release reads version " + std::to_string(savedVersion));
  if (size != header.fileBytes)
    throw RuntimeError(std::string("the file is ") +
                       (size < header.fileBytes ? "cut short" : "damaged") + ": it has " +
                       std::to_string(size) + " bytes, but should have " +
                       std::to_string(header.fileBytes));
  void *pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (pages == MAP_FAILED)
    refuse();
  owner.storage = std::shared_ptr<void>(pages, [size](void *mapped) { munmap(mapped, size); });
  return {static_cast<const char *>(pages), size};
}

static bool isConsistent(const CompiledModel &model) {
  const auto &[name, inputs, outputs] = model.signature;
  auto isValid = [count = inputs.size()](const Parameter &parameter) {
    return parameter.dtype <= DType::C128 &&
           (!parameter.overwrites || *parameter.overwrites < count);
  };
  uint64_t size = model.code.bytes.size();
  auto isWithin = [&](const CodeImage::Pointer &pointer) {
    return pointer.offset < size && size - pointer.offset >= sizeof(void *);
  };
  return std::ranges::all_of(inputs, isValid) && std::ranges::all_of(outputs, isValid) &&
         std::ranges::all_of(model.code.pointers, isWithin) &&
         std::max(model.code.shapes, model.code.run) < size;
}

static CompiledModel readSavedModel(const std::filesystem::path &path, std::string_view key) {
  CompiledModel model;
  std::string_view whole = mapFile(path, model);
  std::string_view body = whole.substr(0, whole.size() - sizeof(uint64_t));
  Checksum checksum(key);
  checksum.add(body);
  if (!whole.ends_with(viewBytes(checksum.get())))
    throw RuntimeError("the file is damaged: its checksum is wrong");
  Decoder decoder{body.substr(sizeof(FileHeader))};
  decoder.get(model);
  for (uint64_t size : decoder.read<std::vector<uint64_t>>()) {
    decoder.take(countPadding(body.size() - decoder.rest.size()));
    model.constants.emplace_back(decoder.take(size));
  }
  Decoder::require(decoder.rest.empty() && isConsistent(model));
  return model;
}

std::shared_ptr<const LoadedModel> loadSavedModel(const std::filesystem::path &path,
                                                  std::string_view key) {
  try {
    return std::make_shared<LoadedModel>(readSavedModel(path, key));
  } catch (const RuntimeError &error) {
    throw RuntimeError(path.string() + ": " + error.what());
  }
}

} // namespace gk
