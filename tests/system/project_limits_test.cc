// Projects past each limit, given to the real program under `ulimit -v` of 1 GiB.

#include <zlib.h>

#include "client/demo/demo_recording.h"
#include "core/base/json.h"
#include "core/formats/zip/memory_file.h"
#include "core/formats/zip/zip_writer.h"
#include "tests/support/project_draft.h"
#include "tests/support/status_matchers.h"
#include "tests/system/ends_with_status.h"
#include "tests/system/memory_cap.h"

namespace swellgrid {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* kMasks = "events/event_0001/masks.npz";

std::string Repeated(std::string_view text, size_t times) {
  std::string all(text);
  while (all.size() < text.size() * times) all += all;
  all.resize(text.size() * times);
  return all;
}

std::string PolygonOf(size_t vertices) {
  return "[" + Repeated("[1,2],[9,9],", vertices / 2 - 1) + "[1,2],[1,9]]";
}

// Deflates to `start`, which is not empty, and then 4 GiB of zeros.
std::string Bomb(std::string start) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  const auto blocks_of = [&](std::string text) {
    std::string blocks(deflateBound(&stream, text.size()) + 64, '\0');
    stream.next_in = reinterpret_cast<Bytef*>(text.data());
    stream.avail_in = text.size();
    stream.next_out = reinterpret_cast<Bytef*>(blocks.data());
    stream.avail_out = blocks.size();
    deflate(&stream, Z_FULL_FLUSH);
    return blocks.substr(0, blocks.size() - stream.avail_out);
  };
  std::string bomb = blocks_of(std::move(start));
  bomb += Repeated(blocks_of(std::string(1 << 20, '\0')), 4096);
  deflateEnd(&stream);
  return bomb + std::string("\3\0", 2);
}

// A zip file in which `name` is a bomb that starts with `start` and is listed as `size` bytes.
std::string ZipWithBomb(ZipEntries others, const std::string& name, const std::string& start, uint64_t size) {
  MemoryFile file;
  ZipWriter zip(file);
  others.erase(name);
  for (const auto& [other, contents] : others) Must(zip.Add(other, contents));
  const std::string bomb = Bomb(start);
  const auto crc = static_cast<uint32_t>(crc32(0, AsBytes(start).data(), start.size()));
  Must(zip.Begin(name, {size, crc, bomb.size(), ZipEntry::kDeflated}));
  Must(zip.Append(AsBytes(bomb)));
  Must(zip.Finish());
  return file.contents();
}

std::string MasksHeader(int count) {
  return NpyOf(fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, 48, 64), }}", count), "");
}

class AProject : public testing::Test {
 protected:
  Ended Export(const std::string& zip) const {
    PutFile(recording_.project, zip);
    std::filesystem::remove_all(out_);
    return SwellgridWithinOneGibibyte({"run", recording_.project, "-o", out_, "--only", "masks,project",
                                       "--threads", "2", "--backend", "cpu"});
  }

  // With `text` as the value at `pointer`.
  std::string With(const std::string& entry, const std::string& pointer, const std::string& text) const {
    ZipEntries entries = entries_;
    Json document = Json::parse(entries.at(entry));
    document[Json::json_pointer(pointer)] = "here";
    entries[entry] = document.dump();
    entries[entry].replace(entries[entry].find(R"("here")"), 6, text);
    return ZipOf(entries);
  }

  std::string WithRegion(const std::string& polygon) const {
    ZipEntries entries = entries_;
    entries["analysis_sidecar.json"] = R"({"event_0001": {"prompts_ref": "p.json"}})";
    entries["p.json"] = R"({"frames": {}, "persistent_regions": [{"polygon": )" + polygon + "}]}";
    return ZipOf(entries);
  }

  std::string WithMasks(const std::string& npz) const {
    ZipEntries entries = entries_;
    entries[kMasks] = npz;
    return ZipOf(entries);
  }

  void ExpectRefusal(const std::string& zip, const std::string& entry, const std::string& cause) const {
    const Ended ended = Export(zip);
    EXPECT_THAT(ended, EndsWithStatus(2));
    EXPECT_THAT(ended.err, AllOf(HasSubstr("recording.swell: " + entry), HasSubstr(cause)));
    EXPECT_FALSE(std::filesystem::exists(out_));
  }

  void ExpectTheFirstEventToFail(const std::string& zip, const std::string& cause) const {
    const Ended ended = Export(zip);
    EXPECT_THAT(ended, EndsWithStatus(1));
    EXPECT_THAT(ended.err, AllOf(HasSubstr("event \"SD 1\""), HasSubstr(cause)));
    EXPECT_FALSE(std::filesystem::exists(out_ / "SD 1"));
    EXPECT_TRUE(std::filesystem::exists(out_ / "SD 2/event_summary.json"));
  }

  const Scratch scratch_;
  const Path out_ = scratch_ / "out";
  const DemoRecording recording_ = Must(WriteRecording(
      LocalFileSystem(), scratch_ / "in", {.size = {48, 64}, .event_frames = 6, .baseline_frames = 3}));
  const ZipEntries entries_ = EntriesOf(recording_.project);
};

TEST_F(AProject, WithTooManyOrTooLargeFramesIsRefused) {
  ExpectRefusal(With("stack.json", "/frame_count", "1000001"), "stack.json", "limit is 1000000");
  ExpectRefusal(With("stack.json", "/frame_width", "16385"), "stack.json", "limit is 16384");
  ExpectRefusal(With("stack.json", "/frame_height", "1e300"), "stack.json", "limit is 16384");
}

TEST_F(AProject, WithTooManyEventsIsRefused) {
  for (const size_t events : {10'001, 20'000'000})
    ExpectRefusal(With("events.json", "", "[" + Repeated("{},", events - 1) + "{}]"), "events.json",
                  "limit is 10000");
}

TEST_F(AProject, WithJsonTooLargeOrTooDeepIsRefused) {
  for (const char* entry :
       {"manifest.json", "stack.json", "events.json", "analysis_sidecar.json", "images_embedded.json"})
    ExpectRefusal(ZipWithBomb(entries_, entry, "{}", (4ULL << 30) + 2), entry, "limit for JSON is 256 MiB");
  ExpectRefusal(With("manifest.json", "/x", Repeated("[", 64) + Repeated("]", 64)), "manifest.json",
                "limit of 64");
  ExpectRefusal(With("manifest.json", "/x", Repeated("[", 30'000'000)), "manifest.json", "limit of 64");
}

TEST_F(AProject, WithTooLongAPolygonIsRefusedBeforeThatIsHeldInMemory) {
  const std::string polygon = PolygonOf(12'000'000);
  ExpectRefusal(With("manifest.json", "/metadata/global_metrics_defaults/roi_points", polygon),
                "manifest.json", "limit is 100000");
  ExpectRefusal(With("analysis_sidecar.json", "/event_0001/metrics_settings/roi_polygons/0", polygon),
                "analysis_sidecar.json: event_0001", "limit is 100000");
  ExpectTheFirstEventToFail(WithRegion(polygon), "limit is 100000");
}

TEST_F(AProject, WithAPolygonAtTheLimitIsExported) {
  EXPECT_THAT(
      Export(With("analysis_sidecar.json", "/event_0001/metrics_settings/roi_points", PolygonOf(100'000))),
      EndsWithStatus(0));
}

TEST_F(AProject, WithMoreMasksThanFramesLosesThatEvent) {
  for (const int count : {19, 1'000'000, 1'000'001}) {
    const std::string header = MasksHeader(count);
    ExpectTheFirstEventToFail(
        WithMasks(ZipWithBomb({}, "masks.npy", header, header.size() + count * 48ULL * 64)),
        "the limit is the stack's");
  }
}

TEST_F(AProject, WithAnEntryThatInflatesFarBeyondItsStatedSizeIsReadNoFurther) {
  constexpr const char* kCause = "inflates beyond its stated size";
  ExpectRefusal(ZipWithBomb(entries_, "events.json", "[]", 2), "events.json", kCause);
  const std::string& npz = entries_.at(kMasks);
  ExpectTheFirstEventToFail(ZipWithBomb(entries_, kMasks, npz, npz.size()), kCause);
  const std::string npy = MasksHeader(9) + std::string(size_t{9} * 48 * 64, '\1');
  ExpectTheFirstEventToFail(WithMasks(ZipWithBomb({}, "masks.npy", npy, npy.size())), kCause);
}

TEST_F(AProject, WithinTheLimitsThatOutgrowsTheMemorySaysSo) {
  // Without the cap there is memory enough.
  SwellgridWithinOneGibibyte({"--version"});
  if (IsSkipped()) return;
  ExpectRefusal(With("manifest.json", "/x", "[" + Repeated("[0,0],", 20'000'000) + "0]"), "manifest.json",
                "not enough memory");
}

}  // namespace
}  // namespace swellgrid
