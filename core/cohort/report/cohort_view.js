// The whole cohort: its dot plot, its table, and the choice of an event. This file starts the page.

/** @type {Cohort} */
const cohort = JSON.parse(byId("cohort-data").textContent ?? "");
const columnIndex = new Map(cohort.columns.map((name, i) => [name, i]));

/** The figures that the page shows, by column. The first is the headline. */
const MEASURES = new Map(cohort.figures.filter((figure) => figure.in_table).map(({key, heading}) => [key, heading]));
/** And these only with the event. */
const DETAILS = new Map(cohort.figures.filter((figure) => !figure.in_table).map(({key, heading}) => [key, heading]));
DETAILS.set("start_frame", "First frame").set("end_frame", "Last frame");
const NAMES = new Map([
  ["project", "Project"],
  ["event_label", "Event"],
  ["state", "State"],
  ["quality_flags", "Flags"],
]);

const rowNumbers = cohort.rows.map((_, row) => row);
const [headline, ...others] = MEASURES.keys();
const measured = others.filter((column) => rowNumbers.some((row) => cell(row, column) !== null));
const tableColumns = ["project", "event_label", ...cohort.sheet_columns, "state", headline, "quality_flags", ...measured];
const collator = new Intl.Collator("en", {numeric: true, sensitivity: "accent"});
const measureChoice = /** @type {HTMLSelectElement} */ (byId("measure"));
const groupingChoice = /** @type {HTMLSelectElement} */ (byId("grouping"));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const onlyTroubled = /** @type {HTMLInputElement} */ (byId("only-troubled"));
const table = /** @type {HTMLTableElement} */ (byId("cohort"));
const tableRows = rowNumbers.map(tableRow);
let chosen = -1;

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
  return MEASURES.has(column) || DETAILS.has(column) ? shown(value) : String(value ?? "");
}

/** @param {string} column */
function heading(column) {
  return NAMES.get(column) ?? MEASURES.get(column) ?? DETAILS.get(column) ?? column;
}

/** @param {number} row */
function eventName(row) {
  return [cellText(row, "project"), cellText(row, "event_label")].filter(Boolean).join(": ");
}

/** @param {number} row */
function isCurrent(row) {
  return cell(row, "state") === "current";
}

/** @param {number} row */
function isFlagged(row) {
  return cell(row, "quality_flags") !== null;
}

/**
 * Empty cells come last, whichever the direction.
 * @param {Cell} a @param {Cell} b @param {number} direction
 */
function compareCells(a, b, direction = 1) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
}

/** @param {number} row */
function tableRow(row) {
  /** @type {Record<string, string>} */
  const classes = {state: isCurrent(row) ? "" : "fault", quality_flags: "flag"};
  const cells = tableColumns.map((column) => {
    const kind = MEASURES.has(column) ? "number" : NAMES.has(column) ? classes[column] ?? "" : "";
    return html("td", {class: kind, title: cellText(row, column)}, cellText(row, column));
  });
  const element = html("tr", {tabindex: 0}, ...cells);
  element.addEventListener("click", () => choose(row, true));
  element.addEventListener("keydown", (key) => key.key === "Enter" && choose(row, true));
  return element;
}

/** @param {string} column */
function tableHeading(column) {
  const element = html("th", {class: MEASURES.has(column) ? "number" : ""}, html("button", {}, heading(column)));
  element.addEventListener("click", () => {
    const direction = element.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
    element.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const order = [...rowNumbers].sort((a, b) => compareCells(cell(a, column), cell(b, column), direction));
    for (const row of order) table.tBodies[0].append(tableRows[row]);
  });
  return element;
}

function applyFilter() {
  const wanted = filter.value.trim().toLowerCase();
  for (const row of rowNumbers) {
    const found = tableColumns.some((column) => cellText(row, column).toLowerCase().includes(wanted));
    tableRows[row].hidden = !found || (onlyTroubled.checked && isCurrent(row) && !isFlagged(row));
  }
}

/**
 * The rows that have a value of `measure`, by their value of `grouping` in any letter case.
 * @param {string} measure @param {string} grouping
 */
function groupsOf(measure, grouping) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const row of rowNumbers.filter((row) => cell(row, measure) !== null)) {
    const key = cellText(row, grouping).toLowerCase();
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(row);
  }
  return [...groups.values()].sort((a, b) => compareCells(cell(a[0], grouping), cell(b[0], grouping)));
}

/** @param {number[]} rows @param {number} centre @param {number} width @param {Axis} y */
function groupOfDots(rows, centre, width, y) {
  const [measure, name] = [measureChoice.value, cellText(rows[0], groupingChoice.value) || "(none)"];
  const values = rows.map((row) => Number(cell(row, measure))).sort((a, b) => a - b);
  const median = (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
  const fits = Math.floor(width / 7);
  const label = name.length > fits ? `${name.slice(0, (fits >> 1) - 1)}…${name.slice(-(fits >> 1))}` : name;
  const reach = Math.min(0.35 * width, 6 * rows.length);
  const group = svg(
    "g",
    {class: "group"},
    svg("text", {x: centre, y: y.from + 18, "text-anchor": "middle"}, label, svg("title", {}, name)),
    svg("text", {x: centre, y: y.from + 34, "text-anchor": "middle"}, `${shown(median)} (n = ${rows.length})`),
  );
  rows.forEach((row, i) => {
    const cx = centre + reach * ((2 * i + 1) / rows.length - 1);
    const kind = `dot${isFlagged(row) ? " flagged" : ""}${row === chosen ? " chosen" : ""}`;
    const title = svg("title", {}, `${eventName(row)}, ${cellText(row, measure)}`);
    const dot = svg("circle", {class: kind, cx, cy: y.at(Number(cell(row, measure))), r: 4.5}, title);
    dot.addEventListener("click", () => choose(row, true));
    group.append(dot);
  });
  const level = y.at(median);
  group.append(svg("line", {class: "median", x1: centre - reach - 8, x2: centre + reach + 8, y1: level, y2: level}));
  return group;
}

function drawDotPlot() {
  const groups = groupsOf(measureChoice.value, groupingChoice.value);
  if (groups.length === 0) return byId("dot-plot").replaceChildren(html("p", {}, "No event has this value."));
  const [left, height] = [66, 270];
  const groupWidth = Math.max(104, Math.min(240, 1100 / groups.length));
  const width = left + groups.length * groupWidth;
  const y = new Axis([0, ...groups.flat().map((row) => Number(cell(row, measureChoice.value)))], height - 44, 8);
  const label = heading(measureChoice.value);
  const plot = svg("svg", {width, height, role: "img", "aria-label": label}, verticalAxis(y, label, left, width));
  groups.forEach((rows, i) => plot.append(groupOfDots(rows, left + (i + 0.5) * groupWidth, groupWidth, y)));
  byId("dot-plot").replaceChildren(plot);
}

/** @param {number} row */
function eventNotes(row) {
  const {flags, notices} = cohort.rows[row];
  const notes = html("ul", {class: "notes"});
  const state = [cellText(row, "state"), cellText(row, "cause")].filter(Boolean).join(": ");
  if (!isCurrent(row)) notes.append(html("li", {class: "fault"}, state));
  for (const detail of Object.values(flags)) notes.append(html("li", {class: "flag"}, detail));
  const reasons = cellText(row, "why_empty").split("; ").filter(Boolean);
  for (const note of [...notices, ...reasons]) notes.append(html("li", {}, note));
  return notes;
}

/** @param {number} row @param {boolean} scroll */
function choose(row, scroll) {
  tableRows[chosen]?.classList.remove("chosen");
  tableRows[row].classList.add("chosen");
  chosen = row;
  const figures = [...MEASURES.keys(), ...DETAILS.keys()]
    .filter((column) => cell(row, column) !== null)
    .map((column) => html("div", {}, html("dt", {}, heading(column)), html("dd", {}, cellText(row, column))));
  const view = byId("event");
  view.replaceChildren(html("h2", {}, eventName(row)), eventNotes(row), html("dl", {class: "figures"}, ...figures));
  const detail = document.getElementById(`detail-${row}`)?.textContent;
  if (detail) view.append(eventPanels(JSON.parse(detail)));
  drawDotPlot();
  if (scroll) view.scrollIntoView({block: "nearest"});
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function start() {
  const projects = new Set(rowNumbers.map((row) => cell(row, "project"))).size;
  const events = rowNumbers.filter((row) => cell(row, "event_id") !== null).length;
  const current = rowNumbers.filter(isCurrent).length;
  const unread = rowNumbers.length - events;
  byId("overview").textContent =
    `${counted(events, "event")} in ${counted(projects - unread, "project")}: ${current} measured, of which ` +
    `${rowNumbers.filter(isFlagged).length} flagged; ${events - current} failed, stale or not run. ` +
    (unread > 0 ? `${counted(unread, "more project")} could not be used. ` : "") +
    `Made by swellgrid ${cohort.version}.`;
  for (const notice of cohort.notices) byId("notices").append(html("li", {class: "flag"}, notice));
  byId("methods").textContent = cohort.methods;

  for (const {key, heading} of cohort.figures.filter((figure) => figure.headline)) {
    if (key === headline || measured.includes(key)) measureChoice.add(new Option(heading, key));
  }
  for (const column of [...cohort.sheet_columns, "project", "event_label"]) {
    groupingChoice.add(new Option(heading(column), column));
  }
  const likely = cohort.sheet_columns.find((name) => /group|condition|treatment|genotype/i.test(name));
  if (likely) groupingChoice.value = likely;
  for (const choice of [measureChoice, groupingChoice]) choice.addEventListener("change", drawDotPlot);
  for (const input of [filter, onlyTroubled]) input.addEventListener("input", applyFilter);
  table.tHead?.append(html("tr", {}, ...tableColumns.map(tableHeading)));
  for (const row of tableRows) table.tBodies[0].append(row);
  drawDotPlot();
  // The events' details stand after this script.
  addEventListener("DOMContentLoaded", () => {
    if (rowNumbers.length > 0) choose(chosen >= 0 ? chosen : rowNumbers.find(isCurrent) ?? 0, false);
  });
}

start();
