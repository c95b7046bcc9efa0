// The members that the groups had in release 0.1. Never add one: whoever wrote a profile promised
// only these, and their back end must not receive an op that it never knew. A newer op reaches a
// target whose profile names it, and is expanded for every other.

#include "Groups.h"

#include "llvm/ADT/StringSet.h"

bool gk::isInElementwiseGroup(llvm::StringRef opName) {
  static const llvm::StringSet<> members = {
      "gk.abs",         "gk.add",   "gk.and",  "gk.atan",  "gk.cast",  "gk.ceil",   "gk.compare",
      "gk.cos",         "gk.div",   "gk.erf",  "gk.erfc",  "gk.exp",   "gk.expm1",  "gk.floor",
      "gk.log",         "gk.log1p", "gk.max",  "gk.min",   "gk.mul",   "gk.neg",    "gk.not",
      "gk.or",          "gk.pow",   "gk.rem",  "gk.round", "gk.rsqrt", "gk.select", "gk.shift_left",
      "gk.shift_right", "gk.sin",   "gk.sqrt", "gk.sub",   "gk.tanh",  "gk.xor"};
  return members.contains(opName);
}

bool gk::isInPrimitivesGroup(llvm::StringRef opName) {
  static const llvm::StringSet<> otherMembers = {
      "gk.as_complex",   "gk.as_real",   "gk.broadcast_size",
      "gk.broadcast_to", "gk.concat",    "gk.constant",
      "gk.dim",          "gk.from_size", "gk.gather",
      "gk.iota",         "gk.kernel",    "gk.matmul",
      "gk.pad",          "gk.read_size", "gk.reduce",
      "gk.reshape",      "gk.same_size", "gk.scan",
      "gk.scatter",      "gk.slice",     "gk.tile",
      "gk.transpose",    "gk.windows",   "gk.yield"};
  return isInElementwiseGroup(opName) || otherMembers.contains(opName);
}
