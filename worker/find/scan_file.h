// A scan's file, and the cells and steps that it is made of. Scans last only until their film has been
// searched.
//
// The file has a ScanHeader, each frame's time as a double, the planes, and each frame's mean as a double. A
// step's planes take one of the forms of StepForm.

#ifndef SWELLGRID_WORKER_FIND_SCAN_FILE_H_
#define SWELLGRID_WORKER_FIND_SCAN_FILE_H_

#include <array>
#include <map>
#include <memory>
#include <mutex>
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
  static constexpr std::array<char, 12> kMagic = {"swellscan 2"};

  std::array<char, 12> magic = kMagic;
  int32_t height = 0;
  int32_t width = 0;
  int32_t pixel_type = 0;
  // Zero if unknown.
  double fps = 0;
  double px_per_mm = 0;
  int32_t first_frame = 0;
  int32_t frames = 0;
  // Not zero if its first step may have begun in the scan before.
  int64_t continues = 0;
};

// A step's frames must be added in their order, wherever the film was split.
enum class StepForm {
  // One PackedStep.
  kPacked,
  // The sums of its frames' cells, as floats, for a step that may go on in the next scan.
  kSums,
  // Each frame's cells, as floats, for one that may have begun in the scan before.
  kFrames,
};

// Of one of a scan's `steps`.
StepForm FormOf(const ScanHeader& header, size_t step, size_t steps);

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
  // Starts anew from the sums of so many frames.
  void Resume(std::span<const float> sums, int frames);
  std::span<const float> sums() const { return sums_; }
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
    StepForm form = StepForm::kPacked;
    uint64_t offset = 0;
  };

  // A film may have more scans than a process may keep open, so only the latest few are.
  struct OpenScans {
    std::mutex mutex;
    std::map<int, std::shared_ptr<const InputFile>> files;
  };

  absl::StatusOr<std::shared_ptr<const InputFile>> FileOf(int scan) const;

  absl::Status Append(const Path& path, const ScanHeader& header);

  FileSystem* files_ = nullptr;
  FilmSetup setup_;
  size_t cells_ = 0;
  std::vector<Path> paths_;
  std::unique_ptr<OpenScans> open_ = std::make_unique<OpenScans>();
  std::vector<double> seconds_;
  std::vector<double> means_;
  std::vector<Place> places_;
  std::vector<int> starts_;
};

}  // namespace swellgrid::finding

#endif  // SWELLGRID_WORKER_FIND_SCAN_FILE_H_
