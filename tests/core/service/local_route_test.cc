#include "core/service/local_route.h"

#include "core/service/host_name.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

TEST(LocalRoute, HoldsOnlyOnItsHostAndForItsAddress) {
  const Scratch state;
  EXPECT_EQ(LocalRouteTo("grid.lab:443", state.path()), "");
  ASSERT_TRUE(NoteLocalRoute(state.path(), "grid.lab:443", {"0.0.0.0", 7370}).ok());
  EXPECT_EQ(LocalRouteTo("grid.lab:443", state.path()), "127.0.0.1:7370");
  EXPECT_EQ(LocalRouteTo("other.lab:443", state.path()), "");

  // As a compute node sees it, when the head node exports that folder.
  std::string note = ContentsOf(state / "local_route.json");
  PutFile(state / "local_route.json", note.insert(note.find('"' + HostName() + '"') + 1, "not-"));
  EXPECT_EQ(LocalRouteTo("grid.lab:443", state.path()), "");
}

}  // namespace
}  // namespace swellgrid
