// The variants that were tried, each with its speedup's interval.
"use strict";

/** @param {Trial} trial */
function hasFailed(trial) {
    return trial.output === "different" || (trial.status !== "ok" && trial.status !== "duplicate");
}

/**
 * @param {Trial} trial
 * @returns {Figure}
 */
function speedupOf(trial) {
    return trial.is_reference && trial.seconds !== null ? 1 : (trial.speedup?.median ?? null);
}

/**
 * A run that is on no scaling curve may have done other work.
 * @param {Study} study
 * @param {Trial} trial
 */
function isProvedGain(study, { id, confirmed, is_clear: isClear, output }) {
    const isComparable =
        study.command !== "scale" ||
        study.scaling.some(({ points }) => points.some(({ trial }) => trial === id));
    return confirmed && isClear && output !== "unchecked" && isComparable;
}

/**
 * @param {Study} study
 * @param {Trial} trial
 * @param {Scale} scale in percent of the cell
 */
function intervalPlot(study, trial, scale) {
    const median = speedupOf(trial);
    const { low, high } = (!trial.is_reference && trial.speedup) || {};
    const tone = hasFailed(trial) ? "bad" : isProvedGain(study, trial) ? "good" : "even";
    /** @param {number} value */
    const at = (value) => `${scale(value)}%`;
    return svg(
        "svg",
        { class: `interval ${tone}`, "aria-hidden": "true" },
        svg("line", { class: "unity", x1: at(1), x2: at(1), y1: 0, y2: "100%" }),
        low && high
            ? [
                  svg("line", {
                      class: "whisker",
                      x1: at(low),
                      x2: at(high),
                      y1: "50%",
                      y2: "50%",
                  }),
                  [low, high].map((end) =>
                      svg("rect", { class: "cap", x: at(end), y: "50%", width: 1.5, height: 12 }),
                  ),
              ]
            : null,
        median
            ? svg("circle", {
                  class: trial.confirmed ? "dot" : "dot hollow",
                  cx: at(median),
                  cy: "50%",
                  r: 3.5,
              })
            : null,
    );
}

/**
 * @param {Study} study
 * @param {Trial[]} trials
 * @returns {Column<Trial>[]} none without speedups
 */
function intervalColumn(study, trials) {
    const ends = trials.flatMap(({ speedup }) =>
        speedup ? [speedup.low || speedup.median, speedup.high || speedup.median] : [],
    );
    if (!canChart() || ends.length === 0) {
        return [];
    }
    const { scale, ticks } = logDimension("", [1, ...ends], 1.06);
    scale.range([6, 94]);
    const labels = uncrowded([1, ...ticks], scale, 18).map((tick) =>
        svg("text", { x: `${scale(tick)}%`, y: 13 }, `${tickText(tick)}x`),
    );
    return [
        {
            title: "Interval",
            style: "plot",
            scale: svg("svg", { class: "ruler", role: "img", "aria-label": "Interval" }, labels),
            cell: (trial) => intervalPlot(study, trial, scale),
        },
    ];
}

/**
 * @param {Study} study
 * @param {Trial} trial
 * @returns {Child}
 */
function variantCell(study, trial) {
    const role = roleOf(study, trial);
    const { detail } = trial;
    return [
        html("span", "id", `#${trial.id}`),
        role && role !== "baseline" && badge(role, role === "unverified" ? "warn" : "good"),
        html("code", "", wholeWords(trial.label)),
        hasFailed(trial) &&
            detail &&
            disclosure("What went wrong", () => html("pre", "listing", detail)),
    ];
}

/**
 * Those measured on fresh runs come first, since only they back a claim.
 * @param {Trial[]} trials
 */
function ranked(trials) {
    /** @param {Trial} trial */
    const rank = (trial) => [
        Number(hasFailed(trial)),
        Number(!trial.confirmed),
        -(speedupOf(trial) ?? 0),
        trial.seconds ?? Number.MAX_VALUE,
    ];
    return [...trials].sort(
        (a, b) =>
            rank(a)
                .map((part, i) => part - rank(b)[i])
                .find(Boolean) ?? 0,
    );
}

/**
 * A duplicate is folded under the trial that was timed for it.
 * @param {Study} study
 * @param {Trial[]} trials
 */
function variantTable(study, trials) {
    const timed = trials.filter(
        (trial) =>
            !trials.some(({ id, duplicate_of: of }) => id === trial.duplicate_of && of === null),
    );
    const longest = study.is_spread ? 0 : largest(trials.map(({ seconds }) => seconds));
    const plot = intervalColumn(study, trials);
    /** @type {Column<Trial>[]} */
    const columns = [
        {
            title: "Variant",
            style: "name",
            key: ({ id }) => id,
            cell: (trial) => variantCell(study, trial),
        },
        {
            title: "Speedup",
            style: "number",
            hint: "The median, and its 95% interval",
            key: (trial) => speedupOf(trial),
            cell: (trial) =>
                html("span", trial.confirmed ? "" : "muted", orUnknown(trial.words.standing)),
        },
        ...plot,
        {
            title: "Seconds",
            style: "number",
            hint: "The median of its runs",
            key: study.is_spread ? undefined : ({ seconds }) => seconds,
            cell: ({ seconds, confirmed }) =>
                html(
                    "div",
                    confirmed || !study.recommendation ? "" : "muted",
                    withBar(figure(seconds), seconds, longest),
                ),
        },
        numberColumn("Runs", ({ runs }) => runs, 0),
        {
            title: "Results",
            key: ({ words }) => words.outcome,
            cell: (trial) =>
                html("span", hasFailed(trial) ? "badge bad" : "word", trial.words.outcome),
        },
    ];
    const table = new Table({
        label: "Variants",
        columns,
        rows: study.command === "scale" ? timed : ranked(timed),
        children: (trial) =>
            trials.filter((other) => other.duplicate_of === trial.id && !timed.includes(other)),
        limit: study.command === "advise" ? 8 : 40,
    });
    return [
        table.node,
        plot.length > 0 &&
            legend([
                ["dot even", "measured on fresh runs, with its 95% interval"],
                timed.some(({ confirmed, runs }) => runs && !confirmed) && [
                    "dot hollow even",
                    study.command === "advise"
                        ? "only steered the search, as did all grey figures"
                        : "too few runs to be sure",
                ],
            ]),
    ];
}

/**
 * @param {Study} study
 * @returns {Child}
 */
function variantsView(study) {
    const trials = allTrials(study);
    const kernels = [...new Set(trials.flatMap(({ kernel }) => (kernel ? [kernel.name] : [])))];
    if (kernels.length === 0) {
        return (trials.length > 1 || trials.some(hasFailed)) && variantTable(study, trials);
    }
    const groups = kernels.map((name) => trials.filter(({ kernel }) => kernel?.name === name));
    const sizes = groups.map(({ length }) => length);
    return chooser(
        "Kernel",
        kernels,
        (i) => variantTable(study, groups[i]),
        sizes.indexOf(largest(sizes)),
    );
}
