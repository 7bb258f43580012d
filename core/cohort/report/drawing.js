// Elements and axes. Users' text enters the page only as text nodes, through these.
"use strict";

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
      svg("line", {class: "grid", x1: left, x2: right, y1: y, y2: y}),
      svg("text", {x: left - 5, y: y + 4, "text-anchor": "end"}, String(tick)),
    );
  }
  const transform = `translate(12 ${(axis.from + axis.to) / 2}) rotate(-90)`;
  group.append(svg("text", {transform, "text-anchor": "middle"}, label));
  return group;
}
