// Which ops the groups of a profile stand for.

#include "Expand/Names.h"
#include "Expand/Target/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <gtest/gtest.h>
#include <set>

namespace {

class Groups : public testing::Test {
protected:
  Groups() { context.loadDialect<gk::GkDialect>(); }

  /// A line "GROUP OP" for each op of the dialect that a profile of just that group runs.
  std::string listMembers(const std::string &group) {
    gk::Target target = llvm::cantFail(
        gk::Target::parse(R"({"version": 1, "ops": {")" + group + R"(": true}})", group));
    std::set<std::string> lines;
    for (mlir::RegisteredOperationName op : gk::listDialectOps(context, "gk"))
      if (target.getProfile().alwaysRuns(op))
        lines.insert(group + " " + op.getStringRef().str() + "\n");
    return llvm::join(lines, "");
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

TEST_F(Groups, KeepTheMembersOfTheRelease) {
  auto stored = llvm::MemoryBuffer::getFile(GK_STORED_DIR "/groups-1.txt");
  ASSERT_TRUE(stored);
  EXPECT_EQ(listMembers("elementwise") + listMembers("primitives"), (*stored)->getBuffer().str());
}

TEST_F(Groups, DoNotLimitTheCpu) {
  for (mlir::RegisteredOperationName op : gk::listDialectOps(context, "gk"))
    EXPECT_EQ(gk::Target().getProfile().alwaysRuns(op), !op.hasTrait<gk::Composite>())
        << op.getStringRef().str();
}

} // namespace
