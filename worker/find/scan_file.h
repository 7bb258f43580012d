// A scan's file, and the cells and steps that it is made of. Scans last only until their film has been
// searched.
//
// The file has a ScanHeader, each frame's time as a double, the planes, and each frame's mean as a double. A
// step is one PackedStep. The first and the last step may go on in other scans, so for these it has each
// frame's cells, as floats.

#ifndef SWELLGRID_WORKER_FIND_SCAN_FILE_H_
#define SWELLGRID_WORKER_FIND_SCAN_FILE_H_

#include <array>
#include <span>
#include <vector>

#include "worker/find/scan.h"

namespace swellgrid::finding {

// How a film is averaged, with what is assumed in place of a missing rate or scale.
struct Sampling {
  explicit Sampling(const FilmSetup& setup);

  // Frames with the same number are averaged.
  int64_t StepAt(double seconds) const;
  double cell_mm() const { return cell_px / px_per_mm; }

  double fps;
  double px_per_mm;
  int cell_px;
  Size cells;
};

struct ScanHeader {
  static constexpr std::array<char, 12> kMagic = {"swellscan 1"};

  std::array<char, 12> magic = kMagic;
  int32_t height = 0;
  int32_t width = 0;
  int32_t pixel_type = 0;
  // Zero if unknown.
  double fps = 0;
  double px_per_mm = 0;
  int32_t first_frame = 0;
  int32_t frames = 0;
};

// A step's cells in 16 bits: a cell's value is `low + unit × code`.
struct PackedStep {
  float low = 0;
  float unit = 0;
  std::vector<uint16_t> codes;
};

// Averages the cells of frames, which are added in their order.
class StepMean {
 public:
  void Add(std::span<const float> cells);
  // It leaves the mean empty.
  void Take(PackedStep& step);

 private:
  std::vector<float> sums_;
  int frames_ = 0;
};

// The places at which steps start among frames at these times, and then the number of frames.
std::vector<int> StepStarts(const Sampling& sampling, std::span<const double> seconds);

// All the scans of a film, as one. It may be shared between threads.
class ScanReader {
 public:
  // `files` must outlive it.
  static absl::StatusOr<ScanReader> Open(FileSystem& files, std::span<const Path> scans);

  const FilmSetup& setup() const { return setup_; }
  // Of each frame.
  const std::vector<double>& seconds() const { return seconds_; }
  const std::vector<double>& means() const { return means_; }

  int steps() const { return static_cast<int>(starts_.size()) - 1; }
  // The mean of its frames' times.
  double SecondsOf(int step) const;
  int StepOf(int frame) const;
  absl::Status Read(int step, PackedStep& into) const;

 private:
  // Where a frame's cells are, or its whole step's.
  struct Place {
    int scan = 0;
    bool packed = false;
    uint64_t offset = 0;
  };

  absl::Status Append(const Path& path, const ScanHeader& header);

  FileSystem* files_ = nullptr;
  FilmSetup setup_;
  size_t cells_ = 0;
  // They are opened for each read, since a film may have more of them than a process may keep open.
  std::vector<Path> paths_;
  std::vector<double> seconds_;
  std::vector<double> means_;
  std::vector<Place> places_;
  std::vector<int> starts_;
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_SCAN_FILE_H_
