// An op whose operands only broadcast, such as a norm, takes the graph's axes as they are. Any
// other, such as attention, takes its example's, and each digit goes to an axis with its role.

#include "Layout.h"

using namespace mlir;

namespace gk::recognition {

using llvm::is_contained;

static const Index &getIndex(const Binding &binding, size_t operand) {
  return binding.operands[operand].sources.front().index;
}

static bool meets(DigitsRef lhs, DigitsRef rhs) {
  return llvm::any_of(lhs, [&](Digit digit) { return is_contained(rhs, digit); });
}

//===----------------------------------------------------------------------===//
// The graph's axes
//===----------------------------------------------------------------------===//

static bool takesAnyRank(const Binding &example) {
  ArrayRef<Digits> input = getIndex(example, 0);
  Digits kept = flatten(getIndex(example, 0));
  llvm::erase_if(kept, [&](Digit digit) { return is_contained(example.reduced, digit); });
  return example.choosing.empty() &&
         (example.result == getIndex(example, 0) || flatten(example.result) == kept) &&
         llvm::all_of(llvm::seq(example.operands.size()), [&](size_t operand) {
           ArrayRef<Digits> index = getIndex(example, operand);
           return index == input.take_back(index.size());
         });
}

/// `frame` gives the axes of the first operand.
static std::optional<Layout> alignWith(const Index &frame, const Pattern &pattern,
                                       const Binding &example, const Binding &graph) {
  Layout layout{.operands = {frame}};
  for (auto [axis, position] : llvm::enumerate(frame)) {
    bool isReduced = meets(position, graph.reduced);
    if (isReduced)
      layout.axes.push_back(static_cast<int64_t>(axis) - std::ssize(frame));
    if (!isReduced || example.result == getIndex(example, 0))
      layout.result.push_back(position);
    else if (example.result.size() == getIndex(example, 0).size())
      layout.result.emplace_back();
  }
  for (auto [number, operand] : llvm::drop_begin(llvm::enumerate(graph.operands))) {
    DigitsRef digits = operand.digits;
    if (pattern.getRank(number) < pattern.getRank(0)) {
      digits = pattern.isWeight(number) ? DigitsRef(graph.reduced) : DigitsRef();
      if (!llvm::all_of(operand.digits, [&](Digit digit) { return is_contained(digits, digit); }))
        return std::nullopt;
    }
    Index &index = layout.operands.emplace_back();
    for (const Digits &position : frame)
      if (bool isRead = meets(position, digits); isRead || !index.empty())
        index.push_back(isRead ? position : Digits());
  }
  return layout;
}

static SmallVector<Layout, 2> keepAxes(const Pattern &pattern, const Binding &example,
                                       const Binding &graph) {
  auto isKept = [&](DigitsRef position) { return !meets(position, graph.reduced); };
  // An axis that is reduced in part becomes several.
  Index frame;
  for (DigitsRef axis :
       example.result == getIndex(example, 0) ? graph.result : getIndex(graph, 0)) {
    frame.emplace_back();
    for (Digit digit : axis) {
      if (!frame.back().empty() && isKept(frame.back()) != isKept(digit))
        frame.emplace_back();
      frame.back().push_back(digit);
    }
  }
  SmallVector<Index, 2> frames{frame};
  Index reducedLast = llvm::filter_to_vector<4>(frame, isKept);
  llvm::copy_if(frame, std::back_inserter(reducedLast), std::not_fn(isKept));
  if (reducedLast != frame)
    frames.push_back(reducedLast);
  SmallVector<Layout, 2> layouts;
  for (const Index &each : frames)
    if (std::optional<Layout> layout = alignWith(each, pattern, example, graph))
      layouts.push_back(std::move(*layout));
  return layouts;
}

//===----------------------------------------------------------------------===//
// The example's axes
//===----------------------------------------------------------------------===//

/// Those of the result first.
static Digits listDigits(const Binding &binding) {
  Digits all = flatten(binding.result);
  for (const Binding::Operand &operand : binding.operands)
    for (Digit digit : operand.digits)
      if (!is_contained(all, digit))
        all.push_back(digit);
  return all;
}

/// The axis of the result that has `digit`, or the rank if none has.
static size_t findResultAxis(const Binding &binding, Digit digit) {
  return llvm::find_if(binding.result, [&](DigitsRef axis) { return is_contained(axis, digit); }) -
         binding.result.begin();
}

namespace {

/// Gives each digit of the graph a digit of the example, so that the least data moves.
class Assignment {
public:
  Assignment(const Binding &example, const Binding &graph)
      : example(example), graph(graph), digits(listDigits(graph)), homes(listDigits(example)) {}

  bool solve() {
    extend(0);
    return bestCost < INT_MAX;
  }

  Index translate(const Index &index) const {
    return llvm::map_to_vector<4>(index, [&](DigitsRef axis) {
      Digits position;
      for (Digit home : axis)
        for (auto [digit, place] : llvm::zip_equal(digits, best))
          if (homes[place] == home)
            position.push_back(digit);
      return position;
    });
  }

private:
  /// How many operands would have to repeat along it, or nothing if their roles differ.
  std::optional<int> countRepeats(Digit digit, Digit home) const {
    auto getRole = [](const Binding &binding, Digit which) {
      return std::tuple(findResultAxis(binding, which) < binding.result.size(),
                        is_contained(binding.reduced, which),
                        is_contained(binding.choosing, which));
    };
    if (getRole(graph, digit) != getRole(example, home))
      return std::nullopt;
    int repeats = 0;
    for (auto [found, wanted] : llvm::zip_equal(graph.operands, example.operands)) {
      bool has = is_contained(found.digits, digit), needs = is_contained(wanted.digits, home);
      // An operand may hold the same data for each choice, which the proof then has to show.
      if (has && !needs && !is_contained(graph.choosing, digit))
        return std::nullopt;
      repeats += needs && !has;
    }
    return repeats;
  }

  /// What it costs to give the next digit this place, beside those that have theirs.
  int countMoves(size_t place) const {
    constexpr int reorder = 1, split = 2, merge = 3;
    size_t axis = findResultAxis(graph, digits[chosen.size()]);
    int cost = 0;
    for (auto [digit, earlier] : llvm::zip(digits, chosen)) {
      bool wasTogether = findResultAxis(graph, digit) == axis;
      if (wasTogether)
        cost += split *
                (findResultAxis(example, homes[earlier]) != findResultAxis(example, homes[place]));
      else
        cost += merge * (earlier == place);
      cost += reorder * (earlier > place);
    }
    return cost;
  }

  void extend(int cost) {
    if (cost >= bestCost || --stepsLeft < 0)
      return;
    if (chosen.size() == digits.size()) {
      bestCost = cost;
      best = chosen;
      return;
    }
    // Of two places that serve as well, the later wins, as in broadcasting.
    for (size_t place : llvm::reverse(llvm::seq(homes.size()))) {
      if (std::optional<int> repeats = countRepeats(digits[chosen.size()], homes[place])) {
        int total = cost + *repeats + countMoves(place);
        chosen.push_back(place);
        extend(total);
        chosen.pop_back();
      }
    }
  }

  const Binding &example, &graph;
  Digits digits, homes;
  /// For each of `digits`, a place in `homes`.
  SmallVector<size_t> chosen, best;
  int bestCost = INT_MAX, stepsLeft = 2'000;
};

} // namespace

SmallVector<Layout, 2> proposeLayouts(const Pattern &pattern, const Binding &example,
                                      const Binding &graph) {
  if (takesAnyRank(example))
    return keepAxes(pattern, example, graph);
  Assignment assignment(example, graph);
  if (!assignment.solve())
    return {};
  Layout layout{.result = assignment.translate(example.result)};
  for (auto [number, operand] : llvm::enumerate(graph.operands)) {
    Index &index = layout.operands.emplace_back(assignment.translate(getIndex(example, number)));
    for (Digits &axis : index)
      if (pattern.mayBroadcast(number) && !meets(axis, operand.digits) &&
          !meets(axis, graph.reduced))
        axis.clear();
  }
  return {layout};
}

} // namespace gk::recognition
