// Makes the pages to test in the current directory, which holds stored.sqlite and sum.c.
"use strict";

const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");
const { swell } = require("./large_study.js");

const STORED = {
    bench: 1,
    advice: 2,
    inspect: 3,
    target: 4,
    profile: 5,
    scale: 6,
    compare: 7,
    oneview: 9,
};
const HOSTILE = "</script><!--<img src=x onerror=alert(1)>\u202e\u001b[2J&amp;";
const HOSTILE_SHOWN = "</script><!--<img src=x onerror=alert(1)>\\u202e\\x1b[2J&amp;";
const TEXTS = new RegExp(
    "^(name|label|file|message|evidence|detail|.*_command|host|cpu|module|function|patch)$",
);

/** A copy in which `change` has replaced each member. */
function changed(study, change = (key, value) => value) {
    return JSON.parse(JSON.stringify(study), change);
}

function withoutAdvice(study, members) {
    return { ...study, recommendation: null, conservative: null, findings: [], ...members };
}

function withoutGain(study) {
    const { id: trial, label, variant } = study.baseline;
    const advice = {
        ...study.recommendation,
        verdict: "no_gain",
        speedup: null,
        trial,
        label,
        variant,
    };
    const trials = changed(study.trials);
    const winner = trials.find(({ id }) => id === study.recommendation.trial);
    const others = trials.filter((other) => other !== winner);
    Object.assign(winner, { output: "different", detail: "stdout:1: 3.5 against 4.5" });
    others.forEach((other) => Object.assign(other, { speedup: null, confirmed: false }));
    Object.assign(others[0], {
        status: "build_failed",
        detail: "error: no such flag",
        seconds: null,
    });
    return { ...study, recommendation: advice, conservative: advice, trials };
}

function withPatch(study) {
    const hunks = "@@ -1,2 +1,2 @@\n-- old\n+new\n same\n";
    const variant = {
        ...study.recommendation.variant,
        patch: `--- a/sum.c\n+++ b/sum.c\n${hunks}`,
    };
    const files = [
        { path: "sum.c", sha256_before: "0".repeat(64), sha256_after: "1".repeat(64), hunks },
    ];
    return { ...study, recommendation: { ...study.recommendation, variant, files } };
}

function withRanks(study) {
    const copy = changed(study);
    copy.baseline.profile.ranks = Array.from({ length: 20 }, (_, rank) => ({
        rank,
        host: "node1",
        sampled: true,
        seconds: 2,
        ...(rank < 19 && {
            work_seconds: 1 + rank / 40,
            mpi_seconds: 0.9 - rank / 40,
            startup_seconds: 0.1,
        }),
    }));
    return copy;
}

/** The second run takes three times as long everywhere. */
function withProfiles(study, profile) {
    const slower = changed(profile, (key, value) =>
        key === "seconds" && value ? 3 * value : value,
    );
    const trials = study.trials.map((trial, i) => ({ ...trial, profile: i ? slower : profile }));
    return { ...study, baseline: trials[0], trials };
}

function underRoofs(study) {
    const roof = { threads: 1, compiler: "gcc", bench: 1 };
    const roofs = [
        { ...roof, kernel: "triad-memory", kind: "bandwidth", value: 20 },
        { ...roof, kernel: "fma-double", kind: "flops", value: 50 },
    ];
    const roofline = {
        bench: 1,
        roof: "triad-memory",
        bound: "memory",
        threads: 1,
        intensity: 0.25,
        gflops: 2,
        limit_gflops: 5,
        limit_ratio: 0.4,
    };
    return {
        ...study,
        roofs,
        source_loops: [{ file: "/home/user/sum/sum.c", line: 13, coverage: 90, roofline }],
    };
}

function inTwoJobs(study) {
    const jobs = [0, 1].map((i) => ({
        id: `${41 + i}`,
        state: "completed",
        host: `node${i}`,
        first_trial: i,
        trial_count: 1,
    }));
    return { ...study, jobs };
}

/** Studies that the stored ones lack. They arrive by import, as somebody else's would. */
function variations({ advice, profile, compare, scale }) {
    const hostile = changed(withPatch(advice), (key, value) =>
        TEXTS.test(key) && typeof value === "string" ? value + HOSTILE : value,
    );
    hostile.result_check.set_aside = [
        { place: "stdout", line: 1, lines: 1, reason: "timing", text: HOSTILE },
    ];
    const forget = (key, value) =>
        /coverage|seconds|deviation|gflops|balance|vector_(ratio|use)|share$/.test(key) &&
        key !== "seconds" &&
        typeof value === "number"
            ? null
            : value;
    return {
        failed: withoutAdvice(advice, {
            state: "failed",
            error: "sum.c:3: error: no",
            baseline: null,
            trials: [],
            source_loops: [],
        }),
        interrupted: withoutAdvice(advice, { state: "interrupted" }),
        noGain: withoutGain(advice),
        unchecked: changed(advice, (key, value) => (key === "output" ? "unchecked" : value)),
        patched: withPatch(advice),
        hostile,
        large: swell(changed(profile), { threads: 24, loops: 300 }),
        ranks: withRanks(profile),
        jobs: inTwoJobs(compare),
        twoRuns: withProfiles(compare, profile.baseline.profile),
        placed: underRoofs(profile),
        unknown: changed(profile, forget),
        unknownScale: changed(scale, forget),
    };
}

/** Returns each page's path, and the JSON of the stored studies, by name. */
function makePages(program) {
    const env = {
        ...process.env,
        OVADVISE_DB: "stored.sqlite",
        XDG_CACHE_HOME: path.resolve("cache"),
    };
    const ovadvise = (...words) =>
        execFileSync(program, words, { env, encoding: "utf8", maxBuffer: 2 ** 28 });
    const pages = {};
    const write = (name, ...words) => {
        pages[name] = path.resolve(`${name}.html`);
        ovadvise(...words, "--quiet", "-o", pages[name]);
    };
    const studies = {};
    for (const [name, id] of Object.entries(STORED)) {
        studies[name] = JSON.parse(ovadvise("report", `${id}`, "--format", "json"));
        write(name, "report", `${id}`);
    }
    for (const [name, study] of Object.entries(variations(studies))) {
        fs.writeFileSync(`${name}.json`, JSON.stringify({ ...study, uid: name }));
        write(name, "import", `${name}.json`);
    }
    fs.mkdirSync("<");
    const source = fs
        .readFileSync("sum.c", "utf8")
        .replace(/sqrt\(.*/, (line) => `${line} // ${HOSTILE}`);
    fs.writeFileSync("</script>.c", source);
    write("source", "inspect", "</script>.c", "--compiler", "gcc");
    write("history", "history");
    write("explain", "explain", "aos-to-soa");
    return { pages, studies };
}

module.exports = { HOSTILE_SHOWN, makePages };
