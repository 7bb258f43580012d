#include "core/trace/text/text_index.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <optional>

#include "core/trace/channel_reader.h"
#include "core/trace/text/text_fields.h"

namespace swellgrid {
namespace {

constexpr uint64_t kTextPieceBytes = 256 << 10;
constexpr uint64_t kMaxLineBytes = 16 << 10;
constexpr size_t kMaxBlocks = 10'000;

// What one piece holds. Its runs count their lines from the piece's start, and have the times as written.
struct ScannedPiece {
  struct Part {
    // Where a block's header starts, if one stands before the rows.
    std::optional<size_t> header;
    std::optional<RowRun> rows;
  };

  std::vector<Part> parts = {{}};
  int64_t lines = 0;
  // It is about the last of `lines`.
  absl::Status bad_line;
  absl::Status unread;
};

absl::Status TimeGoesBack() {
  return BadInput(
      "the time goes back, so the rows are not one recording in order; save each recording as a file of its "
      "own");
}

// Lines before `start` are only counted.
ScannedPiece ScanPiece(const TextPieces& pieces, size_t piece, const TextLayout& layout, size_t start) {
  ScannedPiece scanned;
  const absl::StatusOr<std::string> text = pieces.Read(piece);
  scanned.unread = text.status();
  if (!text.ok()) return scanned;
  std::optional<TextClock> clock = layout.clock;
  for (std::string_view rest = *text; !rest.empty() && scanned.bad_line.ok();) {
    const size_t begin = text->size() - rest.size();
    const std::string_view line = TakeLine(rest, pieces.line_break());
    ++scanned.lines;
    if (begin < start) continue;
    std::string_view fields = line;
    for (int column = 0; column < layout.time_column; ++column) TakeField(fields, layout.delimiter);
    NumberField time_field(layout.delimiter, layout.decimal_mark);
    time_field.Take(fields);
    const std::string_view field = time_field.text();
    if (const double time = clock ? clock->SecondsOf(line) : time_field.Time(); !std::isnan(time)) {
      std::optional<RowRun>& run = scanned.parts.back().rows;
      if (!run) run = RowRun{piece, begin, 0, scanned.lines, time, time};
      if (time < run->last_sec) scanned.bad_line = TimeGoesBack();
      run->last_sec = time;
      run->end = text->size() - rest.size();
    } else if (StartsLabChartBlock(line)) {
      scanned.parts.push_back({.header = begin});
    } else if (const size_t first = field.find_first_not_of("+-.");
               first < field.size() && field[first] >= '0' && field[first] <= '9') {
      // Other lines are comments, or the headings again.
      scanned.bad_line = BadInput("\"{:.40}\" is not a time", InstrumentText(field));
    }
  }
  return scanned;
}

class IndexBuilder {
 public:
  explicit IndexBuilder(const TextPieces& pieces) : pieces_(pieces) {}

  absl::StatusOr<TextIndex> Build() {
    SG_ASSIGN_OR_RETURN(const std::string head, pieces_.Read(0));
    SG_RETURN_IF_ERROR(AddBlock(head));
    const TextLayout layout = index_.blocks[0].layout;
    // A few at a time, so that a bad line is reported before the whole file is read.
    constexpr size_t kPiecesAtATime = 256;
    for (size_t first = 0; first < pieces_.count(); first += kPiecesAtATime) {
      std::vector<ScannedPiece> scanned(std::min(kPiecesAtATime, pieces_.count() - first));
      tbb::parallel_for(size_t{0}, scanned.size(), [&](size_t i) {
        scanned[i] = ScanPiece(pieces_, first + i, layout, first + i == 0 ? layout.preamble_bytes : 0);
      });
      for (size_t i = 0; i < scanned.size(); ++i) SG_RETURN_IF_ERROR(AddPiece(first + i, scanned[i]));
    }
    if (index_.runs.empty() || !(index_.runs.front().first_sec < index_.runs.back().last_sec))
      return NotATrace("its column of times does not advance");
    // A spreadsheet's numbers for the years 2000 to 2099.
    constexpr double kFirstDay = 36'526, kLastDay = 73'050;
    if (const double start = index_.runs.front().first_sec;
        start >= kFirstDay && start <= kLastDay && index_.runs.back().last_sec - start < 1)
      return BadInput(
          "its times look like a spreadsheet's numbers of days; save them as seconds, or as times of day");
    return std::move(index_);
  }

 private:
  absl::Status AddPiece(size_t piece, const ScannedPiece& scanned) {
    SG_RETURN_IF_ERROR(scanned.unread);
    for (const ScannedPiece::Part& part : scanned.parts) {
      if (part.header) header_ = {piece, *part.header};
      if (part.rows)
        SG_RETURN_IF_ERROR(
            Within(fmt::format("line {}", lines_ + part.rows->first_line), AddRun(*part.rows)));
    }
    lines_ += scanned.lines;
    return Within(fmt::format("line {}", lines_), scanned.bad_line);
  }

  absl::Status AddRun(RowRun run) {
    if (const auto header = std::exchange(header_, std::nullopt)) {
      SG_ASSIGN_OR_RETURN(const std::string text, pieces_.Read(header->first));
      SG_ASSIGN_OR_RETURN(const std::string next, pieces_.Read(header->first + 1));
      SG_RETURN_IF_ERROR(AddBlock(text.substr(std::min(header->second, text.size())) + next));
    }
    const TextBlock& block = index_.blocks.back();
    run.block = index_.blocks.size() - 1;
    run.first_line += lines_;
    for (double* time : {&run.first_sec, &run.last_sec})
      *time = block.zero_sec + *time * block.layout.seconds_per_unit;
    if (!index_.runs.empty() && run.first_sec < index_.runs.back().last_sec) return TimeGoesBack();
    index_.runs.push_back(run);
    return absl::OkStatus();
  }

  absl::Status AddBlock(std::string_view head) {
    if (index_.blocks.size() == kMaxBlocks)
      return BadInput("it has more blocks than the limit of {}", kMaxBlocks);
    SG_ASSIGN_OR_RETURN(TextLayout layout, ReadTextLayout(head, pieces_.line_break()));
    const TextLayout& first = index_.blocks.empty() ? layout : index_.blocks[0].layout;
    constexpr double kSecondsInADay = 86'400;
    // The date is written to about a microsecond.
    const double zero_sec =
        layout.start_day && first.start_day
            ? std::round((*layout.start_day - *first.start_day) * kSecondsInADay * 1e5) / 1e5
            : -first.first_clock_sec;
    // All blocks were scanned with the first one's.
    layout.delimiter = first.delimiter;
    layout.decimal_mark = first.decimal_mark;
    layout.clock = first.clock;
    index_.blocks.push_back({std::move(layout), zero_sec});
    return absl::OkStatus();
  }

  const TextPieces& pieces_;
  TextIndex index_;
  // In the pieces so far.
  int64_t lines_ = 0;
  // The piece and place of a block's header whose rows have not come yet.
  std::optional<std::pair<size_t, size_t>> header_;
};

}  // namespace

absl::StatusOr<TextPieces> TextPieces::Open(InputFile file) {
  TextPieces pieces(std::move(file));
  SG_ASSIGN_OR_RETURN(const std::string mark, pieces.Decoded(0, 2));
  pieces.encoding_ = EncodingOf(mark);
  SG_ASSIGN_OR_RETURN(const std::string head, pieces.Decoded(0, kMaxLineBytes));
  if (head.find('\0') != std::string::npos) return NotATrace("it is of a kind that is not read");
  if (head.find('\n') == std::string::npos) pieces.line_break_ = '\r';
  return pieces;
}

size_t TextPieces::count() const { return (info().size + kTextPieceBytes - 1) / kTextPieceBytes; }

absl::StatusOr<std::string> TextPieces::Decoded(uint64_t offset, uint64_t most_bytes) const {
  std::string bytes(std::min(most_bytes, info().size - std::min(offset, info().size)), '\0');
  SG_RETURN_IF_ERROR(file_.ReadAt(offset, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()}));
  if (encoding_ == TextEncoding::kUtf8) return bytes;
  // A piece may start or end inside a pair of surrogates, which no number has. So they become `?`.
  const size_t high = encoding_ == TextEncoding::kUtf16Little ? 1 : 0;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    if ((bytes[at + high] & 0xF8) != 0xD8) continue;
    bytes[at + high] = '\0';
    bytes[at + 1 - high] = '?';
  }
  return ToUtf8(std::move(bytes), encoding_);
}

// A piece's lines are those that follow a line break in its range of the file.
absl::StatusOr<std::string> TextPieces::Read(size_t piece) const {
  const uint64_t end = (piece + 1) * kTextPieceBytes;
  SG_ASSIGN_OR_RETURN(std::string text, Decoded(end - kTextPieceBytes, kTextPieceBytes));
  SG_ASSIGN_OR_RETURN(const std::string beyond, Decoded(end, kMaxLineBytes));
  const size_t last_break = beyond.find(line_break_);
  if (last_break == std::string::npos && end + kMaxLineBytes < info().size)
    return NotATrace("it has a line of over 16 KiB");
  text.append(beyond, 0, last_break == std::string::npos ? last_break : last_break + 1);
  constexpr std::string_view kMark = "\uFEFF";
  if (piece == 0) return std::move(text.erase(0, text.starts_with(kMark) ? kMark.size() : 0));
  const size_t first_break = text.find(line_break_);
  text.erase(0, first_break == std::string::npos ? first_break : first_break + 1);
  return text;
}

absl::StatusOr<std::shared_ptr<const TextIndex>> IndexOf(const TextPieces& pieces) {
  // A smaller file is soon scanned, and could be rewritten within one tick of its time.
  constexpr uint64_t kLeastKeptBytes = 16 << 20;
  constexpr size_t kMostKept = 64;
  static std::mutex mutex;
  static std::deque<std::pair<FileInfo, std::shared_ptr<const TextIndex>>> kept;
  {
    const std::scoped_lock lock(mutex);
    for (const auto& [info, index] : kept) {
      if (info == pieces.info()) return index;
    }
  }
  SG_ASSIGN_OR_RETURN(TextIndex built, IndexBuilder(pieces).Build());
  auto index = std::make_shared<const TextIndex>(std::move(built));
  const std::scoped_lock lock(mutex);
  if (pieces.info().size >= kLeastKeptBytes) kept.emplace_back(pieces.info(), index);
  if (kept.size() > kMostKept) kept.pop_front();
  return index;
}

}  // namespace swellgrid
