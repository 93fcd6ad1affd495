// Functions and their loops as a tree, for one run or for several side by side.
"use strict";

// `rows` has one for each run.
/** @typedef {{name: string, isLoop: boolean, rows: (Row | null)[], loops: TreeNode[]}} TreeNode */
/**
 * @typedef {object} Metric
 * @property {string} title
 * @property {string} hint
 * @property {number} decimals
 * @property {(row: Row) => Figure} of
 */

/** @type {Record<string, Metric>} */
const METRICS = {
    total: {
        title: "Total %",
        hint: "Share of all threads' time, with the loops inside it",
        decimals: 2,
        of: (row) => (row.function_id === null ? row.coverage : row.inclusive_coverage),
    },
    coverage: {
        title: "Coverage %",
        hint: "Share of all threads' time",
        decimals: 2,
        of: (row) => row.coverage,
    },
    seconds: {
        title: "Seconds",
        hint: "Coverage times the wall time",
        decimals: 3,
        of: (row) => row.seconds,
    },
    busiest: {
        title: "Max s",
        hint: "The busiest thread's time",
        decimals: 3,
        of: (row) => row.max_thread_seconds,
    },
    slowestRank: {
        title: "Max rank s",
        hint: "The busiest rank's time",
        decimals: 3,
        of: (row) => row.max_rank_seconds,
    },
    threads: {
        title: "Threads",
        hint: "Those with a sample here",
        decimals: 0,
        of: (row) => row.threads,
    },
    spread: {
        title: "Dev %",
        hint: "Deviation of the coverage over threads",
        decimals: 2,
        of: (row) => row.coverage_deviation,
    },
    spreadSeconds: {
        title: "Dev s",
        hint: "Deviation of the time over threads",
        decimals: 3,
        of: (row) => row.seconds_deviation,
    },
    gflops: { title: "GFLOP/s", hint: "Executed operations", decimals: 2, of: (row) => row.gflops },
    vector: {
        title: "Vector %",
        hint: "Instructions that are vector",
        decimals: 0,
        of: (row) => percent(row.vector_ratio),
    },
    length: {
        title: "Length %",
        hint: "Vector length used",
        decimals: 0,
        of: (row) => percent(row.vector_use),
    },
    ipc: { title: "IPC", hint: "Instructions per cycle", decimals: 2, of: (row) => row.ipc },
    misses: { title: "Misses", hint: "Cache misses", decimals: 0, of: (row) => row.cache_misses },
};

/** @type {Record<string, Metric[]>} */
const SIDE_BY_SIDE = {
    "Time and coverage": [METRICS.seconds, METRICS.coverage],
    "The busiest thread, and threads": [METRICS.busiest, METRICS.slowestRank, METRICS.threads],
    "Deviation over threads": [METRICS.spread, METRICS.spreadSeconds],
    "GFLOP/s": [METRICS.gflops],
    "Vector instructions and length": [METRICS.vector, METRICS.length],
    "IPC and cache misses": [METRICS.ipc, METRICS.misses],
};

/**
 * A profile's loops, by the function or the loop that they are directly inside.
 * @param {Row[]} loops
 */
function nestedLoops(loops) {
    /** @type {Map<string, Row[]>} */
    const inside = new Map();
    for (const loop of loops) {
        const key = `${loop.function_id} ${loop.parent}`;
        inside
            .set(key, inside.get(key) ?? [])
            .get(key)
            ?.push(loop);
    }
    /** @param {Row} row */
    return (row) =>
        inside.get(row.function_id === null ? `${row.id} null` : `${row.function_id} ${row.id}`) ??
        [];
}

/**
 * Loops of several runs share a row if they begin on the same line of the same text.
 * @param {Study} study
 * @param {Trial[]} trials
 * @param {{name: string, indices: Figure[]}[]} functions
 * @returns {TreeNode[]}
 */
function growTree(study, trials, functions) {
    const loopsIn = trials.map(({ profile }) => nestedLoops(profile?.loops ?? []));
    const versions = trials.map(({ variant }) =>
        trials.findIndex((other) => other.variant.patch === variant.patch),
    );
    /**
     * @param {string} name
     * @param {boolean} isLoop
     * @param {(Row | null)[]} rows
     * @returns {TreeNode}
     */
    const grow = (name, isLoop, rows) => {
        /** @type {Map<string, {place: string, rows: (Row | null)[]}>} */
        const matched = new Map();
        rows.forEach((row, run) => {
            for (const loop of row ? loopsIn[run](row) : []) {
                let key = loop.line
                    ? `${versions[run]} ${loop.file} ${loop.line}`
                    : `${run} ${loop.id}`;
                while (matched.get(key)?.rows[run]) {
                    key += "+"; // a compiler may make several loops of one
                }
                const match = matched.get(key) ?? {
                    place: placeOf(study, loop) ?? loop.name,
                    rows: rows.map(() => null),
                };
                match.rows[run] = loop;
                matched.set(key, match);
            }
        });
        const loops = [...matched.values()].map((match) => grow(match.place, true, match.rows));
        return { name, isLoop, rows, loops: loops.sort((a, b) => weightOf(b) - weightOf(a)) };
    };
    return functions.map(({ name, indices }) =>
        grow(
            name,
            false,
            indices.map((index, run) =>
                index === null ? null : (trials[run].profile?.functions[index] ?? null),
            ),
        ),
    );
}

/** @param {TreeNode} node */
function weightOf(node) {
    return largest(node.rows.map((row) => row && METRICS.total.of(row)));
}

/**
 * @param {TreeNode[]} nodes
 * @returns {TreeNode[]}
 */
function allNodes(nodes) {
    return nodes.flatMap((node) => [node, ...allNodes(node.loops)]);
}

/**
 * @param {Metric} metric
 * @param {TreeNode[]} nodes
 */
function isKnown({ of }, nodes) {
    return nodes.some(({ rows }) => rows.some((row) => row && of(row) !== null));
}

/** @param {TreeNode[]} roots */
function hasNests(roots) {
    return roots.some(({ loops }) => loops.some((loop) => loop.loops.length > 0));
}

/** @param {TreeNode} node */
function modulesOf(node) {
    return joined([...new Set(node.rows.map((row) => !node.isLoop && row !== null && row.module))]);
}

/**
 * @param {TreeNode} node
 * @returns {Child}
 */
function nodeName(node) {
    if (node.isLoop) {
        return [html("span", "muted", "loop "), codeName(node.name)];
    }
    const category = node.rows.find(Boolean)?.category;
    return html(
        "div",
        "function",
        html("span", { class: `swatch category-${category}`, title: category ?? "" }),
        html("div", "", codeName(node.name), " ", html("span", "module", modulesOf(node))),
    );
}

/**
 * @param {TreeNode[]} roots
 * @param {Trial[]} trials
 * @param {Metric[]} metrics
 */
function treeTable(roots, trials, metrics) {
    const nodes = allNodes(roots);
    const known = metrics.filter((metric) => isKnown(metric, nodes));
    const columns = known.flatMap((metric) =>
        trials.map((trial, run) => {
            /** @param {TreeNode} node */
            const key = ({ rows: { [run]: row } }) => row && metric.of(row);
            const most = largest(
                roots.flatMap(({ rows }) => rows.map((row) => row && metric.of(row))),
            );
            const column =
                trials.length > 1
                    ? {
                          ...numberColumn(`#${trial.id}`, key, metric.decimals, metric.hint),
                          group: metric.title,
                      }
                    : numberColumn(metric.title, key, metric.decimals, metric.hint);
            if (metric === known[0]) {
                column.cell = (node) => withBar(fixed(key(node), metric.decimals), key(node), most);
            }
            return column;
        }),
    );
    const hottest = [...nodes]
        .sort((a, b) => weightOf(b) - weightOf(a))
        .filter((node) => weightOf(node) >= 5);
    const table = new Table({
        label: "Functions and loops",
        columns: [
            { title: "Function or loop", style: "name", key: ({ name }) => name, cell: nodeName },
            ...columns,
        ],
        rows: roots,
        children: ({ loops }) => loops,
        unfolded: hottest.filter(({ loops }, i) => loops.length <= (i === 0 ? 16 : 4)).slice(0, 6),
        limit: 20,
        search: (node) => `${node.name} ${modulesOf(node) ?? ""}`,
    });
    const note = `A loop's figures${known.includes(METRICS.total) ? ", but for the total," : ""} leave out the loops inside it.`;
    return [table.node, hasNests(roots) && html("p", "notes", note)];
}

/**
 * @param {Profile} profile
 * @returns {Child}
 */
function compileOptions(profile) {
    const sets = [
        ...new Set(profile.functions.flatMap(({ compile_options: options }) => options ?? [])),
    ];
    return (
        sets.length > 0 &&
        disclosure("Compile options", () =>
            factList(
                sets.map((options) => [
                    counted(
                        profile.functions.filter((row) => row.compile_options === options).length,
                        "function",
                    ) ?? "",
                    options,
                ]),
            ),
        )
    );
}

/**
 * @param {Study} study
 * @param {Trial} trial
 * @param {Profile} profile
 * @returns {Child}
 */
function treeView(study, trial, profile) {
    const roots = growTree(
        study,
        [trial],
        profile.functions.map(({ name }, index) => ({ name, indices: [index] })),
    );
    const metrics = Object.values(METRICS).filter(
        (metric) => metric !== METRICS.total || hasNests(roots),
    );
    return roots.length > 0 && [treeTable(roots, [trial], metrics), compileOptions(profile)];
}

/**
 * @param {Study} study
 * @param {SideBySideBlock} aligned
 * @returns {Child}
 */
function sideBySideView(study, aligned) {
    const trials = aligned.trials.flatMap((id) => trialWithId(study, id) ?? []);
    const roots = growTree(study, trials, aligned.functions);
    const nodes = allNodes(roots);
    const offered = Object.entries(SIDE_BY_SIDE).filter(([, metrics]) =>
        metrics.some((metric) => isKnown(metric, nodes)),
    );
    return (
        offered.length > 0 && [
            chooser(
                "Figures",
                offered.map(([title]) => title),
                (i) => treeTable(roots, trials, offered[i][1]),
            ),
            html(
                "ul",
                "notes",
                trials.map((trial) => html("li", "", wholeWords(runName(study, trial)))),
            ),
        ]
    );
}
