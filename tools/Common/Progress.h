// A line on the terminal that says what a long compilation is doing.

#ifndef GK_TOOLS_COMMON_PROGRESS_H
#define GK_TOOLS_COMMON_PROGRESS_H

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace gk::tool {

/// It shows only after a second, and only if standard error is a terminal. Any thread may call it.
class Progress {
public:
  explicit Progress(bool isWanted = true);

  /// Names `step` while `work` runs, and leaves the line empty afterwards.
  template <typename Work>
  auto during(llvm::StringRef step, Work work) {
    llvm::StringRef outer = enter(step);
    llvm::scope_exit leave([&] { enter(outer); });
    return work();
  }

  /// Adds how far the step has come.
  void count(int64_t done, int64_t total);

  /// Prints to standard error, without mixing the text into the line.
  void print(llvm::StringRef text);

private:
  llvm::StringRef enter(llvm::StringRef next);
  void keepDrawing(const std::stop_token &stop);
  void erase();

  std::mutex mutex;
  llvm::StringRef step;
  int percent = -1;
  bool isDrawn = false;
  std::jthread drawer;
};

} // namespace gk::tool

#endif // GK_TOOLS_COMMON_PROGRESS_H
