#include "worker/find/fronts/search.h"

#include <algorithm>

#include "worker/find/film/planes.h"
#include "worker/find/fronts/relations.h"

namespace swellgrid::finding {
namespace {

constexpr float kTrailMm = 0.35F;

// What is somewhat too fast or too slow is still worth reporting.
SpeedRange Widened(SpeedRange speeds) {
  return {speeds.slowest_mm_per_min / 2, speeds.fastest_mm_per_min * 2};
}

// Whether the sheet arrived at most of the seed's points when the seed did.
bool Explains(const Sheet& sheet, const Seed& seed) {
  const float slack = 2 * (seed.front.width + sheet.course.width());
  if (sheet.sign != seed.front.sign) return false;
  const auto explained = [&](const FrontPoints::Point& point) {
    const std::optional<float> arrival = sheet.ArrivalAt(point.cell);
    return arrival && std::abs(*arrival - point.tick) < slack;
  };
  return 2 * std::ranges::count_if(seed.front.points, explained) > std::ssize(seed.front.points);
}

// Whether the seed keeps close to the sheet in place and in time, as the other edges of a bubble do.
bool Trails(const SteadyFilm& film, const Seed& seed, const Sheet& sheet) {
  const float reach = kTrailMm / film.cell_mm(), slack = 2 * reach * sheet.slope + 2 * seed.front.width;
  if ((seed.front.Ticks(Rounded(slack)) & cv::Range(cvFloor(sheet.first_tick), cvCeil(sheet.last_tick) + 1))
          .empty())
    return false;
  const cv::Mat1f distance = DistanceFrom(sheet.inside);
  const auto trails = [&](const FrontPoints::Point& point) {
    const cv::Point at = point.cell - sheet.box.tl();
    return sheet.box.contains(point.cell) && distance(at) < reach &&
           std::abs(sheet.arrival(at) - point.tick) < slack;
  };
  return std::ranges::count_if(seed.front.points, trails) >
         0.8 * static_cast<double>(seed.front.points.size());
}

// The cells that the sheet reached and the other did not.
double GroundAdded(const Sheet& sheet, const Sheet& other) {
  const FrontPoints front = sheet.Sample(500);
  const auto is_new = [&](const FrontPoints::Point& point) { return !other.ArrivalAt(point.cell); };
  return static_cast<double>(std::ranges::count_if(front.points, is_new)) * sheet.area /
         std::ssize(front.points);
}

float Steepness(const Sheet& sheet) { return std::abs(sheet.course.change()) / sheet.course.width(); }

// Two parts of a wave look alike, unless each is a wave by itself and has its own ground.
bool MayBeOneWave(const JudgedSheet& a, const JudgedSheet& b) {
  const float ratio = Steepness(a.sheet) / Steepness(b.sheet);
  if (ratio > 0.4F && ratio < 2.5F) return a.is_wave() || b.is_wave();
  return a.is_wave() && b.is_wave() && GroundAdded(a.sheet, b.sheet) > 0.4 * a.sheet.area &&
         GroundAdded(b.sheet, a.sheet) > 0.4 * b.sheet.area;
}

class Search {
 public:
  Search(SteadyFilm& film, const GrowthLimits& limits) : film_(film), limits_(limits) {}

  absl::Status Follow(const Seed& seed, bool accepted) {
    const auto accounts_for_it = [&](const JudgedSheet& known) {
      if (known.verdict.drifting) return Trails(film_, seed, known.sheet);
      // A broad scale blurs a sharp wave, so that a second one would not look like the first.
      const bool comparable = seed.front.width < 2 || seed.front.sign != known.sheet.sign;
      return Explains(known.sheet, seed) ||
             (known.is_wave() && comparable && IsPartOf(film_, seed.front, known.sheet));
    };
    if (std::ranges::any_of(found_, accounts_for_it)) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const bool stands_out, StandsOut(film_, seed.front));
    if (!stands_out && !accepted) return absl::OkStatus();
    const GrowthLimits limits = {limits_.region,
                                 accepted ? Widened(Widened(limits_.speeds)) : limits_.speeds};
    SG_ASSIGN_OR_RETURN(std::optional<Sheet> sheet, GrowSheet(film_, seed, limits));
    return sheet ? Add(*std::move(sheet)) : absl::OkStatus();
  }

  std::vector<JudgedSheet> Finish() {
    const auto reject = [&](const char* doubt, const auto& belongs_to) {
      for (JudgedSheet& judged : found_) {
        const auto owns_it = [&](const JudgedSheet& wave) {
          return &wave != &judged && wave.is_wave() && belongs_to(judged.sheet, wave.sheet);
        };
        if (judged.is_wave() && std::ranges::any_of(found_, owns_it)) judged.verdict = {0.25F, doubt};
      }
    };
    // Of two that explain each other, the one with the steeper edge stays.
    std::ranges::sort(found_, {}, [](const JudgedSheet& judged) { return Steepness(judged.sheet); });
    reject("It is a lesser change beside a wave, such as tissue that the wave pushed.",
           [&](const Sheet& sheet, const Sheet& wave) { return IsSideEffectOf(film_, sheet, wave); });

    reject("It is a later phase of a wave that is already counted.",
           [&](const Sheet& sheet, const Sheet& wave) { return IsPartOf(film_, sheet.Sample(400), wave); });
    for (JudgedSheet& judged : found_) {
      if (judged.is_wave()) judged.sheet.MoveToEarlierEdge();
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
    bool has_joined = false;
    for (auto known = found_.begin(); known != found_.end();) {
      if (!MayBeOneWave(*known, added) || !Meet(film_, known->sheet, added.sheet)) {
        ++known;
        continue;
      }
      if (known->is_wave() && !has_joined &&
          GroundAdded(added.sheet, known->sheet) < 0.04 * known->sheet.area)
        return absl::OkStatus();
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
      has_joined = true;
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
                                                    const IsAccepted& is_accepted,
                                                    const CheckCancelled& check) {
  Search search(film, limits);
  for (const cv::Range ticks : film.Stretches()) {
    SG_RETURN_IF_ERROR(check());
    SG_RETURN_IF_ERROR(film.Hold({ticks.start - kSeedMarginTicks, ticks.end + kSeedMarginTicks}));
    for (const Seed& seed : FindSeeds(film, ticks, limits.region, Widened(limits.speeds))) {
      SG_RETURN_IF_ERROR(check());
      const auto accepted = [&](const FrontPoints::Point& point) {
        return is_accepted(film.SecondsAt(point.tick));
      };
      SG_RETURN_IF_ERROR(search.Follow(seed, std::ranges::any_of(seed.front.points, accepted)));
    }
  }
  return search.Finish();
}

}  // namespace swellgrid::finding
