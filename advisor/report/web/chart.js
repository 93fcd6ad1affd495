// The frame of a chart: axes, grid and legend, from D3's scales.
"use strict";

const CHART_MARGIN = { top: 14, right: 20, bottom: 44, left: 56 };

/**
 * @typedef {object} Dimension
 * @property {string} title
 * @property {Scale} scale
 * @property {number[]} ticks
 * @property {(tick: number) => string} [name]
 */

/** False in the pages of an ovadvise that was built without D3. */
function canChart() {
    return typeof d3 !== "undefined";
}

/**
 * From zero.
 * @param {string} title
 * @param {number} most
 * @returns {Dimension}
 */
function linearDimension(title, most) {
    const scale = d3
        .scaleLinear()
        .domain([0, most || 1])
        .nice(5);
    return { title, scale, ticks: scale.ticks(5) };
}

/**
 * With `room` as a factor to spare.
 * @param {string} title
 * @param {number[]} values
 * @returns {Dimension}
 */
function logDimension(title, values, room = 1.5) {
    const [least, most] = [Math.min(...values) / room, Math.max(...values) * room];
    const scale = d3.scaleLog().domain([least, most]);
    const leading = most / least > 200 ? /^1/ : most / least > 8 ? /^[125]/ : /./;
    const ticks =
        most / least > 3 ? scale.ticks(99) : d3.scaleLinear().domain([least, most]).ticks(4);
    return { title, scale, ticks: ticks.filter((tick) => leading.test(tick.toExponential(0))) };
}

/**
 * Leaves out each that comes too near an earlier one.
 * @param {number[]} ticks
 * @param {Scale} scale
 * @param {number} gap
 */
function uncrowded(ticks, scale, gap) {
    /** @type {number[]} */
    const kept = [];
    for (const tick of ticks) {
        if (kept.every((other) => Math.abs(scale(tick) - scale(other)) >= gap)) {
            kept.push(tick);
        }
    }
    return kept;
}

/** @param {number} value */
function tickText(value) {
    return d3.format("~r")(value);
}

/**
 * Sets the ranges of both scales, and then asks `draw` for the marks.
 * @param {{label: string, x: Dimension, y: Dimension, width?: number, height?: number}} options
 * @param {(x: Scale, y: Scale) => Child} draw
 */
function chart({ label, x, y, width: wanted = 480, height = 320 }, draw) {
    const width = Math.max(280, Math.min(wanted, innerWidth - 56));
    const { top, left } = CHART_MARGIN;
    const [right, bottom] = [width - CHART_MARGIN.right, height - CHART_MARGIN.bottom];
    const across = svg("g", { class: "axis", transform: `translate(0,${bottom})` });
    const up = svg("g", { class: "axis", transform: `translate(${left},0)` });
    x.scale.range([left, right]);
    y.scale.range([bottom, top]);
    const xAxis = d3
        .axisBottom(x.scale)
        .tickSize(top - bottom)
        .tickPadding(8);
    const yAxis = d3
        .axisLeft(y.scale)
        .tickSize(left - right)
        .tickPadding(8);
    xAxis.tickValues(uncrowded(x.ticks, x.scale, 28)).tickFormat(x.name ?? tickText);
    yAxis.tickValues(uncrowded(y.ticks, y.scale, 18)).tickFormat(tickText);
    xAxis(d3.select(across));
    yAxis(d3.select(up));
    return svg(
        "svg",
        {
            class: "chart",
            viewBox: `0 0 ${width} ${height}`,
            width,
            role: "img",
            "aria-label": label,
        },
        across,
        up,
        svg("text", { class: "title", x: (left + right) / 2, y: height - 6 }, x.title),
        svg(
            "text",
            { class: "title", transform: `translate(13,${(top + bottom) / 2}) rotate(-90)` },
            y.title,
        ),
        draw(x.scale, y.scale),
    );
}

/**
 * @param {number[][]} points
 * @param {string} style
 */
function polyline(points, style) {
    return svg("polyline", { class: style, points: points.join(" ") });
}

/**
 * @param {number} cx
 * @param {number} cy
 * @param {string} style
 * @param {string} tip
 */
function dot(cx, cy, style, tip) {
    return svg("circle", { class: `dot ${style}`, cx, cy, r: 4.5 }, svg("title", {}, tip));
}

/** @param {([string, string] | false)[]} entries the style of a swatch, and its meaning */
function legend(entries) {
    return html(
        "ul",
        "legend",
        entries.map(
            (entry) => entry && html("li", "", html("span", `swatch ${entry[0]}`), entry[1]),
        ),
    );
}
