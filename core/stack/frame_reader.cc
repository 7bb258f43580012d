#include "core/stack/frame_reader.h"

#include <sys/stat.h>

#include "core/formats/video/video.h"

namespace swellgrid {
namespace {

std::pair<int64_t, int64_t> SizeAndTimeNow(const InputFile& file) {
  struct stat now = {};
  if (fstat(file.descriptor(), &now) != 0) return {-1, -1};
  return {now.st_size, now.st_mtim.tv_sec * 1'000'000'000 + now.st_mtim.tv_nsec};
}

}  // namespace

FrameReader::FrameReader(const Stack& stack) : stack_(stack) {}

FrameReader::~FrameReader() = default;

void FrameReader::Close() {
  open_ = -1;
  video_.reset();
  source_.reset();
  file_.reset();
}

absl::Status FrameReader::OpenFileOf(const v1::FrameSource& frame) {
  // A file that was written to meanwhile is opened again, which refuses it.
  if (open_ == frame.file() && file_ && SizeAndTimeNow(*file_) == size_and_time_) return absl::OkStatus();
  Close();
  const v1::SourceFile& file = stack_.table_.files(frame.file());
  if (file.archive_entry().empty()) {
    SG_ASSIGN_OR_RETURN(file_, stack_.opener_.OpenOnDisk(file));
    size_and_time_ = SizeAndTimeNow(*file_);
    source_.emplace(file_);
  } else {
    SG_ASSIGN_OR_RETURN(source_, stack_.opener_.Open(file, frame.page()));
  }
  if (watched_ != nullptr) source_->Watch(*watched_);
  open_ = frame.file();
  return absl::OkStatus();
}

absl::Status FrameReader::ReadImage(const v1::FrameSource& frame, MutableBytes into) {
  const uint64_t read_before = source_->bytes_read();
  const FrameRequest request{frame.page(), frame.offset(), stack_.format_, stack_.sample_ == 1};
  const absl::StatusOr<Effort> effort = DecodeFrame(*source_, request, into, decoder_);
  stack_.bytes_read_ += source_->bytes_read() - read_before;
  if (!effort.ok())
    return frame.page() == 0 ? effort.status()
                             : Within(fmt::format("page {}", frame.page()), effort.status());
  const bool inflated = source_->in_memory() && !stack_.opener_.IsKept(stack_.table_.files(frame.file()));
  if (*effort == Effort::kDecoded || inflated) stack_.slow_to_decode_ = true;
  return absl::OkStatus();
}

absl::Status FrameReader::ReadVideo(const v1::FrameSource& frame, MutableBytes into) {
  // Starting ffmpeg again costs about as much as decoding this many frames.
  constexpr int kLongestSkip = 100;
  if (!file_) return BadInput("a video cannot be embedded");
  if (!video_ || frame.page() < video_->next() ||
      (frame.offset() != 0 && frame.page() > video_->next() + kLongestSkip)) {
    video_ = std::make_unique<VideoDecoder>(*file_, stack_.format_, stack_.sample_,
                                            VideoDecoder::Start{frame.page(), frame.offset()});
  }
  while (video_->next() <= frame.page()) SG_RETURN_IF_ERROR(video_->Read(into));
  stack_.bytes_read_ += file_->info().size / std::max(stack_.table_.frame_count(), 1);
  return absl::OkStatus();
}

absl::Status FrameReader::Read(FrameIndex frame, MutableBytes into) {
  SG_RETURN_IF_ERROR(stack_.CheckHolds(frame, into));
  const v1::FrameSource& source = stack_.source(frame);
  SG_RETURN_IF_ERROR(OpenFileOf(source));
  into = into.first(stack_.format_.bytes());
  absl::Status read = stack_.table_.video() ? ReadVideo(source, into) : ReadImage(source, into);
  if (read.ok()) return read;
  decoder_ = {};
  Close();
  return InFile(NameOf(stack_.table_.files(source.file())), read);
}

}  // namespace swellgrid
