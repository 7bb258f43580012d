#include "client/demo/demo_recording.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/formats/image/writing/image_file.h"
#include "core/project/writing/project_builder.h"

namespace swellgrid {
namespace {

constexpr double kFrameWidthMm = 8;

// A random field of about unit variance, with `features` of them across the frame.
cv::Mat1f SmoothField(cv::RNG& random, Size size, int features) {
  cv::Mat1f coarse(std::max(2, features * size.height / size.width), features), field;
  random.fill(coarse, cv::RNG::NORMAL, 0, 1);
  cv::resize(coarse, field, {size.width, size.height}, 0, 0, cv::INTER_CUBIC);
  return field;
}

float Bump(float distance, float width) { return std::exp(-distance * distance / (width * width)); }

// A brain slice in a dark bath, as transmitted light shows it.
struct Slice {
  Slice(cv::RNG& random, Size size) : tissue(size), light(size.height, size.width) {
    const cv::Mat1f lobes = SmoothField(random, size, 5), patches = SmoothField(random, size, 14),
                    grain = SmoothField(random, size, 130), vessels = SmoothField(random, size, 11);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const float u = (x + 0.5F) / size.width * 2 - 1, v = (y + 0.5F) / size.height * 2 - 1;
        // 0 at the centre, 1 at the surface.
        const float depth = std::hypot(u / 0.94F, v / 0.92F) + 0.012F * lobes(y, x);
        const float warped = depth + 0.02F * lobes(y, x);
        const float layers =
            16 * Bump(warped - 0.88F, 0.05F) - 38 * Bump(warped - 0.66F, 0.045F) * Bump(v + 0.7F, 1.1F) +
            26 * Bump(std::hypot(u / 0.9F - 0.12F, v + 0.12F) - 0.36F, 0.03F) * Bump(v + 0.4F, 0.4F);
        const float inside =
            128 + layers + 5 * patches(y, x) + 3 * grain(y, x) - 12 * Bump(vessels(y, x), 0.045F) * depth;
        const float bath = 30 - 6 * (u * u + v * v);
        light(y, x) = std::lerp(bath, inside, std::clamp((1 - depth) * 60 + 0.5F, 0.0F, 1.0F));
        if (depth < 1) tissue.Add(y, x);
      }
    }
  }

  BitMask tissue;
  cv::Mat1f light;
};

class Scene {
 public:
  explicit Scene(const RecordingPlan& plan)
      : plan_(plan),
        random_(plan.seed),
        slice_(random_, plan.size),
        noise_(2 * plan.size.height, plan.size.width) {
    random_.fill(noise_, cv::RNG::NORMAL, 0, 1.8);
  }

  double px_per_mm() const { return plan_.size.width / kFrameWidthMm; }

  // On a pixel's centre, so that not even the first mask is empty. Waves start left and right in turn.
  Point NewOrigin(int event) {
    const double x = random_.uniform(0.3, 0.42), y = random_.uniform(0.38, 0.62);
    return {std::floor(static_cast<float>((event % 2 == 0 ? x : 1 - x) * plan_.size.width)),
            std::floor(static_cast<float>(y * plan_.size.height))};
  }

  BitMask Mask(Point origin, int event_frame) const {
    BitMask mask(plan_.size);
    ForReached(origin, event_frame, [&](int y, int x, double /*mm_behind*/) { mask.Add(y, x); });
    return mask;
  }

  // Tissue brightens as the front passes, and then recovers. A baseline frame has a negative `event_frame`.
  cv::Mat1b Frame(Point origin, int event_frame) {
    const int row = random_.uniform(0, plan_.size.height);
    cv::Mat1f light;
    cv::add(slice_.light, noise_.rowRange(row, row + plan_.size.height), light);
    ForReached(origin, event_frame, [&](int y, int x, double mm_behind) {
      const double swelling = (0.3 + 0.7 * std::min(mm_behind / 0.2, 1.0)) / (1 + mm_behind * mm_behind / 2);
      light(y, x) += static_cast<float>(0.22 * swelling * slice_.light(y, x));
    });
    cv::Mat1b frame;
    light.convertTo(frame, CV_8U);
    return frame;
  }

 private:
  template <typename Visit>
  void ForReached(Point origin, int event_frame, Visit visit) const {
    if (event_frame < 0) return;
    const double radius = (event_frame + 1) * plan_.speed_um_per_sec / 1000 / plan_.fps * px_per_mm();
    for (int y = 0; y < plan_.size.height; ++y) {
      const double dy = y - origin.y;
      if (std::abs(dy) > radius) continue;
      for (int x = 0; x < plan_.size.width; ++x) {
        const double dx = x - origin.x, squared = dx * dx + dy * dy;
        if (squared > radius * radius || !slice_.tissue.Holds(y, x)) continue;
        visit(y, x, (radius - std::sqrt(squared)) / px_per_mm());
      }
    }
  }

  const RecordingPlan& plan_;
  cv::RNG random_;
  const Slice slice_;
  // Twice a frame's height; each frame takes its noise from another row on.
  cv::Mat1f noise_;
};

absl::Status WriteFrames(FileSystem& files, const RecordingPlan& plan, const DemoRecording& recording,
                         Scene& scene) {
  for (const RecordedWave& wave : recording.waves) {
    for (int k = -plan.baseline_frames; k < plan.event_frames; ++k) {
      const cv::Mat1b frame = scene.Frame(wave.origin, k);
      const std::string name = fmt::format("frame_{}.tif", wave.frames.first.value() + k + 1);
      SG_ASSIGN_OR_RETURN(const auto file, files.Create(recording.stack / name));
      ImageWriter image(*file, ImageFormat::kTiff, {.format = {plan.size}});
      SG_RETURN_IF_ERROR(image.Append({frame.data, frame.total()}));
      SG_RETURN_IF_ERROR(image.Finish());
    }
  }
  return absl::OkStatus();
}

// It follows the slice's surface, just inside it.
Polygon RoiOf(Size size) {
  Polygon outline;
  for (int corner = 0; corner < 24; ++corner) {
    const double angle = corner * std::numbers::pi / 12;
    outline.push_back({std::floor(size.width * (0.5 + 0.45 * std::cos(angle))),
                       std::floor(size.height * (0.5 + 0.44 * std::sin(angle)))});
  }
  return outline;
}

}  // namespace

absl::StatusOr<DemoRecording> WriteRecording(FileSystem& files, const Path& folder,
                                             const RecordingPlan& plan) {
  Scene scene(plan);
  const int period = plan.baseline_frames + plan.event_frames;
  DemoRecording recording{folder / "recording.swell", folder / "frames", plan.events * period,
                          scene.px_per_mm()};
  for (int i = 0; i < plan.events; ++i) {
    recording.waves.push_back(
        {NewEventId(i),
         i < std::ssize(plan.labels) ? plan.labels[i] : fmt::format("SD {}", i + 1),
         {FrameIndex(i * period + plan.baseline_frames), FrameIndex((i + 1) * period - 1)},
         scene.NewOrigin(i)});
  }
  SG_RETURN_IF_ERROR(files.MakeFolders(recording.stack));
  SG_RETURN_IF_ERROR(WriteFrames(files, plan, recording, scene));

  NewProject project{.input_dir = "frames",
                     .frame_count = recording.frame_count,
                     .format = {plan.size},
                     .fps = plan.fps,
                     .px_per_mm = recording.px_per_mm,
                     .roi = RoiOf(plan.size)};
  for (const RecordedWave& wave : recording.waves) {
    const auto mask_at = [&](FrameIndex frame) { return scene.Mask(wave.origin, frame - wave.frames.first); };
    project.events.push_back({.label = wave.label,
                              .frames = wave.frames,
                              .baseline_frames = plan.baseline_frames,
                              .mask_at = mask_at});
  }
  SG_ASSIGN_OR_RETURN(const auto file, files.Create(recording.project));
  SG_RETURN_IF_ERROR(BuildProject(project, *file));
  SG_RETURN_IF_ERROR(file->Close());
  return recording;
}

}  // namespace swellgrid
