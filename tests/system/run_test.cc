// `run`, `check` and `demo` through the real program.

#include <unistd.h>

#include <csignal>
#include <random>
#include <sstream>
#include <thread>

#include "client/demo/demo_recording.h"
#include "core/base/json.h"
#include "tests/support/export_tree.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/process.h"

namespace swellgrid {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

const RecordingPlan kSmall = {.size = {48, 64}, .event_frames = 6, .baseline_frames = 3};

class Running : public testing::Test {
 protected:
  explicit Running(const RecordingPlan& plan = kSmall)
      : recording_(Must(WriteRecording(LocalFileSystem(), scratch_ / "in", plan))) {}

  Arguments Command(const Arguments& options, const std::string& command = "run") const {
    Arguments words = {command, recording_.project, "-o", out_};
    words.insert(words.end(), options.begin(), options.end());
    return words;
  }
  Ended Export(const Arguments& options = {}, const Launch& launch = {}) const {
    return Swellgrid(Command(options), launch);
  }

  // What the options give in an empty folder.
  Tree Clean(Arguments options = {}) const {
    const Scratch elsewhere;
    options.insert(options.end(), {"-o", elsewhere / "out"});
    EXPECT_THAT(Export(options), EndsWithStatus(0));
    return VisibleFiles(elsewhere / "out");
  }

  void EditProject(const std::function<void(ZipEntries&)>& edit) const {
    ZipEntries entries = EntriesOf(recording_.project);
    edit(entries);
    PutFile(recording_.project, ZipOf(entries));
  }
  void EditJson(const std::string& entry, const std::string& pointer, const Json& value) const {
    EditProject([&](ZipEntries& entries) {
      Json document = Json::parse(entries.at(entry));
      document[Json::json_pointer(pointer)] = value;
      entries[entry] = document.dump();
    });
  }

  Json Manifest() const { return Json::parse(ContentsOf(out_ / "events_manifest.json")); }
  std::vector<std::string> States() const {
    const Json manifest = Manifest();
    std::vector<std::string> states;
    for (const Json& event : manifest.at("events")) states.push_back(event.at("state"));
    return states;
  }

  // Each event's folder in view has what a clean run gives it.
  void ExpectOnlyWholeEvents(const Tree& clean) const {
    const Tree found = VisibleFiles(out_);
    for (const std::string& path : Differences(found, clean)) {
      const Path first = *Path(path).begin();
      EXPECT_FALSE(fs::is_directory(out_ / first)) << path;
    }
  }

  const Scratch scratch_;
  const Path out_ = scratch_ / "out";
  const DemoRecording recording_;
};

TEST_F(Running, IntoOneFolderInTurnLosesNoFileAndKeepsTheManifestsTrue) {
  ASSERT_THAT(Export(), EndsWithStatus(0));
  for (const char* name : {"notes.txt", "SD 1/metrics/mine.csv", "SD 2/event_extent/mine.png"})
    PutFile(out_ / name, "mine");
  const Tree everything = VisibleFiles(out_);
  const auto expect_true = [&](const std::vector<std::string>& states) {
    const Tree found = VisibleFiles(out_);
    for (const auto& [path, contents] : everything) {
      // Whether so small a wave has a time course depends on its frame rate.
      if (Path(path).stem() == "wave_time_course") continue;
      ASSERT_TRUE(found.contains(path)) << path;
      const bool image_of_a_frame = std::isdigit(Path(path).filename().string().front()) != 0;
      if (image_of_a_frame || contents == "mine") {
        EXPECT_TRUE(found.at(path) == contents) << path;
      }
    }
    EXPECT_EQ(States(), states);
    const Json manifest = Manifest();
    EXPECT_EQ(manifest.at("frames").size(), 9 * std::count(states.begin(), states.end(), "current"));
    for (const Json& frame : manifest.at("frames"))
      EXPECT_TRUE(found.contains(frame.at("output_path"))) << frame;
  };
  expect_true({"current", "current"});

  ASSERT_THAT(Export({"--event", "SD 2"}), EndsWithStatus(0));
  expect_true({"current", "current"});
  ASSERT_THAT(Export({"--only", "speed", "--overwrite"}), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(out_), everything), IsEmpty());

  const double speed = Manifest()["events"][0]["mean_speed_um_per_sec"];
  const Ended in_part = Export({"--only", "speed", "--overwrite", "--fps", "2"});
  ASSERT_THAT(in_part, EndsWithStatus(0));
  EXPECT_THAT(in_part.out, AllOf(HasSubstr("contour-map"), HasSubstr("name them in --only")));
  expect_true({"stale", "stale"});
  EXPECT_NE(ContentsOf(out_ / "SD 1/metrics/frame_metrics.csv"),
            everything.at("SD 1/metrics/frame_metrics.csv"));
  ASSERT_THAT(Export({"--overwrite", "--fps", "2"}), EndsWithStatus(0));
  EXPECT_NEAR(Manifest()["events"][0]["mean_speed_um_per_sec"], 2 * speed, 1e-6 * speed);
  ASSERT_THAT(Export({"--overwrite"}), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(out_), everything), IsEmpty());

  EditJson("events.json", "/1/label", "second");
  const Ended relabelled = Export();
  ASSERT_THAT(relabelled, EndsWithStatus(0));
  EXPECT_THAT(relabelled.out, HasSubstr("the folder \"SD 2\" belongs to no event"));
  expect_true({"current", "current"});
  EXPECT_EQ(Manifest()["events"][1]["folder"], "second");
  EXPECT_THAT(Leftovers(out_), IsEmpty());
}

TEST_F(Running, OutputByOutputGivesWhatOneRunGives) {
  for (const char* only :
       {"trace,masks,metrics", "analysis-overlays", "speed", "analysis", "project", "default"}) {
    const Ended ended = Export({"--only", only});
    EXPECT_THAT(ended, EndsWithStatus(std::string_view(only).starts_with("trace") ? 2 : 0)) << only;
  }
  EXPECT_THAT(Differences(VisibleFiles(out_), Clean()), IsEmpty());
}

TEST_F(Running, NeverSkipsAChangedOption) {
  const std::vector<Arguments> changes = {
      {"--fps", "3"},     {"--px-per-mm", "11"},  {"--baseline-frames", "1"}, {"--stalls", "stop"},
      {"--gaps", "stop"}, {"--channel", "first"}, {"--layout", "desktop"}};
  for (Arguments options : changes) {
    SCOPED_TRACE(options.front());
    ASSERT_THAT(Export({"--overwrite"}), EndsWithStatus(0));
    const Ended turned_away = Export(options);
    EXPECT_THAT(turned_away, EndsWithStatus(1));
    EXPECT_THAT(turned_away.err,
                AllOf(HasSubstr("recording.swell: event \"SD 1\""), HasSubstr("--overwrite")));
    options.emplace_back("--overwrite");
    EXPECT_THAT(Export(options), EndsWithStatus(0));
    if (options.front() != "--layout") {
      EXPECT_THAT(Differences(VisibleFiles(out_), Clean(options)), IsEmpty());
    }
  }
  EXPECT_FALSE(fs::exists(out_ / "SD 1/baseline/000000_baseline.png"));
  EXPECT_THAT(States(), Each("current"));
}

TEST_F(Running, NeverSkipsAChangedMaskCalibrationOrFrame) {
  ASSERT_THAT(Export(), EndsWithStatus(0));
  const auto expect_stale = [&](const std::vector<std::string>& states) {
    EXPECT_THAT(Export(), EndsWithStatus(1));
    EXPECT_EQ(States(), states);
    EXPECT_THAT(Export({"--overwrite"}), EndsWithStatus(0));
    EXPECT_THAT(Differences(VisibleFiles(out_), Clean()), IsEmpty());
  };
  EditProject([](ZipEntries& entries) {
    entries["events/event_0002/masks.npz"] = entries["events/event_0001/masks.npz"];
  });
  expect_stale({"current", "stale"});
  EditJson("manifest.json", "/metadata/global_metrics_defaults/scale_px_per_mm", 9.5);
  expect_stale({"stale", "stale"});
  // A baseline frame, replaced by one of the same size. The second wave's signal reaches back to it too.
  PutFile(recording_.stack / "frame_1.tif", ContentsOf(recording_.stack / "frame_8.tif"));
  expect_stale({"stale", "stale"});
}

TEST_F(Running, ReadsADecimalComma) {
  ASSERT_THAT(Export({"--fps", "0,5"}), EndsWithStatus(0));
  EXPECT_EQ(Json::parse(ContentsOf(out_ / "SD 1/metrics/summary_metrics.json"))["frames_per_sec"], 0.5);
}

TEST_F(Running, WritesTheSameInAGermanLocale) {
  const Ended defined =
      Process({"-i", "de_DE", "-f", "ISO-8859-1", scratch_ / "de_DE"}, {.program = "/usr/bin/localedef"})
          .Wait();
  if (defined.status != 0) GTEST_SKIP() << "it needs the package `locales`: " << defined.err;
  const Launch german = {
      .environment = {"LOCPATH=" + scratch_.path().string(), "LC_ALL=de_DE", "TZ=Europe/Berlin"}};
  ASSERT_THAT(Export({"--fps", "0.5"}, german), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(out_), Clean({"--fps", "0.5"})), IsEmpty());
}

TEST_F(Running, RefusesAMistypedOptionByNameAndWritesNothing) {
  const std::vector<Arguments> mistakes = {
      {"--fps", "0"},     {"--fps", "5fps"}, {"--px-per-mm", "1,250"}, {"--baseline-frames", "-1"},
      {"--only", "sped"}, {"--only", ""},    {"--layout", "1"},        {"--event", "SD 9"},
      {"--threads", "0"}, {"--memory", "8"}, {"--remap", "x"},         {"--overwite"}};
  for (const Arguments& options : mistakes) {
    const Ended ended = Export(options);
    EXPECT_THAT(ended, EndsWithStatus(2));
    EXPECT_THAT(ended.err, HasSubstr(options.front()));
    EXPECT_FALSE(fs::exists(out_));
  }
  EXPECT_EQ(Json::parse(Export({"--fps", "0", "--json"}).out)["exit_status"], 2);
}

TEST_F(Running, TakesNoStrayWordForAProject) {
  // A word processor's dash, and values with a space in them.
  const std::vector<Arguments> mistakes = {
      {"–fps", "2"}, {"--event", "SD", "1"}, {"--only", "speed,", "area"}};
  for (const Arguments& options : mistakes) {
    const Ended ended = Export(options);
    EXPECT_THAT(ended, EndsWithStatus(2));
    EXPECT_THAT(ended.err, HasSubstr("is no project or folder"));
    EXPECT_FALSE(fs::exists(out_));
  }
}

TEST_F(Running, KeepsEachEventsStageTimesInTheManifest) {
  const Json ran = Json::parse(Export({"--json", "--backend", "cpu"}).out)["projects"][0]["events"][1];
  ASSERT_THAT(Export(), EndsWithStatus(0));
  const Json kept = Manifest()["events"][1];
  EXPECT_EQ(kept["backend"], "cpu");
  ASSERT_THAT(ran["stage_seconds"], Not(IsEmpty()));
  for (const auto& [stage, seconds] : ran["stage_seconds"].items())
    EXPECT_NEAR(kept["stage_seconds"].at(stage), seconds, 1e-6) << stage;
}

TEST_F(Running, WritesALabelAsTextEverywhereAndOnlyInsideTheExport) {
  EditJson("events.json", "/0/label", "=cmd|' /C calc'!A0");
  EditJson("events.json", "/1/label", "../../<img src=x onerror=alert(1)></script>[a](b)");
  EditProject([](ZipEntries& entries) { entries["../../escaped"] = "x"; });
  const Tree inputs = VisibleFiles(scratch_.path());
  for (const char* layout : {"reference", "desktop"}) {
    ASSERT_THAT(Export({"--layout", layout, "--only", "all"}), EndsWithStatus(0));
    for (const auto& [path, contents] : VisibleFiles(out_)) {
      SCOPED_TRACE(path);
      if (path.ends_with(".csv")) {
        EXPECT_THAT(contents, Not(testing::ContainsRegex("(^|[,\n])\"?=")));
      }
      if (path.ends_with(".md") || path.ends_with(".html")) {
        EXPECT_EQ(contents.find("<img src=x"), std::string::npos);
      }
      if (path.ends_with(".md")) {
        EXPECT_THAT(contents, Not(HasSubstr("[a](b)")));
      }
      if (!path.ends_with(".xlsx")) continue;
      for (const auto& [part, xml] : EntriesOf(out_ / path))
        EXPECT_THAT(xml, AllOf(Not(HasSubstr("<f>")), Not(HasSubstr("<img")))) << part;
    }
    fs::remove_all(out_);
    EXPECT_THAT(Differences(VisibleFiles(scratch_.path()), inputs), IsEmpty());
  }
}

TEST_F(Running, SendsNoLabelToTheTerminalAsAnEscape) {
  const std::string label = "a\x1b]0;title\a\xc2\x9b\n";
  EditJson("events.json", "/0/label", label + "1");
  EditJson("events.json", "/1/label", label + "2");
  EditJson("events.json", "/1/global_end_idx", 500);
  for (const Arguments& command : {Command({}, "check"), Command({}), Command({"--json"})}) {
    const Ended ended = Swellgrid(command);
    EXPECT_THAT(ended, EndsWithStatus(1));
    EXPECT_THAT(ended.out + ended.err,
                AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\xc2\x9b")), HasSubstr("a\\x1b]0;title")));
  }
  const Json events = Json::parse(Export({"--json"}).out)["projects"][0]["events"];
  EXPECT_EQ(events[0]["label"], label + "1");
  EXPECT_EQ(events[0]["state"], "up to date");
  EXPECT_EQ(events[1]["state"], "failed");
}

TEST_F(Running, CheckWritesNothingAndForetellsTheRun) {
  const Json before = Json::parse(Swellgrid(Command({"--json", "--only", "frames"}, "check")).out);
  EXPECT_FALSE(fs::exists(out_));
  EXPECT_EQ(before["projects"][0]["stack"]["frames"], 18);
  EXPECT_EQ(before["projects"][0]["events"][1]["write"], Json({"frames"}));
  ASSERT_THAT(Export({"--only", "frames"}), EndsWithStatus(0));
  const Json after = Json::parse(Swellgrid(Command({"--json", "--only", "frames,masks"}, "check")).out);
  EXPECT_EQ(after["projects"][0]["events"][1]["skip"], Json({"frames"}));
  EXPECT_EQ(after["projects"][0]["events"][1]["write"], Json({"masks"}));
  EXPECT_THAT(Swellgrid(Command({"--fps", "2"}, "check")), EndsWithStatus(1));
}

TEST_F(Running, OntoAFullDiskNamesTheCauseAndFinishesOnceThereIsRoom) {
  const Ended ended = Export({}, {.largest_file = 4000});
  EXPECT_THAT(ended, EndsWithStatus(1));
  EXPECT_THAT(ended.err, HasSubstr("File too large"));
  const Tree clean = Clean();
  ExpectOnlyWholeEvents(clean);
  EXPECT_THAT(Leftovers(out_), IsEmpty());
  EXPECT_THAT(Export(), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(out_), clean), IsEmpty());
}

TEST_F(Running, IntoAReadOnlyFolderIsRefused) {
  constexpr uid_t kNobody = 65534;
  fs::create_directory(out_);
  for (const Path& folder : {scratch_.path(), out_})
    fs::permissions(folder, static_cast<fs::perms>(folder == out_ ? 0555 : 0755));
  const Ended ended = Export({}, {.user = geteuid() == 0 ? std::optional(kNobody) : std::nullopt});
  if (ended.status == 127)
    GTEST_SKIP() << "root may write anywhere, and no other account can start the program from here";
  EXPECT_THAT(ended, EndsWithStatus(2));
  EXPECT_THAT(ended.err, AllOf(HasSubstr(out_.string()), HasSubstr("Permission denied")));
  EXPECT_TRUE(fs::is_empty(out_));
}

TEST_F(Running, SeveralProjectsKeepsOneCohortTrueAcrossRuns) {
  const auto add = [&](const std::string& name) {
    return Must(WriteRecording(LocalFileSystem(), scratch_ / name, kSmall)).project;
  };
  const auto rename = [](const Path& project, const char* name) {
    fs::rename(project, project.parent_path() / name);
    return project.parent_path() / name;
  };
  const Path a = rename(add("1"), "a.swell"), b = rename(add("2"), "b.swell"),
             c = rename(add("3"), "c.swell");
  PutFile(scratch_ / "broken.swell", "PK");
  PutFile(scratch_ / "sheet.csv", "project,group\na,control\nc,treated\n");
  const auto row_of = [&](const std::string& project) {
    std::istringstream lines(ContentsOf(out_ / "cohort.csv"));
    std::string line;
    while (std::getline(lines, line) && line.find(project) == std::string::npos) {
    }
    return line;
  };
  EXPECT_THAT(
      Swellgrid({"run", a, b, scratch_ / "broken.swell", "-o", out_, "--metadata", scratch_ / "sheet.csv"}),
      EndsWithStatus(1));
  EXPECT_THAT(row_of("a.swell"), AllOf(HasSubstr("control"), HasSubstr("current")));
  EXPECT_THAT(row_of("broken.swell"), HasSubstr("failed"));

  fs::last_write_time(a, fs::last_write_time(a) + std::chrono::seconds(1));
  EXPECT_THAT(Swellgrid({"run", b, c, "-o", out_}), EndsWithStatus(0));
  EXPECT_THAT(row_of("a.swell"), AllOf(HasSubstr("control"), HasSubstr("stale")));
  EXPECT_THAT(row_of("c.swell"), AllOf(HasSubstr("treated"), HasSubstr("current")));
  EXPECT_THAT(Swellgrid({"run", a, "-o", out_}), EndsWithStatus(2));
  EXPECT_THAT(Leftovers(out_), IsEmpty());

  EXPECT_THAT(Swellgrid({"run", c, "-o", out_ / "c"}).out, HasSubstr("keep this project's earlier numbers"));
  // The kept sheet's `a` now fits two projects. That costs its columns, and not the table.
  const Path other_a = rename(add("4"), "a.sdproj");
  const Ended ended = Swellgrid({"run", a, other_a, "-o", out_, "--fps", "2", "--overwrite"});
  EXPECT_THAT(ended, EndsWithStatus(0));
  EXPECT_THAT(ended.out, HasSubstr("fits several projects"));
  EXPECT_THAT(row_of("a.swell"), AllOf(HasSubstr("current"), testing::Not(HasSubstr("control"))));
}

// Long enough to be caught in the middle.
class RunningLong : public Running {
 protected:
  static constexpr int kEvents = 12;

  RunningLong() : Running({.size = {96, 128}, .events = kEvents, .event_frames = 10, .baseline_frames = 3}) {}

  int EventsInView() const {
    return std::count_if(recording_.waves.begin(), recording_.waves.end(),
                         [&](const RecordedWave& wave) { return fs::exists(out_ / wave.label); });
  }

  // A run that is suspended with some of its events done, and most not begun.
  std::unique_ptr<Process> CaughtMidway() const {
    for (int tries = 0; tries < 20; ++tries) {
      fs::remove_all(out_);
      auto run = std::make_unique<Process>(Command({"--threads", "1"}));
      Eventually([&] { return EventsInView() > 0 || !run->Running(); });
      run->Signal(SIGSTOP);
      if (const int done = EventsInView(); done > 0 && done < kEvents / 3) return run;
    }
    throw std::runtime_error("no run could be caught midway");
  }
};

TEST_F(RunningLong, KilledAtAnyMomentFinishesWithACleanRunsResults) {
  const auto began = std::chrono::steady_clock::now();
  const Tree clean = Clean();
  const auto whole_run = std::chrono::steady_clock::now() - began;
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same moments each time.
  for (int round = 0; round < 6; ++round) {
    SCOPED_TRACE(round);
    // Every other round replaces stale results.
    fs::remove_all(out_);
    if (round % 2 == 1) {
      ASSERT_THAT(Export({"--fps", "2"}), EndsWithStatus(0));
    }
    for (int kills = 0; kills < 2; ++kills) {
      Process run(Command({"--overwrite"}));
      std::this_thread::sleep_for(whole_run * std::uniform_real_distribution(0.0, 0.7)(random));
      run.Signal(SIGKILL);
      run.Wait();
      if (round % 2 == 0) ExpectOnlyWholeEvents(clean);
    }
    ASSERT_THAT(Export({"--overwrite"}), EndsWithStatus(0));
    EXPECT_THAT(Differences(VisibleFiles(out_), clean), IsEmpty());
    EXPECT_THAT(Leftovers(out_), IsEmpty());
  }
}

TEST_F(RunningLong, StopsOnCtrlCAndThenContinues) {
  const auto run = CaughtMidway();
  run->Signal(SIGINT);
  run->Signal(SIGCONT);
  const Ended ended = run->Wait();
  EXPECT_THAT(ended, EndsWithStatus(128 + SIGINT));
  EXPECT_THAT(ended.err, HasSubstr("the same command continues"));
  const int done = EventsInView();
  EXPECT_LT(done, kEvents);
  EXPECT_THAT(Export().out, HasSubstr(fmt::format("done, {} up to date", done)));
  EXPECT_THAT(Differences(VisibleFiles(out_), Clean()), IsEmpty());
  EXPECT_THAT(Leftovers(out_), IsEmpty());
}

TEST_F(RunningLong, TurnsAwayASecondRunIntoItsFolder) {
  const auto first = CaughtMidway();
  const Ended second = Export({"--overwrite"});
  EXPECT_THAT(second, EndsWithStatus(2));
  EXPECT_THAT(second.err, HasSubstr(fmt::format("process {}", first->pid())));
  first->Signal(SIGCONT);
  EXPECT_THAT(first->Wait(), EndsWithStatus(0));
  EXPECT_THAT(Differences(VisibleFiles(out_), Clean()), IsEmpty());
}

TEST_F(RunningLong, NamesAFrameThatVanishesAndLeavesNoHalfEvent) {
  const Tree clean = Clean();
  const auto run = CaughtMidway();
  for (const RecordedWave& wave : recording_.waves)
    fs::remove(recording_.stack / fmt::format("frame_{}.tif", wave.frames.last.value() + 1));
  run->Signal(SIGCONT);
  const Ended ended = run->Wait();
  EXPECT_THAT(ended, EndsWithStatus(1));
  EXPECT_THAT(ended.err, AllOf(HasSubstr("frames/frame_"), HasSubstr("No such file")));
  ExpectOnlyWholeEvents(clean);
  const std::vector<std::string> states = States();
  EXPECT_EQ(std::count(states.begin(), states.end(), "failed"), kEvents - EventsInView());
  EXPECT_THAT(Leftovers(out_), IsEmpty());
}

TEST(Demo, FindsItsKnownWavesAndMayBeGivenAgain) {
  const Scratch scratch;
  const Ended first = Swellgrid({"demo", "try"}, {.working_folder = scratch.path()});
  ASSERT_THAT(first, EndsWithStatus(0));
  EXPECT_THAT(first.out, HasSubstr("try/export/SD 1/metrics/frame_metrics.csv"));
  const Json events =
      Json::parse(Swellgrid({"demo", scratch / "try", "--json"}).out)["projects"][0]["events"];
  ASSERT_EQ(events.size(), 2);
  for (const Json& event : events) {
    EXPECT_EQ(event["state"], "up to date");
    EXPECT_NEAR(event["mean_speed_um_per_sec"], 50, 2.5);
  }
}

TEST(CommandLine, HasAVersionAndAnExampleForEachCommand) {
  EXPECT_THAT(Swellgrid({"--version"}).out, testing::ContainsRegex("^swellgrid [0-9]+\\.[0-9]+.*cpu"));
  for (const std::string command : {"run", "check", "demo"}) {
    const Ended ended = Swellgrid({command, "--help"});
    EXPECT_THAT(ended, EndsWithStatus(0));
    EXPECT_THAT(ended.out, HasSubstr("Example:\n  swellgrid " + command));
  }
  EXPECT_THAT(Swellgrid({}), EndsWithStatus(2));
}

}  // namespace
}  // namespace swellgrid
