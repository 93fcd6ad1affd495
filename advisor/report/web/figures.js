// Numbers and places as people read them. What is unknown stays null until it is drawn as a dash.
"use strict";

/**
 * Three significant digits, without an exponent.
 * @param {Figure} value
 * @returns {Words}
 */
function figure(value) {
    const magnitude = value ? Math.floor(Math.log10(Math.abs(value))) : 2;
    return fixed(value, Math.min(6, Math.max(0, 2 - magnitude)));
}

/**
 * @param {Figure} value
 * @param {number} decimals
 * @returns {Words}
 */
function fixed(value, decimals) {
    return value === null ? null : value.toFixed(decimals);
}

/**
 * @param {Figure} share from 0 to 1
 * @returns {Figure}
 */
function percent(share) {
    return share === null ? null : 100 * share;
}

/**
 * @param {Figure} count
 * @param {string} noun
 * @returns {Words}
 */
function counted(count, noun) {
    return count === null ? null : `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The known ones of `parts`; null if there are none.
 * @param {(Words | false)[]} parts
 */
function joined(parts, separator = ", ") {
    return parts.filter(Boolean).join(separator) || null;
}

/**
 * 0 if none is known.
 * @param {Figure[]} values
 */
function largest(values) {
    return values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);
}

/**
 * @param {Words} text
 * @returns {Child}
 */
function orUnknown(text) {
    return text ?? html("span", { class: "unknown", role: "img", "aria-label": "unknown" }, "–");
}

/**
 * A figure over a bar of its length.
 * @param {Words} text
 * @param {Figure} value
 * @param {number} most
 */
function withBar(text, value, most) {
    if (value === null || !(most > 0)) {
        return orUnknown(text);
    }
    const node = html("span", "barred", text);
    node.style.setProperty("--share", `${(100 * value) / most}%`);
    return node;
}

/**
 * "src/main.c:41-47", relative to the program's directory.
 * @param {Study} study
 * @param {{file: Words, line: Figure, end_line?: Figure}} where
 * @returns {Words}
 */
function placeOf(study, { file, line, end_line: end }) {
    const directory = `${study.program.directory}/`;
    const name = file?.startsWith(directory) ? file.slice(directory.length) : file;
    return name && line ? `${name}:${line}${end && end > line ? `-${end}` : ""}` : name;
}

/**
 * @param {Study} study
 * @returns {Trial[]}
 */
function allTrials(study) {
    return study.baseline ? [study.baseline, ...study.trials] : study.trials;
}

/**
 * @param {Study} study
 * @param {Figure | undefined} id
 */
function trialWithId(study, id) {
    return allTrials(study).find((trial) => trial.id === id);
}

/**
 * What a trial is to the advice.
 * @param {Study} study
 * @param {Trial} trial
 * @returns {Words}
 */
function roleOf(study, trial) {
    const advice = study.recommendation;
    if (!advice) {
        return null;
    }
    /** @type {[Figure | undefined, string][]} */
    const roles = [
        [study.baseline?.id, "baseline"],
        [advice.trial, "advised"],
        [study.conservative?.trial, "conservative"],
        [study.unverified?.trial, "unverified"],
    ];
    return roles.find(([id]) => id === trial.id)?.[1] ?? null;
}

/**
 * @param {Study} study
 * @param {Trial} trial
 */
function runName(study, trial) {
    const role = roleOf(study, trial);
    return `#${trial.id} ${role ? `${role}: ` : ""}${trial.label}`;
}
