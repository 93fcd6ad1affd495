// Where the wall time of each MPI rank went.
"use strict";

/**
 * @param {Profile} profile
 * @returns {Child}
 */
function ranksView({ ranks }) {
    const stacks = ranks.map(
        ({ rank, seconds, work_seconds: work, mpi_seconds: mpi, startup_seconds: startup }) => ({
            number: rank,
            seconds: [work, mpi, startup, work === null ? seconds : 0],
        }),
    );
    /** @type {Layers} */
    const layers = [
        ["work", "work"],
        ["category-mpi", "MPI"],
        ["category-others", "start-up"],
    ];
    if (ranks.some(({ work_seconds: work }) => work === null)) {
        layers.push(["undivided", "work and MPI, not told apart"]);
    }
    const columns = columnChart("Rank", stacks, layers);
    return columns && [columns, legend(layers)];
}
