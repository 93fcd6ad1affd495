// OpenMP regions and their barriers, with each thread's work and wait.
"use strict";

/** @type {Layers} */
const THREAD_LAYERS = [
    ["work", "work"],
    ["wait", "wait at barriers"],
];

/**
 * @param {Phase} phase
 * @returns {Stack[]}
 */
function threadStacks(phase) {
    return phase.per_thread.map((time) => ({
        number: time.thread,
        seconds: [time.work_seconds, time.wait_seconds],
    }));
}

/** @param {ThreadTime[]} rows */
function threadTimes(rows) {
    /** @type {Column<ThreadTime>[]} */
    const columns = [
        numberColumn("Thread", (time) => time.thread, 0),
        numberColumn("Work s", (time) => time.work_seconds, 4),
        numberColumn("Wait s", (time) => time.wait_seconds, 4),
    ];
    return new Table({ label: "Threads", columns, rows, limit: 32 }).node;
}

/** @param {RegionRank[]} rows */
function rankTimes(rows) {
    /** @type {Column<RegionRank>[]} */
    const columns = [
        numberColumn("Rank", (time) => time.rank, 0),
        numberColumn("Seconds", (time) => time.seconds, 4),
        numberColumn("Wait s", (time) => time.wait_seconds, 4, "Summed over its threads"),
        numberColumn("Balance", (time) => time.load_balance, 2, "Between its threads"),
    ];
    return new Table({ label: "Ranks", columns, rows, limit: 32 }).node;
}

/**
 * @param {Phase} phase
 * @param {Region | undefined} region that a barrier is in
 * @returns {Child}
 */
function threadDetail(phase, region) {
    const { per_thread: times, ranks = [] } = phase;
    return [
        html(
            "h3",
            "",
            "Threads in ",
            html("code", "", joined([region?.words.name ?? null, phase.words.name])),
        ),
        columnChart("Thread", threadStacks(phase), THREAD_LAYERS),
        legend(THREAD_LAYERS),
        disclosure("Figures of each thread", () => threadTimes(times)),
        ranks.length > 1 && disclosure("Figures of each rank", () => rankTimes(ranks)),
    ];
}

/**
 * @param {Phase} phase
 * @returns {Figure}
 */
function waitPercent({ work_seconds: work, wait_seconds: wait }) {
    return work === null || wait === null || work + wait === 0
        ? null
        : (100 * wait) / (work + wait);
}

/**
 * @param {Profile} profile
 * @returns {Child}
 */
function regionsView({ regions }) {
    if (regions.length === 0) {
        return null;
    }
    const detail = html("div", "detail", threadDetail(regions[0], undefined));
    const longest = largest(regions.map(({ seconds }) => seconds ?? null));
    /** @param {Phase} phase */
    const show = (phase) => {
        refill(
            detail,
            threadDetail(
                phase,
                regions.find(({ barriers }) => barriers.includes(phase)),
            ),
        );
        detail.scrollIntoView({ block: "nearest" });
    };
    /** @type {Column<Phase>[]} */
    const columns = [
        {
            title: "Region or barrier",
            style: "name",
            key: ({ words }) => words.name,
            cell: (phase) => button(codeName(phase.words.name), () => show(phase), "link"),
        },
        {
            title: "Seconds",
            style: "number",
            hint: "From fork to join",
            key: ({ seconds }) => seconds ?? null,
            cell: ({ seconds }) =>
                seconds !== undefined && withBar(fixed(seconds, 3), seconds, longest),
        },
        {
            title: "Each thread",
            style: "plot",
            hint: "Work, and wait above it",
            cell: (phase) => columnStrip(threadStacks(phase), THREAD_LAYERS),
        },
        numberColumn("Calls", (phase) => phase.calls, 0),
        numberColumn("Work s", (phase) => phase.work_seconds, 3, "Summed over threads"),
        numberColumn("Wait s", (phase) => phase.wait_seconds, 3, "Summed over threads"),
        numberColumn("Wait %", waitPercent, 1, "Of the threads' time here"),
        numberColumn("Balance", (phase) => phase.load_balance, 2, "Mean work over maximum work"),
        numberColumn(
            "Imbalance s",
            (phase) => phase.imbalance_seconds,
            3,
            "What even work would save",
        ),
    ];
    /** @type {TableOptions<Phase>} */
    const options = {
        label: "OpenMP regions",
        columns,
        rows: regions,
        children: ({ barriers }) => (barriers && barriers.length > 1 ? barriers : []),
        limit: 12,
        search: regions.length > 12 ? ({ words }) => words.name : undefined,
    };
    return [new Table(options).node, detail];
}
