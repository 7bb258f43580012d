#include "client/options/coordinator_settings.h"

#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

absl::StatusOr<DaemonOptions> Read(std::string_view text, std::string_view command_line = "") {
  SG_ASSIGN_OR_RETURN(const auto file, ParseConfig(text, "/etc/lab/grid.conf"));
  return DaemonOptionsOf(Must(ParseConfig(command_line, "/")), file);
}

TEST(Config, IsReadAsPeopleTypeIt) {
  const DaemonOptions options = Must(Read(
      "\xEF\xBB\xBF# the lab\r\n[coordinator]\r\n\r\nstate=\u00A0queue\r\n  Data_Root = \"/data/lab #2\" "
      " # quoted\r\n"
      "--data-root = /data/a b#c # not quoted\r\nlease-seconds = 0,5\r\nlisten = "
      "[::]:80\r\nmax-upload = 2 GiB"));
  EXPECT_EQ(options.state, "/etc/lab/queue");
  EXPECT_THAT(options.data_roots, ElementsAre("/data/lab #2", "/data/a b#c"));
  EXPECT_EQ(options.lease.count(), 500);
  EXPECT_EQ(options.listen.Text(), "[::]:80");
  EXPECT_EQ(options.max_upload_bytes, uint64_t{2} << 30);
}

TEST(Config, TheCommandLineTakesThePlaceOfItsLines) {
  const DaemonOptions options = Must(Read("state = /s\ndata-root = /a\ndata-root = /b", "data-root = /c"));
  EXPECT_EQ(options.state, "/s");
  EXPECT_THAT(options.data_roots, ElementsAre("/c"));
}

TEST(Config, AMistakeNamesItsLine) {
  EXPECT_THAT(ErrorOf(Read("state = /s\nlisen = x")),
              HasSubstr("grid.conf: line 2: there is no setting \"lisen\""));
  EXPECT_THAT(ErrorOf(Read("state = /s\nmax-jobs = many")), HasSubstr("line 2: max-jobs"));
  EXPECT_THAT(ErrorOf(Read("state = /s\nstate = /t")), HasSubstr("line 2: state: an earlier line"));
  EXPECT_THAT(ErrorOf(Read("data-root = [\"/a\", \"/b\"]")), HasSubstr("repeat the line"));
  EXPECT_THAT(ErrorOf(Read("state = /s\nlisten = 7370")), HasSubstr("give a host"));
  EXPECT_THAT(ErrorOf(Read("")), HasSubstr("--state is required"));
}

TEST(Config, TheMetricsPortIsADefaultUntilItIsAskedFor) {
  const MetricsOptions silent = Must(Read("state = /s")).metrics;
  EXPECT_EQ(silent.listen->Text(), "127.0.0.1:7371");
  EXPECT_FALSE(silent.asked_for);
  const MetricsOptions given = Must(Read("state = /s\nmetrics-listen = 0.0.0.0")).metrics;
  EXPECT_EQ(given.listen->Text(), "0.0.0.0:7371");
  EXPECT_TRUE(given.asked_for);
  EXPECT_FALSE(Must(Read("state = /s\nmetrics-listen = Off")).metrics.listen);
}

TEST(Config, SetsUpSlurm) {
  const SlurmOptions slurm = *Must(Read("state = /s\nslurm-time = 2:00:00\nslurm_dir = jobs\n"
                                        "slurm-options = \"--partition gpu --gres gpu:1\"\n"
                                        "slurm-options = --comment 'the lab' # ours\n"
                                        "slurm-options = #SBATCH --mem=8G\nslurm-dry-run = no"))
                                  .slurm;
  EXPECT_EQ(slurm.time_limit.count(), 120);
  EXPECT_EQ(slurm.folder, "/etc/lab/jobs");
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
  EXPECT_EQ(Must(ParseDuration("90")).count(), 90'000);
  EXPECT_EQ(Must(ParseDuration("1h30m")).count(), 5'400'000);
  for (const char* wrong : {"", "0", "-5", "inf", "soon"}) EXPECT_FALSE(ParseDuration(wrong).ok()) << wrong;
}

}  // namespace
}  // namespace swellgrid
