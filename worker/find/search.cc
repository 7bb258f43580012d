#include "worker/find/search.h"

#include <algorithm>

#include "worker/find/planes.h"

namespace swellgrid::finding {
namespace {

constexpr int kStretchTicks = 640;
// Seeds this much faster or slower than a wave are still reported.
constexpr float kSeedSpeedMargin = 2;

// Whether the sheet arrived at most of the seed's points when the seed did.
bool Explains(const Sheet& sheet, const Seed& seed) {
  const float slack = 2 * (seed.scale_ticks + sheet.course.width());
  if (sheet.sign != seed.sign) return false;
  const auto explained = [&](const Seed::Point& point) {
    const std::optional<float> arrival = sheet.ArrivalAt(point.cell);
    return arrival && std::abs(*arrival - point.tick) < slack;
  };
  return 2 * std::ranges::count_if(seed.points, explained) > std::ssize(seed.points);
}

class Search {
 public:
  Search(SteadyFilm& film, const GrowthLimits& limits) : film_(film), limits_(limits) {}

  absl::Status Follow(const Seed& seed) {
    const Follower follower{seed.sign, seed.scale_ticks, seed.points};
    const auto accounts_for_it = [&](const JudgedSheet& known) {
      // A broad scale blurs a sharp wave, so that a second one would not look like the first.
      const bool comparable = !seed.broad || seed.sign != known.sheet.sign;
      return Explains(known.sheet, seed) ||
             (known.is_wave() && comparable && IsPartOf(film_, follower, known.sheet));
    };
    if (std::ranges::any_of(found_, accounts_for_it)) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(std::optional<Sheet> sheet, GrowSheet(film_, seed, limits_));
    return sheet ? Add(*std::move(sheet)) : absl::OkStatus();
  }

  std::vector<JudgedSheet> Finish() {
    std::ranges::sort(found_, {}, [](const JudgedSheet& judged) {
      return cv::mean(judged.sheet.arrival, judged.sheet.inside)[0];
    });
    for (JudgedSheet& later : found_) {
      const Follower follower = FollowerOf(later.sheet);
      const auto leads_it = [&](const JudgedSheet& wave) {
        return &wave != &later && wave.is_wave() && IsPartOf(film_, follower, wave.sheet);
      };
      if (std::ranges::any_of(found_, leads_it))
        later.verdict = {std::min(later.verdict.confidence, 0.25F),
                         "It is a later phase of a wave that is already counted."};
    }
    return std::move(found_);
  }

 private:
  absl::StatusOr<JudgedSheet> Judged(Sheet sheet) {
    SG_ASSIGN_OR_RETURN(Verdict verdict, Judge(film_, sheet, limits_.region, limits_.speeds));
    return JudgedSheet{std::move(sheet), std::move(verdict)};
  }

  // Joins it with the sheets that it meets, where that makes a wave.
  absl::Status Add(Sheet sheet) {
    SG_ASSIGN_OR_RETURN(JudgedSheet added, Judged(std::move(sheet)));
    for (auto known = found_.begin(); known != found_.end();) {
      const bool may_join = added.is_wave() || known->is_wave();
      if (!may_join || !Meet(film_, known->sheet, added.sheet)) {
        ++known;
        continue;
      }
      SG_ASSIGN_OR_RETURN(std::optional<Sheet> both, JoinSheets(film_, known->sheet, added.sheet, limits_));
      if (both) {
        SG_ASSIGN_OR_RETURN(JudgedSheet joined, Judged(*std::move(both)));
        if (joined.is_wave()) added = std::move(joined);
      }
      const auto rank = [](const JudgedSheet& judged) {
        return std::pair(judged.is_wave(), judged.sheet.area);
      };
      if (rank(*known) > rank(added)) added = std::move(*known);
      known = found_.erase(known);
    }
    found_.push_back(std::move(added));
    return absl::OkStatus();
  }

  SteadyFilm& film_;
  const GrowthLimits& limits_;
  std::vector<JudgedSheet> found_;
};

}  // namespace

absl::StatusOr<std::vector<JudgedSheet>> SearchFilm(SteadyFilm& film, const GrowthLimits& limits,
                                                    const CheckCancelled& check) {
  const SpeedRange seed_speeds = {limits.speeds.slowest_mm_per_min / kSeedSpeedMargin,
                                  limits.speeds.fastest_mm_per_min * kSeedSpeedMargin};
  Search search(film, limits);
  const int64_t stretches = (film.size() + kStretchTicks - 1) / kStretchTicks;
  for (int64_t i = 0; i < stretches; ++i) {
    const cv::Range ticks(static_cast<int>(i * film.size() / stretches),
                          static_cast<int>((i + 1) * film.size() / stretches));
    SG_RETURN_IF_ERROR(check());
    SG_RETURN_IF_ERROR(film.Hold({ticks.start - kSeedMarginTicks, ticks.end + kSeedMarginTicks}));
    for (const Seed& seed : FindSeeds(film, ticks, limits.region, seed_speeds)) {
      SG_RETURN_IF_ERROR(check());
      SG_RETURN_IF_ERROR(search.Follow(seed));
    }
  }
  return search.Finish();
}

}  // namespace swellgrid::finding
