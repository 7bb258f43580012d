#include "worker/find/film/stage.h"

#include <array>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <optional>

#include "core/stack/side_by_side.h"
#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

constexpr int kPatchSide = 12;
constexpr size_t kMostPatches = 48;
constexpr double kPictureBlur = 0.9;
constexpr int kReferenceSteps = 4;
// Each run of steps is followed by itself, so that runs can go side by side.
constexpr int kRunSteps = 64, kRunsAtOnce = 32;

using PatchValues = std::array<float, static_cast<size_t>(kPatchSide) * kPatchSide>;

void RemovePart(PatchValues& values, const PatchValues& unit) {
  const float part = SumOfProducts(values, unit);
#pragma omp simd
  for (size_t i = 0; i < values.size(); ++i) values[i] -= part * unit[i];
}

// Returns the length that it had.
float Normalize(PatchValues& values) {
  const float length = std::sqrt(SumOfProducts(values, values));
  for (float& value : values) value = length > 0 ? value / length : 0;
  return length;
}

// Takes out the mean and the slopes, which light and waves change. What is left is texture.
void Flatten(PatchValues& values) {
  static const std::array<PatchValues, 3> kSmooth = [] {
    std::array<PatchValues, 3> units{};
    for (int y = 0, i = 0; y < kPatchSide; ++y) {
      for (int x = 0; x < kPatchSide; ++x, ++i) {
        units[0][i] = 1;
        units[1][i] = x - (kPatchSide - 1) / 2.0F;
        units[2][i] = y - (kPatchSide - 1) / 2.0F;
      }
    }
    for (PatchValues& unit : units) Normalize(unit);
    return units;
  }();
  for (const PatchValues& unit : kSmooth) RemovePart(values, unit);
}

// The flattened patch whose corner is at `at`, unless it leaves the picture.
bool CutPatch(const cv::Mat1f& picture, cv::Point2f at, PatchValues& values) {
  if (!(at.x >= 0 && at.y >= 0 && at.x < picture.cols - kPatchSide && at.y < picture.rows - kPatchSide))
    return false;
  const int left = static_cast<int>(at.x), top = static_cast<int>(at.y);
  const float right = at.x - left, down = at.y - top;
  for (int y = 0; y < kPatchSide; ++y) {
    const float *above = picture[top + y] + left, *below = picture[top + y + 1] + left;
#pragma omp simd
    for (int x = 0; x < kPatchSide; ++x) {
      const float upper = above[x] + right * (above[x + 1] - above[x]);
      const float lower = below[x] + right * (below[x + 1] - below[x]);
      values[y * kPatchSide + x] = upper + down * (lower - upper);
    }
  }
  Flatten(values);
  return true;
}

// Finds the shift at which a picture's most textured patches match the reference's, by the method of Lucas
// and Kanade. Each patch has its own gain, and counts by how well it matches, so that a wave or a bubble in
// some of them moves nothing.
class Tracker {
 public:
  struct Match {
    cv::Point2f shift;
    // The mean over the patches of their squared correlation; zero if they do not fix the shift.
    float score = 0;
  };

  explicit Tracker(cv::Mat1f reference) : reference_(std::move(reference)) {
    for (int y = 2; y + kPatchSide + 2 < reference_.rows; y += kPatchSide * 2 / 3) {
      for (int x = 2; x + kPatchSide + 2 < reference_.cols; x += kPatchSide * 2 / 3)
        AddPatch(cv::Point2f(x, y));
    }
    std::ranges::sort(patches_, std::greater(), &Patch::texture);
    patches_.resize(std::min(patches_.size(), kMostPatches));
    if (!patches_.empty()) cv::createHanningWindow(window_, reference_.size(), CV_32F);
  }

  Match Near(const cv::Mat1f& picture, cv::Point2f shift) const {
    Match match{shift};
    for (int round = 0; round < 8; ++round) {
      const cv::Point2f before = match.shift;
      match = Improved(picture, before);
      if (match.score == 0) return {shift};
      if (cv::norm(match.shift - before) < 0.04) break;
    }
    return match;
  }

  Match Anywhere(const cv::Mat1f& picture) const {
    if (patches_.empty()) return {};
    const auto windowed = [&](const cv::Mat1f& plane) {
      return cv::Mat1f((plane - cv::mean(plane)).mul(window_));
    };
    return Near(picture, cv::phaseCorrelate(windowed(reference_), windowed(picture)));
  }

 private:
  struct Patch {
    cv::Point2f at;
    // Of unit length, and its slopes without what a change of gain explains.
    PatchValues values, slope_x, slope_y;
    cv::Matx22f slope_products;
    float texture = 0;
  };

  void AddPatch(cv::Point2f at) {
    Patch patch{at};
    CutPatch(reference_, at, patch.values);
    const float length = Normalize(patch.values);
    if (!(length > 0)) return;
    for (const auto& [slope, step] :
         {std::pair(&patch.slope_x, cv::Point2f(1, 0)), {&patch.slope_y, {0, 1}}}) {
      PatchValues before{};
      CutPatch(reference_, at + step, *slope);
      CutPatch(reference_, at - step, before);
      for (size_t i = 0; i < before.size(); ++i) (*slope)[i] = ((*slope)[i] - before[i]) / (2 * length);
      RemovePart(*slope, patch.values);
    }
    const float xx = SumOfProducts(patch.slope_x, patch.slope_x),
                xy = SumOfProducts(patch.slope_x, patch.slope_y),
                yy = SumOfProducts(patch.slope_y, patch.slope_y);
    patch.slope_products = {xx, xy, xy, yy};
    // Corners before straight edges, which fix the shift in one direction only.
    patch.texture = length * std::sqrt(std::sqrt(std::max(xx * yy - xy * xy, 0.0F)));
    patches_.push_back(patch);
  }

  Match Improved(const cv::Mat1f& picture, cv::Point2f shift) const {
    struct Vote {
      const Patch* patch;
      cv::Vec2f pull;
      float misfit;
    };
    std::vector<Vote> votes;
    std::vector<float> misfits;
    votes.reserve(patches_.size());
    misfits.reserve(patches_.size());
    PatchValues values;
    for (const Patch& patch : patches_) {
      if (!CutPatch(picture, patch.at + shift, values)) continue;
      const auto [gain, power, along_x, along_y] = SumsOfProducts(
          values, {patch.values.data(), values.data(), patch.slope_x.data(), patch.slope_y.data()});
      const float fit = gain * gain / power;
      if (!(gain > 0 && fit > 0.3F)) continue;
      votes.push_back({&patch, cv::Vec2f(along_x, along_y) / gain, 1 / fit - 1});
      misfits.push_back(votes.back().misfit);
    }
    if (votes.size() < std::max<size_t>(2, patches_.size() / 4)) return {shift};
    const float usual = MedianOf(misfits) + 1e-4F;
    cv::Matx22f products;
    cv::Vec2f pull;
    float score = 0;
    for (const Vote& vote : votes) {
      const float weight = 2 * usual / (Square(vote.misfit) + Square(usual));
      products += weight * vote.patch->slope_products;
      pull += weight * vote.pull;
      score += 1 / (1 + vote.misfit) / static_cast<float>(patches_.size());
    }
    // About ten values of a blurred patch are independent. Under this, the error would pass 0.1 cell.
    if (cv::trace(products) < 20) return {shift};
    products += cv::Matx22f::eye() * (0.01F * cv::trace(products));
    return {shift - cv::Point2f(products.inv() * pull), score};
  }

  cv::Mat1f reference_;
  cv::Mat1f window_;
  std::vector<Patch> patches_;
};

cv::Mat1f Unpacked(const ScanReader& scans, PackedStep& packed, float black) {
  const Size size = Sampling(scans.setup()).cells;
  cv::Mat1f cells;
  cv::Mat1w(size.height, size.width, packed.codes.data())
      .convertTo(cells, CV_32F, packed.unit, packed.low - black);
  return cells;
}

// Whether each step is much darker or brighter than most of the film.
std::vector<bool> UnusuallyLit(const ScanReader& scans) {
  std::vector<float> means(scans.means().begin(), scans.means().end());
  const float usual = MedianOf(means);
  std::vector<bool> unusual(scans.steps());
  for (int frame = 0; frame < std::ssize(means) && usual > 0; ++frame) {
    const double mean = scans.means()[frame];
    if (mean < 0.6 * usual || mean > 1.5 * usual) unusual[scans.StepOf(frame)] = true;
  }
  return unusual;
}

absl::StatusOr<cv::Mat1f> ReferencePicture(const ScanReader& scans, const std::vector<bool>& unusual) {
  const int first =
      std::min<int>(std::find(unusual.begin(), unusual.end(), false) - unusual.begin(), scans.steps() - 1);
  SG_ASSIGN_OR_RETURN(cv::Mat1f sum, ReadStep(scans, first, 0));
  const Tracker tracker(Blurred(sum, kPictureBlur));
  for (int step = first + 1; step < std::min(first + kReferenceSteps, scans.steps()) && !unusual[step];
       ++step) {
    SG_ASSIGN_OR_RETURN(const cv::Mat1f cells, ReadStep(scans, step, 0));
    sum += ShiftedBack(cells, tracker.Near(Blurred(cells, kPictureBlur), {}).shift);
  }
  return Blurred(sum, kPictureBlur);
}

struct FollowedStep {
  StepSurvey survey;
  bool matched = false;
  float contrast = 0;
};

float ContrastOf(const cv::Mat1f& picture) {
  cv::Scalar mean, deviation;
  cv::meanStdDev(picture.rowRange(picture.rows / 2, picture.rows / 2 + 1 + picture.rows / 8), mean,
                 deviation);
  return static_cast<float>(deviation[0]);
}

absl::Status FollowRun(const ScanReader& scans, const Tracker& tracker, bool with_contrast, int first,
                       std::span<FollowedStep> run) {
  Tracker::Match last{.score = 2};
  PackedStep packed;
  for (int i = 0; i < std::ssize(run); ++i) {
    SG_RETURN_IF_ERROR(scans.Read(first + i, packed));
    const cv::Mat1f picture = Blurred(Unpacked(scans, packed, 0), kPictureBlur);
    Tracker::Match match = tracker.Near(picture, last.shift);
    // No score is over 1, so a match that is nearly perfect cannot be clearly beaten.
    const float to_beat = 1.05F * match.score;
    if (to_beat < 1.001F && (match.score < 0.85F * last.score || (match.score == 0 && i % 16 == 0))) {
      const Tracker::Match other = tracker.Anywhere(picture);
      if (other.score > to_beat) match = other;
    }
    last = match;
    run[i] = {{match.shift, packed.low, packed.low + 65535 * packed.unit},
              match.score > 0,
              with_contrast ? ContrastOf(picture) : 0};
  }
  return absl::OkStatus();
}

// Catmull and Rom's cubic, whose blur changes little with the fraction.
std::array<float, 4> CubicWeights(float fraction) {
  const float f = fraction, g = 1 - f;
  return {-f * g * g / 2, g + f * g * (1 - 1.5F * f), f + f * g * (1 - 1.5F * g), -f * f * g / 2};
}

}  // namespace

absl::StatusOr<cv::Mat1f> ReadStep(const ScanReader& scans, int step, float black) {
  PackedStep packed;
  SG_RETURN_IF_ERROR(scans.Read(step, packed));
  return Unpacked(scans, packed, black);
}

cv::Mat1f ShiftedBack(const cv::Mat1f& plane, cv::Point2f shift) {
  if (shift == cv::Point2f()) return plane;
  const cv::Point whole(cvFloor(shift.x), cvFloor(shift.y));
  return Filtered(plane, {CubicWeights(shift.x - whole.x), whole.x - 1},
                  {CubicWeights(shift.y - whole.y), whole.y - 1}, BeyondEdge::kNearest);
}

absl::StatusOr<std::vector<StepSurvey>> SurveySteps(const ScanReader& scans, const CheckCancelled& check) {
  const std::vector<bool> unusual = UnusuallyLit(scans);
  SG_ASSIGN_OR_RETURN(const cv::Mat1f reference, ReferencePicture(scans, unusual));
  const Tracker tracker(reference);
  const bool may_be_blind = std::find(unusual.begin(), unusual.end(), true) != unusual.end();
  std::vector<FollowedStep> steps(scans.steps());
  for (int start = 0; start < scans.steps(); start += kRunSteps * kRunsAtOnce) {
    SG_RETURN_IF_ERROR(check());
    const int runs = std::min(kRunsAtOnce, (scans.steps() - start + kRunSteps - 1) / kRunSteps);
    SG_RETURN_IF_ERROR(SideBySide(runs, [&](size_t run) {
      const int first = start + static_cast<int>(run) * kRunSteps;
      return FollowRun(scans, tracker, may_be_blind, first,
                       std::span(steps).subspan(first, std::min(kRunSteps, scans.steps() - first)));
    }));
  }
  std::vector<float> contrasts;
  contrasts.reserve(steps.size());
  for (const FollowedStep& step : steps) contrasts.push_back(step.contrast);
  const float usual_contrast = MedianOf(contrasts);
  std::vector<StepSurvey> survey;
  for (const FollowedStep& step : steps) {
    StepSurvey next = step.survey;
    next.blind = unusual[survey.size()] && step.contrast < 0.3F * usual_contrast;
    if (!step.matched) next.shift = survey.empty() ? cv::Point2f() : survey.back().shift;
    survey.push_back(next);
  }
  const cv::Point2f origin = survey[0].shift;
  for (StepSurvey& step : survey) step.shift -= origin;
  return survey;
}

}  // namespace swellgrid::finding
