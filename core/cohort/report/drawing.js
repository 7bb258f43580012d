// Elements and axes. Users' text enters the page only as text nodes, through these.
"use strict";

const GRID_COLOUR = "#e4e4e4";

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A drawing, which shrinks where the page is narrower than it.
 * @param {number} width @param {number} height @param {string} label @param {Node[]} children
 */
function chart(width, height, label, ...children) {
  const text = {fill: "#222", "font-family": "Arial, Helvetica, sans-serif", "font-size": 12};
  return svg("svg", {width, height, viewBox: `0 0 ${width} ${height}`, "aria-label": label, ...text}, ...children);
}

/**
 * The fewest runs of at most `most` items, as equal as can be.
 * @template T
 * @param {T[]} items @param {number} most
 */
function evenParts(items, most) {
  const size = Math.ceil(items.length / Math.ceil(items.length / most));
  return Array.from({length: Math.ceil(items.length / size)}, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A measurement to three digits.
 * @param {Cell} value
 */
function shown(value) {
  if (typeof value !== "number") return value ?? "";
  return Number.isInteger(value) || Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

/**
 * The least of 1, 2 or 5 times a power of ten that reaches `length`.
 * @param {number} length
 */
function roundLength(length) {
  const power = 10 ** Math.floor(Math.log10(length));
  return Number((power * ([1, 2, 5].find((multiple) => multiple * power >= length) ?? 10)).toPrecision(1));
}

/**
 * Lines of at most `length` characters that hold all of `text`, broken after a space or a sign if possible.
 * @param {string} text @param {number} length
 */
function wrapped(text, length) {
  const start = `[^]{${length >> 2},${length - 1}}`;
  return text.match(new RegExp(`[^]{1,${length}}$|${start}\\s|${start}[/_+,-]|[^]{${length}}`, "gu")) ?? [];
}

/** Places values between two positions on the page. */
class Axis {
  /** @param {number[]} values @param {number} from @param {number} to */
  constructor(values, from, to) {
    const low = values.reduce((a, b) => Math.min(a, b));
    const high = values.reduce((a, b) => Math.max(a, b));
    const pad = 0.06 * (high - low || Math.abs(high) || 1);
    this.low = low === 0 ? 0 : low - pad;
    this.high = high + pad;
    this.from = from;
    this.to = to;
  }

  /** @param {number} value */
  at(value) {
    return this.from + ((value - this.low) / (this.high - this.low)) * (this.to - this.from);
  }

  /** @param {number} most */
  ticks(most) {
    const step = roundLength((this.high - this.low) / most);
    const first = Math.ceil(this.low / step);
    const values = Array.from({length: most + 1}, (_, i) => Number(((first + i) * step).toPrecision(12)));
    return values.filter((value) => value <= this.high);
  }
}

/**
 * The grid lines, numbers and label of a vertical axis.
 * @param {Axis} axis @param {string} label @param {number} left @param {number} right
 */
function verticalAxis(axis, label, left, right) {
  const group = svg("g");
  for (const tick of axis.ticks(Math.round((axis.from - axis.to) / 26))) {
    const y = axis.at(tick);
    group.append(
      svg("line", {stroke: GRID_COLOUR, x1: left, x2: right, y1: y, y2: y}),
      svg("text", {x: left - 5, y: y + 4, "text-anchor": "end"}, String(tick)),
    );
  }
  wrapped(label, Math.floor((axis.from - axis.to) / 6)).forEach((line, i) => {
    const transform = `translate(${11 + 13 * i} ${(axis.from + axis.to) / 2}) rotate(-90)`;
    group.append(svg("text", {transform, "text-anchor": "middle"}, line));
  });
  return group;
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
 * Curves one above the other, on one clock.
 * @param {Curve[]} curves @param {string} clock @param {{width: number, top: number, panelHeight: number}} size
 */
function curvesChart(curves, clock, {width, top, panelHeight}) {
  const [left, bottom] = [66, top + panelHeight * curves.length];
  const x = new Axis([0, ...curves.flatMap((curve) => curve.x)], left, width - 12);
  const plot = chart(width, bottom + 34, "Curves over time");
  for (const tick of x.ticks(Math.floor(width / 55))) {
    plot.append(
      svg("line", {stroke: GRID_COLOUR, x1: x.at(tick), x2: x.at(tick), y1: top, y2: bottom}),
      svg("text", {x: x.at(tick), y: bottom + 13, "text-anchor": "middle"}, String(tick)),
    );
  }
  curves.forEach((curve, i) => {
    const [values, above] = [curve.y.flatMap((value) => value ?? []), top + i * panelHeight];
    const y = new Axis([...(curve.shows_zero ? [0, curve.reaches ?? 0] : []), ...values], above + panelHeight - 8, above + 8);
    plot.append(verticalAxis(y, curve.label, left, width), curvePath(curve, x, y));
  });
  plot.append(svg("text", {x: (left + width) / 2, y: bottom + 30, "text-anchor": "middle"}, clock));
  return {plot, x, bottom};
}
