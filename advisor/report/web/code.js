// Commands, source excerpts and diffs.
"use strict";

const LONGEST_UNFOLDED_PATCH = 60; // lines

/**
 * @param {string} text
 * @param {Element} shown selected for the reader if the browser refuses
 */
function copyButton(text, shown) {
    const node = button(
        "Copy",
        async () => {
            try {
                await navigator.clipboard.writeText(text);
                node.textContent = "Copied";
            } catch {
                getSelection()?.selectAllChildren(shown);
                node.textContent = "Selected";
            }
            setTimeout(() => (node.textContent = "Copy"), 2000);
        },
        "button copy",
    );
    return filled(node, { "aria-live": "polite" }, []);
}

/** @param {string[]} lines */
function commandList(lines) {
    return html(
        "div",
        "commands",
        lines.map((line) => {
            const shown = html("code", "", wholeWords(line));
            return html("div", "command", shown, !line.startsWith("#") && copyButton(line, shown));
        }),
    );
}

/** @param {string} text */
function linesOf(text) {
    return text.replace(/\n$/, "").split("\n");
}

/**
 * @param {string} text
 * @param {number} first
 * @param {Figure} marked
 */
function excerptView(text, first, marked) {
    const lines = linesOf(text).map((line, i) =>
        html(
            "span",
            { class: first + i === marked ? "line marked" : "line", "data-number": first + i },
            `${line}\n`,
        ),
    );
    return html("pre", "listing numbered", html("code", "", lines));
}

/**
 * A removed line may begin with "--", so a file's header is known by its pair.
 * @param {string} patch
 */
function diffView(patch) {
    const lines = linesOf(patch);
    /** @param {number} i */
    const beginsFile = (i) => lines[i]?.startsWith("--- ") && lines[i + 1]?.startsWith("+++ ");
    /** @type {Record<string, string | undefined>} */
    const styles = { "+": "added", "-": "removed", "@": "hunk" };
    return html(
        "pre",
        "listing",
        html(
            "code",
            "",
            lines.map((line, i) =>
                html(
                    "span",
                    `line ${beginsFile(i) || beginsFile(i - 1) ? "file" : (styles[line[0]] ?? "")}`,
                    `${line}\n`,
                ),
            ),
        ),
    );
}

/**
 * @param {string} text
 * @param {string} name
 */
function saveButton(text, name) {
    return button("Save", () => {
        const href = URL.createObjectURL(new Blob([text], { type: "text/x-diff" }));
        html("a", { href, download: name }).click();
    });
}

/** @param {PatchBlock} block */
function patchView({ text, is_exact: isExact }) {
    const diff = diffView(text);
    const { length } = linesOf(text);
    const tools =
        isExact && html("div", "tools", saveButton(text, "ovadvise.patch"), copyButton(text, diff));
    const patch = html("div", "patch", diff, tools);
    return length > LONGEST_UNFOLDED_PATCH
        ? html("details", "diff", html("summary", "", `Its ${length} lines`), patch)
        : patch;
}
