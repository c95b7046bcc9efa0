// Any thread may get a signal, so a handler defers it, and not a mask.

#include "Common/Signals.h"

#include <array>
#include <atomic>
#include <tuple>

namespace gk::tool {

constexpr std::array endingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

static bool isIgnored(int number) {
  struct sigaction action = {};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

InitProgram::InitProgram(int &argc, char **&argv) {
  std::vector<int> ignored = {SIGXFSZ};
  for (int number : endingSignals)
    if (isIgnored(number))
      ignored.push_back(number);
  llvm.emplace(argc, argv);
  for (int number : ignored)
    std::ignore = std::signal(number, SIG_IGN);
}

static std::atomic<int> pendingSignal;
static std::atomic<pid_t> victim;

static void defer(int number) {
  pendingSignal = number;
  if (pid_t group = victim)
    kill(-group, SIGKILL);
}

DeferredSignals::DeferredSignals() {
  struct sigaction action = {}, old = {};
  action.sa_handler = defer;
  action.sa_flags = SA_RESTART;
  for (int number : endingSignals)
    if (!isIgnored(number) && sigaction(number, &action, &old) == 0)
      previous.emplace_back(number, old);
}

DeferredSignals::~DeferredSignals() {
  for (const auto &[number, action] : previous)
    sigaction(number, &action, nullptr);
  if (int number = pendingSignal.exchange(0))
    std::ignore = std::raise(number);
}

void DeferredSignals::setVictim(pid_t group) {
  victim = group;
  if (int number = pendingSignal)
    defer(number);
}

} // namespace gk::tool
