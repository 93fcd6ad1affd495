// Turns the blocks that the C code recorded into elements.
"use strict";

/**
 * @param {Study} study
 * @param {string} name
 * @param {Trial | undefined} trial
 * @returns {Child}
 */
function drawView(study, name, trial) {
    const profile = trial?.profile ?? null;
    /** @type {Record<string, () => Child>} */
    const views = {
        gain: () => gainView(study),
        reasons: () => reasonsView(study),
        variants: () => variantsView(study),
        findings: () => findingsView(study),
        scaling: () => scalingView(study),
        roofline: () => rooflineView(study),
        facts: () => factsView(study),
        tree: () => (trial && profile ? treeView(study, trial, profile) : null),
        categories: () => profile && categoriesView(profile),
        regions: () => profile && regionsView(profile),
        ranks: () => profile && ranksView(profile),
        topology: () => profile && topologyView(profile),
    };
    return views[name]();
}

/**
 * A leading flag or place, and a command of ours, are set as code.
 * @param {string} text
 * @returns {Child}
 */
function sentence(text) {
    const [, lead, rest] = /^(-\S+|[A-Z_]+=\S+|\S+:\d+)?(: .*)$/s.exec(text) ?? [];
    if (lead) {
        return [html("code", "", lead), rest];
    }
    return text
        .split(/`(ovadvise [^`]+)`/)
        .map((part, i) => (i % 2 ? html("code", "", part) : part));
}

/**
 * @param {Study} study
 * @param {RunsBlock} block
 * @returns {Child}
 */
function drawRuns(study, { runs }) {
    const names = runs.map(({ trial: id }) => {
        const trial = trialWithId(study, id);
        return trial ? runName(study, trial) : "All, side by side";
    });
    // Of a run over thread counts, the last shows the most.
    const first = study.command === "scale" && runs[0].trial !== null ? runs.length - 1 : 0;
    const isOneOfSeveral = runs.length === 1 && allTrials(study).length > 1;
    return [
        isOneOfSeveral && html("p", "muted", wholeWords(`Run ${names[0]}`)),
        chooser("Run", names, (i) => drawBlocks(study, runs[i].blocks, runs[i].trial), first),
    ];
}

/**
 * @param {Study | null} study
 * @param {Block} block
 * @param {Figure} run
 * @returns {Child}
 */
function drawBlock(study, block, run) {
    switch (block.kind) {
        case "title":
            return html("h1", block.tone, headline(block));
        case "section":
            return html("h2", "", block.text);
        case "heading":
            return html(study ? "h3" : "h2", "", block.text);
        case "say":
            return html("p", "", sentence(block.text));
        case "item":
            return html("li", "", sentence(block.text));
        case "verbatim":
            return html("pre", "listing", block.text);
        case "commands":
            return commandList(block.lines);
        case "table":
            return block.rows.length > 1 && plainTable(block);
        case "patch":
            return patchView(block);
        case "runs":
            return study && drawRuns(study, block);
        case "view":
            return (
                study && drawView(study, block.name, trialWithId(study, run ?? study.baseline?.id))
            );
        case "side_by_side":
            return study && sideBySideView(study, block);
    }
}

/**
 * @param {TitleBlock} block
 * @returns {Child}
 */
function headline({ text, tone }) {
    const [, before, gain, after] =
        (tone === "good" && /^(.*: )([\d.]+x faster)( .*)$/s.exec(text)) || [];
    return gain ? [before, html("strong", "", gain), wholeWords(after)] : wholeWords(text);
}

/**
 * Neighbouring items become a list.
 * @param {Study | null} study
 * @param {Block[]} blocks
 * @param {Figure} run the trial that they are about; by default the baseline
 */
function drawBlocks(study, blocks, run = null) {
    const all = html("div", "blocks");
    blocks.forEach((block, i) => {
        if (block.kind === "item" && blocks[i - 1]?.kind !== "item") {
            all.append(html("ul", "items"));
        }
        const holder = (block.kind === "item" && all.lastElementChild) || all;
        try {
            filled(holder, {}, [drawBlock(study, block, run)]);
        } catch (error) {
            // An imported study may hold anything, and one view must not take the others with it.
            console.error(error);
            all.append(html("p", "notice", "This part cannot be drawn from the study's figures."));
        }
    });
    return all;
}
