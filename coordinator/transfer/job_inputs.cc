#include "coordinator/transfer/job_inputs.h"

#include <map>
#include <set>
#include <string>

#include "core/ledger/pins.h"
#include "core/ledger/plan.h"
#include "core/service/chunks.h"

namespace swellgrid {
namespace {

void AddWholeFile(const v1::SourceFile& file, v1::Inputs& inputs) {
  v1::Input& input = *inputs.add_inputs();
  *input.mutable_file() = file;
  AddPieces(0, file.size(), input);
}

bool ShareFrames(const v1::FrameTable& a, const v1::FrameTable& b) {
  return a.first_frame() < b.first_frame() + b.frames_size() &&
         b.first_frame() < a.first_frame() + a.frames_size();
}

}  // namespace

absl::StatusOr<v1::Inputs> InputsOnDisk(FileSystem& files, const v1::Job& job) {
  v1::Inputs inputs;
  if (!job.project_path().empty()) {
    // As it is now: the job itself tells whether the project's changes matter to it.
    SG_ASSIGN_OR_RETURN(const FileInfo now, files.Stat(job.project_path()));
    AddWholeFile(PinnedFile(job.project_path(), now), inputs);
  }
  if (job.has_trace()) AddWholeFile(job.trace(), inputs);
  for (const v1::SourceFile& file : job.earlier_results()) AddWholeFile(file, inputs);
  const v1::FrameTable frames = FramesReadBy(job);
  for (const v1::SourceFile& file : frames.files()) {
    if (file.archive_entry().empty()) AddWholeFile(file, inputs);
  }
  return inputs;
}

v1::Inputs InputsOfAddedJob(const v1::ProjectPlan& project, const v1::Job& job,
                            std::span<const UploadedJob> uploaded) {
  v1::Inputs inputs;
  if (!job.project_path().empty()) AddWholeFile(project.recording().project(), inputs);
  for (const v1::SourceFile& file : job.earlier_results()) AddWholeFile(file, inputs);

  std::set<std::string_view> frame_files;
  const v1::FrameTable frames = FramesReadBy(job);
  for (const v1::SourceFile& file : frames.files()) frame_files.insert(file.path());
  std::map<std::string_view, v1::Input*> by_path;
  std::set<std::pair<std::string_view, uint64_t>> listed;
  for (const UploadedJob& earlier : uploaded) {
    const bool shares_frames =
        ShareFrames(job.frames(), JobOf(project, v1::Claim(), earlier.place.AttemptNumber(0)).frames());
    for (const v1::Input& input : earlier.inputs.inputs()) {
      const std::string& path = input.file().path();
      if (path != job.trace().path() && !(shares_frames && frame_files.contains(path))) continue;
      v1::Input*& merged = by_path[path];
      if (merged == nullptr) merged = inputs.add_inputs();
      *merged->mutable_file() = input.file();
      for (const v1::Piece& piece : input.pieces()) {
        if (listed.emplace(path, piece.offset()).second) *merged->add_pieces() = piece;
      }
    }
  }
  return inputs;
}

}  // namespace swellgrid
