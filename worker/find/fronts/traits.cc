#include "worker/find/fronts/traits.h"

#include <array>
#include <functional>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "worker/find/film/planes.h"

namespace swellgrid::finding {
namespace {

// A wave goes one way over this distance, but at its origins and where fronts meet.
constexpr double kOrderlyMm = 0.35;

float BunchedShare(const Sheet& sheet, float first, float last) {
  std::array<int, 20> areas{};
  for (const FrontPoints::Point& point : sheet.Sample(2000).points) {
    const float place = (point.tick - first) / (last - first + 1e-3F) * areas.size();
    if (place >= 0 && place < areas.size()) ++areas[static_cast<size_t>(place)];
  }
  std::ranges::sort(areas, std::greater());
  return std::accumulate(areas.begin(), areas.begin() + 4, 0.0F) /
         std::accumulate(areas.begin(), areas.end(), 1.0F);
}

float ShareInView(const SteadyFilm& film, const Sheet& sheet) {
  const FrontPoints front = sheet.Sample(100);
  const auto in_view = [&](const FrontPoints::Point& point) {
    const cv::Point shift = film[std::clamp(Rounded(point.tick), 0, film.size() - 1)].shift;
    return cv::Rect({}, film.cells()).contains(point.cell + shift);
  };
  return static_cast<float>(std::ranges::count_if(front.points, in_view)) /
         static_cast<float>(front.points.size());
}

}  // namespace

Traits TraitsOf(const SteadyFilm& film, const Sheet& sheet) {
  const float cell_mm = film.cell_mm();
  const auto arrival_at = [&](double share) { return QuantileOf(sheet.arrival, sheet.inside, share); };
  Traits traits{sheet.area * Square(cell_mm), sheet.MmPerMin(film), arrival_at(0.95) - arrival_at(0.05)};
  traits.travel_mm =
      std::min<float>(traits.span_ticks / sheet.slope, std::hypot(sheet.box.width, sheet.box.height)) *
      cell_mm;
  // The view's edge may cut a wave anywhere, so it is no edge here.
  traits.width_mm =
      (2 * std::min<float>(QuantileOf(DistanceFrom(~sheet.inside), sheet.inside, 0.98), 1e4) - 1) * cell_mm;
  cv::Mat1f slopes;
  cv::magnitude(sheet.slope_x, sheet.slope_y, slopes);
  slopes += 1e-6;
  const cv::Mat1f way_x = sheet.slope_x / slopes, way_y = sheet.slope_y / slopes;
  traits.one_way =
      static_cast<float>(std::hypot(cv::mean(way_x, sheet.inside)[0], cv::mean(way_y, sheet.inside)[0]));
  cv::Mat1f weights, agreement;
  sheet.inside.convertTo(weights, CV_32F);
  const double nearby = std::min(kOrderlyMm / cell_mm, std::sqrt(sheet.area) / 8);
  cv::magnitude(LocalMean(way_x, weights, nearby), LocalMean(way_y, weights, nearby), agreement);
  traits.orderly = static_cast<float>(cv::mean(agreement, sheet.inside)[0]);
  traits.bunched = BunchedShare(sheet, arrival_at(0.05), arrival_at(0.95));
  const cv::Moments moments = cv::moments(sheet.inside, true);
  const double across =
      (moments.mu20 + moments.mu02 - std::hypot(moments.mu20 - moments.mu02, 2 * moments.mu11)) / 2;
  traits.straightness =
      traits.width_mm / static_cast<float>(std::sqrt(12 * std::max(across, 0.0) / moments.m00 + 1) * cell_mm);
  const float early = QuantileOf(sheet.gain, sheet.inside & (sheet.arrival <= arrival_at(0.15)), 0.5);
  traits.kept_gain =
      QuantileOf(sheet.gain, sheet.inside & (sheet.arrival >= arrival_at(0.6)), 0.5) / std::max(early, 0.01F);
  traits.in_view = ShareInView(film, sheet);
  return traits;
}

}  // namespace swellgrid::finding
