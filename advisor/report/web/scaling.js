// Speedup and efficiency over thread counts, a curve for each binding.
"use strict";

/**
 * @typedef {object} CurvePoint
 * @property {number} threads
 * @property {number} value
 * @property {Figure} low
 * @property {Figure} high
 * @property {string} tip
 */

/**
 * @param {Study} study
 * @param {Scaling} curve
 * @param {"speedup" | "efficiency"} metric
 * @returns {CurvePoint[]}
 */
function curvePoints(study, curve, metric) {
    return curve.points.flatMap(({ trial: id, threads, speedup, [metric]: measured }) => {
        const trial = trialWithId(study, id);
        if (!threads || !speedup || !measured || !trial) {
            return [];
        }
        const value = metric === "speedup" ? measured : 100 * measured;
        const [low, high] = [trial.speedup?.low, trial.speedup?.high].map((end) =>
            end ? (end * value) / speedup : null,
        );
        const said = metric === "speedup" ? trial.words.standing : `${fixed(value, 1)}%`;
        return [
            {
                threads: threads * (curve.ranks ?? 1),
                value,
                low,
                high,
                tip: `${trial.label}: ${said}`,
            },
        ];
    });
}

/**
 * @param {CurvePoint[]} points
 * @param {Scale} x
 * @param {Scale} y
 * @returns {Child}
 */
function curveMarks(points, x, y) {
    return [
        polyline(
            points.map(({ threads, value }) => [x(threads), y(value)]),
            "curve",
        ),
        points.map(({ threads, value, low, high, tip }) => [
            low && high
                ? polyline(
                      [
                          [x(threads), y(low)],
                          [x(threads), y(high)],
                      ],
                      "whisker",
                  )
                : null,
            dot(x(threads), y(value), "", tip),
        ]),
    ];
}

/**
 * No line leads to it, since the fit need not pass through the last point.
 * @param {Scaling} curve
 * @param {Scale} x
 * @param {Scale} y
 * @returns {Child}
 */
function extrapolation(curve, x, y) {
    const [threads, speedup] = [guessedThreads(curve), curve.extrapolated_speedup];
    const tip = `Extrapolated, not measured: ${figure(speedup)}x`;
    return threads && speedup ? dot(x(threads), y(speedup), "hollow", tip) : null;
}

/**
 * Over all ranks.
 * @param {Scaling} curve
 * @returns {Figure}
 */
function guessedThreads({ extrapolated_threads: threads, extrapolated_speedup: speedup, ranks }) {
    return threads && speedup ? threads * (ranks ?? 1) : null;
}

/** @param {number} index of a curve */
function seriesStyle(index) {
    return `series-${index % 6}`;
}

/**
 * @param {Study} study
 * @returns {Child}
 */
function scalingView(study) {
    const speedups = study.scaling.map((curve) => curvePoints(study, curve, "speedup"));
    const efficiencies = study.scaling.map((curve) => curvePoints(study, curve, "efficiency"));
    const measured = speedups.flat().map(({ threads }) => threads);
    if (!canChart() || measured.length === 0) {
        return null;
    }
    const guessed = study.scaling.flatMap((curve) => guessedThreads(curve) ?? []);
    const counts = [...measured, ...guessed];
    const title = study.program.launcher.length > 0 ? "Threads over all ranks" : "Threads";
    const [fewest, most] = [Math.min(...counts), Math.max(...counts)];
    /** @param {number[]} values */
    const across = (values) => ({
        ...logDimension(title, values, 1.08),
        ticks: [...new Set(values)].sort((a, b) => a - b),
    });
    const ends = speedups.flat().flatMap(({ value, low, high }) => [low ?? value, high ?? value]);
    ends.push(...study.scaling.flatMap((curve) => curve.extrapolated_speedup || []));
    const highest = largest(efficiencies.flat().map(({ value, high }) => high ?? value));
    return [
        html(
            "div",
            "charts",
            chart(
                {
                    label: "Speedup over threads",
                    x: across(counts),
                    y: logDimension("Speedup", [1, most / fewest, ...ends], 1.08),
                },
                (x, y) => [
                    polyline(
                        [
                            [x(fewest), y(1)],
                            [x(most), y(most / fewest)],
                        ],
                        "ideal",
                    ),
                    speedups.map((points, i) =>
                        svg(
                            "g",
                            { class: seriesStyle(i) },
                            extrapolation(study.scaling[i], x, y),
                            curveMarks(points, x, y),
                        ),
                    ),
                ],
            ),
            chart(
                {
                    label: "Efficiency over threads",
                    x: across(measured),
                    y: linearDimension("Efficiency %", Math.max(100, highest)),
                },
                (x, y) => [
                    polyline(
                        [
                            [x(fewest), y(100)],
                            [x(largest(measured)), y(100)],
                        ],
                        "ideal",
                    ),
                    efficiencies.map((points, i) =>
                        svg("g", { class: seriesStyle(i) }, curveMarks(points, x, y)),
                    ),
                ],
            ),
        ),
        legend([
            ...study.scaling.map(
                ({ binding, ranks }, i) =>
                    /** @type {[string, string]} */ ([
                        `dot ${seriesStyle(i)}`,
                        joined([counted(ranks, "rank"), `binding ${binding}`]),
                    ]),
            ),
            ["ideal", "ideal"],
            guessed.length > 0 && ["dot hollow even", "extrapolated, not measured"],
        ]),
    ];
}
