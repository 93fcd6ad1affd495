// Stacked columns of seconds, one for each thread or rank.
"use strict";

/** @typedef {{number: Figure, seconds: Figure[]}} Stack */

// The style of each layer from the bottom, and what it means.
/** @typedef {[string, string][]} Layers */

const WIDEST_COLUMN = 44;

/**
 * @param {Stack} stack
 * @param {number} layers how many to add up
 */
function heightOf({ seconds }, layers = seconds.length) {
    return seconds
        .slice(0, layers)
        .reduce((/** @type {number} */ sum, part) => sum + (part ?? 0), 0);
}

/**
 * One path for each layer, however many columns there are.
 * @param {Stack[]} stacks
 * @param {Layers} layers
 * @param {(position: number) => number} x of a column's middle
 * @param {(seconds: number) => number} y
 * @param {number} width of a column
 */
function columnPaths(stacks, layers, x, y, width) {
    return layers.map(([style], layer) => {
        const pieces = stacks.map((stack, i) => {
            const [from, to] = [y(heightOf(stack, layer)), y(heightOf(stack, layer + 1))];
            return `M${x(i) - width / 2},${from}V${to}h${width}V${from}z`;
        });
        return svg("path", { class: `layer ${style}`, d: pieces.join("") });
    });
}

/**
 * Small enough for a table's cell.
 * @param {Stack[]} stacks
 * @param {Layers} layers
 * @returns {Child}
 */
function columnStrip(stacks, layers) {
    const most = largest(stacks.map((stack) => heightOf(stack)));
    if (most === 0) {
        return orUnknown(null);
    }
    const box = {
        viewBox: `0 0 ${stacks.length} 1`,
        width: Math.min(190, 24 * stacks.length),
        preserveAspectRatio: "none",
    };
    const width = stacks.length > 48 ? 1 : 0.9;
    return svg(
        "svg",
        { class: "strip", ...box, "aria-hidden": "true" },
        columnPaths(
            stacks,
            layers,
            (i) => i + 0.5,
            (seconds) => 1 - seconds / most,
            width,
        ),
    );
}

/**
 * @param {string} noun what a column stands for
 * @param {Stack[]} stacks
 * @param {Layers} layers
 * @returns {Child}
 */
function columnChart(noun, stacks, layers) {
    const most = largest(stacks.map((stack) => heightOf(stack)));
    if (!canChart() || stacks.length < 2 || most === 0) {
        return null;
    }
    const scale = d3.scaleLinear().domain([-0.5, stacks.length - 0.5]);
    const options = {
        label: `Seconds of each ${noun.toLowerCase()}`,
        x: {
            title: noun,
            scale,
            ticks: scale.ticks(16).filter(Number.isInteger),
            name: (/** @type {number} */ i) => `${stacks[i].number ?? "?"}`,
        },
        y: linearDimension("Seconds", most),
        width: Math.min(1000, 200 + 60 * stacks.length),
        height: 230,
    };
    /** @param {Stack} stack */
    const tip = ({ number, seconds }) =>
        `${noun} ${number ?? "?"}: ${joined(
            layers.map(
                ([, meaning], i) =>
                    `${meaning} ${seconds[i] === null ? "unknown" : `${figure(seconds[i])} s`}`,
            ),
        )}`;
    return chart(options, (x, y) => {
        const step = x(1) - x(0);
        const width = Math.min(WIDEST_COLUMN, step > 4 ? 0.8 * step : step);
        return [
            columnPaths(stacks, layers, x, y, width),
            stacks.map((stack, i) =>
                svg(
                    "rect",
                    {
                        class: "hover",
                        x: x(i - 0.5),
                        width: step,
                        y: y(most),
                        height: y(0) - y(most),
                    },
                    svg("title", {}, tip(stack)),
                ),
            ),
        ];
    });
}
