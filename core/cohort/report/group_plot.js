// The plot of one figure by group, and the comparisons under it. Its colours and fonts are attributes, not
// styles, so that it looks the same when it is saved.

// Okabe and Ito's colours, less their yellow. Neighbouring animals never share one.
const ANIMAL_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"];
const PLOT_LEFT = 62;
const PLOT_BOTTOM = 236;
const LINE_HEIGHT = 15;

/** @param {number[]} values */
function mean(values) {
  return values.reduce((a, b) => a + b) / values.length;
}

/**
 * What the plot counts as one: an animal or, where the sheet names none, a recording.
 * @typedef {{name: string, colour: string, rows: number[], mean: number}} Unit
 * @param {number[]} rows @param {string} figure @returns {Unit[]}
 */
function unitsOf(rows, figure) {
  const unitOf = (/** @type {number} */ row) => cohort.rows[row][study.animal_column ? "animal" : "recording"];
  const parts = splitBy(rows.filter((row) => unitOf(row) !== null), unitOf);
  return parts.sort((a, b) => Number(unitOf(a[0])) - Number(unitOf(b[0]))).map((part) => {
    const index = Number(unitOf(part[0]));
    const recordings = splitBy(part, (row) => cohort.rows[row].recording);
    return {
      name: study.animal_column ? study.animals[index] : cellText(part[0], "project"),
      colour: ANIMAL_COLOURS[index % ANIMAL_COLOURS.length],
      rows: part,
      mean: mean(recordings.map((waves) => mean(waves.map((row) => Number(cell(row, figure)))))),
    };
  });
}

/**
 * @typedef {{name: string, rows: number[]}} Group
 * @param {number[]} rows @param {string} column @returns {Group[]}
 */
function groupsOf(rows, column) {
  const level = column === study.group_column ? "group" : column === study.animal_column ? "animal" : null;
  const names = level === "group" ? study.groups : study.animals;
  const valueOf = (/** @type {number} */ row) => (level ? cohort.rows[row][level] : cell(row, column));
  const parts = splitBy(rows, (row) => plain(String(valueOf(row) ?? "")));
  return parts.sort((a, b) => compareCells(valueOf(a[0]), valueOf(b[0]))).map((part) => {
    const value = valueOf(part[0]);
    return {name: value === null ? "(none)" : level ? names[Number(value)] : String(value), rows: part};
  });
}

/** @param {number} row @param {string} figure @param {{x: number, y: Axis, colour: string}} place */
function waveDot(row, figure, {x, y, colour}) {
  const look = {fill: colour, "fill-opacity": isFlagged(row) ? 0 : 0.3, stroke: colour, "stroke-opacity": isFlagged(row) ? 0.8 : 0.3};
  const title = svg("title", {}, `${eventName(row)}, ${cellText(row, figure)}`);
  return opening(svg("circle", {class: "dot", "data-row": row, cx: x, cy: y.at(Number(cell(row, figure))), r: 4, ...look}, title), row);
}

/** @param {Group} group @param {string} figure @param {{centre: number, width: number, y: Axis}} place */
function groupColumn({name, rows}, figure, {centre, width, y}) {
  const units = unitsOf(rows, figure);
  const unnamed = study.animal_column ? rows.filter((row) => cohort.rows[row].animal === null) : [];
  const lanes = [...units, ...(unnamed.length > 0 ? [{rows: unnamed, colour: "#999999"}] : [])];
  const lane = Math.min(48, (0.8 * width) / lanes.length);
  const middleOf = (/** @type {number} */ i) => centre + lane * (i - (lanes.length - 1) / 2);
  const element = svg("g", {class: "group"});
  const level = units.length > 0 ? mean(units.map((unit) => unit.mean)) : null;
  if (level !== null) {
    const [x1, x2] = [middleOf(0) - lane / 2 - 4, middleOf(lanes.length - 1) + lane / 2 + 4];
    element.append(svg("line", {class: "mean", x1, x2, y1: y.at(level), y2: y.at(level), stroke: "#222", "stroke-width": 2}));
  }
  lanes.forEach(({rows, colour}, i) => {
    const spread = Math.min(0.9 * lane, 16 * rows.length);
    rows.forEach((row, j) => element.append(waveDot(row, figure, {x: middleOf(i) + spread * ((j + 0.5) / rows.length - 0.5), y, colour})));
  });
  units.forEach((unit, i) => {
    const d = `M${middleOf(i)} ${y.at(unit.mean) - 7.5}l7.5 7.5l-7.5 7.5l-7.5 -7.5z`;
    const label = `${unit.name}, ${shown(unit.mean)}`;
    element.append(svg("path", {class: "unit", d, fill: unit.colour, stroke: "#222", role: "img", "aria-label": label}));
  });
  const names = wrapped(name, Math.floor(width / 7.8));
  const lines = [...names, `mean ${shown(level) || "–"}`, counted(units.length, study.animal_column ? "animal" : "recording"), counted(rows.length, "wave")];
  lines.forEach((line, i) => {
    const kind = i < names.length ? {class: "name", fill: "#222"} : {class: "about", fill: "#5c5c5c"};
    element.append(svg("text", {x: centre, y: PLOT_BOTTOM + LINE_HEIGHT * (i + 1.3), "text-anchor": "middle", ...kind}, line));
  });
  return {element, lines: lines.length};
}

/**
 * As many groups as fit stand side by side, and the rest go on below, on the same scale.
 * @param {number[]} rows @param {View} view @param {number} room
 */
function plotPanels(rows, view, room) {
  const groups = groupsOf(rows, view.by);
  const panels = evenParts(groups, Math.max(Math.floor((room - PLOT_LEFT) / 92), 1));
  const groupWidth = Math.min(240, (room - PLOT_LEFT) / panels[0].length);
  const y = new Axis([0, ...rows.map((row) => Number(cell(row, view.show)))], PLOT_BOTTOM, 10);
  return panels.map((panel) => {
    const width = Math.floor(PLOT_LEFT + panel.length * groupWidth);
    const columns = panel.map((group, i) => groupColumn(group, view.show, {centre: PLOT_LEFT + (i + 0.5) * groupWidth, width: groupWidth, y}));
    const height = PLOT_BOTTOM + LINE_HEIGHT * (1 + Math.max(...columns.map(({lines}) => lines)));
    const label = heading(view.show);
    return chart(width, height, label, verticalAxis(y, label, PLOT_LEFT, width), ...columns.map(({element}) => element));
  });
}

/** @param {View} view @param {number[]} found @param {number} room */
function showGroupPlot(view, found, room) {
  const valued = found.filter((row) => cell(row, view.show) !== null).sort((a, b) => a - b);
  const rows = valued.filter((row) => cohort.rows[row].recording !== null);
  byId("dot-plot").replaceChildren(...(rows.length > 0 ? plotPanels(rows, view, room) : [html("p", {}, "No event has this value.")]));
  for (const id of ["save-svg", "save-png"]) byId(id).toggleAttribute("disabled", rows.length === 0);
  const filtered = found.length < rowNumbers.length;
  byId("plot-scope").textContent = filtered ? `The plot shows only the ${counted(found.length, "row")}${filterInWords(view)}.` : "";
  const unit = study.animal_column ? "an animal's mean, over its recordings' means" : "a recording's mean";
  byId("plot-key").textContent =
    `A faint dot is a wave, hollow if it is flagged. A diamond of the same colour is ${unit}. The bar is the mean of the diamonds.` +
    (rows.length < valued.length ? ` Not shown: ${counted(valued.length - rows.length, "excluded wave")}.` : "");
  byId("comparisons").replaceChildren(...comparisonNotes(view, filtered));
}

/** @param {View} view @param {boolean} filtered */
function comparisonNotes(view, filtered) {
  if (study.comparisons.length === 0) return [];
  const items = study.comparisons.filter(({figure}) => figure === view.show).map((one) => {
    const difference = one.difference === null ? "" : `: ${shown(one.difference)}`;
    const interval = one.p === null ? "" : ` (95% interval ${shown(one.low)} to ${shown(one.high)}), `;
    const p = one.p === null ? "" : html("strong", {}, `p = ${one.p < 1e-4 ? one.p.toExponential(1) : one.p.toPrecision(2)}`);
    const details = [one.test, one.n_a === null ? "" : `n = ${one.n_b} and ${one.n_a} animals`, one.note].filter(Boolean);
    return html("li", {}, `${study.groups[one.b]} − ${study.groups[one.a]}${difference}${interval}`, p, `; ${details.join("; ")}.`);
  });
  const scope = filtered ? ", in the whole cohort and not only the rows shown" : "";
  return [html("p", {}, `${heading(view.show)} by ${study.group_column}${scope}:`), html("ul", {class: "notes"}, ...items)];
}

/**
 * The plot's panels as one picture, with a note if it leaves rows out.
 * @param {"svg" | "png"} format
 */
async function savePlot(format) {
  const panels = [...byId("dot-plot").querySelectorAll("svg")];
  const width = Math.max(...panels.map((panel) => panel.viewBox.baseVal.width));
  /** @type {Element[]} */
  const parts = [];
  let height = 0;
  for (const panel of panels) {
    parts.push(svg("g", {transform: `translate(0 ${height})`}, ...[...panel.children].map((child) => child.cloneNode(true))));
    height += panel.viewBox.baseVal.height;
  }
  for (const line of wrapped(byId("plot-scope").textContent ?? "", Math.floor(width / 7.8))) {
    parts.push(svg("text", {x: 4, y: (height += LINE_HEIGHT) - 4}, line));
  }
  const whole = chart(width, height, panels[0].getAttribute("aria-label") ?? "", svg("rect", {width, height, fill: "#fff"}), ...parts);
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(whole))}`;
  if (format === "png") {
    const image = html("img", {src: href});
    await image.decode();
    const canvas = html("canvas", {width: 3 * width, height: 3 * height});
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  const {show, by} = viewInAddress();
  html("a", {href, download: `${show} by ${by}.${format}`}).click();
}
