#include "core/cohort/comparison_figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/draw/axes.h"
#include "core/draw/canvas.h"

namespace swellgrid {
namespace {

constexpr int kComparisonLeft = 84, kComparisonRight = 12, kComparisonHeight = 260;
constexpr int kBracketHeight = 26, kTextLineHeight = 17;
// More would hide the data. comparisons.csv has them all.
constexpr size_t kMostBrackets = 6;

// What one large dot stands for: an animal or, if the sheet names none, a recording.
struct PlottedUnit {
  size_t name = 0;
  double mean = kEmpty;
  Series waves;
};

// By group.
std::vector<std::vector<PlottedUnit>> PlottedUnits(const Study& study, size_t figure) {
  std::vector<std::vector<PlottedUnit>> groups(study.groups.size());
  for (const Study::Animal& animal : study.animals) {
    if (!animal.group || !std::isfinite(animal.means[figure])) continue;
    PlottedUnit& unit = groups[*animal.group].emplace_back(PlottedUnit{animal.name, animal.means[figure]});
    for (const size_t recording : animal.recordings) {
      const Series& values = study.recordings[recording].values[figure];
      unit.waves.insert(unit.waves.end(), values.begin(), values.end());
    }
  }
  for (size_t i = 0; !study.animal_column && i < study.recordings.size(); ++i) {
    const Study::Recording& recording = study.recordings[i];
    if (recording.group && std::isfinite(recording.means[figure]))
      groups[*recording.group].push_back({i, recording.means[figure], recording.values[figure]});
  }
  return groups;
}

// Turns µm/s into mm/min, in which papers give speeds. Returns the label of the axis.
std::string ToPapersUnit(Figure figure, std::vector<std::vector<PlottedUnit>>& groups) {
  if (figure.unit.symbol != "µm/s") return figure.Heading();
  constexpr double kFactor = 60 / 1000.0;
  for (std::vector<PlottedUnit>& units : groups) {
    for (PlottedUnit& unit : units) {
      unit.mean *= kFactor;
      for (double& value : unit.waves) value *= kFactor;
    }
  }
  figure.unit = {"mm/min"};
  return figure.Heading();
}

// The narrowest first. If there are too many, only those with the first group, which is the control.
std::vector<const Study::Comparison*> BracketsOf(const Study& study, size_t figure) {
  std::vector<const Study::Comparison*> tested;
  for (const Study::Comparison& comparison : study.comparisons) {
    if (comparison.figure == figure && std::isfinite(comparison.p)) tested.push_back(&comparison);
  }
  if (tested.size() > kMostBrackets) std::erase_if(tested, [](const auto* one) { return one->a != 0; });
  if (tested.size() > kMostBrackets) tested.clear();
  std::ranges::sort(tested, {}, [](const auto* one) { return std::pair(one->b - one->a, one->a); });
  return tested;
}

std::string PText(double p) { return p < 0.0001 ? "p < 0.0001" : fmt::format("p = {:#.2g}", p); }

// The groups' names under the axis, each with its n: in lines, or upright if a word is too wide for its
// group.
class GroupLabels {
 public:
  GroupLabels(const Study& study, const std::vector<std::vector<PlottedUnit>>& units, double slot_px) {
    constexpr size_t kMostLines = 4;
    Canvas ruler({1, 1});
    const auto fits = [&](const std::string& line) {
      return ruler.WidthOf(line, kTickTextPx) <= slot_px - 4;
    };
    double longest_px = 0;
    size_t most_lines = 0;
    for (size_t i = 0; i < units.size(); ++i) {
      const size_t n = units[i].size();
      std::vector<std::string>& lines =
          lines_.emplace_back(ruler.Wrapped(study.groups[i], kTickTextPx, slot_px - 4));
      const std::string count = fmt::format("n = {}", n),
                        counted = fmt::format("{} {}{}", count, study.animal_column ? "animal" : "recording",
                                              n == 1 ? "" : "s");
      lines.push_back(fits(counted) ? counted : count);
      upright_ = upright_ || lines.size() > kMostLines || !std::ranges::all_of(lines, fits);
      whole_.push_back(fmt::format("{} ({})", study.groups[i], count));
      longest_px = std::max(longest_px, ruler.WidthOf(whole_.back(), kTickTextPx));
      most_lines = std::max(most_lines, lines.size());
    }
    height_ =
        16 + (upright_ ? static_cast<int>(std::min(longest_px + 1, 400.0)) : kTextLineHeight * most_lines);
  }

  int height() const { return height_; }

  void Draw(Surface& surface, size_t group, Point on_axis) const {
    if (upright_) {
      surface.Text({on_axis.x, on_axis.y + 8}, whole_[group],
                   {.size_px = kTickTextPx, .anchor = 1, .upwards = true, .max_width_px = height_ - 16.0});
      return;
    }
    for (const std::string& line : lines_[group]) {
      on_axis.y += kTextLineHeight;
      surface.Text(on_axis, line, {.size_px = kTickTextPx, .anchor = 0.5});
    }
  }

 private:
  std::vector<std::vector<std::string>> lines_;
  std::vector<std::string> whole_;
  bool upright_ = false;
  int height_ = 0;
};

// A group spans 1 on the axis, and its units stand side by side in the middle of that.
double PlaceOfUnit(size_t group, size_t unit, size_t units) {
  return group + 0.5 + (unit - (units - 1) / 2.0) * std::min(0.6 / units, 0.14);
}

void DrawUnits(Surface& surface, const Axes& axes, const std::vector<std::vector<PlottedUnit>>& groups) {
  const auto each_unit = [&](const auto& draw) {
    for (size_t group = 0; group < groups.size(); ++group) {
      for (size_t i = 0; i < groups[group].size(); ++i)
        draw(groups[group][i], PlaceOfUnit(group, i, groups[group].size()));
    }
  };
  // An animal that is in several groups is joined from one to the next.
  std::map<size_t, std::vector<Point>> means;
  each_unit([&](const PlottedUnit& unit, double x) { means[unit.name].push_back(axes.At(x, unit.mean)); });
  for (const auto& [name, points] : means) {
    if (points.size() > 1) surface.Line(points, Grey(190), 1);
  }
  each_unit([&](const PlottedUnit& unit, double x) {
    int count = 0;
    for (const double value : unit.waves) {
      if (!std::isfinite(value)) continue;
      const Point at = axes.At(x, value);
      surface.Dot({at.x + 2 * ((++count % 3) - 1), at.y}, 2.6, Mixed(DistinctColour(unit.name), kWhite, 0.6));
    }
  });
  for (size_t group = 0; group < groups.size(); ++group) {
    Series values;
    for (const PlottedUnit& unit : groups[group]) values.push_back(unit.mean);
    if (!values.empty())
      surface.Line(axes.At(group + 0.17, MeanOf(values)), axes.At(group + 0.83, MeanOf(values)), kInk, 2);
  }
  each_unit([&](const PlottedUnit& unit, double x) {
    surface.Dot(axes.At(x, unit.mean), 6, kInk);
    surface.Dot(axes.At(x, unit.mean), 5, DistinctColour(unit.name));
  });
}

}  // namespace

absl::StatusOr<FigureFiles> ComparisonFigure(const Study& study, size_t figure) {
  std::vector<std::vector<PlottedUnit>> groups = PlottedUnits(study, figure);
  const std::string heading = ToPapersUnit(*study.figures[figure], groups);
  const std::vector<const Study::Comparison*> brackets = BracketsOf(study, figure);
  const int width = groups.size() <= 4 ? kOneColumnPx : kTwoColumnsPx;
  const Box box{kComparisonLeft, 12 + kBracketHeight * static_cast<int>(brackets.size()),
                width - kComparisonLeft - kComparisonRight, kComparisonHeight};
  const GroupLabels labels(study, groups, 1.0 * box.width / groups.size());
  JournalFigure surface({box.y + box.height + labels.height(), width});

  // From zero, so that a small difference looks small.
  AxisRange values{0, 0};
  for (const std::vector<PlottedUnit>& units : groups) {
    for (const PlottedUnit& unit : units) {
      for (const double value : unit.waves) values.Hold(value);
    }
  }
  Axes axes{box, {0, static_cast<double>(groups.size())}, values.Padded(0.06)};
  if (values.low == 0) axes.y.low = 0;
  DrawAxes(surface, axes, {.x_ticks = false});
  DrawYLabel(surface, box, heading);
  DrawUnits(surface, axes, groups);
  for (size_t group = 0; group < groups.size(); ++group)
    labels.Draw(surface, group, axes.At(group + 0.5, axes.y.low));

  float y = box.y - 4;
  for (const Study::Comparison* bracket : brackets) {
    const float from = axes.At(bracket->a + 0.5, 0).x, to = axes.At(bracket->b + 0.5, 0).x;
    surface.Line(std::vector<Point>{{from, y + 4}, {from, y}, {to, y}, {to, y + 4}}, kInk, 1);
    surface.Text({(from + to) / 2, y - 10}, PText(bracket->p), {.size_px = kTickTextPx, .anchor = 0.5});
    y -= kBracketHeight;
  }
  return surface.Finish();
}

}  // namespace swellgrid
