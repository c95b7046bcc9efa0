// What timings are made of.

#ifndef GK_TOOLS_COMMON_CLOCK_H
#define GK_TOOLS_COMMON_CLOCK_H

#include <algorithm>
#include <chrono>
#include <vector>

namespace gk::tool {

using Clock = std::chrono::steady_clock;

inline double getMicrosecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

inline double getMedian(std::vector<double> samples) {
  auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return *middle;
}

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_CLOCK_H
