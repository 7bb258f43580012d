// Every output, declared once. docs/architecture.md says how to add one and when to raise an edition.

#include "core/outputs/output_table.h"

#include "core/outputs/export_contents.h"

namespace swellgrid {

// The writers that serve one output each. They are in event/, figures/, nwb/ and top/.
EventWriterFunction WriteContourMap;
EventWriterFunction WriteNwbPart;
EventWriterFunction WriteWaveFigures;
EventWriterFunction WriteWaveMovie;
TopWriterFunction WriteNwb;
TopWriterFunction WriteProjectWithResults;
TopWriterFunction WriteTraceTable;

namespace {

using enum SharedWriter;

constexpr Sources kPictures = kFromFrames | kFromMarks;
constexpr Sources kMeasurements = kPictures | kFromPolicies;
constexpr Sources kWaveFigures = kMeasurements | kFromTrace | kFromSurroundings | kFromPlaces;

// The metrics' summary always has these two.
constexpr OutputSet kSpeedAndArea = {v1::OUTPUT_SPEED, v1::OUTPUT_AREA};
constexpr OutputSet kAllCurves = kSpeedAndArea | OutputSet{v1::OUTPUT_INTENSITY};
constexpr OutputSet kCurvesAndArrival = kAllCurves | OutputSet{v1::OUTPUT_ARRIVAL};

constexpr OutputRow kOutputRows[] = {
    {.output = v1::OUTPUT_SUMMARY,
     .word = "summary",
     .made_from = kMeasurements,
     .edition = {2, 1},
     .bytes = SmallFilesBytes,
     .event = kEventTables,
     .top = kManifests},
    {.output = v1::OUTPUT_BASELINE,
     .word = "baseline",
     .made_from = kFromFrames,
     .edition = {1, 1},
     .bytes = BaselineBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_FRAMES,
     .word = "frames",
     .made_from = kFromFrames,
     .edition = {1, 1},
     .bytes = FramesBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_ANALYSIS,
     .word = "analysis",
     .made_from = kPictures,
     .edition = {1, 1},
     .bytes = AnalysisBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_ANALYSIS_OVERLAYS,
     .word = "analysis-overlays",
     .made_from = kPictures,
     .edition = {1, 1},
     .bytes = OverlaysBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_MASKS,
     .word = "masks",
     .made_from = kPictures,
     .edition = {1, 1},
     .bytes = MasksBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_CROPPED_MASKS,
     .word = "cropped-masks",
     .made_from = kPictures,
     .edition = {1, 1},
     .bytes = MasksBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_OVERLAYS,
     .word = "overlays",
     .made_from = kPictures,
     .edition = {1, 1},
     .bytes = OverlaysBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_CONTOUR_MAP,
     .word = "contour-map",
     .made_from = kPictures,
     .edition = {2, 2},
     .bytes = MapBytes,
     .event = WriteContourMap},
    {.output = v1::OUTPUT_SPEED,
     .word = "speed",
     .made_from = kMeasurements,
     .edition = {2, 1},
     .measures = kSpeedAndArea,
     .bytes = SmallFilesBytes,
     .event = kEventTables},
    {.output = v1::OUTPUT_AREA,
     .word = "area",
     .made_from = kMeasurements,
     .edition = {2, 1},
     .measures = kSpeedAndArea,
     .bytes = SmallFilesBytes,
     .event = kEventTables},
    {.output = v1::OUTPUT_INTENSITY,
     .word = "intensity",
     .made_from = kMeasurements,
     .edition = {2, 1},
     .measures = kAllCurves,
     .bytes = SmallFilesBytes,
     .event = kEventTables},
    {.output = v1::OUTPUT_LINEAGE,
     .word = "lineage",
     .made_from = kMeasurements,
     .edition = {2, 1},
     .measures = kSpeedAndArea,
     .bytes = SmallFilesBytes,
     .event = kEventTables},
    {.output = v1::OUTPUT_LINEAGE_IMAGES,
     .word = "lineage-images",
     .made_from = kMeasurements,
     .edition = {1, 1},
     .in_default = false,
     .measures = {v1::OUTPUT_LINEAGE},
     .bytes = OverlaysBytes,
     .event = kFrameImages},
    {.output = v1::OUTPUT_WORKBOOK,
     .word = "workbook",
     .made_from = kMeasurements,
     .edition = {1, 1},
     .measures = kSpeedAndArea,
     .bytes = SmallFilesBytes,
     .event = kEventTables},
    {.output = v1::OUTPUT_TRACE,
     .word = "trace",
     .made_from = kFromTrace,
     .edition = {2, 2},
     .bytes = SmallFilesBytes,
     .top = TopFile{TraceTableName, WriteTraceTable}},
    {.output = v1::OUTPUT_PROJECT,
     .word = "project",
     .made_from = kMeasurements,
     .edition = {2, 1},
     .measures = kAllCurves,
     .bytes = MasksBytes,
     .event = kEventTables,
     .top = TopFile{WrittenProjectName, WriteProjectWithResults}},
    {.output = v1::OUTPUT_ARRIVAL,
     .word = "arrival",
     .made_from = kWaveFigures,
     .edition = {2, 0},
     .measures = kCurvesAndArrival,
     .bytes = MapBytes,
     .event = kEventTables},
    {.output = v1::OUTPUT_REPORT,
     .word = "report",
     .made_from = kWaveFigures,
     .edition = {2, 0},
     .measures = kCurvesAndArrival,
     .bytes = SmallFilesBytes,
     .event = kEventTables,
     .top = kCohortFiles},
    {.output = v1::OUTPUT_NWB,
     .word = "nwb",
     .made_from = kWaveFigures,
     .edition = {1, 0},
     .in_default = false,
     .measures = kCurvesAndArrival,
     .bytes = MapBytes,
     .event = WriteNwbPart,
     .top = TopFile{NwbFileName, WriteNwb}},
    {.output = v1::OUTPUT_FIGURES,
     .word = "figures",
     .made_from = kWaveFigures | kFromMapSeconds | kFromMapPercent,
     .edition = {1, 0},
     .in_default = false,
     .measures = kCurvesAndArrival,
     .bytes = FiguresBytes,
     .event = WriteWaveFigures},
    {.output = v1::OUTPUT_MOVIE,
     .word = "movie",
     .made_from = kMeasurements | kFromSurroundings | kFromMapPercent,
     .edition = {1, 0},
     .in_default = false,
     .measures = kCurvesAndArrival,
     .bytes = MovieBytes,
     .event = WriteWaveMovie},
};

constexpr bool EveryOutputHasAWholeRow() {
  int number = 0;
  for (const OutputRow& row : kOutputRows) {
    const bool has_writer = row.event.index() != 0 || row.top.index() != 0;
    if (row.output != number++ || row.word.empty() || row.made_from == 0 || !has_writer) return false;
  }
  return number == v1::Output_ARRAYSIZE;
}
static_assert(EveryOutputHasAWholeRow(), "each value of v1::Output needs a row, in the same order");

}  // namespace

std::span<const OutputRow> OutputTable() { return kOutputRows; }

const OutputRow& RowOf(v1::Output output) { return kOutputRows[output]; }

}  // namespace swellgrid
