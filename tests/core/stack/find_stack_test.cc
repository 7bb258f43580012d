#include "core/stack/find_stack.h"

#include <bit>

#include "absl/cleanup/cleanup.h"
#include "core/base/digest.h"
#include "core/stack/embedded/inflated_frames.h"
#include "core/stack/frame_names.h"
#include "core/stack/side_by_side.h"
#include "core/stack/stack.h"
#include "tests/core/stack/image_files.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr Size kStackSize = {60, 70};

TestImage Frame(int index, int samples = 1) { return Noise(kStackSize, samples, 0, 255, index); }

std::vector<TestImage> Frames(int first, int count) {
  std::vector<TestImage> frames;
  frames.reserve(count);
  for (int i = 0; i < count; ++i) frames.push_back(Frame(first + i));
  return frames;
}

std::vector<std::string> NamesIn(const v1::FrameTable& table) {
  std::vector<std::string> names;
  for (const v1::FrameSource& frame : table.frames()) names.push_back(frame.name());
  return names;
}

absl::StatusOr<std::vector<double>> Read(const v1::FrameTable& table, int frame) {
  SG_ASSIGN_OR_RETURN(const auto stack, Stack::Open(LocalFileSystem(), table, v1::CHANNEL_LUMA));
  const Buffer pixels(stack->format().bytes());
  SG_RETURN_IF_ERROR(stack->Read(FrameIndex(frame), pixels.bytes()));
  return ValuesOf({stack->format(), pixels.data()});
}

class FindStackTest : public ::testing::Test {
 protected:
  void State(int count, const std::string& more = "", const std::string& input_dir = "frames") {
    draft["stack.json"] =
        fmt::format(R"({{"input_dir": "{}", "frame_count": {}, "frame_height": 60, "frame_width": 70{}}})",
                    input_dir, count, more);
  }

  void PutFrames(int count, const Path& folder = "frames", int samples = 1) {
    for (int i = 0; i < count; ++i)
      PutFile(In(folder / fmt::format("f{}.tif", i)), TiffOf({Frame(i, samples)}));
  }

  void Embed(const std::string& name, const std::string& contents) {
    draft["images/" + name] = contents;
    embedded += fmt::format(R"({}"{}": "images/{}")", embedded.empty() ? "" : ", ", name, name);
    draft["images_embedded.json"] = R"({"embedded": {)" + embedded + "}}";
  }

  // States what the desktop would of 13 frames from PutFrames.
  void StateIdentity(const std::string& type, bool with_names = true) {
    std::string list;
    for (int i = 0; i < 13; ++i) list += fmt::format("{}'f{}.tif'", i == 0 ? "[" : ", ", i);
    const std::string names = Sha256().Add(list + "]").Finish();
    std::string hashed = "13" + names;
    for (int i = 0; i < 13; ++i) {
      const std::string file = ContentsOf(In(fmt::format("frames/f{}.tif", i)));
      hashed += std::to_string(file.size()) + file.substr(0, 4096) + file.substr(file.size() - 4096);
    }
    for (const int sample : {0, 2, 3, 4, 6, 8, 9, 10, 12}) {
      hashed += fmt::format("{}{}(60, 70)", sample, type);
      for (const double value : Frame(sample).values) {
        hashed += type == "uint8" ? LittleEndian(static_cast<int>(value), 1)
                                  : LittleEndian(std::bit_cast<uint32_t>(static_cast<float>(value)), 4);
      }
    }
    State(13, fmt::format(R"(, "dtype": "uint8", "frame_names_digest": "{}", "source_fingerprint": "{}")",
                          with_names ? names : "", Sha256().Add(hashed).Finish()));
  }

  Path In(const Path& name) const { return draft.folder() / name; }
  absl::StatusOr<FoundStack> Find(const StackSearch& search = {}) const {
    return FindStack(LocalFileSystem(), *Must(draft.Open()), search);
  }

  ProjectDraft draft;
  std::string embedded;
};

TEST(FrameNames, SortInLowerCaseWithNumbersOfAnyLength) {
  const std::vector<std::string> ordered = {"2.tif",
                                            "010.tif",
                                            "a2.tif",
                                            "A10.tif",
                                            "a10b.tif",
                                            "a99999999999999999999.tif",
                                            "a100000000000000000000.tif",
                                            "a.tif",
                                            "a_1.tif",
                                            "é1.tif",
                                            "É2.tif"};
  for (size_t i = 1; i < ordered.size(); ++i)
    EXPECT_LT(NaturalKey(ordered[i - 1]), NaturalKey(ordered[i])) << ordered[i];
}

TEST(FrameNames, AreDigestedAsPythonPrintsThem) {
  // From hashlib.sha256(repr(names).encode()).
  EXPECT_EQ(NamesDigest({"a_1.tif", "a_2.tif"}),
            "c0f52167c2bbbe9123bca5974741cd2060d3d1cd2669b8eb9008fc6b6930ae7c");
  EXPECT_EQ(NamesDigest({"it's.tif", "a\"b'c.tif", "x\\y\t.tif", "é\u00a0\u202f切.tif"}),
            "35c2de7893d3a8ca00b88951a1e6f5615ae960a515634b8967972d5da573df37");
}

TEST(PlacesOf, AreRemappedThenAsStoredThenBesideTheProject) {
  const std::vector<Remap> remaps = {{"d:/imaging/", "/mnt/lab"}, {"/Volumes/Lab", "/mnt/mac"}};
  const auto places = [&](const std::string& stored) { return PlacesOf(stored, "/p/a.swell", remaps); };
  EXPECT_THAT(places(R"(D:\Imaging\Day 1\frames\)"), ElementsAre("/mnt/lab/Day 1/frames", "/p/frames"));
  EXPECT_THAT(places("/Volumes/Lab/x"), ElementsAre("/mnt/mac/x", "/Volumes/Lab/x", "/p/x"));
  EXPECT_THAT(places("/Volumes/Lab2/x"), ElementsAre("/Volumes/Lab2/x", "/p/x"));
  EXPECT_THAT(places(R"(.\data\x)"), ElementsAre("/p/data/x", "/p/x"));
  EXPECT_THAT(places(R"(\\server\share\x)"), ElementsAre("/p/x"));
  EXPECT_THAT(places("C:/cafe\u0301"), ElementsAre("/p/cafe\u0301", "/p/caf\u00e9"));
  EXPECT_THAT(places(""), IsEmpty());
}

TEST_F(FindStackTest, ListsSupportedFilesInNaturalOrderAndNamesPages) {
  State(4);
  PutFile(In("frames/run10.PNG"), PngOf(Frame(3)));
  PutFile(In("frames/run2.tiff"), TiffOf(Frames(1, 2)));
  PutFile(In("frames/Run1.png"), TiffOf({Frame(0)}));
  for (const char* other : {"._run2.tiff", "notes.txt", "old.tif/a.tif"}) PutFile(In("frames") / other, "x");
  const FoundStack found = Must(Find());
  EXPECT_THAT(NamesIn(found.table),
              ElementsAre("Run1.png", "run2.tiff_p0000", "run2.tiff_p0001", "run10.PNG"));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(Must(Read(found.table, i)), Frame(i).values);
}

TEST_F(FindStackTest, TriesEachPlaceInTurn) {
  State(1, "", "old/day");
  const StackSearch remapped{.remaps = {{"old", In("new")}}};
  EXPECT_THAT(ErrorOf(Find(remapped)),
              AllOf(HasSubstr("old/day"), HasSubstr("new/day"), HasSubstr("--stack")));
  PutFrames(1, "day");
  EXPECT_EQ(Must(Find(remapped)).location, In("day"));
  Embed("f0.tif", TiffOf({Frame(0)}));
  EXPECT_TRUE(Must(Find(remapped)).embedded);
  PutFrames(1, "old/day");
  EXPECT_EQ(Must(Find(remapped)).location, In("old/day"));
  PutFrames(1, "new/day");
  EXPECT_EQ(Must(Find(remapped)).location, In("new/day"));
  EXPECT_EQ(Must(Find({.stack = In("day/")})).location, In("day"));
  EXPECT_THAT(ErrorOf(Find({.stack = In("absent")})), HasSubstr("absent"));
}

TEST_F(FindStackTest, RefusesAnotherCountSizeOrTypeEvenWhenTrusted) {
  const StackSearch trusting{.trust_stack = true};
  PutFrames(3);
  State(4);
  EXPECT_THAT(ErrorOf(Find(trusting)), HasSubstr("has 3 frames, but the project was made on 4"));
  State(3);
  PutFile(In("frames/f1.tif"), TiffOf({Frame(1)}, {.bits = 16}));
  EXPECT_THAT(ErrorOf(Find(trusting)), HasSubstr("f1.tif: the frame is 60×70 uint16"));
  PutFile(In("frames/f1.tif"), TiffOf({Frame(1)}).substr(0, 3000));
  EXPECT_THAT(ErrorOf(Find(trusting)), HasSubstr("f1.tif: the file is cut short"));
  for (const char* name : {"f0.tif", "f1.tif", "f2.tif"})
    PutFile(In("frames") / name, TiffOf({Noise({70, 60}, 1, 0, 9)}));
  EXPECT_THAT(ErrorOf(Find(trusting)), HasSubstr("70×60, but the project was made on frames of 60×70"));
}

TEST_F(FindStackTest, AcceptsEitherOfTheDesktopsFingerprints) {
  PutFrames(13);
  for (const char* type : {"float32", "uint8"}) {
    for (const bool with_names : {true, false}) {
      StateIdentity(type, with_names);
      EXPECT_THAT(Must(Find()).notices, IsEmpty());
    }
  }
}

TEST_F(FindStackTest, RefusesAnotherRecordingOrRenamedFilesUnlessTrusted) {
  PutFrames(13);
  StateIdentity("float32");
  PutFile(In("frames/f5.tif"), TiffOf({Frame(99)}));
  EXPECT_THAT(ErrorOf(Find()), AllOf(HasSubstr("other contents"), HasSubstr("--trust-stack")));
  EXPECT_THAT(Must(Find({.trust_stack = true})).notices, ElementsAre(HasSubstr("other contents")));
  PutFrames(13);
  std::filesystem::rename(In("frames/f12.tif"), In("frames/g.tif"));
  EXPECT_THAT(ErrorOf(Find()), AllOf(HasSubstr("other names"), HasSubstr("--trust-stack")));
  State(13, R"(, "dtype": "uint16")");
  EXPECT_THAT(ErrorOf(Find()), AllOf(HasSubstr("uint8, not uint16"), HasSubstr("--trust-stack")));
}

TEST_F(FindStackTest, RefusesColourFramesThatMatchNeitherWayOfMakingGrey) {
  PutFrames(13, "frames", 3);
  StateIdentity("float32");
  EXPECT_THAT(ErrorOf(Find()), AllOf(HasSubstr("other contents"), HasSubstr("--trust-stack")));
  for (int i = 0; i < 13; ++i) {
    TestImage colour = Frame(i, 3);
    const TestImage red = Frame(i);
    for (size_t pixel = 0; pixel < red.values.size(); ++pixel) colour.values[3 * pixel] = red.values[pixel];
    PutFile(In(fmt::format("frames/f{}.tif", i)), TiffOf({colour}));
  }
  StateIdentity("float32");
  EXPECT_THAT(Must(Find({.channel = v1::CHANNEL_LUMA})).notices, IsEmpty());
}

TEST_F(FindStackTest, OnlyNoticesTheOtherFingerprintOfFramesThatTheDesktopReadsDifferently) {
  PutFrames(13, "frames", 2);
  StateIdentity("float32");
  EXPECT_THAT(Must(Find()).notices, ::testing::Contains(HasSubstr("cannot be confirmed")));
}

TEST_F(FindStackTest, TakesRecomposedAccentsForTheSameNames) {
  State(1, fmt::format(R"(, "frame_names_digest": "{}")", Sha256().Add("['e\u0301.tif']").Finish()));
  PutFile(In("frames/\u00e9.tif"), TiffOf({Frame(0)}));
  EXPECT_THAT(Must(Find()).notices, IsEmpty());
}

TEST_F(FindStackTest, KeepsTheOrderAndNamesTheFirstFaultAmongManyFiles) {
  State(700);
  const std::string file = TiffOf({Frame(0)});
  for (int i = 0; i < 700; ++i) PutFile(In(fmt::format("frames/{}.tif", i)), file);
  const std::vector<std::string> names = NamesIn(Must(Find()).table);
  for (int i = 0; i < 700; ++i) ASSERT_EQ(names[i], fmt::format("{}.tif", i));
  for (int i = 300; i < 700; ++i) PutFile(In(fmt::format("frames/{}.tif", i)), "");
  EXPECT_THAT(ErrorOf(Find()), HasSubstr("/300.tif: the file is empty"));
}

TEST_F(FindStackTest, ASliceHoldsOnlyItsOwnFilesAndKeepsStackIndices) {
  State(6);
  for (int i = 0; i < 3; ++i) PutFile(In(fmt::format("frames/{}.tif", i)), TiffOf(Frames(2 * i, 2)));
  const v1::FrameTable slice = SliceOf(Must(Find()).table, {FrameIndex(3), FrameIndex(9)});
  EXPECT_THAT(NamesIn(slice), ElementsAre("1.tif_p0001", "2.tif_p0000", "2.tif_p0001"));
  EXPECT_EQ(slice.files_size(), 2);
  EXPECT_EQ(Must(Read(slice, 4)), Frame(4).values);
  EXPECT_EQ(Must(Read(SliceOf(slice, {FrameIndex(5), FrameIndex(5)}), 5)), Frame(5).values);
  EXPECT_THAT(ErrorOf(Read(slice, 2)), HasSubstr("not in the table"));
}

TEST_F(FindStackTest, AFileThatChangedOrVanishedIsNamed) {
  State(2);
  PutFrames(2);
  const v1::FrameTable table = Must(Find()).table;
  std::filesystem::last_write_time(
      In("frames/f0.tif"), std::filesystem::last_write_time(In("frames/f0.tif")) + std::chrono::seconds(1));
  std::filesystem::remove(In("frames/f1.tif"));
  EXPECT_THAT(ErrorOf(Read(table, 0)), HasSubstr("f0.tif has changed"));
  EXPECT_THAT(ErrorOf(Read(table, 1)), HasSubstr("f1.tif"));
  EXPECT_THAT(ErrorOf(HashSources(LocalFileSystem(), table)), HasSubstr("f0.tif has changed"));
}

TEST_F(FindStackTest, OnlyCompressedFramesAreSlowToDecode) {
  State(2);
  PutFrames(1);
  PutFile(In("frames/f1.png"), PngOf(Frame(1)));
  const auto stack = Must(Stack::Open(LocalFileSystem(), Must(Find()).table, v1::CHANNEL_LUMA));
  const Buffer pixels(kStackSize.pixels());
  Must(stack->Read(FrameIndex(0), pixels.bytes()));
  EXPECT_FALSE(stack->slow_to_decode());
  EXPECT_GE(stack->bytes_read(), kStackSize.pixels());
  Must(stack->Read(FrameIndex(1), pixels.bytes()));
  EXPECT_TRUE(stack->slow_to_decode());
}

TEST_F(FindStackTest, ASparseCopyOfTheNeededRangesReadsAlike) {
  State(40);
  const std::string file = TiffOf(Frames(0, 40), {.compression = 5, .strip_rows = 7});
  PutFile(In("frames/movie.tif"), file);
  const auto modified = std::filesystem::last_write_time(In("frames/movie.tif"));
  const v1::FrameTable slice = SliceOf(Must(Find()).table, {FrameIndex(20), FrameIndex(22)});
  const auto needed = Must(Must(Stack::Open(LocalFileSystem(), slice, v1::CHANNEL_LUMA))->NeededRanges());
  std::string sparse(file.size(), '\0');
  size_t copied = 0;
  for (const auto [offset, size] : needed.at(0)) copied += file.copy(&sparse[offset], size, offset);
  EXPECT_LT(copied, file.size() / 5);
  PutFile(In("frames/movie.tif"), sparse);
  std::filesystem::last_write_time(In("frames/movie.tif"), modified);
  for (int i = 20; i <= 22; ++i) EXPECT_EQ(Must(Read(slice, i)), Frame(i).values);
}

TEST_F(FindStackTest, HashesFilesOnDiskAndEmbeddedOnesAlike) {
  State(70);
  const std::string file = TiffOf(Frames(0, 70));
  Embed("movie.tif", file);
  EXPECT_THAT(Must(HashSources(LocalFileSystem(), Must(Find()).table)),
              ElementsAre(Sha256().Add(file).Finish()));
  PutFile(In("frames/movie.tif"), file);
  EXPECT_THAT(Must(HashSources(LocalFileSystem(), Must(Find()).table)),
              ElementsAre(Sha256().Add(file).Finish()));
}

int OpenScratchFiles() {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    const std::string name = std::filesystem::read_symlink(entry, closed).filename();
    count += name.starts_with("swellgrid-") && name.ends_with("(deleted)");
  }
  return count;
}

TEST_F(FindStackTest, AnEmbeddedMovieIsExtractedOnceForAllStacksAndThreads) {
  State(9);
  Embed("b.tif", TiffOf(Frames(1, 8)));
  Embed("a.png", PngOf(Frame(0)));
  const int before = OpenScratchFiles();
  const v1::FrameTable table = Must(Find()).table;
  Must(SideBySide(9, [&](int i) {
    EXPECT_EQ(Must(Read(table, i)), Frame(i).values);
    return absl::OkStatus();
  }));
  EXPECT_EQ(OpenScratchFiles(), before + 1);
}

TEST_F(FindStackTest, KeptEmbeddedFramesReadAndHashAsTheirFilesAndNeverStandInForChangedOnes) {
  InflatedFrames::OfProcess().SetRoom(1 << 20);
  const absl::Cleanup keep_no_more = [] { InflatedFrames::OfProcess().SetRoom(0); };
  State(2);
  // Faint noise, which deflating shrinks.
  const auto faint = [](int seed) { return Noise(kStackSize, 1, 0, 7, seed); };
  const int before = OpenScratchFiles();
  for (const int seed : {0, 2}) {
    embedded.clear();
    const std::array files = {TiffOf({faint(seed)}), TiffOf({faint(seed + 1)})};
    Embed("a.tif", files[0]);
    Embed("b.tif", files[1]);
    const v1::FrameTable table = Must(Find()).table;
    EXPECT_GT(OpenScratchFiles(), before);
    for (const int i : {1, 0}) EXPECT_EQ(Must(Read(table, i)), faint(seed + i).values);
    EXPECT_THAT(Must(HashSources(LocalFileSystem(), table)),
                ElementsAre(Sha256().Add(files[0]).Finish(), Sha256().Add(files[1]).Finish()));
  }
}

TEST(InflatedFrames, KeepsWhatFitsAndStartsAfreshOnlyWhenIdle) {
  InflatedFrames frames;
  const auto kept = [&](const std::string& key) {
    std::array<uint8_t, 3> bytes{};
    return frames.Read(key, bytes) ? std::string(AsText(bytes)) : "nothing";
  };
  frames.Keep("a", AsBytes("one"));
  EXPECT_EQ(kept("a"), "nothing");

  frames.SetRoom(7, std::chrono::hours(1));
  frames.Keep("a", AsBytes("one"));
  frames.Keep("b", AsBytes("two"));
  frames.Keep("c", AsBytes("six"));
  EXPECT_THAT((std::array{kept("a"), kept("b"), kept("c")}), ElementsAre("one", "two", "nothing"));

  frames.SetRoom(7, std::chrono::seconds(0));
  frames.Keep("c", AsBytes("six"));
  EXPECT_THAT((std::array{kept("a"), kept("b"), kept("c")}), ElementsAre("nothing", "nothing", "six"));
}

TEST(InflatedFrames, ForgetsOneProjectsFramesAndFreesItsRoomWithTheLast) {
  InflatedFrames frames;
  frames.SetRoom(7, std::chrono::hours(1));
  const int before = OpenScratchFiles();
  frames.Keep("1 a", AsBytes("one"));
  frames.Keep("2 a", AsBytes("two"));
  frames.Forget("1 ");
  EXPECT_FALSE(frames.Holds("1 a"));
  std::array<uint8_t, 3> bytes{};
  EXPECT_TRUE(frames.Read("2 a", bytes));
  EXPECT_EQ(AsText(bytes), "two");

  frames.Forget("2 ");
  EXPECT_EQ(OpenScratchFiles(), before);
  frames.Keep("3 a", AsBytes("seven"));
  EXPECT_TRUE(frames.Holds("3 a"));
}

TEST_F(FindStackTest, EmbeddedFramesArePinnedByContentAndNotByTheProjectsTime) {
  State(1);
  Embed("a.tif", TiffOf({Frame(0)}));
  const v1::FrameTable table = Must(Find()).table;
  draft.SetFlags(R"("edited": true)");
  EXPECT_EQ(Must(Find()).table.SerializeAsString(), table.SerializeAsString());
  draft["images/a.tif"] = TiffOf({Frame(1)});
  Must(draft.Open());
  EXPECT_THAT(ErrorOf(Read(table, 0)), HasSubstr("draft.swell: images/a.tif: the file changed"));
}

TEST_F(FindStackTest, AnEmbeddedFileThatIsMissingOrFarTooLargeIsRefusedUnextracted) {
  State(1);
  const int before = OpenScratchFiles();
  Embed("a.tif", std::string(2 << 20, 'x'));
  EXPECT_THAT(ErrorOf(Find()), HasSubstr("images/a.tif: not a TIFF"));
  draft["images/a.tif"] = TiffOf({Frame(0)}) + std::string(66 << 20, '\0');
  EXPECT_THAT(ErrorOf(Find()), HasSubstr("limit for an embedded file"));
  draft.entries().erase("images/a.tif");
  EXPECT_THAT(ErrorOf(Find()), HasSubstr("images/a.tif"));
  EXPECT_EQ(OpenScratchFiles(), before);
}

}  // namespace
}  // namespace swellgrid
