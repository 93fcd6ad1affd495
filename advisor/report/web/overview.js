// What stands with the answer: the gain, the reasons for it, and where one run's time went.
"use strict";

const MOST_REASONS = 4;

/**
 * @param {Study} study
 * @returns {Child}
 */
function gainView(study) {
    const trials = ranked(
        allTrials(study).filter(
            (trial) =>
                trial.seconds !== null && !["unverified", null].includes(roleOf(study, trial)),
        ),
    ).reverse();
    const longest = largest(trials.map(({ seconds }) => seconds));
    return (
        study.recommendation?.verdict === "faster" &&
        html(
            "div",
            "gain",
            trials.map((trial) => {
                const role = roleOf(study, trial);
                const bar = html("span", `bar ${role}`);
                bar.style.width = `calc((100% - 5rem) * ${(trial.seconds ?? 0) / longest})`;
                return [
                    html("span", "role", role),
                    html("span", "track", bar, `${figure(trial.seconds)} s`),
                ];
            }),
        )
    );
}

/**
 * @param {Study} study
 * @returns {Child}
 */
function reasonsView(study) {
    const proved = study.findings.filter(({ status }) => status === "proved");
    const shown = [...new Set([...proved, ...study.findings])].slice(0, MOST_REASONS);
    return (
        shown.length > 0 && [
            html("h2", "", proved.length > 0 ? "Why" : "Leading findings"),
            html(
                "ul",
                "reasons",
                shown.map((finding) =>
                    html(
                        "li",
                        "",
                        html("span", "", statusBadge(finding)),
                        html("strong", "", finding.words.speedup),
                        html(
                            "a",
                            { href: `#finding-${study.findings.indexOf(finding) + 1}` },
                            finding.rule,
                        ),
                        html("code", "", placeOf(study, finding)),
                        html("span", "muted", withCode(finding.evidence)),
                    ),
                ),
            ),
        ]
    );
}

/**
 * @param {Profile} profile
 * @returns {Child}
 */
function categoriesView(profile) {
    const parts = Object.entries(profile.categories ?? {})
        .filter(([, share]) => (share ?? 0) >= 0.05)
        .sort(([, a], [, b]) => (b ?? 0) - (a ?? 0));
    const bars = parts.map(([name, share]) => {
        const bar = html("span", { class: `category-${name}`, title: name });
        bar.style.flexGrow = `${share}`;
        return bar;
    });
    return (
        parts.length > 0 &&
        html(
            "div",
            "categories",
            html("div", { class: "stack", "aria-hidden": "true" }, bars),
            legend(
                parts.map(([name, share]) => [`category-${name}`, `${name} ${fixed(share, 1)}%`]),
            ),
        )
    );
}
