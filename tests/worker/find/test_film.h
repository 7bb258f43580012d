// Small films whose waves have a known geometry, in millimetres and seconds.

#ifndef SWELLGRID_TESTS_WORKER_FIND_TEST_FILM_H_
#define SWELLGRID_TESTS_WORKER_FIND_TEST_FILM_H_

#include <functional>
#include <opencv2/core.hpp>
#include <vector>

#include "tests/support/scratch.h"
#include "worker/find/find.h"

namespace swellgrid {

using Place = cv::Point2d;

// From 0 to 1, and a half at 0.
double Risen(double seconds, double tau = 1.2);

// A round front.
struct TestWave {
  Place origin = {1, 1.4};
  double start_sec = 25;
  double mm_per_min = 4;
  double change = 0.1;
  std::function<double(double)> course = [](double since) { return Risen(since); };
  std::function<bool(Place)> carries = [](Place at) { return at.y > 0.5 && at.y < 2.3; };

  double ArrivalAt(Place at) const { return start_sec + cv::norm(at - origin) * 60 / mm_per_min; }
};

// How a found wave differs from the true one.
struct WaveErrors {
  // The intersection over the union of the last mask and the tissue that was reached.
  double overlap = 0;
  // The median distance between the fronts.
  double front_um = 0;
};

struct TestFilm {
  Size size = {56, 80};
  double px_per_mm = 20;
  double fps = 1;
  int frames = 100;
  // Of the usual light, in one pixel.
  double noise = 0.01;
  double usual_light = 2000;
  // Of the tissue's texture.
  double contrast = 1;
  PixelType type = PixelType::kUint16;
  std::vector<TestWave> waves = {TestWave()};
  // What multiplies the light, at a place in the camera's view.
  std::function<double(Place, double seconds)> lamp = [](Place, double) { return 1; };
  std::function<Place(double seconds)> stage = [](double) { return Place(); };
  // Without them, frames are evenly spaced.
  std::vector<double> times;
  // Whether the search is told the rate and the scale.
  bool calibrated = true;
  // Each run of so many frames repeats its middle one.
  int repeats = 1;

  double SecondsOf(FrameIndex frame) const {
    return times.empty() ? frame.value() / fps : times[frame.value()];
  }
  FilmSetup Setup() const;
  cv::Mat Frame(FrameIndex frame) const;
  // In parts that start at frame 0 and at each cut.
  std::vector<Path> Scan(const Scratch& scratch, std::vector<int> cuts = {}) const;
  FilmFindings Find(const FindOptions& options = {}) const;
  WaveErrors Compare(const FilmFindings& findings, size_t wave = 0) const;
};

}  // namespace swellgrid

#endif  // SWELLGRID_TESTS_WORKER_FIND_TEST_FILM_H_
