// The layers under a project: zip files, Python's JSON, NumPy's arrays, polygons and names.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <zlib.h>

#include <cmath>
#include <random>
#include <thread>

#include "core/base/json.h"
#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/run_inflater.h"
#include "core/project/marks/mask_array.h"
#include "core/project/marks/polygon.h"
#include "core/project/python_json.h"
#include "core/project/safe_name.h"
#include "core/project/writing/mask_array_writer.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"

namespace swellgrid {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ZipTest : public testing::Test {
 protected:
  std::shared_ptr<const Archive> Open(std::string_view zip) {
    PutFile(scratch_ / "a.zip", zip);
    return Must(Archive::Open(LocalFileSystem(), scratch_ / "a.zip"));
  }

  // The entry `a`, which the zip file says is `stated`.
  static std::string Listing(const ZipEntry& stated, std::string_view compressed,
                             std::string_view name = "a") {
    MemoryFile file;
    ZipWriter zip(file);
    Must(zip.Begin(name, stated));
    Must(zip.Append(AsBytes(compressed)));
    Must(zip.Finish());
    return file.contents();
  }

  static uint32_t Crc(std::string_view text) { return crc32(0, AsBytes(text).data(), text.size()); }

  Scratch scratch_;
};

TEST_F(ZipTest, AProjectZippedAgainHasItsOwnNames) {
  const auto archive = Open(ZipOf({{"__MACOSX/run 1/._manifest.json", ""},
                                   {"run 1/", ""},
                                   {"run 1\\manifest.json", "1"},
                                   {"run 1\\events\\cafe\u0301\\prompts.json", "2"}}));
  EXPECT_THAT(archive->names(), ElementsAre("events/cafe\u0301/prompts.json", "manifest.json"));
  EXPECT_EQ(Must(ReadJsonText(*archive, "events\\caf\u00e9/prompts.json")), "2");
}

TEST_F(ZipTest, OfTwoProjectsInOneFileNeitherIsPicked) {
  EXPECT_FALSE(Open(ZipOf({{"a/manifest.json", "1"}, {"b/manifest.json", "2"}}))->Find("manifest.json"));
}

TEST_F(ZipTest, TheLastOfTwoEntriesWithOneNameCounts) {
  MemoryFile file;
  ZipWriter zip(file);
  Must(zip.Add("a", "old"));
  Must(zip.Add("a", "new"));
  Must(zip.Finish());
  EXPECT_EQ(Must(ReadJsonText(*Open(file.contents()), "a")), "new");
}

TEST_F(ZipTest, AnEntryThatIsNotAsListedIsAnError) {
  const std::string deflated("\x01\x05\x00\xfa\xffhello", 10);
  const auto error = [&](const ZipEntry& stated, std::string_view data) {
    return ErrorOf(ReadJsonText(*Open(Listing(stated, data)), "a"));
  };
  EXPECT_EQ(error({5, Crc("hello"), 10, ZipEntry::kDeflated}, deflated), "(no error)");
  EXPECT_THAT(error({5, Crc("jello"), 10, ZipEntry::kDeflated}, deflated), HasSubstr("checksum"));
  EXPECT_THAT(error({4, Crc("hell"), 10, ZipEntry::kDeflated}, deflated),
              HasSubstr("beyond its stated size"));
  EXPECT_THAT(error({6, Crc("hello"), 10, ZipEntry::kDeflated}, deflated), HasSubstr("cut short"));
  EXPECT_THAT(error({5, Crc("hello"), 8, ZipEntry::kDeflated}, deflated.substr(0, 8)),
              HasSubstr("cut short"));
  EXPECT_THAT(error({5, Crc("jello"), 5, ZipEntry::kStored}, "hello"), HasSubstr("damaged"));
  EXPECT_THAT(error({5ULL << 30, 0, 10, ZipEntry::kDeflated}, deflated),
              HasSubstr("5368709120 bytes, and the limit for JSON is 256 MiB"));
}

TEST_F(ZipTest, AnEmptyFileAndEntriesThatShareTheirBytesAreDamage) {
  const auto error = [&](std::string_view zip) {
    PutFile(scratch_ / "a.zip", zip);
    return ErrorOf(Archive::Open(LocalFileSystem(), scratch_ / "a.zip"));
  };
  EXPECT_THAT(error(""), HasSubstr("cut short, or is not a zip file"));
  MemoryFile file;
  ZipWriter zip(file);
  const std::string bytes(1000, 'x');
  for (const char* name : {"a", "b"}) Must(zip.Begin(name, {1000, Crc(bytes), 1000, ZipEntry::kStored}));
  Must(zip.Append(AsBytes(bytes)));
  Must(zip.Finish());
  EXPECT_THAT(error(file.contents()), HasSubstr("take more bytes than it has"));
}

TEST_F(ZipTest, HoldsMoreEntriesThanSixteenBitsCount) {
  MemoryFile file;
  ZipWriter zip(file);
  for (int i = 0; i < 66'000; ++i) Must(zip.Begin(std::to_string(i), {}));
  Must(zip.Finish());
  EXPECT_EQ(Open(file.contents())->names().size(), 66'000);
}

TEST_F(ZipTest, ThreadsReadEntriesSideBySide) {
  ZipEntries entries;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same bytes every time.
  for (const char* name : {"a", "b", "c", "d"}) {
    std::generate_n(std::back_inserter(entries[name]), 300'000, [&] { return static_cast<char>(random()); });
  }
  const auto archive = Open(ZipOf(entries));
  std::vector<std::jthread> threads;
  for (const auto& entry : entries) {
    threads.emplace_back([&] {
      for (int i = 0; i < 20; ++i)
        EXPECT_TRUE(ReadJsonText(*archive, entry.first).value_or("") == entry.second);
    });
  }
}

RC_GTEST_FIXTURE_PROP(ZipTest, TheRunInflaterUndoesZlibAtEverySetting, (uint32_t seed)) {
  // Literals of very unequal frequency give long codes; the repeats have every length and distance.
  std::mt19937 random(seed);
  std::string plain = "a";
  for (const size_t size = 1 + random() % (2 << random() % 19); plain.size() < size;) {
    const size_t distance = 1 + random() % std::min<size_t>(plain.size(), 1 << random() % 16);
    for (size_t i = random() % (1 << random() % 11); i > 0; --i) plain += plain[plain.size() - distance];
    plain += static_cast<char>(random() % (1 << random() % 9));
  }
  std::string deflated(2 * plain.size() + 64, 0);
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(plain.data()),
                  .avail_in = static_cast<uInt>(plain.size()),
                  .next_out = reinterpret_cast<Bytef*>(deflated.data()),
                  .avail_out = static_cast<uInt>(deflated.size())};
  deflateInit2(&stream, *rc::gen::element(0, 1, 6, 9), Z_DEFLATED, -MAX_WBITS, *rc::gen::element(1, 8),
               *rc::gen::element(Z_DEFAULT_STRATEGY, Z_FIXED, Z_RLE, Z_HUFFMAN_ONLY));
  deflate(&stream, Z_FINISH);
  deflated.resize(stream.total_out);
  deflateEnd(&stream);

  std::vector<uint8_t> inflated(plain.size() + 1);
  const auto inflate_from = [&](std::string_view data) {
    const auto archive = Open(Listing({data.size(), Crc(data), data.size()}, data));
    return InflatingRuns(Must(archive->OpenEntry("a")))->Read(inflated);
  };
  const size_t size = Must(inflate_from(deflated));
  RC_ASSERT(AsText(inflated).substr(0, size) == plain);
  RC_ASSERT_FALSE(inflate_from(deflated.substr(0, random() % deflated.size())).ok());
}

TEST(PythonJsonTest, ReadsNumbersThatAreNotFiniteAndLeavesTextAlone) {
  const Json value =
      Must(ParsePythonJson("\xEF\xBB\xBF"
                           R"([NaN, Infinity, -Infinity, "NaN \" Infinity E", 10E0, 1E000000])"));
  EXPECT_TRUE(std::isnan(value[0].get<double>()));
  EXPECT_EQ(PythonJsonText(value),
            "[\n  NaN,\n  Infinity,\n  -Infinity,\n  \"NaN \\\" Infinity E\",\n  10.0,\n  1.0\n]");
}

TEST(PythonJsonTest, KeepsTheOrderOfKeysAndTheLastOfRepeatedOnes) {
  EXPECT_EQ(Must(ParsePythonJson(R"({"b": 1, "a": {}, "b": [2]})")).dump(), R"({"b":[2],"a":{}})");
}

TEST(PythonJsonTest, HalfASurrogatePairBecomesTheReplacementCharacter) {
  EXPECT_EQ(Must(ParsePythonJson(R"("\udce9 \ud83d\ude00 \\udce9 \ud83d")")),
            "\ufffd \U0001F600 \\udce9 \ufffd");
}

TEST(PythonJsonTest, RefusesWhatIsNestedPastTheLimitOrIsNotJson) {
  EXPECT_TRUE(ParsePythonJson(std::string(64, '[') + std::string(64, ']')).ok());
  EXPECT_THAT(ErrorOf(ParsePythonJson(std::string(65, '[') + std::string(65, ']'))),
              HasSubstr("limit of 64"));
  EXPECT_THAT(ErrorOf(ParsePythonJson("{\n\"a\": NaN,}")), HasSubstr("line 2, column 10"));
  for (const char* text : {"[1NaN]", "[0.Infinity]", "[NaN1]", "[Infinity5]", ""})
    EXPECT_FALSE(ParsePythonJson(text).ok()) << text;
}

TEST(PythonJsonTest, AWholeNumberMayBeAFloatOrText) {
  const Json row =
      Must(ParsePythonJson(R"({"a": 3.0, "b": " 3 ", "c": null, "d": 3.5, "e": "0,5", "f": true})"));
  EXPECT_EQ(Must(IntegerAt(row, {"a"})), 3);
  EXPECT_EQ(Must(IntegerAt(row, {"c", "b"})), 3);
  EXPECT_EQ(Must(IntegerAt(row, {"c"}, 7)), 7);
  EXPECT_EQ(ErrorOf(IntegerAt(row, {"d"})), "d is 3.5, not a whole number");
  EXPECT_FALSE(IntegerAt(row, {"e"}).ok());
  EXPECT_FALSE(IntegerAt(row, {"f"}).ok());
}

class MaskArrayTest : public ZipTest {
 protected:
  absl::StatusOr<std::unique_ptr<MaskArray>> OpenNpz(const std::string& npz, int dimensions = 3) {
    archive_ = Open(ZipOf({{"m.npz", npz}}));
    return MaskArray::Open(*archive_, "m.npz", dimensions);
  }
  std::string ErrorFor(const std::string& dictionary, size_t bytes) {
    return ErrorOf(OpenNpz(ZipOf({{"masks.npy", NpyOf(dictionary, std::string(bytes, 1))}})));
  }

  std::shared_ptr<const Archive> archive_;
};

std::vector<BitMask> RandomMasks(int count, Size size, uint32_t seed, int usual_run) {
  std::mt19937 random(seed);
  std::vector<BitMask> masks(count, BitMask(size));
  bool inside = false;
  for (BitMask& mask : masks) {
    for (int i = 0; i < size.pixels(); ++i) {
      inside ^= random() % usual_run == 0;
      if (inside) mask.Add(i / size.width, i % size.width);
    }
  }
  return masks;
}

std::vector<BitMask> ReadMasks(const MaskArray& array, int first, int count, size_t fortran_bytes = 1 << 20) {
  const auto reader = array.Read(first, count, fortran_bytes);
  std::vector<BitMask> masks(count, BitMask(array.size()));
  for (BitMask& mask : masks) Must(reader->Next(mask));
  Must(reader->Finish());
  return masks;
}

struct ElementType {
  const char* descr;
  std::string outside;
  std::string inside;
};

TEST_F(MaskArrayTest, ReadsEveryTypeInBothOrdersAndAllVersions) {
  using std::string_literals::operator""s;
  // The floats outside are minus zero; the integers inside have only their top bit.
  const std::vector<ElementType> types = {{"|b1", "\0"s, "\1"},
                                          {"|u1", "\0"s, "\xff"},
                                          {"<i2", "\0\0"s, "\0\x80"s},
                                          {">u4", "\0\0\0\0"s, "\x80\0\0\0"s},
                                          {"<i8", std::string(8, 0), "\0\0\0\0\0\0\0\x80"s},
                                          {"<f2", "\0\x80"s, "\0\x38"s},
                                          {">f4", "\x80\0\0\0"s, "\0\0\0\x80"s},
                                          {"<f8", "\0\0\0\0\0\0\0\x80"s, "\0\0\0\0\0\0\xf0\xbf"s}};
  const std::vector<BitMask> masks = RandomMasks(21, {3, 67}, 1, 300);
  int version = 0;
  for (const ElementType& type : types) {
    for (const bool fortran : {false, true}) {
      std::string elements;
      for (int i = 0; i < 21 * 3 * 67; ++i) {
        const bool inside =
            fortran ? masks[i % 21].Holds(i / 21 % 3, i / 63) : masks[i / 201].Holds(i / 67 % 3, i % 67);
        elements += inside ? type.inside : type.outside;
      }
      const std::string dictionary =
          fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': (21, 3, 67), }}", type.descr,
                      fortran ? "True" : "False");
      const auto array =
          Must(OpenNpz(ZipOf({{"masks.npy", NpyOf(dictionary, elements, version++ % 3 + 1)}})));
      EXPECT_TRUE(ReadMasks(*array, 0, 21) == masks) << dictionary;
      // In Fortran order, room for two masks at a time.
      EXPECT_TRUE(ReadMasks(*array, 2, 17, 100) == std::vector(masks.begin() + 2, masks.begin() + 19))
          << dictionary;
    }
  }
}

TEST_F(MaskArrayTest, ReadsAnArrayThatIsNotDeflated) {
  const std::string npy = NpyOf(R"({"shape":(1L,2L),"fortran_order":False,"descr":"u1"})", {"\0\7", 2});
  const auto array = Must(OpenNpz(Listing({npy.size(), Crc(npy), npy.size()}, npy, "masks.npy"), 2));
  EXPECT_THAT(ReadMasks(*array, 0, 1)[0].Runs(), ElementsAre(PixelRun{0, 1, 2}));
}

TEST_F(MaskArrayTest, RefusesAHeaderThatCannotBeMasks) {
  const auto dictionary = [](const char* descr, const char* shape) {
    return fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", descr, shape);
  };
  EXPECT_THAT(ErrorFor(dictionary("'|u1'", "(2, 3, 4)"), 23), HasSubstr("m.npz: it is cut short"));
  EXPECT_THAT(ErrorFor(dictionary("'|u1'", "(2, 3, 4)"), 25), HasSubstr("damaged"));
  EXPECT_THAT(ErrorFor(dictionary("'|u1'", "(24,)"), 24), HasSubstr("1 dimensions, not 3"));
  EXPECT_THAT(ErrorFor(dictionary("'|u1'", "(1, 1, 16385)"), 16385), HasSubstr("limit is 16384"));
  EXPECT_THAT(ErrorFor(dictionary("'|u1'", "(4294967298, 3, 4)"), 24), HasSubstr("limit"));
  EXPECT_THAT(ErrorFor(dictionary("'|u1'", "(-2, 3, 4)"), 24), HasSubstr("header is damaged"));
  EXPECT_THAT(ErrorFor(dictionary("'|O'", "(2, 3, 4)"), 24), HasSubstr("type is O"));
  EXPECT_THAT(ErrorFor(dictionary("[('a', '|u1')]", "(2, 3, 4)"), 24), HasSubstr("type is a record"));
  EXPECT_THAT(ErrorOf(OpenNpz(ZipOf({{"arr_0.npy", ""}}))), HasSubstr("no array named masks"));
}

TEST_F(MaskArrayTest, DamageAfterTheMasksThatWereReadIsFoundAtTheEnd) {
  std::string npy =
      NpyOf("{'descr': '|u1', 'fortran_order': False, 'shape': (3, 400, 400), }", std::string(480'000, 0));
  const uint32_t crc = Crc(npy);
  npy.back() = 1;
  const auto array = Must(OpenNpz(Listing({npy.size(), crc, npy.size()}, npy, "masks.npy")));
  const auto reader = array->Read(0, 1);
  BitMask mask(array->size());
  Must(reader->Next(mask));
  EXPECT_THAT(ErrorOf(reader->Finish()), HasSubstr("m.npz: it is damaged"));
}

RC_GTEST_FIXTURE_PROP(MaskArrayTest, ReadsBackWhatWasWritten, (uint32_t seed)) {
  const Size size{*rc::gen::inRange(1, 9), *rc::gen::inRange(1, 700)};
  const int count = *rc::gen::inRange(1, 4);
  const std::vector<BitMask> masks = RandomMasks(count, size, seed, *rc::gen::element(2, 20, 200, 9000));
  const auto array = Must(OpenNpz(EncodeMaskArray(count, size, [&](int i) { return masks[i]; })));
  RC_ASSERT(ReadMasks(*array, 0, count) == masks);
}

// The noisy ones fill the deflater's output several times.
TEST(MaskArrayWriterTest, ZlibInflatesFramesThatAreJoined) {
  std::string deflated, expected;
  for (const int run_px : {2, 3, 20, 9000}) {
    const BitMask mask = RandomMasks(1, {700, 800}, run_px, run_px)[0];
    const MaskArrayWriter::Frame frame = MaskArrayWriter::Compress(mask);
    std::string bytes;
    for (int i = 0; i < 700 * 800; ++i) bytes += static_cast<char>(mask.Holds(i / 800, i % 800));
    EXPECT_EQ(frame.crc, crc32(0, AsBytes(bytes).data(), bytes.size()));
    deflated += frame.deflated;
    expected += bytes;
  }
  std::string inflated(expected.size() + 1, 0);
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(deflated.data()),
                  .avail_in = static_cast<uInt>(deflated.size()),
                  .next_out = reinterpret_cast<Bytef*>(inflated.data()),
                  .avail_out = static_cast<uInt>(inflated.size())};
  ASSERT_EQ(inflateInit2(&stream, -MAX_WBITS), Z_OK);
  EXPECT_EQ(inflate(&stream, Z_SYNC_FLUSH), Z_OK);
  inflated.resize(stream.total_out);
  inflateEnd(&stream);
  EXPECT_TRUE(inflated == expected);
}

TEST(PolygonTest, ARegionIsClampedAndRoundsHalvesToEven) {
  EXPECT_THAT(FillRegion({{2.5, 1.5}, {99, 1.5}, {99, 1e30}, {2.5, 1e30}}, {4, 10}),
              ElementsAre(PixelRun{2, 2, 10}, PixelRun{3, 2, 10}));
}

TEST(PolygonTest, AnRoiHasThePixelsThatPillowDraws) {
  BitMask roi({7, 16});
  FillRoiPolygon({{1.9, 0.7}, {14.2, 2.5}, {6, 3}, {18, 8.5}, {-3, 5}}, roi);
  std::vector<std::string> rows(7);
  for (int i = 0; i < 7 * 16; ++i) rows[i / 16] += roi.Holds(i / 16, i % 16) ? '#' : '.';
  // From Pillow 12.3.
  EXPECT_THAT(rows,
              ElementsAre(".#..............", "########........", "###############.", "#######.........",
                          "#########.......", "############....", "....##########.."));
}

TEST(SafeNameTest, LeadsNowhereAndSuitsWindows) {
  EXPECT_EQ(SafeName(" \u00a0K+ 15 mM / wash?\u3000\n"), "K+ 15 mM _ wash_");
  EXPECT_EQ(SafeName("../../up"), ".._.._up");
  EXPECT_EQ(SafeName(std::string("a\x1b[0m\0\x7f\u009b\xff", 10)), "a_[0m____");
  EXPECT_EQ(SafeName(". . ."), "event");
  EXPECT_EQ(SafeName("con.\u00b5"), "_con.\u00b5");
  EXPECT_EQ(SafeName("LPT9"), "_LPT9");
  EXPECT_EQ(SafeName("COM0"), "COM0");
  EXPECT_EQ(SafeName(std::string(197, 'x') + ".\u7b2c"), std::string(197, 'x'));
}

TEST(FolderNamesTest, NamesThatAFileSystemWouldJoinGainTheirSha1) {
  FolderNames names;
  EXPECT_EQ(names.Take("ABC"), "ABC");
  // The SHA-1 of "abc" is that of FIPS 180's example.
  EXPECT_EQ(names.Take(" abc "), "abc_a9993e36");
  EXPECT_EQ(names.Take("abc"), "abc_a9993e36_1");
  EXPECT_EQ(names.Take("abc"), "abc_a9993e36_2");
  EXPECT_EQ(names.Take("\u00c9"), "\u00c9");
  EXPECT_THAT(names.Take("e\u0301"), testing::StartsWith("e\u0301_"));
}

}  // namespace
}  // namespace swellgrid
