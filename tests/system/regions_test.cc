// `--regions`, `--stimulus` and `--electrode`, and the wave's figures on the terminal, as a user gets them.

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_split.h"
#include "client/demo/demo_recording.h"
#include "core/base/json.h"
#include "tests/support/export_tree.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/process.h"

namespace swellgrid {
namespace {

class WithRegions : public testing::Test {
 protected:
  // ImageJ's set was drawn on frames of 48×64.
  Ended Export(Arguments options, Size size = {48, 64}, const std::string& only = "arrival,report") const {
    const Path folder = lab_ / std::to_string(size.width);
    if (!std::filesystem::exists(folder)) {
      Must(WriteRecording(
          LocalFileSystem(), folder,
          {.size = size, .events = 1, .event_frames = 16, .baseline_frames = 10, .speed_um_per_sec = 250}));
    }
    options.insert(options.begin(), {"run", folder / "recording.swell", "-o", lab_ / "out", "--only", only});
    return Swellgrid(options);
  }

  const Scratch lab_;
  const Path set_ = Path(SWELLGRID_FIJI_FILES) / "RoiSet.zip";
  const Path wave_ = lab_ / "out/SD 1";
};

TEST_F(WithRegions, EachHasItsRowAndTraceUntilTheyAreTakenAway) {
  ASSERT_THAT(Export({"--regions", set_}), EndsWithStatus(0));
  const std::string table = ContentsOf(wave_ / "metrics/regions.csv");
  EXPECT_EQ(std::ranges::count(table, '\n'), 1 + 14);
  EXPECT_THAT(table, testing::AllOf(testing::HasSubstr("\nlayer 2/3 µ,area,"),
                                    testing::HasSubstr("\nspots-2,point,")));
  EXPECT_THAT(ContentsOf(wave_ / "metrics/region_traces.csv"), testing::HasSubstr("\nelectrode,0,-10,"));
  EXPECT_THAT(ContentsOf(wave_ / "plots/region_traces.png"), testing::StartsWith("\x89PNG"));

  EXPECT_THAT(Export({"--regions", set_}).out, testing::HasSubstr("up to date"));
  EXPECT_THAT(Export({}).err, testing::HasSubstr("--regions changed"));
  ASSERT_THAT(Export({"--overwrite"}), EndsWithStatus(0));
  EXPECT_FALSE(std::filesystem::exists(wave_ / "metrics/regions.csv"));
}

TEST_F(WithRegions, EachLineHasAKymographAmongTheFigures) {
  ASSERT_THAT(Export({"--regions", set_}, {48, 64}, "arrival,figures"), EndsWithStatus(0));
  std::vector<std::string> lines, drawn;
  for (const std::string& row :
       std::vector<std::string>(absl::StrSplit(ContentsOf(wave_ / "metrics/regions.csv"), '\n'))) {
    if (const size_t end = row.find(",line,"); end != std::string::npos)
      lines.push_back("kymograph_" + row.substr(0, end) + ".svg");
  }
  for (const auto& [name, contents] : VisibleFiles(wave_ / "figures")) {
    if (!name.starts_with("kymograph_") || !name.ends_with(".svg")) continue;
    drawn.push_back(name);
    EXPECT_THAT(contents, testing::HasSubstr(">Distance (mm)<"));
  }
  ASSERT_THAT(lines, testing::SizeIs(testing::Ge(2)));
  EXPECT_THAT(drawn, testing::UnorderedElementsAreArray(lines));
}

TEST_F(WithRegions, PlacesOutsideTheFramesAreRefused) {
  EXPECT_THAT(Export({"--regions", set_}, {20, 24}).err,
              testing::HasSubstr("has no pixel in frames of 20×24"));
  EXPECT_THAT(Export({"--electrode", "10,50"}).err, testing::HasSubstr("64 pixels wide and 48 high"));
  EXPECT_THAT(Export({"--electrode", "10"}).err, testing::HasSubstr("not two numbers"));
}

TEST_F(WithRegions, LatencyAndFlagsReachTheSummaryAndTheJson) {
  const Ended ended = Export({"--stimulus", "7.5", "--json"});
  ASSERT_THAT(ended, EndsWithStatus(0));
  EXPECT_EQ(Json::parse(ContentsOf(wave_ / "metrics/summary_metrics.json"))["latency_sec"], 2.5);
  // The wave runs at 15 mm/min.
  EXPECT_TRUE(Json::parse(ended.out)["projects"][0]["events"][0]["quality_flags"].contains("unusual_speed"));
  EXPECT_THAT(Export({"--stimulus", "7.5"}).out, testing::HasSubstr("flag: event \"SD 1\": unusual_speed: "));
}

}  // namespace
}  // namespace swellgrid
