// Swells the JSON of a small profile study to the size of one from a large machine.
"use strict";

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function branch(level, index, children, coverage) {
    const sum = children.reduce((total, child) => total + child.coverage, 0);
    return { level, index, coverage: coverage ?? sum, idle_cores: null, shared: false, children };
}

/** Two packages of four NUMA nodes. Thread 0 has the most to do. */
function topologyOf(model, threads) {
    const weights = range(threads, (i) => (i === 0 ? 1.6 : 1 + 0.4 * Math.sin(i / 9)));
    const total = weights.reduce((a, b) => a + b);
    const shareOf = (i) => (100 * weights[i]) / total;
    const core = (i) => branch("core", i, [branch("pu", i, [branch("thread", i, [], shareOf(i))])]);
    const numa = (n) =>
        branch(
            "numa",
            n,
            range(threads / 8, (i) => core((n * threads) / 8 + i)),
        );
    const tree = branch(
        "node",
        null,
        range(2, (p) =>
            branch(
                "package",
                p,
                range(4, (n) => numa(4 * p + n)),
            ),
        ),
    );
    const views = range(threads, (i) => ({
        ...model.threads[0],
        index: i,
        tid: 1000 + i,
        core: i,
        coverage: shareOf(i),
    }));
    return { ...model, tree, threads: views };
}

function phaseOf(model, line, seconds, threads) {
    const times = range(threads, (thread) => {
        const work = seconds * (0.65 + 0.3 * Math.sin(thread / ((line % 23) + 5)));
        return { thread, work_seconds: work, wait_seconds: seconds - work };
    });
    const sum = (name) => times.reduce((total, time) => total + time[name], 0);
    return {
        ...model,
        line,
        seconds,
        per_thread: times,
        work_seconds: sum("work_seconds"),
        wait_seconds: sum("wait_seconds"),
    };
}

/** Each function has a region with three barriers, and ten loops in nests of five. */
function swell(study, { threads, loops }) {
    const profile = study.baseline.profile;
    const [row, loop, region] = [
        profile.functions.find(({ file }) => file),
        profile.loops[0],
        profile.regions[0],
    ];
    const weights = range(loops / 10, (i) => 1 / (i + 1));
    const total = weights.reduce((a, b) => a + b);
    const figures = (coverage) => ({
        coverage,
        seconds: (coverage * profile.seconds) / 100,
        threads,
    });
    profile.functions = weights.map((weight, id) => ({
        ...row,
        ...figures((100 * weight) / total),
        id,
        name: `solve_${id}`,
    }));
    profile.loops = range(loops, (id) => {
        const { id: owner, name, coverage } = profile.functions[Math.floor(id / 10)];
        return {
            ...loop,
            ...figures(coverage / 10),
            id,
            function: name,
            function_id: owner,
            line: 10 * id + 1,
            end_line: 10 * id + 9,
            parent: id % 5 ? id - 1 : null,
            inclusive_coverage: (coverage * (5 - (id % 5))) / 10,
        };
    });
    profile.regions = profile.functions.map(({ id, name, seconds }) => ({
        ...phaseOf(region, 100 * id + 1, seconds, threads),
        function: name,
        barriers: range(3, (k) => ({
            ...phaseOf(region.barriers[0], 100 * id + 2 + k, seconds / 3, threads),
            seconds: undefined,
            kind: k < 2 ? "explicit" : "closing",
        })),
    }));
    profile.topology = topologyOf(profile.topology, threads);
    return study;
}

module.exports = { swell };
