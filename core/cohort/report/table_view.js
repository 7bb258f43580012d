// The table of events: which rows it shows, in what order, and its form on paper.

const NAME_COLUMNS = ["project", "event_label"];
const [firstFigure, ...otherFigures] = figures.filter((figure) => figure.in_table).map(({key}) => key);
const textColumns = [...NAME_COLUMNS, ...cohort.sheet_columns, "state", "quality_flags"];
// However many columns the sheet has, the first figure is in sight without scrolling.
const leadingColumns = [...NAME_COLUMNS, study.animal_column ?? [], study.group_column ?? [], firstFigure].flat();
const tableColumns = [...new Set([...leadingColumns, ...textColumns, ...otherFigures])];
const table = /** @type {HTMLTableElement} */ (byId("cohort"));

/** @param {string} text */
function plain(text) {
  return text.normalize().toLowerCase().replace(/[\s_]+/g, " ").trim();
}

/**
 * The rows that have `wanted` in one of the columns. If it is a whole cell or a whole word anywhere, only such
 * rows count, so that `m1` does not find m10, nor `F` every flag.
 * @param {string} wanted @param {string[]} columns
 */
function rowsWith(wanted, columns) {
  /** @param {(text: string) => boolean} test */
  const where = (test) => rowNumbers.filter((row) => columns.some((column) => test(plain(cellText(row, column)))));
  const whole = where((text) => text === wanted || text.split(/[^\p{L}\p{N}.]+|\.(?!\d)/u).includes(wanted));
  return new Set(whole.length > 0 ? whole : where((text) => text.includes(wanted)));
}

/**
 * The rows that have every word of the query. Quotation marks join words, and `sex:F` keeps to one column.
 * @param {string} query
 */
function rowsFound(query) {
  const isCell = rowNumbers.some((row) => textColumns.some((column) => plain(cellText(row, column)) === plain(query)));
  const terms = isCell ? [query] : query.replace(/([:=])\s+/g, "$1").match(/(?:["“][^"”]*["”]?|[^\s,"“])+/g) ?? [];
  let rows = rowNumbers;
  for (const term of terms.map((term) => plain(isCell ? term : term.replace(/["“”]/g, ""))).filter(Boolean)) {
    const [, name = "", value = ""] = term.match(/^(.+?)[:=](.*)$/) ?? [];
    const named = tableColumns.filter((column) => name && plain(heading(column)).startsWith(name));
    const exact = named.filter((column) => plain(heading(column)) === name);
    const found = named.length > 0 ? rowsWith(value, exact.length > 0 ? exact : named) : rowsWith(term, tableColumns);
    rows = rows.filter((row) => found.has(row));
  }
  return rows;
}

/** @param {View} view */
function rowsInView(view) {
  const rows = rowsFound(view.find).filter((row) => !view.troubled || isFaulty(row) || isFlagged(row));
  return rows.sort((a, b) => compareCells(cell(a, view.sort), cell(b, view.sort), view.down ? -1 : 1));
}

/** @param {number} row @param {string[]} columns */
function tableRow(row, columns) {
  const kinds = new Map([["state", isFaulty(row) ? "fault" : ""], ["quality_flags", "flag"]]);
  const cells = columns.map((column) => {
    const [kind, text] = [figureKeys.has(column) ? "number" : kinds.get(column) ?? "", cellText(row, column)];
    return html("td", {class: text.length > 32 ? `${kind} long` : kind}, text);
  });
  return html("tr", {class: cohort.rows[row].excluded ? "excluded" : ""}, ...cells);
}

/** @param {string} column @param {Node | string} content */
function tableHeading(column, content) {
  return html("th", {class: figureKeys.has(column) ? "number" : ""}, content);
}

const tableRows = rowNumbers.map((row) => {
  const element = filled(tableRow(row, tableColumns), {tabindex: 0}, []);
  element.addEventListener("keydown", (key) => key.key === "Enter" && openRow(row));
  return opening(element, row);
});

const tableHeadings = tableColumns.map((column) => {
  const element = tableHeading(column, html("button", {}, heading(column)));
  const isAscending = () => element.getAttribute("aria-sort") === "ascending";
  element.addEventListener("click", () => changeView({sort: column, down: isAscending() ? "1" : ""}));
  return element;
});

/** @param {View} view @param {number[]} rows */
function showTable(view, rows) {
  tableHeadings.forEach((element, i) => {
    if (tableColumns[i] !== view.sort) element.removeAttribute("aria-sort");
    else element.setAttribute("aria-sort", view.down ? "descending" : "ascending");
  });
  table.tBodies[0].replaceChildren();
  for (const row of rows) table.tBodies[0].append(tableRows[row]);
  const all = counted(rowNumbers.length, "row");
  byId("count").textContent = rows.length < rowNumbers.length ? `${rows.length} of ${all}${filterInWords(view)}.` : `${all}.`;
}

/** @param {View} view */
function filterInWords(view) {
  return (view.find.trim() ? ` with “${view.find.trim()}”` : "") + (view.troubled ? ", flagged or not current" : "");
}

/**
 * Paper cannot scroll, so the columns are shared out among tables that each repeat the names.
 * @param {number[]} rows
 */
function printedTables(rows) {
  const others = tableColumns.slice(NAME_COLUMNS.length);
  return evenParts(others, 6).map((part) => {
    const columns = [...NAME_COLUMNS, ...part];
    const head = html("tr", {}, ...columns.map((column) => tableHeading(column, heading(column))));
    const body = html("tbody");
    for (const row of rows) body.append(tableRow(row, columns));
    return html("table", {}, html("thead", {}, head), body);
  });
}
