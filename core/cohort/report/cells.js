// The cohort's rows and columns. A row is its index in `cohort.rows`, and a column is its name in cohort.csv.

/** @type {Cohort} */
const cohort = JSON.parse(byId("cohort-data").textContent ?? "");
const study = cohort.study;
const columnIndex = new Map(cohort.columns.map((name, i) => [name, i]));
const rowNumbers = cohort.rows.map((_, row) => row);
const collator = new Intl.Collator("en", {numeric: true, sensitivity: "accent"});

/** The figures that some event has, and always the first. */
const figures = cohort.figures.filter(({key}, i) => i === 0 || rowNumbers.some((row) => cell(row, key) !== null));
const figureKeys = new Set(figures.map(({key}) => key));
const headings = new Map([
  ["project", "Project"],
  ["event_label", "Event"],
  ["state", "State"],
  ["quality_flags", "Flags"],
  ["start_frame", "First frame"],
  ["end_frame", "Last frame"],
]);
for (const {key, heading} of figures) headings.set(key, heading);

/** @param {number} row @param {string} column @returns {Cell} */
function cell(row, column) {
  const value = cohort.rows[row].cells[columnIndex.get(column) ?? -1] ?? null;
  return value === "" ? null : value;
}

/**
 * The sheet's values are shown as they were typed.
 * @param {number} row @param {string} column
 */
function cellText(row, column) {
  const value = cell(row, column);
  if (column === "quality_flags") return String(value ?? "").replace(/_/g, " ");
  return figureKeys.has(column) ? shown(value) : String(value ?? "");
}

/** @param {string} column */
function heading(column) {
  return headings.get(column) ?? column;
}

/** @param {number} row */
function eventName(row) {
  return [cellText(row, "project"), cellText(row, "event_label")].filter(Boolean).join(": ");
}

/** @param {number} row */
function isCurrent(row) {
  return cell(row, "state") === "current";
}

/**
 * Whether it stands for a recording in which there was no wave.
 * @param {number} row
 */
function isEmptyRecording(row) {
  return ["no wave", "no events"].includes(cellText(row, "state"));
}

/** @param {number} row */
function isFaulty(row) {
  return !isCurrent(row) && !isEmptyRecording(row);
}

/** @param {number} row */
function isFlagged(row) {
  return cell(row, "quality_flags") !== null;
}

/** @param {Cell} value */
function numberIn(value) {
  return typeof value === "number" ? value : parseFloat(String(value).replace(",", "."));
}

/**
 * Numbers go by value, also before a unit (`0.25 mM`, `0.5 mM`). Empty cells come last, whichever the direction.
 * @param {Cell} a @param {Cell} b @param {number} direction
 */
function compareCells(a, b, direction = 1) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const [x, y] = [numberIn(a), numberIn(b)];
  return direction * (Number(isNaN(x)) - Number(isNaN(y)) || x - y || collator.compare(String(a), String(b)));
}

/**
 * The rows that share a key, for each key in the order of its first row.
 * @param {number[]} rows @param {(row: number) => unknown} keyOf
 */
function splitBy(rows, keyOf) {
  /** @type {Map<unknown, number[]>} */
  const parts = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!parts.has(key)) parts.set(key, []);
    parts.get(key)?.push(row);
  }
  return [...parts.values()];
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
