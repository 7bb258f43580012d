#include "worker/export/own_writers.h"

#include <tbb/parallel_for.h>

#include "core/outputs/output_table.h"

namespace swellgrid {
namespace {

class JobFilm : public EventFilm {
 public:
  JobFilm(const JobContext& context, std::span<const OutlineRef> outlines)
      : context_(context), outlines_(outlines) {}

  FrameFormat format() const override { return context_.frames.format(); }

  std::vector<FrameIndex> frames() const override {
    const auto& listed = context_.job.read_frames();
    std::vector<FrameIndex> frames(listed.begin(), listed.end());
    const FrameRange own = context_.event.baseline_and_frames();
    for (FrameIndex frame = own.first; listed.empty() && frame <= own.last; ++frame) frames.push_back(frame);
    return frames;
  }

  absl::Status Read(FrameIndex frame, MutableBytes into) const override {
    if (context_.control.cancelled) return absl::CancelledError("cancelled");
    ++context_.control.steps;
    const auto timer = context_.clock.Time(Stage::kReadFrames);
    return context_.frames.stack().Read(frame, into);
  }

  absl::StatusOr<FrameView> Grey(FrameIndex frame, Buffer& pixels) const override {
    FrameView grey;
    SG_RETURN_IF_ERROR(context_.lanes.With([&](Lane& lane) -> absl::Status {
      SG_RETURN_IF_ERROR(context_.frames.Load(lane, frame, FrameLoader::Use::kAgainLater));
      SG_ASSIGN_OR_RETURN(grey, GreyOf(lane, context_.size(), pixels));
      return absl::OkStatus();
    }));
    return grey;
  }

  std::vector<Point> OutlineOf(FrameIndex frame) const override {
    const OutlineRef& outline = outlines_[frame - context_.event.frames.first];
    return outline ? outline->Points() : std::vector<Point>();
  }

 private:
  const JobContext& context_;
  const std::span<const OutlineRef> outlines_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> RunOwnWriters(const JobContext& context, const EventResults& results,
                                                       std::span<const OutlineRef> outlines) {
  struct Run {
    EventWriterFunction* write;
    bool required;
    std::vector<std::string> notices;
    absl::Status status;
  };
  std::vector<Run> runs;
  for (const v1::Output output : context.outputs.List()) {
    if (const auto* write = std::get_if<EventWriterFunction*>(&RowOf(output).event))
      runs.push_back({*write, OutputSet::Of(context.job.required()).Has(output)});
  }
  const JobFilm film(context, outlines);
  tbb::parallel_for(size_t{0}, runs.size(), [&](size_t i) {
    const auto timer = context.clock.Time(Stage::kRender);
    runs[i].status = runs[i].write({results, film, context.folder, runs[i].notices, runs[i].required});
  });
  std::vector<std::string> notices;
  for (const Run& run : runs) {
    SG_RETURN_IF_ERROR(run.status);
    notices.insert(notices.end(), run.notices.begin(), run.notices.end());
  }
  return notices;
}

}  // namespace swellgrid
