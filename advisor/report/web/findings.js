// Each finding, with its source and the patch that was tried for it.
"use strict";

/** Later ones begin folded, unless they were proved. */
const UNFOLDED_FINDINGS = 3;
const LONGEST_UNFOLDED_DIFF = 30;

/** @param {Finding} finding */
function statusBadge({ status, words }) {
    const tones = {
        proved: "good",
        slower: "bad",
        output_changed: "bad",
        build_failed: "bad",
        predicted: "predicted",
        no_gain: "",
        not_tried: "",
    };
    return badge(words.status, tones[status]);
}

/**
 * Folded if an earlier finding shows the same.
 * @param {Study} study
 * @param {Finding} finding
 * @returns {Child}
 */
function findingSource(study, finding) {
    const { excerpt, file, line } = finding;
    if (!excerpt?.text || !excerpt.first_line) {
        return null;
    }
    const source = excerptView(excerpt.text, excerpt.first_line, line);
    const first = study.findings.find(
        (other) => other.excerpt && other.file === file && other.line === line,
    );
    return first === finding
        ? source
        : html("details", "", html("summary", "", "The source, as above"), source);
}

/**
 * @param {Finding} finding
 * @returns {Child}
 */
function findingPatch({ patch, assumptions, refusal, status }) {
    if (!patch) {
        return refusal && html("p", "", "No patch: ", withCode(refusal), ".");
    }
    const node = html(
        "details",
        "diff",
        html(
            "summary",
            "",
            status === "proved" ? "The patch" : "A patch that is not proved to help",
        ),
        diffView(patch),
        assumptions.length > 0 && [
            html("p", "", "It assumes:"),
            html(
                "ul",
                "items",
                assumptions.map((text) => html("li", "", withCode(text))),
            ),
        ],
    );
    node.open =
        linesOf(patch).length <= LONGEST_UNFOLDED_DIFF && ["proved", "predicted"].includes(status);
    return node;
}

/**
 * @param {Study} study
 * @param {Finding} finding
 * @param {number} index
 */
function findingCard(study, finding, index) {
    const { words, coverage } = finding;
    const { background } = words;
    const trial = joined([words.build, words.change], "; ");
    const card = html(
        "details",
        { class: "finding", id: `finding-${index + 1}` },
        html(
            "summary",
            "",
            html("h3", "", finding.rule),
            html("code", "", placeOf(study, finding)),
            statusBadge(finding),
            html("strong", "", words.speedup),
            coverage !== null &&
                html(
                    "span",
                    "muted share",
                    `${fixed(coverage, coverage < 1 ? 1 : 0)}% of the time`,
                ),
        ),
        html("p", "", withCode(words.account)),
        trial && html("p", "muted", wholeWords(`${trial[0].toUpperCase()}${trial.slice(1)}.`)),
        findingSource(study, finding),
        findingPatch(finding),
        background &&
            disclosure(`About ${finding.rule}`, () =>
                linesOf(background).map((text) => html("p", "muted", withCode(text))),
            ),
    );
    card.open = index < UNFOLDED_FINDINGS || finding.status === "proved";
    return card;
}

/**
 * @param {Study} study
 * @returns {Child}
 */
function findingsView(study) {
    return study.findings.map((finding, index) => findingCard(study, finding, index));
}
