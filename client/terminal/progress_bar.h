#ifndef SWELLGRID_CLIENT_TERMINAL_PROGRESS_BAR_H_
#define SWELLGRID_CLIENT_TERMINAL_PROGRESS_BAR_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace swellgrid {

struct Progress {
  // Such as `exporting` or `uploading`. A new one starts the estimate of the time left afresh.
  std::string activity;
  // In any unit of work. With a total of 0, only the activity is shown.
  int64_t done = 0;
  int64_t total = 0;
  // Left out if there are none.
  int64_t events_done = 0;
  int64_t events = 0;
};

// `exporting █████░░░░░ 52%  1/2 events  3 s left`, shorter than `width` columns. With a width of 0 it has no
// bar.
std::string ProgressLine(const Progress& progress, std::optional<double> seconds_left, int width);

// On standard error: a line that is redrawn on a terminal, else a plain line now and then. For one thread at
// a time.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Clear(); }

  // It may be called as often as one likes.
  void Show(const Progress& progress);
  // Before anything else is printed.
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  Clock::time_point activity_began_;
  int64_t done_at_first_ = 0;
  Clock::time_point shown_ = Clock::now();
  bool drawn_ = false;
};

}  // namespace swellgrid

#endif  // SWELLGRID_CLIENT_TERMINAL_PROGRESS_BAR_H_
