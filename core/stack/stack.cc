#include "core/stack/stack.h"

#include <algorithm>

#include "core/formats/image/decoder.h"
#include "core/formats/image/formats.h"
#include "core/stack/frame_names.h"
#include "core/stack/frame_reader.h"
#include "core/stack/scratch_file.h"
#include "core/stack/side_by_side.h"

namespace swellgrid {
namespace {

std::vector<ByteRange> Joined(std::vector<ByteRange> ranges) {
  std::sort(ranges.begin(), ranges.end());
  std::vector<ByteRange> joined;
  for (const ByteRange& range : ranges) {
    if (joined.empty() || range.offset > joined.back().offset + joined.back().size) {
      joined.push_back(range);
    } else {
      joined.back().size = std::max(joined.back().size, range.offset + range.size - joined.back().offset);
    }
  }
  return joined;
}

}  // namespace

// The first of the table's frames, as far as a video has been decoded.
struct Stack::Spool {
  Spool(const Stack& stack, ScratchFile scratch) : reader(stack), file(std::move(scratch)) {}

  FrameReader reader;
  ScratchFile file;
  int frames = 0;
  absl::Status fault;
};

absl::StatusOr<std::unique_ptr<Stack>> Stack::Open(FileSystem& files, v1::FrameTable table,
                                                   v1::Channel channel) {
  const std::optional<PixelType> type = PixelTypeNamed(table.pixel_type());
  const auto is_sound = [&](const v1::FrameSource& frame) {
    return frame.file() >= 0 && frame.file() < table.files_size() && frame.page() >= 0;
  };
  if (!type || table.first_frame() < 0 || table.first_frame() > kMaxStackFrames ||
      table.colour_sample() < 0 || table.colour_sample() > 3 ||
      !std::all_of(table.frames().begin(), table.frames().end(), is_sound)) {
    return BadInput("the table of frames is not valid");
  }
  SG_ASSIGN_OR_RETURN(const Size size, FrameSize(table.height(), table.width()));
  SG_ASSIGN_OR_RETURN(std::shared_ptr<const Archive> archive, OpenArchiveOf(files, table));
  return std::unique_ptr<Stack>(
      new Stack(files, std::move(table), channel, {size, *type}, std::move(archive)));
}

Stack::Stack(FileSystem& files, v1::FrameTable table, v1::Channel channel, FrameFormat format,
             std::shared_ptr<const Archive> archive)
    : table_(std::move(table)),
      sample_(table_.colour_sample() != 0 ? table_.colour_sample()
                                          : static_cast<int>(channel == v1::CHANNEL_FIRST)),
      format_(format),
      archive_(std::move(archive)),
      opener_(files, archive_.get(), format.size, table_.frame_count()) {}

Stack::~Stack() = default;

absl::Status Stack::CheckHolds(FrameIndex frame, MutableBytes into) const {
  const int place = frame - FrameIndex(table_.first_frame());
  if (place >= 0 && place < table_.frames_size() && into.size() >= format_.bytes()) return absl::OkStatus();
  return absl::InternalError(fmt::format("frame {} is not in the table, or does not fit", frame.value()));
}

absl::Status Stack::Read(FrameIndex frame, MutableBytes into) const {
  if (table_.video()) return ReadSpooled(frame, into);
  std::unique_lock lock(mutex_);
  if (idle_readers_.empty()) idle_readers_.push_back(std::make_unique<FrameReader>(*this));
  std::unique_ptr<FrameReader> reader = std::move(idle_readers_.back());
  idle_readers_.pop_back();
  lock.unlock();
  absl::Status read = reader->Read(frame, into);
  lock.lock();
  idle_readers_.push_back(std::move(reader));
  return read;
}

absl::Status Stack::ReadSpooled(FrameIndex frame, MutableBytes into) const {
  SG_RETURN_IF_ERROR(CheckHolds(frame, into));
  into = into.first(format_.bytes());
  const std::string name = NameOf(table_.files(source(frame).file()));
  const FrameIndex first(table_.first_frame());
  std::unique_lock lock(mutex_);
  if (!spool_) {
    SG_ASSIGN_OR_RETURN(ScratchFile scratch, Within(name, ScratchFile::Create()));
    spool_ = std::make_unique<Spool>(*this, std::move(scratch));
  }
  while (first + spool_->frames <= frame) {
    if (spool_->fault.ok()) spool_->fault = spool_->reader.Read(first + spool_->frames, into);
    if (spool_->fault.ok()) spool_->fault = Within(name, spool_->file.Append(into));
    SG_RETURN_IF_ERROR(spool_->fault);
    if (first + spool_->frames++ == frame) return absl::OkStatus();
  }
  SG_ASSIGN_OR_RETURN(const InputFile decoded, spool_->file.Contents());
  lock.unlock();
  return decoded.ReadAt((frame - first) * into.size(), into);
}

absl::StatusOr<std::vector<std::vector<ByteRange>>> Stack::NeededRanges() const {
  std::vector<std::vector<ByteRange>> by_frame(table_.frames_size());
  SG_RETURN_IF_ERROR(SideBySide(by_frame.size(), [&](int i) {
    const v1::SourceFile& file = table_.files(table_.frames(i).file());
    if (table_.video() || !file.archive_entry().empty() || IsFrameFile(table_.frames(i).name())) {
      by_frame[i] = {{0, file.size()}};
      return absl::OkStatus();
    }
    thread_local Buffer pixels;
    FrameReader reader(*this);
    reader.Watch(by_frame[i]);
    return reader.Read(FrameIndex(table_.first_frame() + i), RoomIn(pixels, format_.bytes()));
  }));
  std::vector<std::vector<ByteRange>> by_file(table_.files_size());
  for (int i = 0; i < table_.frames_size(); ++i) {
    std::vector<ByteRange>& ranges = by_file[table_.frames(i).file()];
    ranges.insert(ranges.end(), by_frame[i].begin(), by_frame[i].end());
  }
  for (std::vector<ByteRange>& ranges : by_file) ranges = Joined(std::move(ranges));
  return by_file;
}

v1::FrameTable SliceOf(const v1::FrameTable& table, FrameRange frames) {
  v1::FrameTable slice;
  slice.set_height(table.height());
  slice.set_width(table.width());
  slice.set_pixel_type(table.pixel_type());
  slice.set_frame_count(table.frame_count());
  slice.set_timing(table.timing());
  slice.set_files_fps(table.files_fps());
  slice.set_stored_first(table.stored_first());
  slice.set_stored_step(table.stored_step());
  slice.set_colour_sample(table.colour_sample());
  slice.set_video(table.video());
  slice.set_first_frame(std::max(frames.first.value(), table.first_frame()));
  const int last = std::min(frames.last.value() - table.first_frame(), table.frames_size() - 1);
  int previous_file = -1;
  for (int i = slice.first_frame() - table.first_frame(); i <= last; ++i) {
    v1::FrameSource& frame = *slice.add_frames() = table.frames(i);
    if (std::exchange(previous_file, frame.file()) != frame.file())
      *slice.add_files() = table.files(frame.file());
    frame.set_file(slice.files_size() - 1);
  }
  return slice;
}

}  // namespace swellgrid
