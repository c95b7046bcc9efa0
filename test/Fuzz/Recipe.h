// The random choices behind one graph. Shrinking edits these, so every shrunk graph is valid.

#ifndef GK_TEST_FUZZ_RECIPE_H
#define GK_TEST_FUZZ_RECIPE_H

#include "llvm/ADT/ArrayRef.h"

#include <random>
#include <vector>

namespace gk::test {

/// Numbers that are drawn at random the first time, and replayed after. 0 is the simplest choice.
class Choices {
public:
  explicit Choices(uint64_t seed) : random(seed) {}

  /// A number in [0, count).
  int64_t below(int64_t count) {
    if (next == drawn.size())
      drawn.push_back(static_cast<int64_t>(random() >> 1));
    return drawn[next++] %= count;
  }
  int64_t between(int64_t lowest, int64_t highest) { return lowest + below(highest - lowest + 1); }
  bool oneIn(int64_t count) { return below(count) == count - 1; }
  template <typename T>
  T among(llvm::ArrayRef<T> options) {
    return options[below(std::ssize(options))];
  }
  template <typename T>
  T among(std::initializer_list<T> options) {
    return among(llvm::ArrayRef(options));
  }

  /// Forgets the numbers that the last replay left unused, and starts another.
  void rewind() { drawn.resize(std::exchange(next, 0)); }

  std::vector<int64_t> drawn;

private:
  std::mt19937_64 random;
  size_t next = 0;
};

/// Makes one value of the graph, from a few ops.
struct Step {
  enum class Mode : uint8_t {
    Keep,
    Skip, ///< The step's first operand stands in for its value.
    Cut,  ///< A new argument does.
  };

  Choices choices;
  Mode mode = Mode::Keep;
};

struct Recipe {
  explicit Recipe(uint64_t seed) : settings(seed) {
    std::mt19937_64 random(~seed);
    for (uint64_t count = 2 + random() % (random() % 4 == 0 ? 24 : 9); count > 0; --count)
      steps.push_back({Choices(random())});
  }

  /// What the whole graph shares: sizes, element type, processor and threads.
  Choices settings;
  std::vector<Step> steps;
};

} // namespace gk::test

#endif // GK_TEST_FUZZ_RECIPE_H
