#include "core/outputs/event/metric_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace swellgrid {
namespace {

using Row = Table::Row;
using Columns = std::vector<std::string>;

// A row for each of `frames`: its index and time, then what `fill(i, row)` adds for the i-th.
Table ByFrame(const Metrics& metrics, FrameRange frames, Columns columns,
              std::function<void(int, Row&)> fill) {
  columns.insert(columns.begin(), {"frame_index", "frame_display", "time_sec"});
  return {std::move(columns), [&metrics, frames, fill = std::move(fill)](const Table::TakeRow& take) {
            Row row;
            for (int i = 0; i < frames.size(); ++i) {
              const FrameIndex frame = frames.first + i;
              row = {frame.value(), frame.value() + 1, metrics.SecondsFromStart(frame)};
              fill(i, row);
              take(row);
            }
          }};
}

Table SeriesTable(const Metrics& metrics, std::string column, const Series& values) {
  return ByFrame(metrics, metrics.event.frames, {std::move(column)},
                 [&values](int i, Row& row) { row.emplace_back(values[i]); });
}

Table IntensityTable(const Metrics& metrics) {
  return ByFrame(
      metrics, metrics.event.baseline_and_frames(),
      {"phase", "intensity", "baseline_intensity", "delta_i_over_baseline_i"}, [&metrics](int i, Row& row) {
        row.insert(row.end(), {i < metrics.event.baseline.size() ? "baseline" : "event", metrics.intensity[i],
                               metrics.baseline_intensity, metrics.delta_i_over_baseline_i[i]});
      });
}

Table WeightedSpeedTable(const Metrics& metrics) {
  return ByFrame(metrics, metrics.event.frames, {"active_track_count", "area_weighted_speed_um_per_sec"},
                 [&metrics](int i, Row& row) {
                   row.insert(row.end(),
                              {metrics.tracks_with_speed[i], metrics.weighted_speed_um_per_sec[i]});
                 });
}

// Each track's points lie elsewhere, and waiting for them would take a fifth of a large table's time.
void PrefetchPoints(const Track& track) {
  for (const TrackPoint& point : track.points) __builtin_prefetch(&point);
}

// A row for each frame of each track: the track and its root, then the tuple of numbers that `values_of`
// gives. There may be millions, so the row's cells are overwritten and not made anew.
template <typename ValuesOf>
Table ByTrackPoint(const Lineage& lineage, Columns columns, ValuesOf values_of) {
  columns.insert(columns.begin(), {"track_id", "root_track_id"});
  return {columns, [&lineage, count = columns.size(), values_of](const Table::TakeRow& take) {
            Row row(count);
            for (const Track& track : lineage.tracks) {
              if (&track != &lineage.tracks.back()) PrefetchPoints((&track)[1]);
              row[0] = track.id, row[1] = track.root_id;
              for (const TrackPoint& point : track.points) {
                Cell* cell = &row[2];
                std::apply([&cell](auto... values) { ((*cell++ = values), ...); }, values_of(point));
                take(row);
              }
            }
          }};
}

template <typename ValuesOf>
Table ByTrackAndTime(const Metrics& metrics, Columns columns, ValuesOf values_of) {
  columns.insert(columns.begin(), {"frame_index", "frame_display", "time_sec"});
  return ByTrackPoint(
      *metrics.measured.lineage, std::move(columns), [&metrics, values_of](const TrackPoint& point) {
        const FrameIndex frame = point.frame;
        return std::tuple_cat(std::tuple(frame.value(), frame.value() + 1, metrics.SecondsFromStart(frame)),
                              values_of(point));
      });
}

Table TrackTable(const Lineage& lineage) {
  return ByTrackPoint(
      lineage, {"frame_index", "area_px", "centroid_x", "centroid_y", "bbox_x", "bbox_y", "bbox_w", "bbox_h"},
      [](const TrackPoint& point) {
        return std::tuple(point.frame.value(), point.area_px, point.centroid_x, point.centroid_y,
                          point.bounds.x, point.bounds.y, point.bounds.width, point.bounds.height);
      });
}

Row LineageRow(const Track& track) {
  const auto list = [](const std::vector<int>& ids) { return fmt::format("[{}]", fmt::join(ids, ", ")); };
  int64_t max_area_px = 0;
  for (const TrackPoint& point : track.points) max_area_px = std::max<int64_t>(max_area_px, point.area_px);
  return {track.id,
          track.root_id,
          list(track.parent_ids),
          list(track.child_ids),
          track.points.front().frame.value(),
          track.points.back().frame.value(),
          track.merge_frame ? Cell(track.merge_frame->value()) : Cell(),
          CellOf(track.merged_into_id),
          track.ending == Track::Ending::kActive
              ? "active"
              : (track.ending == Track::Ending::kMerged ? "merged" : "ended"),
          std::ssize(track.points),
          max_area_px};
}

Table LineageTable(const Lineage& lineage) {
  return {{"track_id", "root_track_id", "parent_track_ids", "child_track_ids", "birth_frame", "end_frame",
           "merge_frame", "merged_into_track_id", "terminal_status", "persistence_frames", "max_area_px"},
          [&lineage](const Table::TakeRow& take) {
            for (const Track& track : lineage.tracks) take(LineageRow(track));
          }};
}

void AddLineageTables(const Metrics& metrics, std::vector<MetricTable>& tables) {
  const auto add = [&tables](EventFile file, std::string_view sheet, Table table) {
    tables.push_back({v1::OUTPUT_LINEAGE, file, sheet, std::move(table)});
  };
  add(EventFile::kTrackSpeedTable, "Track Speed",
      ByTrackAndTime(metrics, {"area_px", "speed_um_per_sec"}, [](const TrackPoint& point) {
        return std::tuple(point.area_px, point.speed_um_per_sec);
      }));
  if (metrics.event.calibration.fps)
    add(EventFile::kWeightedSpeedTable, "Weighted Track Speed", WeightedSpeedTable(metrics));
  add(EventFile::kTrackAreaTable, "Track Area",
      ByTrackAndTime(metrics, {"area_mm2"}, [&metrics](const TrackPoint& point) {
        return std::tuple(metrics.Mm2(point.area_in_roi_px));
      }));
  add(EventFile::kTrackRelativeAreaTable, "Track Relative Area",
      ByTrackAndTime(metrics, {"relative_area_pct"}, [&metrics](const TrackPoint& point) {
        return std::tuple(metrics.Percent(point.area_in_roi_px));
      }));
  add(EventFile::kTrackTable, "Object Tracks", TrackTable(*metrics.measured.lineage));
  add(EventFile::kLineageTable, "Object Lineage", LineageTable(*metrics.measured.lineage));
}

}  // namespace

std::vector<MetricTable> MetricTables(const Metrics& metrics, OutputSet outputs) {
  const Calibration& calibration = metrics.event.calibration;
  std::vector<MetricTable> tables;
  if (calibration.fps && calibration.px_per_mm) {
    tables.push_back({v1::OUTPUT_SPEED, EventFile::kSpeedTable, "Propagation Speed",
                      SeriesTable(metrics, "speed_um_per_sec", metrics.speed_um_per_sec)});
  }
  if (calibration.px_per_mm) {
    tables.push_back({v1::OUTPUT_AREA, EventFile::kAreaTable, "Area Recruited",
                      SeriesTable(metrics, "area_mm2", metrics.area_mm2)});
  }
  tables.push_back({v1::OUTPUT_AREA, EventFile::kRelativeAreaTable, "Relative Area Recruited",
                    SeriesTable(metrics, "relative_area_pct", metrics.relative_area_pct)});
  tables.push_back({v1::OUTPUT_INTENSITY, EventFile::kIntensityTable, "Intensity", IntensityTable(metrics)});
  if (metrics.measured.lineage) AddLineageTables(metrics, tables);
  std::erase_if(tables, [outputs](const MetricTable& table) { return !outputs.Has(table.output); });
  return tables;
}

Table TimeCourseTable(const WaveSignal& signal) {
  std::vector<Row> rows;
  rows.reserve(signal.change.size());
  for (size_t i = 0; i < signal.change.size(); ++i)
    rows.push_back({signal.time_sec[i], signal.change[i], signal.places[i]});
  return TableOf({"time_from_arrival_sec", "delta_i_over_baseline_i", "place_count"}, std::move(rows));
}

Table FrameMetricsTable(const Metrics& metrics) {
  return {{"frame_idx", "time_sec", "area_px", "area_mm2", "speed_um_per_sec", "relative_area_pct",
           "mask_area_px", "outline_area_px"},
          [&metrics](const Table::TakeRow& take) {
            const Measurements& measured = metrics.measured;
            for (int i = 0; i < metrics.event.frames.size(); ++i) {
              const auto at = [i](const Series& values) { return values.empty() ? kEmpty : values[i]; };
              const int frame = metrics.event.frames.first.value() + i;
              const double px = at(measured.area_px);
              take({frame, metrics.clock.Seconds(frame), px, metrics.Mm2(px), metrics.speed_um_per_sec[i],
                    metrics.Percent(px), at(measured.mask_area_px), at(measured.outline_area_px)});
            }
          }};
}

}  // namespace swellgrid
