// One event: its arrival map, its overlays and its curves.

/** @param {string} jpeg */
function pictureAddress(jpeg) {
  return `data:image/jpeg;base64,${jpeg}`;
}

/** @param {ArrivalMap} map @param {string} clock */
function mapFigure(map, clock) {
  const figure = html(
    "figure",
    {},
    html("img", {id: "arrival-map", src: pictureAddress(map.jpeg), alt: "Arrival map"}),
    html("div", {class: "colour-bar"}),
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
 * A point that has no neighbour still shows, as a line of no length.
 * @param {Curve} curve @param {Axis} x @param {Axis} y
 */
function curvePath(curve, x, y) {
  const steps = curve.y.map((value, i) => {
    if (value === null) return "";
    const point = `${x.at(curve.x[i]).toFixed(1)} ${y.at(value).toFixed(1)}`;
    return i === 0 || curve.y[i - 1] === null ? `M${point}h0` : `L${point}`;
  });
  return svg("path", {class: "curve", d: steps.join("")});
}

/**
 * The curves above one clock, and a function that moves a cursor along it.
 * @param {EventDetail} detail
 */
function curvesFigure(detail) {
  const [left, width, panelHeight] = [66, 390, 112];
  const bottom = panelHeight * detail.curves.length;
  const x = new Axis([0, ...detail.curves.flatMap((curve) => curve.x)], left, width - 4);
  const plot = svg("svg", {viewBox: `0 0 ${width} ${bottom + 34}`, role: "img", "aria-label": "Curves over time"});
  for (const tick of x.ticks(7)) {
    plot.append(
      svg("line", {class: "grid", x1: x.at(tick), x2: x.at(tick), y1: 0, y2: bottom}),
      svg("text", {x: x.at(tick), y: bottom + 13, "text-anchor": "middle"}, String(tick)),
    );
  }
  detail.curves.forEach((curve, i) => {
    const values = curve.y.flatMap((value) => value ?? []);
    const y = new Axis(curve.shows_zero ? [0, ...values] : values, (i + 1) * panelHeight - 8, i * panelHeight + 8);
    plot.append(verticalAxis(y, curve.label, left, width), curvePath(curve, x, y));
  });
  const cursor = svg("line", {class: "cursor", y1: 0, y2: bottom, x1: -1, x2: -1});
  plot.append(cursor, svg("text", {x: (left + width) / 2, y: bottom + 30, "text-anchor": "middle"}, detail.clock));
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
