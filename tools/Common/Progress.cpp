// A thread draws the line, since a single step may be silent for long.

#include "Common/Progress.h"

#include "llvm/Support/raw_ostream.h"

using namespace std::chrono_literals;

namespace gk::tool {

Progress::Progress(bool isWanted) {
  if (isWanted && llvm::errs().is_displayed())
    drawer = std::jthread([this](const std::stop_token &stop) { keepDrawing(stop); });
}

void Progress::keepDrawing(const std::stop_token &stop) {
  auto start = std::chrono::steady_clock::now();
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  while (!timer.wait_for(lock, stop, 200ms, [&] { return stop.stop_requested(); })) {
    auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    if (step.empty() || seconds == 0)
      continue;
    std::string share = percent < 0 ? "" : " " + std::to_string(percent) + "%";
    llvm::errs() << ("\r" + step + share + " (" + std::to_string(seconds) + " s)\x1b[K").str();
    isDrawn = true;
  }
}

void Progress::erase() {
  if (std::exchange(isDrawn, false))
    llvm::errs() << "\r\x1b[K";
}

llvm::StringRef Progress::enter(llvm::StringRef next) {
  std::lock_guard lock(mutex);
  erase();
  percent = -1;
  return std::exchange(step, next);
}

void Progress::count(int64_t done, int64_t total) {
  std::lock_guard lock(mutex);
  percent = std::max(percent, static_cast<int>(100 * done / total));
}

void Progress::print(llvm::StringRef text) {
  std::lock_guard lock(mutex);
  erase();
  llvm::errs() << text;
}

} // namespace gk::tool
