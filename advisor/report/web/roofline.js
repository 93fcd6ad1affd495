// Loops, or a bench's kernels, under the machine's measured roofs.
"use strict";

/**
 * @typedef {object} RoofPoint
 * @property {string} name
 * @property {Figure} threads
 * @property {number} intensity
 * @property {number} gflops
 * @property {Figure} limit
 */

/**
 * @param {Study} study
 * @returns {RoofPoint[]}
 */
function loopPoints(study) {
    return study.source_loops.flatMap((loop) => {
        const {
            threads = null,
            intensity,
            gflops,
            limit_gflops: limit = null,
        } = loop.roofline ?? {};
        const name = placeOf(study, { file: loop.file, line: loop.line }) ?? "a loop";
        return intensity && gflops ? [{ name, threads, intensity, gflops, limit }] : [];
    });
}

/**
 * The fastest cell of each kernel whose results held.
 * @param {Study} study
 * @param {number} threads
 * @returns {RoofPoint[]}
 */
function kernelPoints(study, threads) {
    /** @type {Map<string, RoofPoint>} */
    const best = new Map();
    for (const trial of allTrials(study)) {
        const { name, gflops, gbytes } = trial.kernel ?? {};
        const counts =
            trial.variant.threads === threads &&
            !hasFailed(trial) &&
            !study.roofs.some(({ kernel }) => kernel === name);
        if (counts && name && gflops && gbytes && gflops > (best.get(name)?.gflops ?? 0)) {
            best.set(name, { name, threads, intensity: gflops / gbytes, gflops, limit: null });
        }
    }
    return [...best.values()];
}

/**
 * @param {Roof[]} roofs
 * @param {string} kind
 */
function roofsOfKind(roofs, kind) {
    return roofs.flatMap(({ kernel, kind: own, value }) =>
        own === kind && value && value > 0 ? [{ kernel, value }] : [],
    );
}

/**
 * @param {{kernel: string, value: number}[]} roofs
 * @param {string} style
 * @param {string} unit
 * @returns {[string, string][]}
 */
function roofLegend(roofs, style, unit) {
    return roofs.map(({ kernel, value }, i) => [
        `rule ${style}-${i}`,
        `${kernel} ${figure(value)} ${unit}`,
    ]);
}

/**
 * Names are written where they hide no earlier one.
 * @param {RoofPoint[]} points
 * @param {Scale} x
 * @param {Scale} y
 */
function pointMarks(points, x, y) {
    /** @type {number[][]} */
    const taken = [];
    const middle = x(Math.sqrt(x.domain()[0] * x.domain()[1]));
    return points.map(({ name, threads, intensity, gflops, limit }) => {
        const [cx, cy] = [x(intensity), y(gflops)];
        const side = cx > middle ? -1 : 1;
        const [from, to] = [cx, cx + side * (10 + 6.5 * name.length)].sort((a, b) => a - b);
        const isFree = !taken.some(
            ([left, right, level]) => from < right && to > left && Math.abs(level - cy) < 12,
        );
        taken.push(isFree ? [from, to, cy] : [cx - 5, cx + 5, cy]);
        const tip = joined([
            `${name}: ${figure(gflops)} GFLOP/s at ${figure(intensity)} flop/byte`,
            counted(threads, "thread"),
        ]);
        return svg(
            "g",
            { class: "series-1" },
            limit
                ? polyline(
                      [
                          [cx, cy],
                          [cx, y(limit)],
                      ],
                      "curve dotted",
                  )
                : null,
            dot(cx, cy, "", tip ?? ""),
            isFree &&
                svg(
                    "text",
                    {
                        class: "label",
                        x: cx + side * 9,
                        y: cy + 4,
                        "text-anchor": side > 0 ? "start" : "end",
                    },
                    name,
                ),
        );
    });
}

/**
 * @param {Roof[]} roofs of one thread count
 * @param {RoofPoint[]} points
 */
function rooflineChart(roofs, points) {
    const [slopes, peaks] = [roofsOfKind(roofs, "bandwidth"), roofsOfKind(roofs, "flops")];
    const [widest, highest] = [slopes, peaks].map((some) =>
        largest(some.map(({ value }) => value)),
    );
    const ridges = slopes.map(({ value }) => highest / value);
    const across = logDimension(
        "Operations per byte",
        [Math.min(...ridges) / 12, 5 * largest(ridges), ...points.map((p) => p.intensity)],
        2,
    );
    const [least, most] = across.scale.domain();
    const rates = points.flatMap(({ gflops, limit }) => [gflops, limit || gflops]);
    const up = logDimension("GFLOP/s", [
        ...slopes.map(({ value }) => least * value),
        1.3 * highest,
        ...rates,
    ]);
    return [
        chart({ label: "Roofline", x: across, y: up, width: 820, height: 420 }, (x, y) => [
            slopes.map(({ value }, i) =>
                polyline(
                    [
                        [x(least), y(least * value)],
                        [x(highest / value), y(highest)],
                    ],
                    `curve roof-${i}`,
                ),
            ),
            peaks.map(({ value }, i) =>
                polyline(
                    [
                        [x(Math.max(least, value / widest)), y(value)],
                        [x(most), y(value)],
                    ],
                    `curve peak-${i}`,
                ),
            ),
            pointMarks(points, x, y),
        ]),
        legend([
            ...roofLegend(slopes, "roof", "GB/s"),
            ...roofLegend(peaks, "peak", "GFLOP/s"),
            points.some(({ limit }) => limit) && [
                "dotted series-1",
                "from a loop's measured rate to its limit",
            ],
        ]),
    ];
}

/**
 * @param {Study} study
 * @returns {Child}
 */
function rooflineView(study) {
    /** @param {Figure} count */
    const roofsOn = (count) => study.roofs.filter(({ threads }) => threads === count);
    const counts = [...new Set(study.roofs.flatMap(({ threads }) => threads ?? []))]
        .filter((count) =>
            ["bandwidth", "flops"].every((kind) => roofsOfKind(roofsOn(count), kind).length > 0),
        )
        .sort((a, b) => a - b);
    const loops = loopPoints(study);
    if (!canChart() || counts.length === 0 || (loops.length === 0 && study.command !== "bench")) {
        return null;
    }
    const used = largest(loops.map(({ threads }) => threads));
    const enough = counts.findIndex((count) => used > 0 && count >= used);
    return chooser(
        "Roofs on",
        counts.map((count) => counted(count, "thread") ?? ""),
        (i) => [
            rooflineChart(roofsOn(counts[i]), [...loops, ...kernelPoints(study, counts[i])]),
            loops.some(({ threads }) => threads !== counts[i]) &&
                html(
                    "p",
                    "muted",
                    `These roofs are for ${counted(counts[i], "thread")}; each loop's limit is for the threads that ran it.`,
                ),
        ],
        enough < 0 ? counts.length - 1 : enough,
    );
}
