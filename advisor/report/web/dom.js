// Builds elements. Strings only ever become text nodes, so nothing in a study can be markup.
"use strict";

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function filled(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        node.setAttribute(name, String(value));
    }
    for (const child of children) {
        if (Array.isArray(child)) {
            filled(node, {}, child);
        } else if (child) {
            node.append(child);
        }
    }
    return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Record<string, string | number>} attributes or just the class
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function html(tag, attributes = "", ...children) {
    const all = typeof attributes === "string" ? attributes && { class: attributes } : attributes;
    return filled(document.createElement(tag), all || {}, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {SVGElement}
 */
function svg(tag, attributes, ...children) {
    return filled(
        document.createElementNS("http://www.w3.org/2000/svg", tag),
        attributes,
        children,
    );
}

/**
 * @param {Element} node
 * @param {Child[]} children
 */
function refill(node, ...children) {
    node.textContent = "";
    filled(node, {}, children);
}

/**
 * @param {Child} label
 * @param {(self: HTMLButtonElement) => void} act
 */
function button(label, act, style = "button") {
    const node = html("button", { type: "button", class: style }, label);
    node.addEventListener("click", () => act(node));
    return node;
}

/**
 * @param {string} text
 * @param {string} tone
 */
function badge(text, tone = "") {
    return html("span", `badge ${tone}`, text);
}

/**
 * Its content is made when it is first opened.
 * @param {string} summary
 * @param {() => Child} make
 */
function disclosure(summary, make) {
    const node = html("details", "", html("summary", "", summary));
    node.addEventListener("toggle", () => filled(node, {}, [make()]), { once: true });
    return node;
}

/**
 * A drop-down list over what `draw` makes of the choice. With one choice there is no list.
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => Child} draw
 */
function chooser(label, choices, draw, first = 0) {
    const stage = html("div", "stage", draw(first));
    if (choices.length < 2) {
        return stage;
    }
    const list = html(
        "select",
        "",
        choices.map((choice) => html("option", "", choice)),
    );
    list.selectedIndex = first;
    list.addEventListener("change", () => refill(stage, draw(list.selectedIndex)));
    return html("div", "stage", html("label", "chooser", label, list), stage);
}

/**
 * A sentence, with what stands in backticks as code.
 * @param {string} text
 * @returns {Child}
 */
function withCode(text) {
    return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? html("code", "", part) : part));
}

/**
 * Text that breaks between words and not at their hyphens.
 * @param {string} text
 * @returns {Child}
 */
function wholeWords(text) {
    return text.split(/(\s+)/).map((part, i) => (i % 2 ? part : html("span", "word", part)));
}

/**
 * A name from the source. It breaks after its module or folder, and only then at underscores.
 * @param {string} name
 */
function codeName(name) {
    /** @param {string} word */
    const pieces = (word) =>
        (word.match(/_*[^_]+_*|_+/g) ?? []).map((piece, i) => [i > 0 && html("wbr"), piece]);
    const parts = name.match(/\s+|\S+?(?:::|\/|(?=\s)|$)/g) ?? [];
    return html(
        "code",
        "",
        parts.map((part) => (part.trim() ? html("span", "word", pieces(part)) : part)),
    );
}
