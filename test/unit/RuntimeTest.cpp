// Arrays, .npy streams, output files and the parallel-for. test/Tools/npy.test has NumPy's own
// files.

#include "Runtime/Memory.h"
#include "Runtime/Npy.h"
#include "gk/Runtime/Threads.h"

#include <algorithm>
#include <fstream>
#include <gtest/gtest.h>
#include <mutex>
#include <sstream>

using namespace gk;
namespace fs = std::filesystem;

namespace {

template <typename Function>
std::string getError(Function function) {
  try {
    function();
  } catch (const RuntimeError &error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_ERROR(expression, text)                                                             \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, getError([&] { expression; }))

TEST(Array, IsAlignedAtAnySize) {
  for (int64_t size : {0, 1, 17, 5 << 20}) {
    Array array(DType::F16, {size});
    ASSERT_NE(array.data(), nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(array.data()) % 64, 0U);
    EXPECT_EQ(array.bytes(), 2 * size);
  }
  EXPECT_EQ(Array(DType::C128, {}).count(), 1);
}

TEST(Array, RefusesSizesThatCannotBeHad) {
  EXPECT_ERROR(Array(DType::F32, {2, -3}), "cannot have the size -3");
  EXPECT_ERROR(Array(DType::F32, {1LL << 31, 1LL << 30}), "overflows");
  EXPECT_ERROR(Array(DType::F32, {0, 1LL << 40, 1LL << 40}), "overflows");
  EXPECT_ERROR(Array(DType::U8, {1LL << 60}), "cannot allocate 1152921504606846976 bytes");
}

TEST(Array, FaultsJustPastAGuardedEnd) {
  for (int64_t size : {0, 3, 4096}) {
    Array array(DType::U8, {size}, Array::Placement::Guarded);
    std::ranges::fill(array.elements<char>(), 7);
    EXPECT_EQ(std::ranges::count(array.clone().elements<char>(), 7), size);
    EXPECT_DEATH(static_cast<volatile char *>(array.data())[size] = 1, "");
  }
}

std::string makeNpy(const std::string &header, const std::string &data = "") {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

Array parse(const std::string &bytes) {
  std::istringstream stream(bytes);
  return readNpy(stream);
}

TEST(Npy, ReadsTheHeadersOfOtherWriters) {
  Array array = parse(makeNpy(R"({"shape":(3L,),"fortran_order":False,"descr":"|b1"})", {0, 2, 1}));
  EXPECT_EQ(array.dtype(), DType::Bool);
  EXPECT_TRUE(std::ranges::equal(array.elements<uint8_t>(), std::vector{0, 1, 1}));
}

TEST(Npy, RefusesEveryTruncation) {
  std::string bytes =
      makeNpy("{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }\n", "abcd");
  EXPECT_EQ(parse(bytes).count(), 2);
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THROW(parse(bytes.substr(0, length)), RuntimeError) << length;
}

TEST(Npy, NamesWhatIsWrongWithAHeader) {
  auto withShape = [](const std::string &shape) {
    return parse(makeNpy("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + "}"));
  };
  EXPECT_ERROR(withShape("(-1,)"), "expected a size");
  EXPECT_ERROR(withShape("(99999999999999999999,)"), "expected a size");
  EXPECT_ERROR(withShape("(4294967296, 4294967296)"), "overflows");
  EXPECT_ERROR(withShape("(1000000000000,)"), "cut short");
  EXPECT_ERROR(parse(makeNpy("{'descr': '<f4'}")), "expected the keys");
  EXPECT_ERROR(parse(makeNpy("{'descr': '")), "expected '''");
  EXPECT_ERROR(parse(makeNpy("{'descr': ''}")), "unsupported element type ''");
  EXPECT_ERROR(parse(std::string("\x93NUMPY\4\0", 8)), "version 4");
}

class OutputFileTest : public testing::Test {
protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "gk-XXXXXX";
    folder = mkdtemp(pattern.data());
    path = folder / "file";
    std::ofstream(path) << "old";
  }
  void TearDown() override { fs::remove_all(folder); }

  std::string read() const { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }
  int64_t countFiles() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder, path;
};

TEST_F(OutputFileTest, ChangesNothingWithoutACommit) {
  OutputFile(path).write("new");
  EXPECT_EQ(read(), "old");
  EXPECT_EQ(countFiles(), 1);
}

TEST_F(OutputFileTest, ReplacesALinksTargetAndKeepsItPrivate) {
  auto ownerOnly = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, ownerOnly);
  fs::create_symlink(path, folder / "link");
  OutputFile file(folder / "link");
  file.write("new");
  file.commit();
  EXPECT_EQ(read(), "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(path).permissions(), ownerOnly);
  EXPECT_EQ(countFiles(), 2);
}

TEST_F(OutputFileTest, AFailedCommitOfSeveralUndoesAll) {
  fs::path outdated = folder / "outdated";
  std::ofstream(outdated) << "old";
  {
    OutputFile replaced(path), added(folder / "added"), blocked(folder / "blocked");
    replaced.write("new");
    fs::create_directory(folder / "blocked");
    std::vector files = {&replaced, &added, &blocked};
    EXPECT_ERROR(OutputFile::commitAll(files, std::span(&outdated, 1)), "blocked: cannot write");
  }
  EXPECT_EQ(read(), "old");
  EXPECT_TRUE(fs::exists(outdated));
  EXPECT_EQ(countFiles(), 3);
}

TEST_F(OutputFileTest, RefusesAFolderAtOnce) {
  EXPECT_ERROR(OutputFile{folder}, "Is a directory");
  EXPECT_ERROR(OutputFile{folder / "absent" / "file"}, "absent/file: cannot write");
}

using GroupLimitTest = OutputFileTest;

TEST_F(GroupLimitTest, IsTheLowestOfAnyEnclosingGroup) {
  auto limitOf = [&](const char *list) {
    std::istringstream groups(list);
    return readGroupMemoryLimit(groups, folder);
  };
  fs::create_directories(folder / "outer/inner");
  fs::create_directories(folder / "memory");
  std::ofstream(folder / "outer/memory.max") << "5000\n";
  std::ofstream(folder / "outer/inner/memory.max") << "max\n";
  std::ofstream(folder / "memory/memory.limit_in_bytes") << "7000\n";
  EXPECT_EQ(limitOf("0::/outer/inner\n"), 5000);
  EXPECT_EQ(limitOf("5:cpu:/outer\n4:memory:/unmounted\n0::/\n"), 7000);
  EXPECT_EQ(limitOf("0::/\n"), INT64_MAX);
}

using Ranges = std::vector<std::pair<int64_t, int64_t>>;

Ranges divide(int threads, int64_t count, int64_t maxThreads) {
  Ranges ranges;
  GkTask record = [](void *closure, int64_t begin, int64_t end) {
    static std::mutex mutex;
    std::lock_guard lock(mutex);
    static_cast<Ranges *>(closure)->emplace_back(begin, end);
  };
  GkContext context = makeContext(threads);
  context.parallelFor(context.pool, record, &ranges, count, maxThreads);
  std::ranges::sort(ranges);
  return ranges;
}

TEST(Threads, GiveEachThreadAnEvenRange) {
  EXPECT_EQ(divide(3, 11, 64), (Ranges{{0, 4}, {4, 8}, {8, 11}}));
  EXPECT_EQ(divide(2, INT64_MAX, 2), (Ranges{{0, 1LL << 62}, {1LL << 62, INT64_MAX}}));
}

TEST(Threads, AreNoMoreThanTheWorkAllows) {
  EXPECT_EQ(divide(4, 10, 2), (Ranges{{0, 5}, {5, 10}}));
  EXPECT_EQ(divide(4, 2, 4), (Ranges{{0, 1}, {1, 2}}));
  EXPECT_EQ(divide(4, 1, 4), (Ranges{{0, 1}}));
  EXPECT_EQ(divide(4, 0, 4), Ranges{});
  EXPECT_EQ(makeContext(1).parallelFor, nullptr);
}

} // namespace
