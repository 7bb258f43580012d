#include "core/outputs/figures/map_lines.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace swellgrid {
namespace {

using Contour = std::vector<cv::Point>;

std::vector<Contour> ContoursOf(const cv::Mat& inside) {
  std::vector<Contour> contours;
  cv::findContours(inside, contours, cv::RETR_LIST, cv::CHAIN_APPROX_NONE);
  return contours;
}

// A running mean, of which every few points are kept. The ends stay where they are.
Polyline WithoutStairs(std::span<const cv::Point> line, int reach) {
  const int last = line.size() - 1;
  Polyline smooth;
  for (int i = 0; i < last + reach; i += reach) {
    const int middle = std::min(i, last), half = std::min({2 * reach, middle, last - middle});
    cv::Point2f sum;
    for (const cv::Point point : line.subspan(middle - half, 2 * half + 1)) sum += cv::Point2f(point);
    smooth.push_back({sum.x / (2 * half + 1), sum.y / (2 * half + 1)});
  }
  return smooth;
}

int SmoothingReach(Size size) { return std::max(std::max(size.height, size.width) / 400, 1); }

cv::Mat_<int32_t> ArrivalsOf(const Measurements& measured) {
  return {measured.frame_size.height, measured.frame_size.width,
          const_cast<int32_t*>(measured.arrival_frame.data())};
}

// The direction in which the wave moves, on a coarse grid of cells.
class DirectionField {
 public:
  DirectionField(const Measurements& measured, double speed_px_per_frame) {
    constexpr int kCells = 128;
    const Size size = measured.frame_size;
    cell_px_ = std::max(1.0 * std::max(size.height, size.width) / kCells, 1.0);
    const cv::Size grid(std::max<int>(size.width / cell_px_, 1), std::max<int>(size.height / cell_px_, 1));
    const cv::Mat_<int32_t> arrivals = ArrivalsOf(measured);
    cv::Mat_<double> weight(grid), time(grid), xs(grid), ys(grid);
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        time(y, x) = arrivals(static_cast<int>((y + 0.5) * cell_px_), static_cast<int>((x + 0.5) * cell_px_));
        weight(y, x) = time(y, x) >= 0 ? 1 : 0;
        xs(y, x) = x;
        ys(y, x) = y;
      }
    }
    // The map rises in steps of one frame, which the fit must span.
    const double step_cells = std::isfinite(speed_px_per_frame) ? speed_px_per_frame / cell_px_ : 0;
    const auto near = [&, sigma = std::clamp(step_cells, 3.0, 20.0)](const cv::Mat& values) {
      cv::Mat sums;
      cv::GaussianBlur(values.mul(weight), sums, {}, sigma, sigma, cv::BORDER_CONSTANT);
      return sums;
    };
    // The slope of a plane fitted around each cell, less a positive factor. Unlike a blurred map's, it does
    // not turn at the tissue's edge.
    const cv::Mat total = cv::max(near(weight), 1e-12);
    const auto covariance = [&](const cv::Mat& a, const cv::Mat& b) -> cv::Mat {
      return near(a.mul(b)) - near(a).mul(near(b)) / total;
    };
    const cv::Mat xx = covariance(xs, xs), xy = covariance(xs, ys), yy = covariance(ys, ys),
                  xt = covariance(xs, time), yt = covariance(ys, time);
    slope_x_ = yy.mul(xt) - xy.mul(yt);
    slope_y_ = xx.mul(yt) - xy.mul(xt);
    // Pinholes in the masks do not end a path.
    cv::morphologyEx(weight > 0, inside_, cv::MORPH_CLOSE, cv::Mat());
  }

  cv::Size grid() const { return inside_.size(); }

  // From `at`, with the wave if `sign` is 1 and against it if -1, to the map's edge or to where fronts start
  // or meet.
  void Follow(cv::Point2d at, int sign, Polyline& path) const {
    constexpr double kStepCells = 0.5, kLeastCosine = 0.95;
    cv::Point2d before;
    for (int step = 0; step < 8 * (grid().width + grid().height); ++step) {
      const cv::Point cell(std::lround(at.x), std::lround(at.y));
      if (!cell.inside({{}, grid()}) || inside_(cell) == 0) return;
      cv::Point2d towards(slope_x_(cell), slope_y_(cell));
      if (cv::norm(towards) < 1e-9) return;
      towards *= sign / cv::norm(towards);
      if (step > 0 && towards.dot(before) < kLeastCosine) return;
      path.push_back({static_cast<float>((at.x + 0.5) * cell_px_ - 0.5),
                      static_cast<float>((at.y + 0.5) * cell_px_ - 0.5)});
      at += kStepCells * towards;
      before = towards;
    }
  }

 private:
  double cell_px_ = 1;
  cv::Mat_<double> slope_x_;
  cv::Mat_<double> slope_y_;
  cv::Mat_<uint8_t> inside_;
};

}  // namespace

std::vector<Polyline> FrontAt(const Measurements& measured, int frame) {
  if (measured.arrival_frame.empty() || frame < 0) return {};
  const cv::Mat_<int32_t> arrivals = ArrivalsOf(measured);
  cv::Mat reached;
  cv::inRange(arrivals, 0, frame, reached);
  const auto faces_later = [&](cv::Point point) {
    for (int y = std::max(point.y - 1, 0); y <= std::min(point.y + 1, arrivals.rows - 1); ++y) {
      for (int x = std::max(point.x - 1, 0); x <= std::min(point.x + 1, arrivals.cols - 1); ++x) {
        if (arrivals(y, x) > frame) return true;
      }
    }
    return false;
  };
  const int reach = SmoothingReach(measured.frame_size);
  std::vector<Polyline> lines;
  for (Contour& contour : ContoursOf(reached)) {
    // So that no piece is cut where the contour happens to start.
    std::ranges::rotate(contour, std::ranges::find_if_not(contour, faces_later));
    contour.push_back(contour.front());
    for (auto end = contour.begin(); end != contour.end();) {
      const auto first = std::find_if(end, contour.end(), faces_later);
      end = std::find_if_not(first, contour.end(), faces_later);
      if (end - first > 6 * reach) lines.push_back(WithoutStairs({first, end}, reach));
    }
  }
  return lines;
}

std::vector<Polyline> OutlinesOf(const BitMask& mask) {
  cv::Mat inside = cv::Mat::zeros(mask.size().height, mask.size().width, CV_8U);
  for (const PixelRun run : mask.Runs())
    std::fill(inside.ptr(run.y) + run.begin, inside.ptr(run.y) + run.end, 1);
  std::vector<Polyline> lines;
  for (const Contour& contour : ContoursOf(inside)) {
    // Corners stay corners.
    Contour corners;
    cv::approxPolyDP(contour, corners, 1.5, /*closed=*/true);
    corners.push_back(corners.front());
    Polyline& line = lines.emplace_back();
    for (const cv::Point corner : corners) line.push_back(Point(corner.x, corner.y));
  }
  return lines;
}

Polyline MainPath(const Measurements& measured, const WaveSpread& spread) {
  if (measured.arrival_frame.empty() || spread.last_arrival == spread.first_arrival) return {};
  const DirectionField field(measured, spread.speed.median);
  constexpr int kSeedSpacing = 3, kLeastPoints = 6;
  Polyline longest;
  for (int y = 1; y < field.grid().height; y += kSeedSpacing) {
    for (int x = 1; x < field.grid().width; x += kSeedSpacing) {
      Polyline path;
      field.Follow(cv::Point2d(x, y), -1, path);
      if (path.empty()) continue;
      std::ranges::reverse(path);
      path.pop_back();
      field.Follow(cv::Point2d(x, y), 1, path);
      if (path.size() > longest.size()) longest = std::move(path);
    }
  }
  return longest.size() < kLeastPoints ? Polyline() : longest;
}

Point FramePlace::At(Point in_frame) const {
  return Point(box.x + (in_frame.x + 0.5) * box.width / frame.width,
               box.y + (in_frame.y + 0.5) * box.height / frame.height);
}

void FramePlace::Draw(Surface& surface, std::span<const Polyline> lines, Colour colour, Colour halo,
                      double width_px) const {
  Draw(surface, lines, halo, width_px + 1.4);
  Draw(surface, lines, colour, width_px);
}

void FramePlace::Draw(Surface& surface, std::span<const Polyline> lines, Colour colour,
                      double width_px) const {
  for (Polyline line : lines) {
    for (Point& point : line) point = At(point);
    surface.Line(line, colour, width_px);
  }
}

}  // namespace swellgrid
