#include "core/formats/video/video.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <future>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/size_limits.h"
#include "core/formats/image/formats.h"
#include "core/formats/video/ffmpeg.h"

namespace swellgrid {
namespace {

using Words = std::vector<std::string>;

// ffmpeg's name for the file's container.
absl::StatusOr<std::string> ContainerOf(const InputFile& file) {
  std::array<uint8_t, 12> bytes{};
  if (file.info().size >= bytes.size()) SG_RETURN_IF_ERROR(file.ReadAt(0, bytes));
  const std::string_view head = AsText(Bytes(bytes));
  if (head.starts_with("RIFF") && head.substr(8).starts_with("AVI")) return "avi";
  if (head.starts_with("GIF8")) return "gif";
  if (head.starts_with("\x1a\x45\xdf\xa3")) return "matroska";
  for (const char* box : {"ftyp", "moov", "mdat", "wide", "free", "skip"}) {
    if (head.substr(4, 4) == box) return "mov";
  }
  return BadInput("not an AVI, MP4, MOV, MKV or GIF video");
}

// ffmpeg 5.1 renamed `-vsync` to `-fps_mode`, and 9 has only the new name. Asking for its version would take
// as long as any other call, so a call that is refused is made again with the other name.
std::atomic<bool> use_vsync = false;

// Whether the call that drew this complaint should be made again.
bool RenamesAnOption(std::string_view complaint) {
  for (const auto& [refused, vsync] : {std::pair("option 'fps_mode'", true), {"option 'vsync'", false}}) {
    if (complaint.find(refused) == std::string_view::npos) continue;
    use_vsync = vsync;
    return true;
  }
  return false;
}

// A call that reads the file's first video, and keeps its frames and their times as they are.
absl::StatusOr<ProgramCall> CallOn(const InputFile& file, Words before, const Words& after) {
  SG_ASSIGN_OR_RETURN(const std::string container, ContainerOf(file));
  before.insert(before.end(),
                {"-xerror", "-copyts", "-protocol_whitelist", "file", "-f", container, "-i", kPassedFile,
                 "-map", "0:V:0", use_vsync ? "-vsync" : "-fps_mode", "passthrough"});
  before.insert(before.end(), after.begin(), after.end());
  before.emplace_back("-");
  SG_ASSIGN_OR_RETURN(ProgramCall call, FfmpegCall(before));
  call.passed_file = file.descriptor();
  return call;
}

absl::Status Undecodable(const std::string& complaint) {
  return BadInput("the video is damaged or cut short; ffmpeg says: {}", complaint);
}

// Without these, a file that ends inside a frame is an error.
Words WholeFramesOnly() { return {"-fflags", "+discardcorrupt"}; }

absl::StatusOr<std::string> OutputOf(const InputFile& file, const Words& options,
                                     const Words& before = WholeFramesOnly(), bool may_retry = true) {
  SG_ASSIGN_OR_RETURN(const ProgramCall call, CallOn(file, before, options));
  absl::StatusOr<std::string> output = RunProgram(call, {});
  if (may_retry && RenamesAnOption(Message(output.status()))) return OutputOf(file, options, before, false);
  if (absl::IsFailedPrecondition(output.status())) return Undecodable(Message(output.status()));
  return output;
}

absl::StatusOr<FrameFormat> FormatOfVideo(const InputFile& file) {
  SG_ASSIGN_OR_RETURN(
      const std::string picture,
      OutputOf(file, {"-frames:v", "1", "-vf", "format=gray|gray16be", "-c:v", "pgm", "-f", "image2pipe"}));
  // P5, the width, the height and the largest value.
  const Words header = absl::StrSplit(picture.substr(0, 40), absl::ByAnyChar(" \n"));
  uint32_t width = 0, height = 0;
  if (header.size() < 4 || !absl::SimpleAtoi(header[1], &width) || !absl::SimpleAtoi(header[2], &height))
    return BadInput("the video has no frames");
  SG_ASSIGN_OR_RETURN(const Size size, FrameSize(height, width));
  return FrameFormat{size, header[3] == "255" ? PixelType::kUint8 : PixelType::kUint16};
}

// A video's packets, from the lines of ffmpeg's `framecrc`.
struct Packets {
  std::vector<double> seconds;
  // The seconds of a tick, as a fraction.
  std::string time_base;
  // An AVI file states only the order in which its frames are decoded.
  bool times_stated = true;
  bool starts_whole = true;
  bool all_whole = true;
  // The time of the second frame that needs no other. Seeking to an earlier one leads back to the start.
  double second_whole_sec = INFINITY;
};

Packets ParsePackets(const std::string& lines) {
  constexpr int kWhole = 1, kNotShown = 4;
  Packets packets;
  double tick_sec = 1;
  bool first = true;
  for (const auto line : absl::StrSplit(lines, '\n')) {
    const Words cells = absl::StrSplit(line, absl::ByAnyChar(", /"), absl::SkipEmpty());
    int64_t decoded = 0, shown = 0;
    if (cells.size() < 4 || !absl::SimpleAtoi(cells[2], &shown)) continue;
    if (int64_t per_sec = 0; cells[0] == "#tb" && absl::SimpleAtoi(cells[3], &per_sec) && per_sec > 0) {
      tick_sec = static_cast<double>(shown) / per_sec;
      packets.time_base = fmt::format("{}/{}", shown, per_sec);
    }
    if (cells[0] != "0" || !absl::SimpleAtoi(cells[1], &decoded)) continue;
    const int flags = cells.size() > 6 && cells[6].starts_with("F=0x") ? cells[6].back() - '0' : kWhole;
    if (std::exchange(first, false)) packets.starts_whole = (flags & kWhole) != 0;
    packets.all_whole &= (flags & kWhole) != 0;
    const bool stated = shown != std::numeric_limits<int64_t>::min();
    packets.times_stated &= stated;
    if ((flags & kWhole) != 0 && !packets.seconds.empty())
      packets.second_whole_sec = std::min(packets.second_whole_sec, shown * tick_sec);
    if ((flags & kNotShown) == 0) packets.seconds.push_back((stated ? shown : decoded) * tick_sec);
  }
  std::ranges::sort(packets.seconds);
  return packets;
}

}  // namespace

bool IsVideoFile(std::string_view name) {
  const std::string suffix = absl::AsciiStrToLower(Path(name).extension().string());
  return std::ranges::count(std::array{".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".gif"}, suffix) != 0;
}

absl::StatusOr<VideoListing> ListVideo(const InputFile& file) {
  VideoListing listing;
  // Most of each call is ffmpeg's start.
  auto listed = std::async(std::launch::async, [&] {
    const Words options = {"-c", "copy", "-copyinkf", "-f", "framecrc"};
    absl::StatusOr<std::string> all = OutputOf(file, options, {});
    listing.cut_short = absl::IsInvalidArgument(all.status());
    return listing.cut_short ? OutputOf(file, options) : all;
  });
  SG_ASSIGN_OR_RETURN(listing.format, FormatOfVideo(file));
  SG_ASSIGN_OR_RETURN(std::string lines, listed.get());
  Packets packets = ParsePackets(lines);
  if (!packets.starts_whole) {
    // It was cut out of a longer video, and only decoding shows which packets give a frame.
    SG_ASSIGN_OR_RETURN(
        lines, OutputOf(file, {"-s", "16x16", "-enc_time_base", packets.time_base, "-f", "framecrc"}));
    packets = {.seconds = ParsePackets(lines).seconds, .times_stated = false};
  }
  if (packets.seconds.size() > kMaxStackFrames)
    return BadInput("it has more frames than the limit of {} in a stack", fmt::group_digits(kMaxStackFrames));
  SG_ASSIGN_OR_RETURN(const std::string container, ContainerOf(file));
  const bool can_seek = packets.times_stated && container != "gif" &&
                        (container != "avi" || packets.all_whole) &&
                        std::ranges::adjacent_find(packets.seconds) == packets.seconds.end();
  for (const double seconds : packets.seconds)
    listing.frames.push_back({seconds, can_seek && seconds > 0 && seconds >= packets.second_whole_sec
                                           ? static_cast<uint64_t>(std::llround(seconds * 1e6))
                                           : 0});
  return listing;
}

absl::Status VideoDecoder::Launch() {
  Words before = WholeFramesOnly();
  std::string filters = fmt::format("trim=start_frame={}", start_.frame);
  if (start_.frame > 0 && start_.seek_us > 0) {
    const double seconds = start_.seek_us / 1e6;
    before.insert(before.end(),
                  {"-noaccurate_seek", "-seek_timestamp", "1", "-ss", fmt::format("{:.6f}", seconds)});
    // Nothing comes out unless the very frame is met.
    filters = fmt::format("select='not(isnan(prev_selected_t))+lt(abs(t-{:.6f}),2e-6)'", seconds);
  }
  const bool deep = format_.type == PixelType::kUint16;
  if (sample_ != 0)
    filters += fmt::format(",format={},extractplanes={}", deep ? "gbrp16le" : "gbrp", "rgb"[sample_ - 1]);
  SG_ASSIGN_OR_RETURN(
      const ProgramCall call,
      CallOn(file_, before,
             {"-vf", filters, "-s", fmt::format("{}x{}", format_.size.width, format_.size.height), "-pix_fmt",
              deep ? "gray16le" : "gray", "-f", "rawvideo"}));
  SG_ASSIGN_OR_RETURN(program_, RunningProgram::Start(call));
  return absl::OkStatus();
}

absl::Status VideoDecoder::Read(MutableBytes into) {
  if (!program_) SG_RETURN_IF_ERROR(Launch());
  absl::Status read = program_->Read(into.first(format_.bytes()));
  const std::string complaint = program_->complaints();
  if (read.ok() && complaint.empty()) {
    ++next_;
    return read;
  }
  program_.reset();
  if (RenamesAnOption(complaint) && !std::exchange(renamed_, true)) return Read(into);
  // Not every video can be entered in the middle.
  if (start_.seek_us != 0) {
    start_ = {next_, 0};
    return Read(into);
  }
  start_ = {next_, 0};
  return Undecodable(complaint.empty() ? fmt::format("frame {} is missing", next_) : complaint);
}

}  // namespace swellgrid
