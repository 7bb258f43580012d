// One event: its notes and figures, its arrival map, its overlays and its curves.

/** @param {string} jpeg */
function pictureAddress(jpeg) {
  return `data:image/jpeg;base64,${jpeg}`;
}

/** It is drawn, since browsers leave backgrounds out when they print. */
function colourBar() {
  const viridis = ["#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"];
  const stops = viridis.map((colour, i) => svg("stop", {offset: i / (viridis.length - 1), "stop-color": colour}));
  const bar = svg("rect", {width: "100%", height: "100%", fill: "url(#viridis)"});
  return svg("svg", {class: "colour-bar"}, svg("linearGradient", {id: "viridis"}, ...stops), bar);
}

/** @param {ArrivalMap} map @param {string} clock */
function mapFigure(map, clock) {
  const figure = html(
    "figure",
    {},
    html("img", {id: "arrival-map", src: pictureAddress(map.jpeg), alt: "Arrival map"}),
    colourBar(),
    html("div", {class: "ends"}, ...[shown(map.from), clock, shown(map.to)].map((text) => html("span", {}, text))),
  );
  if (map.width_mm) {
    const lengthMm = roundLength(map.width_mm / 8);
    const bar = html("div", {class: "scale-bar"}, `${lengthMm} mm`);
    bar.style.width = `${(100 * lengthMm) / map.width_mm}%`;
    figure.append(bar);
  }
  figure.append(html("figcaption", {}, "Arrival map, with isochrones, direction and origin (red)."));
  return figure;
}

/** @param {EventDetail} detail @param {(time: number) => void} onMove */
function sliderFigure(detail, onMove) {
  const last = detail.frames.length - 1;
  const picture = html("img", {id: "overlay", alt: "The mask over its frame"});
  const slider = html("input", {id: "slider", type: "range", max: last, value: last >> 1, "aria-label": "Frame"});
  const caption = html("figcaption", {id: "slider-caption"});
  const move = () => {
    const {frame, time, jpeg} = detail.frames[slider.valueAsNumber];
    picture.src = pictureAddress(jpeg);
    caption.textContent = `Mask on frame ${frame}. ${detail.clock}: ${shown(time)}`;
    onMove(time);
  };
  slider.addEventListener("input", move);
  move();
  return html("figure", {}, picture, slider, caption);
}

/**
 * The curves above one clock, and a function that moves a cursor along it.
 * @param {EventDetail} detail
 */
function curvesFigure(detail) {
  const {plot, x, bottom} = curvesChart(detail.curves, detail.clock, {width: 390, top: 0, panelHeight: 124});
  const cursor = svg("line", {class: "cursor", y1: 0, y2: bottom, x1: -1, x2: -1});
  plot.append(cursor);
  /** @param {number} time */
  const moveCursor = (time) => filled(cursor, {x1: x.at(time), x2: x.at(time)}, []);
  return {figure: html("figure", {id: "curves"}, plot), moveCursor};
}

/** @param {EventDetail} detail */
function eventPanels(detail) {
  const {figure, moveCursor} = curvesFigure(detail);
  const panels = html("div", {class: "panels"});
  if (detail.map) panels.append(mapFigure(detail.map, detail.clock));
  if (detail.frames.length > 0) panels.append(sliderFigure(detail, moveCursor));
  if (detail.curves.length > 0) panels.append(figure);
  return panels;
}

/** @param {number} row */
function eventNotes(row) {
  const {flags, notices, excluded} = cohort.rows[row];
  const notes = html("ul", {class: "notes"});
  const state = [cellText(row, "state"), cellText(row, "cause")].filter(Boolean).join(": ");
  if (!isCurrent(row)) notes.append(html("li", {class: isFaulty(row) ? "fault" : ""}, state));
  if (excluded) notes.append(html("li", {class: "flag"}, `excluded from the statistics: ${excluded}`));
  for (const detail of Object.values(flags)) notes.append(html("li", {class: "flag"}, detail));
  const reasons = cellText(row, "why_empty").split("; ").filter(Boolean);
  for (const note of [...notices, ...reasons]) notes.append(html("li", {}, note));
  const timeline = timelines.find(({project}) => project === cell(row, "project"))?.element;
  if (timeline) {
    const link = html("button", {class: "link"}, "See this recording's timeline");
    link.addEventListener("click", () => filled(timeline, {open: ""}, []).scrollIntoView());
    notes.append(html("li", {class: "screen-only"}, link));
  }
  return notes;
}

/** @param {number} row */
function showEvent(row) {
  const values = [...figureKeys, "start_frame", "end_frame"]
    .filter((column) => cell(row, column) !== null)
    .map((column) => html("div", {}, html("dt", {}, heading(column)), html("dd", {}, cellText(row, column))));
  const body = byId("event-body");
  body.replaceChildren(html("h2", {}, eventName(row)), eventNotes(row), html("dl", {class: "figures"}, ...values));
  // While the page loads, it may be only partly there.
  const detail = document.readyState !== "loading" && document.getElementById(`detail-${row}`)?.textContent;
  if (detail) body.append(eventPanels(JSON.parse(detail)));
}
