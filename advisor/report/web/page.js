// The page around the blocks: its top bar, sections, contents and theme.
"use strict";

/** The system's theme holds until the reader picks the other. */
function themeButton() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const root = document.documentElement;
    /** @param {boolean} isDark */
    const choose = (isDark) => {
        root.classList.toggle("dark", isDark);
        node.textContent = isDark ? "Light" : "Dark";
        node.setAttribute("aria-label", `${node.textContent} theme`);
    };
    const node = button(null, () => choose(!root.classList.contains("dark")), "button theme");
    system.addEventListener("change", () => matchMedia("screen").matches && choose(system.matches));
    choose(system.matches);
    return node;
}

/**
 * @param {Study} study
 * @param {HTMLElement[]} sections
 * @returns {Child}
 */
function studyBadges(study, sections) {
    const count = sections.find(({ id }) => id === "warnings")?.querySelectorAll("li").length ?? 0;
    return html(
        "div",
        "badges",
        study.mode === "static"
            ? badge("predicted, not measured", "predicted")
            : study.mode === "measured" && study.state === "complete" && badge("measured"),
        study.origin !== null && badge("imported", "warn"),
        study.state !== "complete" &&
            badge(study.state.replace(/_/g, " "), study.state === "failed" ? "bad" : "warn"),
        count > 0 &&
            html("a", { class: "badge warn", href: "#warnings" }, counted(count, "warning")),
    );
}

/**
 * @param {Study | null} study
 * @param {HTMLElement[]} sections
 */
function topBar(study, sections) {
    const about =
        study &&
        joined(
            [
                study.study ? `${study.command}, study ${study.study}` : study.command,
                startedText(study),
                joined([study.machine.cpu, counted(study.machine.cores, "core")]),
            ],
            " · ",
        );
    return html(
        "header",
        "",
        html("strong", "brand", "ovadvise"),
        html("span", "muted about", about),
        study && studyBadges(study, sections),
        themeButton(),
    );
}

/**
 * The answer, then each section that has something to show.
 * @param {PageData} data
 */
function drawSections({ blocks, study }) {
    /** @type {Block[][]} */
    const groups = [[]];
    for (const block of blocks) {
        if (block.kind === "section") {
            groups.push([]);
        }
        groups[groups.length - 1].push(block);
    }
    return groups.flatMap((group) => {
        const title = group[0]?.kind === "section" ? group[0].text : null;
        const id = title?.toLowerCase().replace(/\W+/g, "-") ?? "answer";
        const content = drawBlocks(study, group);
        return title && content.children.length < 2
            ? []
            : [html("section", { id, "aria-label": title ?? "Answer" }, content)];
    });
}

/**
 * Marks the section that is being read.
 * @param {HTMLElement[]} sections
 */
function contents(sections) {
    const links = sections.map((section) =>
        html("a", { href: `#${section.id}` }, section.getAttribute("aria-label")),
    );
    const mark = () => {
        const passed = sections.filter(
            (section) => section.getBoundingClientRect().top < 100,
        ).length;
        links.forEach((link, i) =>
            link.setAttribute("aria-current", String(i === Math.max(0, passed - 1))),
        );
    };
    addEventListener("scroll", mark, { passive: true });
    requestAnimationFrame(mark);
    return html("nav", { "aria-label": "Contents" }, links);
}

/** The page is made after the browser has looked for the link's target, which may be folded too. */
function revealTarget() {
    const target = document.getElementById(location.hash.slice(1));
    if (target instanceof HTMLDetailsElement) {
        target.open = true;
    }
    target?.scrollIntoView();
}

/** Paper cannot be unfolded. */
function unfoldFindingsForPrinting() {
    const folded = [
        ...document.querySelectorAll(".finding:not([open]), .finding .diff:not([open])"),
    ];
    folded.forEach((node) => node.setAttribute("open", ""));
    addEventListener("afterprint", () => folded.forEach((node) => node.removeAttribute("open")), {
        once: true,
    });
}

function drawPage() {
    /** @type {PageData} */
    const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
    const sections = drawSections(data);
    if (data.study?.origin) {
        sections[0].querySelector("h1 + p")?.classList.add("notice");
    }
    const footer = html(
        "footer",
        "",
        data.study &&
            (canChart()
                ? disclosure("Charts are drawn with D3. Its licences", () =>
                      html("pre", "listing", data.licences),
                  )
                : html(
                      "p",
                      "notice",
                      "This page has no charts, since its ovadvise was built without D3.",
                  )),
    );
    document
        .getElementById("plain")
        ?.replaceWith(
            topBar(data.study, sections),
            html(
                "div",
                "layout",
                sections.length > 1 && contents(sections),
                html("main", "", sections, footer),
            ),
        );
    addEventListener("hashchange", revealTarget);
    addEventListener("beforeprint", unfoldFindingsForPrinting);
    if (location.hash) {
        revealTarget();
    }
}

// Later, since the files are joined in the order of their names and this one is not the last.
addEventListener("DOMContentLoaded", drawPage);
