#include "client/terminal/progress_bar.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/terminal/terminal.h"

namespace swellgrid {
namespace {

using namespace std::chrono_literals;

constexpr auto kRedraw = 50ms;
constexpr auto kPlainLine = 10s;
// Before this, the rate says more about starting up than about the work.
constexpr auto kEstimateAfter = 500ms;
constexpr int kLongestBar = 30;

void PrintProgress(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

std::string ProgressLine(const Progress& progress, std::optional<double> seconds_left, int width) {
  std::optional<double> fraction;
  if (progress.total > 0)
    fraction = std::clamp(static_cast<double>(progress.done) / progress.total, 0.0, 1.0);
  std::string tail;
  if (fraction) tail = fmt::format(" {:3}%", static_cast<int>(*fraction * 100));
  if (progress.events > 0)
    tail += fmt::format("  {}/{}", progress.events_done, Counted(progress.events, "event"));
  if (seconds_left)
    tail += fmt::format("  {} left", *seconds_left < 10 ? fmt::format("{:.0f} s", std::ceil(*seconds_left))
                                                        : DurationText(*seconds_left));
  std::string line = Printable(progress.activity);
  if (width == 0) return line + tail;
  // Room is kept for the longest tail, so that the bar does not jump.
  const int cells = std::min(kLongestBar, width - 2 - ColumnsOf(line) - std::max(ColumnsOf(tail), 40));
  if (fraction && cells >= 5) {
    line += ' ';
    for (int cell = 0; cell < cells; ++cell) line += cell + 1 <= *fraction * cells ? "█" : "░";
  }
  return CutTo(line + tail, width - 1);
}

void ProgressBar::Show(const Progress& progress) {
  const auto& [activity, done, total, events_done, events] = progress;
  const Clock::time_point now = Clock::now();
  const bool new_activity = activity != activity_;
  if (new_activity) {
    activity_ = activity;
    activity_began_ = now;
    done_at_first_ = done;
  }
  const int width = TerminalWidth(stderr);
  if (width == 0 ? now - shown_ < kPlainLine : now - shown_ < kRedraw && !new_activity) return;
  shown_ = now;
  std::optional<double> seconds_left;
  if (done < total && done > done_at_first_ && now - activity_began_ >= kEstimateAfter) {
    seconds_left = std::chrono::duration<double>(now - activity_began_).count() * (total - done) /
                   (done - done_at_first_);
  }
  const std::string line = ProgressLine(progress, seconds_left, width);
  drawn_ = width > 0;
  PrintProgress(drawn_ ? "\r" + line + "\x1b[K" : line + "\n");
}

void ProgressBar::Clear() {
  if (std::exchange(drawn_, false)) PrintProgress("\r\x1b[K");
}

}  // namespace swellgrid
