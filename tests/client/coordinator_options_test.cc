#include "client/options/coordinator_options.h"

#include <map>

#include "client/options/rows.h"
#include "tests/support/scratch.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Config : public testing::Test {
 protected:
  absl::StatusOr<DaemonOptions> Read(const std::string& text, std::vector<const char*> arguments = {}) {
    const std::string path = folder_ / "grid.conf";
    PutFile(path, text);
    DaemonOptions options;
    const Command coordinator{.words = "swellgrid coordinator",
                              .options = CoordinatorRows(options),
                              .action = [] { return ExitStatus::kDone; },
                              .config = &path};
    arguments.insert(arguments.begin(), {"swellgrid", "coordinator"});
    SG_RETURN_IF_ERROR(
        ParseAndRun({.words = "swellgrid", .subcommands = {coordinator}}, arguments.size(), arguments.data())
            .status());
    return CompletedDaemonOptions(options);
  }

  const Scratch folder_;
};

TEST_F(Config, IsReadAsPeopleTypeIt) {
  const DaemonOptions options = Must(Read(
      "\xEF\xBB\xBF# the lab\r\n[coordinator]\r\n\r\nstate=\u00A0queue\r\n  Data_Root = \"/data/lab #2\" "
      " # quoted\r\n"
      "--data-root = /data/a b#c # not quoted\r\nlease-seconds = 0,5\r\nlisten = "
      "[::]:80\r\nmax-upload = 2 GiB"));
  EXPECT_EQ(options.state, folder_ / "queue");
  EXPECT_THAT(options.data_roots, ElementsAre("/data/lab #2", "/data/a b#c"));
  EXPECT_EQ(options.lease.count(), 500);
  EXPECT_EQ(options.listen.Text(), "[::]:80");
  EXPECT_EQ(options.max_upload_bytes, uint64_t{2} << 30);
}

TEST_F(Config, KeepsEveryCharacterOfAValue) {
  EXPECT_THAT(Must(Read("state = /s\ndata-root = \"/scratch/lab #2\"\ndata-root = /a,  b=[c].d\n"
                        "; a = \"b\ndata-root = '/it\"s' # \"x\"\ndata-root = [\"/e\", \"/f\"]"))
                  .data_roots,
              ElementsAre("/scratch/lab #2", "/a,  b=[c].d", "/it\"s", "/e", "/f"));
}

TEST_F(Config, TheCommandLineTakesThePlaceOfItsLines) {
  const DaemonOptions options =
      Must(Read("state = /s\ndata-root = /a\ndata-root = /b", {"--data-root", "/c"}));
  EXPECT_EQ(options.state, "/s");
  EXPECT_THAT(options.data_roots, ElementsAre("/c"));
}

TEST_F(Config, AMistakeNamesItsLine) {
  EXPECT_THAT(ErrorOf(Read("state = /s\nlisen = x")), HasSubstr("grid.conf: line 2: \"lisen = x\" is not"));
  EXPECT_THAT(ErrorOf(Read("state = /s\nmax-jobs = many")), HasSubstr("line 2: max-jobs"));
  EXPECT_THAT(ErrorOf(Read("state = /s\nstate = /t")), HasSubstr("line 2: state: an earlier line"));
  EXPECT_THAT(ErrorOf(Read("data-root = \"/a\" \"/b\"")), HasSubstr("repeat the line"));
  EXPECT_THAT(ErrorOf(Read("state = \"/s")), HasSubstr("line 1: its quote is not closed"));
  for (const char* line : {"state", "state /s", "state: /s", "[worker]"})
    EXPECT_THAT(ErrorOf(Read(line)), HasSubstr("is not of the form name = value")) << line;
  EXPECT_THAT(ErrorOf(Read("state = /s\nlisten = 7370")), HasSubstr("give a host"));
  EXPECT_THAT(ErrorOf(Read("")), HasSubstr("--state is required"));
}

TEST_F(Config, TheMetricsPortIsADefaultUntilItIsAskedFor) {
  const MetricsOptions silent = Must(Read("state = /s")).metrics;
  EXPECT_EQ(silent.listen->Text(), "127.0.0.1:7371");
  EXPECT_FALSE(silent.asked_for);
  const MetricsOptions given = Must(Read("state = /s\nmetrics-listen = 0.0.0.0")).metrics;
  EXPECT_EQ(given.listen->Text(), "0.0.0.0:7371");
  EXPECT_TRUE(given.asked_for);
  EXPECT_FALSE(Must(Read("state = /s\nmetrics-listen = Off")).metrics.listen);
}

TEST_F(Config, SetsUpSlurm) {
  const SlurmOptions slurm = *Must(Read("state = /s\nslurm-time = 2:00:00\nslurm_dir = jobs\n"
                                        "slurm-options = \"--partition gpu --gres gpu:1\"\n"
                                        "slurm-options = --comment 'the lab' # ours\n"
                                        "slurm-options = #SBATCH --mem=8G\nslurm-dry-run = no"))
                                  .slurm;
  EXPECT_EQ(slurm.time_limit.count(), 120);
  EXPECT_EQ(slurm.folder, folder_ / "jobs");
  EXPECT_THAT(slurm.sbatch_options,
              ElementsAre("--partition", "gpu", "--gres", "gpu:1", "--comment", "the lab", "--mem=8G"));
  EXPECT_FALSE(slurm.dry_run);
  EXPECT_FALSE(Must(Read("state = /s\nslurm-dry-run = no")).slurm);
  EXPECT_THAT(ErrorOf(Read("state = /s\nslurm-dir = /j")), HasSubstr("needs --slurm-time"));
  EXPECT_THAT(ErrorOf(Read("state = /s\nslurm-time = 2h")), HasSubstr("needs --slurm-dir"));
  EXPECT_THAT(ErrorOf(Read("state = /s\nslurm-options = -t 5")),
              HasSubstr("line 2: slurm-options: leave out -t"));
}

TEST(Duration, IsInSecondsUnlessItHasAUnit) {
  for (const auto& [text, milliseconds] : std::map<std::string, int>{
           {"90", 90'000}, {"0.01", 10}, {"250ms", 250}, {"1h30m", 5'400'000}, {"10:00", 600'000}}) {
    EXPECT_EQ(Must(ParseSeconds(text)).count(), milliseconds) << text;
  }
}

TEST(Duration, IsReadInSbatchsFormsAndWithUnits) {
  for (const auto& [text, minutes] : std::map<std::string, int>{{"120", 120},
                                                                {"30:00", 30},
                                                                {"2:00:00", 120},
                                                                {"02:00:01", 121},
                                                                {"1-12", 2160},
                                                                {"1-00:30", 1470},
                                                                {"2-00:00:00", 2880},
                                                                {"2h", 120},
                                                                {" 2H ", 120},
                                                                {"1h30m", 90},
                                                                {"1.5h", 90},
                                                                {"0.1h", 6},
                                                                {"90s", 2},
                                                                {"45 min", 45},
                                                                {"1d", 1440},
                                                                {"1 day 12 hours", 2160}}) {
    EXPECT_EQ(Must(ParseMinutes(text)).count(), minutes) << text;
  }
  for (const char* wrong : {"", "0", "0:00", "-5", "UNLIMITED", "inf", "2h30", "1:2:3:4", "1:00-2", "1-2-3",
                            "2:", "nan", "1 2h", "400d"}) {
    EXPECT_THAT(ErrorOf(ParseMinutes(wrong)), HasSubstr("is not a time")) << wrong;
  }
}

}  // namespace
}  // namespace swellgrid
