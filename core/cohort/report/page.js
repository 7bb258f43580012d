// Starts the page, and keeps it true to its address. All that the reader chooses goes into the address first,
// and the page is drawn from there, so that a reload, Back and Forward need nothing more.

// The width of A4 and Letter within their margins, in CSS pixels.
const PAPER_WIDTH = 680;

const measureChoice = /** @type {HTMLSelectElement} */ (byId("measure"));
const groupingChoice = /** @type {HTMLSelectElement} */ (byId("grouping"));
const filter = /** @type {HTMLInputElement} */ (byId("filter"));
const onlyTroubled = /** @type {HTMLInputElement} */ (byId("only-troubled"));
const plotted = figures.filter((figure) => figure.headline).map(({key}) => key);
const groupings = [...cohort.sheet_columns, ...NAME_COLUMNS];
/** @type {View} */
const firstView = {show: firstFigure, by: study.group_column ?? groupings[0], find: "", troubled: "", sort: "", down: "", project: "", event: ""};
const viewKeys = /** @type {(keyof View)[]} */ (Object.keys(firstView));

let printing = false;
/** What each part of the page was last drawn from. @type {Map<string, string>} */
const drawnFrom = new Map();

function viewInAddress() {
  const [view, given] = [{...firstView}, new URLSearchParams(location.hash.slice(1))];
  for (const key of viewKeys) view[key] = given.get(key) ?? view[key];
  if (!plotted.includes(view.show)) view.show = firstView.show;
  if (!groupings.includes(view.by)) view.by = firstView.by;
  return view;
}

/**
 * @param {Partial<View>} change
 * @param {boolean} isStep Whether Back should undo it. Each letter typed into Find is no step.
 */
function changeView(change, isStep = true) {
  const view = {...viewInAddress(), ...change};
  const changed = viewKeys.filter((key) => view[key] !== firstView[key]);
  // An empty fragment would scroll to the top.
  const address = `#${new URLSearchParams(changed.map((key) => [key, view[key]])).toString() || "all"}`;
  if (isStep) location.assign(address);
  else location.replace(address);
  render();
}

/** @param {View} view */
function openRowOf(view) {
  const named = rowNumbers.filter((row) => cell(row, "project") === view.project && cellText(row, "event_id") === view.event);
  // A project that is gone may share its name with one that is there.
  return named.find(isCurrent) ?? named[0] ?? rowNumbers.find(isCurrent) ?? rowNumbers[0];
}

/** @param {number} row */
function openRow(row) {
  changeView({project: cellText(row, "project"), event: cellText(row, "event_id")});
  byId("event").scrollIntoView();
}

/**
 * Makes a click on `element` open a row.
 * @template {Element} T
 * @param {T} element @param {number} row
 */
function opening(element, row) {
  element.addEventListener("click", () => openRow(row));
  return element;
}

function roomOnPage() {
  return printing ? PAPER_WIDTH : Math.max(byId("dot-plot").clientWidth, 240);
}

/** @param {string} part @param {unknown[]} inputs @param {() => void} draw */
function drawIfChanged(part, inputs, draw) {
  if (drawnFrom.get(part) === JSON.stringify(inputs)) return;
  drawnFrom.set(part, JSON.stringify(inputs));
  draw();
}

/** @param {string} id @param {number | undefined} row */
function pointButtonAt(id, row) {
  byId(id).toggleAttribute("disabled", row === undefined);
  byId(id).onclick = () => row !== undefined && openRow(row);
}

function render() {
  const view = viewInAddress();
  const [rows, open, room] = [rowsInView(view), openRowOf(view), roomOnPage()];
  measureChoice.value = view.show;
  groupingChoice.value = view.by;
  if (filter.value !== view.find) filter.value = view.find;
  onlyTroubled.checked = Boolean(view.troubled);
  drawIfChanged("table", [view.find, view.troubled, view.sort, view.down], () => showTable(view, rows));
  drawIfChanged("plot", [view.find, view.troubled, view.show, view.by, room], () => showGroupPlot(view, rows, room));
  byId("printed-tables").replaceChildren(...(printing ? printedTables(rows) : []));
  for (const {draw} of timelines) draw(room);
  if (open === undefined) return;
  drawIfChanged("event", [open, document.readyState === "loading"], () => showEvent(open));
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  for (const element of [tableRows[open], document.querySelector(`[data-row="${open}"]`)]) element?.classList.add("chosen");
  pointButtonAt("previous", rows[rows.indexOf(open) - 1]);
  pointButtonAt("next", rows[rows.indexOf(open) + 1]);
}

/** @param {boolean} now */
function setPrinting(now) {
  printing = now;
  if (now) for (const {element} of timelines) element.open = true;
  render();
}

function overview() {
  const present = rowNumbers.filter((row) => cell(row, "state") !== "gone");
  const events = present.filter((row) => cell(row, "event_id") !== null);
  const projectsIn = (/** @type {number[]} */ rows) => splitBy(rows, (row) => cell(row, "project")).length;
  const [current, empty] = [events.filter(isCurrent), present.filter(isEmptyRecording)];
  const excluded = current.filter((row) => cohort.rows[row].excluded).length;
  const unused = present.length - events.length - empty.length;
  const gone = rowNumbers.length - present.length;
  const sentences = [
    `${counted(events.length, "event")} in ${counted(projectsIn([...events, ...empty]), "recording")}` +
      (study.animals.length > 0 ? ` of ${counted(study.animals.length, "animal")}` : "") +
      `: ${current.length} measured, of which ${current.filter(isFlagged).length} flagged` +
      (excluded > 0 ? ` and ${excluded} excluded` : "") +
      (current.length < events.length ? `; ${events.length - current.length} failed, stale or not run.` : "."),
    empty.length > 0 && `${counted(empty.length, "recording")} had no wave.`,
    unused > 0 && `${counted(unused, "more recording")} could not be used.`,
    gone > 0 && `Not counted: ${counted(gone, "row")} whose project is gone.`,
    `Made by swellgrid ${cohort.version}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** The first click of a double click scrolls to the event, so the second would land on something else. */
function ignoreSecondClicksElsewhere() {
  /** @type {EventTarget | null} */
  let first = null;
  const onClick = (/** @type {MouseEvent} */ click) => {
    if (click.detail <= 1) first = click.target;
    if (click.target === first) return;
    click.stopPropagation();
    click.preventDefault();
    getSelection()?.removeAllRanges();
  };
  addEventListener("click", onClick, {capture: true});
}

function start() {
  byId("overview").textContent = overview();
  for (const notice of cohort.notices) byId("notices").append(html("li", {class: "flag"}, notice));
  byId("methods").textContent = cohort.methods;
  for (const column of plotted) measureChoice.add(new Option(heading(column), column));
  for (const column of groupings) groupingChoice.add(new Option(heading(column), column));
  table.tHead?.append(html("tr", {}, ...tableHeadings));
  byId("event").hidden = rowNumbers.length === 0;
  byId("recordings").hidden = timelines.length === 0;
  for (const {element} of timelines) byId("recordings").append(element);

  measureChoice.addEventListener("change", () => changeView({show: measureChoice.value}));
  groupingChoice.addEventListener("change", () => changeView({by: groupingChoice.value}));
  filter.addEventListener("input", () => changeView({find: filter.value}, !filter.value || !viewInAddress().find));
  onlyTroubled.addEventListener("change", () => changeView({troubled: onlyTroubled.checked ? "1" : ""}));
  byId("save-svg").addEventListener("click", () => savePlot("svg"));
  byId("save-png").addEventListener("click", () => savePlot("png"));
  byId("back").addEventListener("click", () => {
    byId("events").scrollIntoView();
    tableRows[openRowOf(viewInAddress())].focus();
  });
  ignoreSecondClicksElsewhere();
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  matchMedia("print").addEventListener("change", ({matches}) => setPrinting(matches));
  // The events' details stand after this script, so the open event is whole only once they are read.
  for (const type of ["hashchange", "resize", "DOMContentLoaded", "pageshow"]) addEventListener(type, render);
  render();
}

start();
