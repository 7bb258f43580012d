#include "worker/find/fronts/seeds.h"

#include <tbb/parallel_for.h>

#include <array>
#include <functional>
#include <iterator>
#include <span>
#include <utility>

#include "worker/find/film/planes.h"
#include "worker/find/vectors/rows.h"

namespace swellgrid::finding {
namespace {

// Seeds are looked for on nodes, which are squares of cells.
constexpr double kNodeMm = 0.09;
constexpr double kNodeBlur = 0.8;
// Each scale has a third as many samples as the one before, and is more blurred.
constexpr int kScales = std::tuple_size_v<SeedPlanes>, kScaleRatio = 3;
// The derivative of a Gaussian of 1.2 samples, at 1, 2 and 3 samples from its middle.
constexpr float kSlopeSigma = 1.2F;
constexpr std::array<float, 3> kSlopeWeights = {0.707F, 0.499F, 0.132F};
constexpr float kLeastPeak = 3.2F;
// A node's own fluctuations set its noise. With few samples they may be mostly the wave, and count as at most
// so many times the camera's noise.
constexpr int kFewSamples = 100;
constexpr float kMostNoise = 6;
constexpr size_t kFewestNodes = 6;
constexpr int kNodesAtOnce = 1024;

// The logarithm of the nodes' light on one time scale.
struct Scale {
  std::span<cv::Mat1f> samples;
  // The tick of the first sample, and the ticks from one to the next.
  float first_tick = 0;
  int spacing = 1;
  double blur = kNodeBlur;
  // The camera's noise in one sample.
  cv::Mat1f noise;
  // The samples are without all of the lamp. These put its gradual part back, in case that is a broad wave.
  std::vector<float> gradual_lamp;

  int size() const { return static_cast<int>(samples.size()); }
  const cv::Mat1f& At(int sample) const { return samples[std::clamp(sample, 0, size() - 1)]; }

  // Of some nodes, as a row.
  void Slope(int sample, bool broad, cv::Range nodes, cv::Mat1f& slope) const {
    const auto lamp_at = [&](int i) { return gradual_lamp[std::clamp(i, 0, size() - 1)]; };
    float lamp = 0;
    for (int i = 1; broad && i <= 3; ++i)
      lamp += kSlopeWeights[i - 1] * (lamp_at(sample + i) - lamp_at(sample - i));
    slope.create(1, nodes.size());
    const auto from = [&](int offset) { return At(sample + offset)[0] + nodes.start; };
    SumSlopes(RowOf(slope, 0),
              {lamp, kSlopeWeights, {from(1), from(2), from(3)}, {from(-1), from(-2), from(-3)}});
  }
};

Scale SharpestScale(const SteadyFilm& film, cv::Range ticks, int side, std::vector<cv::Mat1f>& planes) {
  planes.resize(ticks.size());
  Scale scale{planes, static_cast<float>(ticks.start)};
  tbb::parallel_for(0, ticks.size(), [&](int i) {
    const Tick& tick = film[ticks.start + i];
    cv::Mat1f light;
    tick.codes.convertTo(light, CV_32F, tick.unit * std::exp(-tick.lamp), film.dim());
    light = Blurred(Binned(light, side), kNodeBlur);
    cv::log(light, scale.samples[i]);
  });
  for (int t = ticks.start; t < ticks.end; ++t)
    scale.gradual_lamp.push_back(film[t].lamp - film[t].sudden_lamp);
  // Each sample loses what all the jumps up to it added.
  std::vector<cv::Mat1f> jumped(scale.size());
  for (int i = 1; i < scale.size(); ++i) {
    jumped[i] = jumped[i - 1];
    if (!film[ticks.start + i].jump) continue;
    const cv::Mat1f jump = scale.samples[i] - scale.samples[i - 1];
    jumped[i] = jumped[i].empty() ? jump : cv::Mat1f(jumped[i] + jump);
  }
  tbb::parallel_for(0, scale.size(), [&](int i) {
    if (!jumped[i].empty()) scale.samples[i] -= jumped[i];
  });
  const std::vector<int> places = SpreadOver({0, scale.size()}, 40);
  std::vector<cv::Mat1f> bends(places.size());
  tbb::parallel_for(size_t{0}, places.size(), [&](size_t k) {
    const int i = places[k];
    bends[k] = (scale.At(i - 1) + scale.At(i + 1) - 2 * scale.At(i)) / std::sqrt(6.0);
  });
  scale.noise = DeviationAcross(bends);
  return scale;
}

Scale BroaderScale(const Scale& sharper, std::vector<cv::Mat1f>& planes) {
  planes.resize(sharper.size() / kScaleRatio);
  Scale scale{.samples = planes,
              .first_tick = sharper.first_tick + sharper.spacing * (kScaleRatio - 1) / 2.0F,
              .spacing = sharper.spacing * kScaleRatio,
              .blur = sharper.blur * 1.5};
  scale.noise = sharper.noise * (sharper.blur / scale.blur / std::sqrt(kScaleRatio));
  scale.gradual_lamp.resize(scale.samples.size());
  tbb::parallel_for(0, scale.size(), [&](int sample) {
    cv::Mat1f sum(sharper.noise.size(), 0.0F);
    for (int i = sample * kScaleRatio; i < (sample + 1) * kScaleRatio; ++i) {
      cv::scaleAdd(sharper.samples[i], 1.0 / kScaleRatio, sum, sum);
      scale.gradual_lamp[sample] += sharper.gradual_lamp[i] / kScaleRatio;
    }
    Blurred(sum, std::sqrt(scale.blur * scale.blur - sharper.blur * sharper.blur))
        .copyTo(scale.samples[sample]);
  });
  return scale;
}

// The moments at which nodes change fastest, on one scale, and the seeds that they make.
class PeakMap {
 public:
  PeakMap(const SteadyFilm& film, const Scale& scale, bool broad, const cv::Mat1b& region, int side,
          SpeedRange speeds)
      : scale_(scale),
        broad_(broad),
        side_(side),
        nodes_(scale.noise.size()),
        stores_(nodes_.area() / kNodesAtOnce + 1),
        peaks_(nodes_.area()) {
    const float node_mm = film.cell_mm() * side;
    least_slope_ = node_mm * 60 / speeds.fastest_mm_per_min / film.tick_sec();
    most_slope_ = node_mm * 60 / speeds.slowest_mm_per_min / film.tick_sec();
    // Far enough that a usual wave takes a tick to get there.
    radius_ = Rounded(std::max(2.3 * scale.blur, 0.07 * film.tick_sec() / node_mm));
    radius_ = std::max(1, std::min(radius_, std::min(nodes_.width, nodes_.height) / 4));
    tbb::parallel_for(0, nodes_.area(), kNodesAtOnce, [&](int first) {
      FindPeaks({first, std::min(first + kNodesAtOnce, nodes_.area())}, region);
    });
  }

  std::vector<Seed> Seeds(cv::Range ticks) {
    tbb::parallel_for(0, nodes_.area(), [&](int node) {
      for (Peak& peak : peaks_[node])
        peak.free = peak.tick >= ticks.start - 1 && peak.tick < ticks.end && FitSlope(PlaceOf(node), peak);
    });
    std::vector<Seed> seeds;
    taken_by_.assign(nodes_.area(), -1);
    for (int node = 0, attempt = 0; node < nodes_.area(); ++node) {
      for (Peak& peak : peaks_[node]) {
        if (!peak.free) continue;
        Seed seed = Spread(PlaceOf(node), peak, attempt++);
        if (seed.front.points.size() >= kFewestNodes * scale_.blur * scale_.blur / (kNodeBlur * kNodeBlur))
          seeds.push_back(std::move(seed));
      }
    }
    std::ranges::sort(seeds, std::greater(), [](const Seed& seed) { return seed.front.points.size(); });
    return seeds;
  }

 private:
  struct Peak {
    float tick = 0;
    int sign = 0;
    // In ticks for each node.
    cv::Point2f slope;
    // Whether it is sloped like a wave and in no seed yet.
    bool free = false;
  };

  struct FoundPeak {
    // Among the nodes that are searched at once.
    int place = 0;
    float tick = 0;
    int sign = 0;
  };

  cv::Point PlaceOf(int node) const { return {node % nodes_.width, node / nodes_.width}; }

  void FindPeaks(cv::Range nodes, const cv::Mat1b& region) {
    std::vector<cv::Mat1f> slopes;
    for (const int sample : SpreadOver({0, scale_.size()}, 64))
      scale_.Slope(sample, broad_, nodes, slopes.emplace_back());
    // The slope's weights make white noise this much larger. A film with no noise still has rounding.
    const cv::Mat1f camera = cv::max(scale_.noise.reshape(1, 1).colRange(nodes) * 1.24, 1e-4);
    cv::Mat1f least = DeviationAcross(slopes);
    if (scale_.size() < kFewSamples) cv::min(least, camera * kMostNoise, least);
    // Without the lamp's gradual part, a broad scale is only for waves that the camera's noise hides.
    if (scale_.spacing > 1 && !broad_) least.setTo(INFINITY, least > 1.8 * camera);
    least = cv::max(least, camera) * kLeastPeak;
    for (int i = 0; i < nodes.size(); ++i) {
      if (region(PlaceOf(nodes.start + i) * side_) == 0) least(i) = INFINITY;
    }
    cv::Mat1f before, now, after;
    std::vector<int> places(nodes.size());
    std::vector<FoundPeak> found;
    scale_.Slope(-1, broad_, nodes, now);
    scale_.Slope(0, broad_, nodes, after);
    for (int sample = 0; sample < scale_.size(); ++sample) {
      std::swap(before, now);
      std::swap(now, after);
      scale_.Slope(sample + 1, broad_, nodes, after);
      const int count = FindExtremes(RowOf(now, 0), before[0], after[0], least[0], places.data());
      for (const int i : std::span(places).first(count)) {
        const float middle = now[0][i];
        const int sign = middle > 0 ? 1 : -1;
        const float rise = sign * (middle - before[0][i]), fall = sign * (middle - after[0][i]);
        found.push_back(
            {i, scale_.first_tick + scale_.spacing * (sample + (rise - fall) / (rise + fall) / 2), sign});
      }
    }
    Keep(nodes, found);
  }

  // Sorts them by node, and leaves each node's in their order.
  void Keep(cv::Range nodes, const std::vector<FoundPeak>& found) {
    std::vector<Peak>& kept = stores_[nodes.start / kNodesAtOnce];
    kept.resize(found.size());
    std::vector<size_t> next(nodes.size());
    for (const FoundPeak& peak : found) ++next[peak.place];
    for (size_t i = 0, begin = 0; i < next.size(); ++i) {
      peaks_[nodes.start + i] = std::span(kept).subspan(begin, next[i]);
      begin += std::exchange(next[i], begin);
    }
    for (const FoundPeak& peak : found) kept[next[peak.place]++] = {peak.tick, peak.sign};
  }

  Peak* Nearest(cv::Point node, int sign, float tick, float reach) {
    if (!cv::Rect({}, nodes_).contains(node)) return nullptr;
    Peak* nearest = nullptr;
    for (Peak& peak : peaks_[node.y * nodes_.width + node.x]) {
      if (peak.sign != sign || std::abs(peak.tick - tick) > reach) continue;
      nearest = &peak;
      reach = std::abs(peak.tick - tick);
    }
    return nearest;
  }

  // Whether the peaks of a ring of nodes around it lie on one plane, sloped like a wave.
  bool FitSlope(cv::Point node, Peak& peak) {
    std::array<std::pair<cv::Point2f, float>, 8> ring;
    int found = 0, missing = 0;
    cv::Matx22f products;
    cv::Vec2f sums;
    const int diagonal = std::max(1, Rounded(0.7 * radius_));
    for (const cv::Point way :
         {cv::Point(radius_, 0), {0, radius_}, {diagonal, diagonal}, {diagonal, -diagonal}}) {
      for (const cv::Point step : {way, -way}) {
        const Peak* other = Nearest(node + step, peak.sign, peak.tick, most_slope_ * radius_ + 1);
        if (other == nullptr && ++missing > 2) return false;
        if (other == nullptr) continue;
        const cv::Vec2f offset(step.x, step.y);
        ring[found++] = {step, other->tick - peak.tick};
        products += offset * offset.t();
        sums += offset * (other->tick - peak.tick);
      }
    }
    peak.slope = cv::Point2f(products.inv() * sums);
    const float slope = std::hypot(peak.slope.x, peak.slope.y);
    float misfit = 0;
    for (int i = 0; i < found; ++i) misfit += Square(ring[i].second - peak.slope.dot(ring[i].first)) / found;
    return slope >= least_slope_ && slope <= most_slope_ && misfit < Square(0.35F * slope * radius_);
  }

  // Joins the free peaks that each other's slopes predict.
  Seed Spread(cv::Point start, Peak& first, int attempt) {
    Seed seed{{first.sign, kSlopeSigma * scale_.spacing}, broad_, side_};
    std::vector<std::pair<cv::Point, const Peak*>> open;
    const auto take = [&](cv::Point node, Peak& peak) {
      if (std::exchange(taken_by_[node.y * nodes_.width + node.x], attempt) == attempt) return;
      peak.free = false;
      seed.front.points.push_back({node * side_, peak.tick});
      open.emplace_back(node, &peak);
    };
    take(start, first);
    while (!open.empty()) {
      const auto [node, peak] = open.back();
      open.pop_back();
      const float reach = 0.7F * std::hypot(peak->slope.x, peak->slope.y) + 0.3F;
      for (const cv::Point step : {cv::Point(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
        Peak* next = Nearest(node + step, peak->sign, peak->tick + peak->slope.dot(step), reach);
        if (next != nullptr && next->free && next->slope.dot(peak->slope) > 0) take(node + step, *next);
      }
    }
    return seed;
  }

  const Scale& scale_;
  const bool broad_;
  const int side_;
  const cv::Size nodes_;
  float least_slope_;
  float most_slope_;
  int radius_;
  // One for each kNodesAtOnce nodes, and each node's part of it.
  std::vector<std::vector<Peak>> stores_;
  std::vector<std::span<Peak>> peaks_;
  std::vector<int> taken_by_;
};

}  // namespace

std::vector<Seed> FindSeeds(const SteadyFilm& film, cv::Range ticks, const cv::Mat1b& region,
                            SpeedRange speeds, SeedPlanes& planes) {
  const int longer = std::max(film.cells().width, film.cells().height);
  const int side = std::max(1, std::min(Rounded(kNodeMm / film.cell_mm()), longer / 32));
  std::vector<Scale> scales = {SharpestScale(
      film, film.Clipped({ticks.start - kSeedMarginTicks, ticks.end + kSeedMarginTicks}), side, planes[0])};
  while (scales.size() < kScales && scales.back().size() >= 4 * kScaleRatio)
    scales.push_back(BroaderScale(scales.back(), planes[scales.size()]));
  // The broader scales are searched with the lamp's gradual part and without.
  std::vector<std::vector<Seed>> by_scale(2 * scales.size() - 1);
  tbb::parallel_for(size_t{0}, by_scale.size(), [&](size_t i) {
    by_scale[i] = PeakMap(film, scales[(i + 1) / 2], i % 2 == 1, region, side, speeds).Seeds(ticks);
  });
  std::vector<Seed> seeds;
  for (std::vector<Seed>& of_scale : by_scale) std::ranges::move(of_scale, std::back_inserter(seeds));
  return seeds;
}

}  // namespace swellgrid::finding
