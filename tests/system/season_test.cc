// A cohort over a folder whose projects are renamed, moved and taken out between runs.

#include <filesystem>
#include <regex>
#include <string>
#include <vector>

#include "client/demo/demo_recording.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/process.h"

namespace swellgrid {
namespace {

class ASeason : public testing::Test {
 protected:
  ASeason() {
    uint32_t seed = 0;
    for (const std::string mouse : {"m1", "m2", "m3"}) {
      const Path folder = lab_ / "a/season" / mouse;
      Must(WriteRecording(
          LocalFileSystem(), folder,
          {.size = {24, 32}, .events = 1, .event_frames = 4, .baseline_frames = 2, .seed = ++seed}));
      std::filesystem::rename(folder / "recording.swell", folder / (mouse + ".swell"));
    }
    PutFile(lab_ / "a/sheet.csv", "project,slice\nm1,first\nm2,second\nm3,third\n");
    EXPECT_THAT(Run("season", {"--metadata", "sheet.csv"}), EndsWithStatus(0));
  }

  Ended Run(const std::string& projects, Arguments options = {}) const {
    options.insert(options.begin(), {"run", projects, "-o", "out", "--only", "report"});
    return Swellgrid(options, {.working_folder = here_});
  }

  void Move(const Path& from, const Path& to) const { std::filesystem::rename(here_ / from, here_ / to); }

  // Each row's project, value in the sheet and state.
  std::vector<std::string> Rows() const {
    const std::string table = ContentsOf(here_ / "out/cohort.csv");
    const std::regex row(R"(\n([^,]*),SD 1,[^,]*,([^,]*),([^,]*),)");
    std::vector<std::string> rows;
    for (std::sregex_iterator found(table.begin(), table.end(), row), end; found != end; ++found)
      rows.push_back(found->format("$1 $2 $3"));
    return rows;
  }

  const Scratch lab_;
  Path here_ = lab_ / "a";
};

TEST_F(ASeason, HasGoneRowsForProjectsThatWereRenamedMovedOrTakenOut) {
  Move("season/m1/m1.swell", "season/m1/m1 control.swell");
  Move("season/m2", "rejected");
  Move("season/m3", "season/z");
  const Ended ended = Run("season");
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out + ended.err, testing::HasSubstr("m2/m2.swell: the project is no longer at"));
  EXPECT_THAT(Rows(),
              testing::ElementsAre("m1/m1.swell  gone", "m1/m1 control.swell first current",
                                   "m2/m2.swell  gone", "m3/m3.swell  gone", "z/m3.swell third current"));
  EXPECT_TRUE(std::filesystem::exists(here_ / "out/m2/m2/SD 1/event_summary.json"));
  EXPECT_TRUE(std::filesystem::exists(here_ / "out/report.html"));

  Move("rejected", "season/m2");
  ASSERT_THAT(Run("season"), EndsWithStatus(0));
  EXPECT_THAT(Rows(), testing::Contains("m2/m2.swell second current"));
}

TEST_F(ASeason, CountsAProjectOnceThoughItIsExportedUnderTwoNames) {
  for (const char* folder : {"season/m1", "season/m2"}) ASSERT_THAT(Run(folder), EndsWithStatus(0));
  EXPECT_THAT(Rows(),
              testing::ElementsAre("m1.swell first current", "m1/m1.swell  gone", "m2.swell second current",
                                   "m2/m2.swell  gone", "m3/m3.swell third current"));
}

TEST_F(ASeason, KeepsProjectsThatMovedTogetherWithTheOutput) {
  std::filesystem::rename(here_, lab_ / "b");
  here_ = lab_ / "b";
  ASSERT_THAT(Run("season/m1"), EndsWithStatus(0));
  EXPECT_THAT(Rows(), testing::IsSupersetOf({"m2/m2.swell second current", "m3/m3.swell third current"}));
}

}  // namespace
}  // namespace swellgrid
