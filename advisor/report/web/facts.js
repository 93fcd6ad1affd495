// What was studied, where and with what.
"use strict";

/**
 * Facts that are unknown are left out.
 * @param {[string, Words][]} facts
 */
function factList(facts) {
    return html(
        "dl",
        "facts",
        facts.map(
            ([name, value]) => value && [html("dt", "", name), html("dd", "", wholeWords(value))],
        ),
    );
}

/**
 * @param {string} name
 * @param {Figure} bytes
 * @returns {Words}
 */
function cacheSize(name, bytes) {
    return bytes
        ? `${name} ${bytes >= 2 ** 20 ? `${+(bytes / 2 ** 20).toFixed(2)} MiB` : `${bytes / 1024} KiB`}`
        : null;
}

/** @param {Study} study */
function startedText(study) {
    return `${study.started.slice(0, 16).replace("T", " ")} UTC`;
}

/**
 * @param {Machine} machine
 * @returns {[string, Words][]}
 */
function machineFacts(machine) {
    return [
        ["Host", machine.host ?? "unknown"],
        ["Processor", joined([machine.cpu, machine.architecture]) ?? "unknown"],
        [
            "Topology",
            joined([
                counted(machine.packages, "package"),
                counted(machine.numa_nodes, "NUMA node"),
                counted(machine.cores, "core"),
                counted(machine.hardware_threads, "hardware thread"),
            ]),
        ],
        ["CPU quota", figure(machine.cpu_quota)],
        [
            "Caches",
            joined([
                cacheSize("L1", machine.l1_bytes),
                cacheSize("L2", machine.l2_bytes),
                cacheSize("L3", machine.l3_bytes),
            ]),
        ],
        [
            "Vectors",
            joined(
                [
                    machine.vector_bits !== null && `${machine.vector_bits} bits`,
                    joined(machine.vector_features, " "),
                ],
                ": ",
            ),
        ],
        ["Kernel", machine.kernel],
        ["Huge pages", machine.huge_pages],
        [
            "Environment",
            joined(
                Object.entries(machine.environment).map((setting) => setting.join("=")),
                " ",
            ),
        ],
    ];
}

/**
 * @param {Study} study
 * @returns {[string, Words][]}
 */
function programFacts(study) {
    const { program, git } = study;
    return [
        ["Program", program.name],
        ["Directory", program.directory],
        ["Sources", joined(program.sources, " ")],
        [
            "Commit",
            joined([
                git && git.commit,
                git?.changed_files ? counted(git.changed_files, "changed file") : null,
            ]),
        ],
        ["Needs", joined([...program.cflags, ...program.ldflags], " ")],
        ["Build", program.build],
        ["Launcher", joined(program.launcher, " ")],
        ["Run", program.run],
        ["Arguments", joined(program.arguments, " ")],
        ["Inputs", joined([...program.inputs, program.stdin_file], " ")],
        ["Target", study.target],
        [
            "Compilers",
            joined(
                study.compilers.map(({ compiler, version }) => joined([compiler, version], " ")),
            ),
        ],
        ["Started", startedText(study)],
        ["Budget", study.budget === null ? null : `${study.budget} s`],
        ["Seed", fixed(study.seed, 0)],
        ["ovadvise", study.version],
    ];
}

/**
 * @param {Study} study
 * @returns {Child}
 */
function factsView(study) {
    return html(
        "div",
        "columns",
        factList(machineFacts(study.machine)),
        factList(programFacts(study)),
    );
}
