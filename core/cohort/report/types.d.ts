// The data in report.html, as cohort.cc and report_part.cc write it.

type Cell = string | number | null;

interface Cohort {
  version: string;
  // Those of cohort.csv, and which of them came from the metadata sheet.
  columns: string[];
  sheet_columns: string[];
  // Those that the page shows, from core/results/figure_table.cc.
  figures: {key: string; heading: string; in_table: boolean; headline: boolean}[];
  rows: CohortRow[];
  notices: string[];
  methods: string;
}

interface CohortRow {
  cells: Cell[];
  // What was seen, by the flag's name.
  flags: Record<string, string>;
  notices: string[];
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
  x: number[];
  y: (number | null)[];
}
