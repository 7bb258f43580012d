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

// Whether the sheet arrived at most of the seed's points when the seed did, which was in `ticks`.
bool Explains(const Sheet& sheet, const Seed& seed, cv::Range ticks) {
  const float slack = 2 * (seed.front.width + sheet.course.width());
  if (sheet.sign != seed.front.sign || (ticks & sheet.Ticks(cvCeil(slack))).empty()) return false;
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

// Two parts of a wave look alike, unless each is a wave by itself and has its own ground.
bool MayBeOneWave(const JudgedSheet& a, const JudgedSheet& b) {
  const float ratio = a.sheet.course.steepness() / b.sheet.course.steepness();
  if (ratio > 0.4F && ratio < 2.5F) return a.is_wave() || b.is_wave();
  return a.is_wave() && b.is_wave() && GroundAdded(a.sheet, b.sheet) > 0.4 * a.sheet.area &&
         GroundAdded(b.sheet, a.sheet) > 0.4 * b.sheet.area;
}

class Search {
 public:
  Search(SteadyFilm& film, const GrowthLimits& limits) : film_(film), limits_(limits) {}

  absl::Status Follow(const Seed& seed, bool accepted) {
    const cv::Range ticks = seed.front.Ticks(0);
    const auto accounts_for_it = [&](const JudgedSheet& known) {
      if (known.verdict.drifting)
        return Explains(known.sheet, seed, ticks) || Trails(film_, seed, known.sheet);
      // A broad scale blurs a sharp wave, so that a second one would not look like the first.
      const bool comparable = seed.front.width < 2 || seed.front.sign != known.sheet.sign;
      return Explains(known.sheet, seed, ticks) ||
             (known.is_wave() && comparable && !MayBeRecovery(film_, known.sheet) &&
              IsPartOf(film_, seed.front, known.sheet));
    };
    if (std::ranges::any_of(found_, accounts_for_it)) return absl::OkStatus();
    SG_ASSIGN_OR_RETURN(const bool stands_out, StandsOut(film_, seed));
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
    UniteRegions();
    // Of two that explain each other, the one with the steeper edge stays.
    std::ranges::sort(found_, {}, [](const JudgedSheet& judged) { return judged.sheet.course.steepness(); });
    reject("It is a lesser change beside a wave, such as tissue that the wave pushed.",
           [&](const Sheet& sheet, const Sheet& wave) { return IsSideEffectOf(film_, sheet, wave); });

    const char* const later_phase = "It is a later phase of a wave that is already counted.";
    reject(later_phase, [&](const Sheet& sheet, const Sheet& wave) {
      const bool lesser =
          sheet.sign == wave.sign || 1.4F * sheet.course.steepness() < wave.course.steepness();
      return lesser && IsPartOf(film_, sheet.Sample(400), wave);
    });
    // In a train of waves each edge follows the one before, and only their order tells which are the waves.
    std::ranges::sort(found_, {}, [](const JudgedSheet& judged) { return judged.sheet.first_tick; });
    reject(later_phase,
           [&](const Sheet& sheet, const Sheet& wave) { return IsPartOf(film_, sheet.Sample(400), wave); });
    MoveToLeadingEdges();
    return std::move(found_);
  }

 private:
  absl::StatusOr<JudgedSheet> Judged(Sheet sheet) {
    SG_ASSIGN_OR_RETURN(Verdict verdict, Judge(film_, sheet, limits_.region, limits_.speeds));
    return JudgedSheet{std::move(sheet), std::move(verdict)};
  }

  // Of two that meet, at least one of which is a wave: both, if they make a wave, or else the better one.
  absl::StatusOr<JudgedSheet> Joined(JudgedSheet wave, JudgedSheet other) {
    if (other.verdict.confidence > wave.verdict.confidence) std::swap(wave, other);
    const bool own_wave = other.is_wave() && GroundAdded(other.sheet, wave.sheet) > 0.8 * other.sheet.area;
    SG_ASSIGN_OR_RETURN(const bool extends, Extends(film_, other.sheet, wave.sheet));
    if (!own_wave && !extends) return wave;
    SG_ASSIGN_OR_RETURN(std::optional<Sheet> both, JoinSheets(film_, wave.sheet, other.sheet, limits_));
    if (other.is_wave() && other.sheet.area > wave.sheet.area) wave = std::move(other);
    if (!both || both->area < wave.sheet.area) return wave;
    SG_ASSIGN_OR_RETURN(const bool still_extends, Extends(film_, *both, wave.sheet));
    if (!own_wave && !still_extends) return wave;
    SG_ASSIGN_OR_RETURN(JudgedSheet joined, Judged(*std::move(both)));
    return std::move(joined.is_wave() ? joined : wave);
  }

  // The waves are in the order of their starts. An edge before one of them may be the end of the one before.
  void MoveToLeadingEdges() {
    for (auto judged = found_.begin(); judged != found_.end(); ++judged) {
      if (!judged->is_wave()) continue;
      Sheet moved = judged->sheet.AtEarlierEdge();
      const FrontPoints front = moved.Sample(400);
      const auto owns_it = [&](const JudgedSheet& wave) {
        return wave.is_wave() && IsPartOf(film_, front, wave.sheet);
      };
      if (std::none_of(found_.begin(), judged, owns_it)) judged->sheet = std::move(moved);
    }
  }

  void UniteRegions() {
    std::ranges::sort(found_, std::greater(), [](const JudgedSheet& judged) { return judged.sheet.area; });
    for (size_t i = 0; i < found_.size(); ++i) {
      for (size_t k = i + 1; k < found_.size() && found_[i].is_wave(); ++k) {
        if (!found_[k].is_wave() || !AreRegionsOfOneWave(film_, found_[i].sheet, found_[k].sheet)) continue;
        found_[i].sheet = United(film_, found_[i].sheet, found_[k].sheet, limits_.region);
        found_.erase(found_.begin() + static_cast<ptrdiff_t>(k));
        // It may now touch one that it did not.
        k = i;
      }
    }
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
      SG_ASSIGN_OR_RETURN(added, Joined(std::move(*known), std::move(added)));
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
  SeedPlanes planes;
  for (const cv::Range ticks : film.Stretches()) {
    SG_RETURN_IF_ERROR(check());
    SG_RETURN_IF_ERROR(film.Hold({ticks.start - kSeedMarginTicks, ticks.end + kSeedMarginTicks}));
    for (const Seed& seed : FindSeeds(film, ticks, limits.region, Widened(limits.speeds), planes)) {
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
