// The data in report.html, as report_data.cc, wave_search.cc and report_part.cc write it.

type Cell = string | number | null;

interface Cohort {
  version: string;
  // Those of cohort.csv, and which of them came from the metadata sheet.
  columns: string[];
  sheet_columns: string[];
  // Those that the page shows, from core/results/figure_table.cc.
  figures: {key: string; heading: string; in_table: boolean; headline: boolean}[];
  rows: CohortRow[];
  study: Study;
  searches: WaveSearch[];
  notices: string[];
  methods: string;
}

interface CohortRow {
  cells: Cell[];
  // What was seen, by the flag's name.
  flags: Record<string, string>;
  notices: string[];
  // The same for the waves of one recording; null if the row is in no statistic.
  recording: number | null;
  // Indices into the study's lists.
  animal: number | null;
  group: number | null;
  // The sheet's reason, or empty.
  excluded: string;
}

interface Study {
  animal_column: string | null;
  group_column: string | null;
  animals: string[];
  // The control comes first.
  groups: string[];
  comparisons: Comparison[];
}

// A row of comparisons.csv.
interface Comparison {
  figure: string;
  a: number;
  b: number;
  n_a: number | null;
  n_b: number | null;
  difference: number | null;
  low: number | null;
  high: number | null;
  p: number | null;
  test: string;
  note: string;
}

// What the search for waves saw in one recording. Times are on the clock that `clock` names.
interface WaveSearch {
  project: string;
  clock: string;
  x: number[];
  curves: Omit<Curve, "x">[];
  waves: Candidate[];
  doubtful: Candidate[];
}

interface Candidate {
  first_frame: number;
  last_frame: number;
  from: number;
  to: number;
  confidence: number | null;
  // As a share of the light before it.
  change: number | null;
  // Of a wave. It is `accepted` if it is one only because the user said so.
  event_id: string;
  label: string;
  accepted: boolean;
  // Of a doubtful one.
  reason: string;
}

// Of one current event. Times are on the clock that `clock` names, and pictures are JPEG in base 64.
interface EventDetail {
  clock: string;
  map: ArrivalMap | null;
  curves: Curve[];
  frames: {frame: number; time: number; jpeg: string}[];
}

interface ArrivalMap {
  jpeg: string;
  from: number;
  to: number;
  width_mm: number | null;
}

interface Curve {
  label: string;
  shows_zero: boolean;
  // A value that its axis includes too, so that mere noise lies flat.
  reaches?: number;
  x: number[];
  y: (number | null)[];
}

// All that the reader has chosen. It is kept in the page's address.
interface View {
  // The columns that the plot shows and is grouped by.
  show: string;
  by: string;
  find: string;
  // "1" for only the rows that are flagged or not current.
  troubled: string;
  // A column, and "1" to sort it downwards.
  sort: string;
  down: string;
  // The open row, by its project and its event's id.
  project: string;
  event: string;
}
