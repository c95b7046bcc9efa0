// Reads and writes .npy: a magic string, a version, a Python dictionary, and then the elements.

#include "Runtime/Npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <optional>

static_assert(std::endian::native == std::endian::little);

namespace gk {

constexpr std::string_view magic = "\x93NUMPY";
/// NumPy's own limit.
constexpr size_t maxRank = 64;
constexpr size_t maxHeaderBytes = 1 << 20;
/// NumPy's code for each `DType`.
constexpr auto typeCodes = std::to_array<std::string_view>(
    {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "V2", "f4", "f8", "c8", "c16"});

namespace {

struct Header {
  DType type = DType::Bool;
  bool bigEndian = false;
  bool fortranOrder = false;
  std::vector<int64_t> shape;
};

/// Parses text like {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class HeaderParser {
public:
  explicit HeaderParser(std::string_view text) : rest(text) {}

  Header parse() {
    bool hasType = false, hasOrder = false, hasShape = false;
    parseList("{", "}", [&] {
      std::string_view key = parseString();
      expect(":");
      if (key == "descr") {
        parseType();
        hasType = true;
      } else if (key == "fortran_order") {
        header.fortranOrder = consume("True");
        if (!header.fortranOrder && !consume("False"))
          fail("True or False");
        hasOrder = true;
      } else if (key == "shape") {
        header.shape.clear();
        parseList("(", ")", [&] { parseSize(); });
        hasShape = true;
      } else {
        fail("only the keys 'descr', 'fortran_order' and 'shape'");
      }
    });
    if (!hasType || !hasOrder || !hasShape)
      fail("the keys 'descr', 'fortran_order' and 'shape'");
    return header;
  }

private:
  [[noreturn]] static void fail(const std::string &expected) {
    throw RuntimeError("malformed .npy header: expected " + expected);
  }

  void skipSpace() { rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size())); }

  bool consume(std::string_view token) {
    skipSpace();
    bool found = rest.starts_with(token);
    rest.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void expect(const std::string &token) {
    if (!consume(token))
      fail("'" + token + "'");
  }

  void parseList(const std::string &open, const std::string &close, auto parseItem) {
    expect(open);
    while (!consume(close)) {
      parseItem();
      if (!consume(","))
        return expect(close);
    }
  }

  std::string_view parseString() {
    for (const char *quote : {"'", "\""}) {
      if (!consume(quote))
        continue;
      std::string_view text = rest.substr(0, rest.find(quote));
      rest.remove_prefix(text.size());
      expect(quote);
      return text;
    }
    fail("a string");
  }

  void parseType() {
    const std::string supported = ": expected bool, integers, floats of up to 64 bits, or complex";
    if (consume("["))
      throw RuntimeError("unsupported structured element type" + supported);
    std::string_view descr = parseString();
    const auto *code = std::ranges::find(typeCodes, descr.substr(descr.find_first_of("<>|=") == 0));
    if (code == typeCodes.end()) {
      std::string shown(descr.substr(0, 20));
      std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
      throw RuntimeError("unsupported element type '" + shown + "'" + supported);
    }
    header.type = static_cast<DType>(code - typeCodes.begin());
    header.bigEndian = descr.starts_with('>');
  }

  void parseSize() {
    skipSpace();
    int64_t size = -1;
    const char *end = std::from_chars(rest.data(), rest.data() + rest.size(), size).ptr;
    if (size < 0)
      fail("a size from 0 to 2^63 - 1");
    if (header.shape.size() == maxRank)
      fail("at most " + std::to_string(maxRank) + " sizes");
    rest.remove_prefix(end - rest.data());
    consume("L"); // Python 2 marks long integers.
    header.shape.push_back(size);
  }

  std::string_view rest;
  Header header;
};

} // namespace

static std::string readText(std::istream &stream, size_t size) {
  std::string text(size, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  return text;
}

static Header readHeader(std::istream &stream) {
  std::string start = readText(stream, magic.size());
  if (start.starts_with("PK"))
    throw RuntimeError("this is a zip archive, such as .npz: expected one array from numpy.save");
  if (start != magic)
    throw RuntimeError(start.empty() ? "the file is empty" : "this is not an .npy file");
  auto read = [&](size_t size) {
    std::string text = readText(stream, size);
    if (text.size() < size)
      throw RuntimeError("the file ends within its header");
    return text;
  };
  int version = static_cast<uint8_t>(read(2)[0]);
  if (version < 1 || version > 3)
    throw RuntimeError("unsupported .npy version " + std::to_string(version) + ": expected 1 to 3");
  std::string field = read(version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  if (length > maxHeaderBytes)
    throw RuntimeError("the header takes " + std::to_string(length) + " bytes: the limit is " +
                       std::to_string(maxHeaderBytes));
  return HeaderParser(read(length)).parse();
}

/// Nothing for a pipe.
static std::optional<int64_t> countRemainingBytes(std::istream &stream) {
  std::streampos here = stream.tellg();
  if (here < 0)
    return std::nullopt;
  std::streampos end = stream.seekg(0, std::ios::end).tellg();
  stream.seekg(here);
  return end - here;
}

static Array readElements(std::istream &stream, const Header &header) {
  int64_t needed = countBytes(header.type, header.shape);
  auto checkLength = [&](int64_t found) {
    if (found < needed)
      throw RuntimeError("the file is cut short: " + spell(header.type, header.shape) + " takes " +
                         std::to_string(needed) + " bytes, but it has " + std::to_string(found));
  };
  checkLength(countRemainingBytes(stream).value_or(needed));
  Array array(header.type, header.shape);
  checkLength(stream.read(static_cast<char *>(array.data()), needed).gcount());
  return array;
}

static void swapBytes(Array &array) {
  bool isComplex = array.dtype() == DType::C64 || array.dtype() == DType::C128;
  int64_t width = getByteWidth(array.dtype()) / (isComplex ? 2 : 1);
  for (int64_t offset = 0; offset < array.bytes(); offset += width)
    std::ranges::reverse(array.elements<char>().subspan(offset, width));
}

/// In `source`, the first axis varies fastest.
static Array toRowMajor(const Array &source) {
  const std::vector<int64_t> &shape = source.shape();
  Array result(source.dtype(), shape);
  int64_t width = getByteWidth(source.dtype());
  std::vector<int64_t> index(shape.size()), strides(shape.size(), width);
  for (size_t axis = 1; axis < shape.size(); ++axis)
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  for (int64_t to = 0, from = 0; to < source.bytes(); to += width) {
    std::memcpy(&result.elements<char>()[to], &source.elements<char>()[from], width);
    for (size_t axis = shape.size(); axis-- > 0;) {
      if (++index[axis] < shape[axis]) {
        from += strides[axis];
        break;
      }
      index[axis] = 0;
      from -= strides[axis] * (shape[axis] - 1);
    }
  }
  return result;
}

Array readNpy(std::istream &stream) {
  Header header = readHeader(stream);
  Array array = readElements(stream, header);
  if (header.bigEndian)
    swapBytes(array);
  // To NumPy any byte but 0 is true.
  if (header.type == DType::Bool)
    for (uint8_t &byte : array.elements<uint8_t>())
      byte = byte != 0;
  if (header.fortranOrder)
    return toRowMajor(array);
  return array;
}

Array readNpy(const std::filesystem::path &path) {
  std::ifstream stream(path, std::ios::binary);
  if (stream)
    stream.peek(); // A directory opens, and fails here.
  if (!stream)
    throw RuntimeError(path.string() + ": cannot read: " + std::generic_category().message(errno));
  try {
    return readNpy(stream);
  } catch (const RuntimeError &error) {
    throw RuntimeError(path.string() + ": " + error.what());
  }
}

void writeNpy(const Array &array, OutputFile &file) {
  if (array.shape().size() > maxRank)
    throw RuntimeError("an .npy file has at most " + std::to_string(maxRank) + " axes");
  std::string header = getByteWidth(array.dtype()) == 1 ? "{'descr': '|" : "{'descr': '<";
  header += typeCodes[static_cast<size_t>(array.dtype())];
  header += "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape())
    header += std::to_string(size) + ", ";
  header += "), }";
  // The elements begin at a multiple of 64 bytes.
  size_t prefixBytes = magic.size() + 4;
  header.append(63 - (prefixBytes + header.size()) % 64, ' ') += '\n';

  std::string prefix(magic);
  prefix += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  file.write(prefix + header);
  file.write({static_cast<const char *>(array.data()), static_cast<size_t>(array.bytes())});
}

} // namespace gk
