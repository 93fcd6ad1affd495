// Where the threads ran: the machine's tree as a heat map, with a cell for each core.
"use strict";

const MOST_IDLE_CELLS = 256;
const LEVEL_WORDS = {
    node: "Node",
    package: "Package",
    numa: "NUMA node",
    core: "Core",
    pu: "PU",
    thread: "thread",
};

/** @param {Branch} branch */
function isCell({ level }) {
    return level === "core" || level === "pu" || level === "thread";
}

/**
 * @param {Branch} branch
 * @param {(branch: Branch) => boolean} test
 * @returns {Branch[]} the outermost that pass
 */
function branchesWhere(branch, test) {
    return test(branch) ? [branch] : branch.children.flatMap((child) => branchesWhere(child, test));
}

/** @param {Branch} branch */
function branchName({ level, index }) {
    return level === "thread" && index === null
        ? "other threads"
        : `${LEVEL_WORDS[level]} ${index ?? ""}`.trim();
}

/** @param {Branch} branch */
function branchShare({ coverage }) {
    return coverage === null ? "unknown" : `${fixed(coverage, coverage < 10 ? 2 : 1)}%`;
}

/**
 * @param {Branch} branch
 * @param {number} most
 */
function heatCell(branch, most) {
    const threads = branchesWhere(branch, ({ level }) => level === "thread");
    const tip =
        `${branchName(branch)}: ${branchShare(branch)} of the time${branch.shared ? ", shared" : ""}\n` +
        threads.map((thread) => `${branchName(thread)}: ${branchShare(thread)}`).join("\n");
    const heat =
        branch.coverage === null ? "unknown" : Math.round((6 * branch.coverage) / (most || 1));
    return html(
        "li",
        { class: `cell heat-${heat}${branch.shared ? " shared" : ""}`, title: tip },
        html("span", "id", branchName(branch).toLowerCase()),
        " ",
        branchShare(branch),
    );
}

/**
 * @param {Branch} branch
 * @param {number} most
 * @returns {HTMLElement}
 */
function heatBox(branch, most) {
    const boxes = branch.children.filter((child) => !isCell(child));
    const cells = branch.children.filter(isCell);
    const idle = branch.idle_cores ? counted(branch.idle_cores, "idle core") : null;
    return html(
        "div",
        `box ${branch.level}`,
        html(
            "div",
            "caption",
            html("strong", "", branchName(branch)),
            " ",
            joined([branchShare(branch), idle]),
        ),
        boxes.length > 0 &&
            html(
                "div",
                "boxes",
                boxes.map((child) => heatBox(child, most)),
            ),
        cells.length > 0 &&
            html(
                "ul",
                "cells",
                cells.map((cell) => heatCell(cell, most)),
                Array.from({ length: Math.min(branch.idle_cores ?? 0, MOST_IDLE_CELLS) }, () =>
                    html("li", { class: "cell idle", "aria-hidden": "true" }, "idle"),
                ),
            ),
    );
}

/** @param {ThreadView[]} rows */
function threadTable(rows) {
    /** @param {ThreadView} thread */
    const remarks = ({ binding, migrated, shares_core: shares }) =>
        joined([
            binding !== "unknown" && binding,
            migrated && "migrated",
            shares && "shares its core",
        ]);
    /** @type {Column<ThreadView>[]} */
    const columns = [
        numberColumn("Thread", (thread) => thread.index, 0),
        numberColumn("Rank", (thread) => thread.rank, 0),
        numberColumn("PID", (thread) => thread.pid, 0),
        numberColumn("TID", (thread) => thread.tid, 0),
        numberColumn("Coverage %", (thread) => thread.coverage, 2),
        numberColumn("Seconds", (thread) => thread.seconds, 3),
        numberColumn("Blocked s", (thread) => thread.blocked_seconds, 3, "Asleep"),
        numberColumn("Preempted s", (thread) => thread.preempted_seconds, 3, "Waiting for a CPU"),
        numberColumn("Core", (thread) => thread.core, 0, "Where it spent the most time"),
        numberColumn(
            "There %",
            (thread) => percent(thread.core_share),
            0,
            "Of its time, on that core",
        ),
        numberColumn("Cores", (thread) => thread.cores, 0, "How many it was seen on"),
        { title: "Placement", key: remarks, cell: (thread) => orUnknown(remarks(thread)) },
    ];
    return new Table({
        label: "Working threads",
        columns: knownColumns(columns, rows),
        rows,
        limit: 32,
    }).node;
}

/**
 * @param {Profile} profile
 * @returns {Child}
 */
function topologyView({ topology }) {
    if (!topology?.tree) {
        return null;
    }
    const { tree, threads } = topology;
    const cells = branchesWhere(tree, isCell);
    const most = largest(cells.map(({ coverage }) => coverage));
    return [
        heatBox(tree, most),
        html(
            "div",
            "legend",
            html(
                "span",
                "ramp",
                "0",
                [0, 1, 2, 3, 4, 5, 6].map((heat) => html("span", `swatch heat-${heat}`)),
                `${figure(most)}% of all threads' time`,
            ),
            cells.some(({ shared }) => shared) &&
                html("span", "", html("span", "swatch shared"), "shared by working threads"),
        ),
        threads.length > 8
            ? disclosure(`The ${threads.length} working threads`, () => threadTable(threads))
            : threadTable(threads),
    ];
}
