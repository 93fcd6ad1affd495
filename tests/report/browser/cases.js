// Usage: node cases.js CHROMIUM OVADVISE. tests/report/test_html.c prepares the directory.
"use strict";

const assert = require("assert").strict;
const fs = require("fs");
const { Chromium } = require("./chromium.js");
const { HOSTILE_SHOWN, makePages } = require("./pages.js");

const { pages, studies } = makePages(process.argv[3]);
let browser;

const texts = (selector) =>
    browser.run(
        (all) => [...document.querySelectorAll(all)].map((node) => node.textContent),
        selector,
    );
const text = async (selector) => (await texts(selector)).join("\n");
const count = async (selector) => (await texts(selector)).length;
const styleOf = (selector, name) =>
    browser.run(
        (one, property) => getComputedStyle(document.querySelector(one))[property],
        selector,
        name,
    );

function click(selector, label = "") {
    return browser.run(
        (all, wanted) =>
            [...document.querySelectorAll(all)]
                .find((node) => node.textContent.includes(wanted))
                .click(),
        selector,
        label,
    );
}

function enter(selector, property, value) {
    return browser.run(
        (one, name, entered) => {
            const node = Object.assign(document.querySelector(one), { [name]: entered });
            ["input", "change"].forEach((type) => node.dispatchEvent(new Event(type)));
        },
        selector,
        property,
        value,
    );
}

/** What the button beside a command puts on the clipboard. */
async function copyOf(part) {
    const index = (await texts(".command")).findIndex((line) => line.includes(part));
    await click(`.command:nth-child(${index + 1}) .copy`);
    return browser.run(() => navigator.clipboard.readText());
}

async function column(section, title) {
    const index = (await texts(`${section} thead tr:last-child th`)).indexOf(title);
    assert(index >= 0, `no column ${title}`);
    return texts(`${section} tbody td:nth-child(${index + 1})`);
}

/** Opens all that is folded, takes every choice of every list, and returns the text it saw. */
function explore() {
    return browser.run(async () => {
        let seen = "";
        const unfold = async (root) => {
            [...root.querySelectorAll("button")]
                .filter((node) => /^(Show|Unfold) all$/.test(node.textContent))
                .forEach((node) => node.click());
            await Promise.all(
                [...root.querySelectorAll("details:not([open])")].map(
                    (node) =>
                        new Promise((resolve) => {
                            node.addEventListener("toggle", resolve);
                            node.open = true;
                        }),
                ),
            );
            seen += root.textContent;
        };
        const visit = async (root) => {
            await unfold(root);
            for (const list of root.querySelectorAll("select")) {
                for (let i = 0; i < list.length && list.isConnected; i++) {
                    list.selectedIndex = i;
                    list.dispatchEvent(new Event("change"));
                    await visit(list.parentElement.nextElementSibling);
                }
            }
        };
        await visit(document.querySelector("main"));
        return seen;
    });
}

const TREE = "#functions-and-loops";

// The headline of each kind of study, and the sections that it must have, in order.
const EXPECTED = {
    advice: [/^sum\.c: [\d.]+x faster \(/, "variants findings functions-and-loops result-check"],
    bench: [/^3 kernels on /, "kernels variants roofline"],
    inspect: [/predicted findings; nothing was run$/, "findings vectorization"],
    target: [/ for grace; /, "findings vectorization"],
    profile: [/ of the CPU time in /, "functions-and-loops openmp-regions topology"],
    scale: [/^sum\.c: .* thread/, "scaling variants result-check"],
    compare: [/^(Fastest|Shortest)/, "variants result-check"],
    oneview: [/imported from MAQAO ONE View$/, "findings functions-and-loops"],
    failed: [/the study failed/, "machine-and-study"],
    interrupted: [/interrupted/, "variants"],
    noGain: [/no measurable gain/, "variants findings"],
    patched: [/faster/, "findings patch"],
    ranks: [/^sum\.c/, "ranks"],
    placed: [/^sum\.c/, "roofline"],
};

const CASES = {
    async "every page draws all its views, with no error, request or overflow"() {
        for (const [name, file] of Object.entries(pages)) {
            await browser.open(file, { width: 380 });
            const [headline = /^/, sections = ""] = EXPECTED[name] ?? [];
            assert.match(await text("h1"), headline, name);
            const ids = await browser.run(() =>
                [...document.querySelectorAll("section")].map(({ id }) => id),
            );
            const wanted = ["answer", ...sections.split(" ").filter(Boolean)];
            assert.deepEqual(
                ids.filter((id) => wanted.includes(id)),
                wanted,
                name,
            );
            assert.doesNotMatch(
                await explore(),
                /\b(NaN|undefined|null|Infinity)\b(?! or)|\[object/,
                name,
            );
            assert.deepEqual(browser.incidents, [], name);
            assert.equal(
                await browser.run(
                    () =>
                        document.documentElement.scrollWidth - document.documentElement.clientWidth,
                ),
                0,
                name,
            );
        }
    },

    async "the answer's commands are copied as they are, and the intervals are in scale"() {
        await browser.open(pages.advice);
        const { build_command: build, speedup } = studies.advice.recommendation;
        assert.equal(await copyOf("sum.c -o"), build);
        assert.match(await text("#variants tbody tr:first-child"), /advised/);
        assert.equal(await count("#variants tbody tr:first-child .interval.good"), 1);
        const [unity, low, median, high] = await browser.run(() =>
            [
                [".unity", "x1"],
                [".whisker", "x1"],
                [".dot", "cx"],
                [".whisker", "x2"],
            ].map(([mark, name]) =>
                parseFloat(document.querySelector(`#variants ${mark}`).getAttribute(name)),
            ),
        );
        const valueAt = (x) => speedup.median ** ((x - unity) / (median - unity));
        assert(
            Math.abs(valueAt(low) - speedup.low) + Math.abs(valueAt(high) - speedup.high) < 1e-6,
        );
        assert.equal(
            await count("#variants .good .hollow"),
            0,
            "a figure of the search is drawn as proved",
        );
    },

    async "a prediction, an extrapolation and a wrong result are not drawn as measured gains"() {
        await browser.open(pages.inspect);
        assert.equal(await text("header .badge"), "predicted, not measured");
        assert.equal(await count(".good, .gain, .interval"), 0);
        await browser.open(pages.scale);
        const curves = studies.scale.scaling;
        const guesses = await texts("#scaling circle.hollow");
        assert.equal(guesses.length, curves.filter((curve) => curve.extrapolated_speedup).length);
        guesses.forEach((tip) => assert.match(tip, /not measured/));
        assert.equal(
            await count("#scaling circle:not(.hollow)"),
            2 * curves.flatMap(({ points }) => points).length,
        );
        await browser.open(pages.noGain);
        assert.match(await explore(), /3\.5 against 4\.5/);
        assert.equal(await count(".gain, #variants .interval.good"), 0);
        assert.deepEqual((await texts("#variants .badge.bad")).sort(), ["DIFFERENT", "no build"]);
        await browser.open(pages.unchecked);
        assert.equal(await count(".interval.good"), 0);
        await browser.open(pages.jobs);
        assert.match(await text("#variants"), /seconds from different jobs cannot be compared/);
        assert.equal(await count("#variants .barred"), 0);
    },

    async "what is unknown is a dash or is left out, and sorts last"() {
        await browser.open(pages.unknown);
        assert.deepEqual([...new Set(await column("#openmp-regions", "Wait s"))], ["–"]);
        assert.equal(
            await count("#openmp-regions svg, #topology .cell:not(.heat-unknown, .idle)"),
            0,
        );
        assert(!(await texts(`${TREE} th`)).includes("Coverage %"));
        await browser.open(pages.noGain);
        await explore();
        for (const direction of [-1, 1]) {
            await click("#variants .sort", "Speedup");
            const shown = (await column("#variants", "Speedup")).map((cell) =>
                cell === "baseline" ? 1 : parseFloat(cell),
            );
            const known = shown
                .filter((value) => !isNaN(value))
                .sort((a, b) => direction * (a - b));
            assert(known.length > 1 && known.length < shown.length);
            assert.deepEqual(shown.slice(0, known.length), known);
        }
    },

    async "the tree sorts, folds and filters"() {
        await browser.open(pages.large);
        await click(`${TREE} button`, "Fold all");
        const first = await column(TREE, "Function or loop");
        assert.equal(first.length, 20);
        await click(`${TREE} .sort`, "Seconds");
        await click(`${TREE} .sort`, "Seconds");
        assert.match((await column(TREE, "Function or loop"))[0], /^solve_29/);
        assert.equal(await text(`${TREE} [aria-sort=ascending]`), "Seconds");
        await click(`${TREE} .sort`, "Seconds");
        assert.deepEqual(await column(TREE, "Function or loop"), first);
        await click(`${TREE} button`, "Show all");
        await click(`${TREE} button`, "Unfold all");
        assert.equal(await count(`${TREE} tbody tr`), 330);
        await enter(`${TREE} input`, "value", "SUM.C:2921-");
        assert.deepEqual(await column(TREE, "Function or loop"), [
            "solve_29 sum",
            "loop sum.c:2901-2909",
            "loop sum.c:2911-2919",
            "loop sum.c:2921-2929",
        ]);
    },

    async "runs stand side by side, each with its own figures"() {
        await browser.open(pages.twoRuns);
        await click(`${TREE} button`, "Unfold all");
        const names = await column(TREE, "Function or loop");
        const { loops } = studies.profile.baseline.profile;
        const row = names.findIndex((name) => name.startsWith(`loop sum.c:${loops[0].line}`));
        const both = [(await column(TREE, "#0"))[row], (await column(TREE, "#1"))[row]];
        assert.deepEqual(both, [loops[0].seconds.toFixed(3), (3 * loops[0].seconds).toFixed(3)]);
        assert.equal(names.filter((name) => name.startsWith("loop")).length, loops.length);
        await enter(`${TREE} select`, "selectedIndex", 2);
        assert((await column(TREE, "Seconds")).includes(both[1]));
    },

    async "a loop's limit lies on its roof"() {
        await browser.open(pages.placed);
        const [[x0, y0, x1, y1], [x, rate, , limit]] = await browser.run(() =>
            ["polyline.roof-0", "polyline.dotted"].map((mark) =>
                document.querySelector(mark).getAttribute("points").split(/[ ,]/).map(Number),
            ),
        );
        assert(Math.abs(y0 + ((y1 - y0) * (x - x0)) / (x1 - x0) - limit) < 0.01 && rate > limit);
    },

    async "each thread, core and rank is drawn"() {
        await browser.open(pages.large);
        await click("#openmp-regions .link", "solve_3");
        assert.match(await text("#openmp-regions h3"), /solve_3$/);
        assert.equal(await count("#openmp-regions .hover"), 24);
        assert.equal(await count("#topology .package .numa .cell"), 24);
        assert.match(await text("#topology .cell.heat-6"), /^core 0 /);
        await browser.open(pages.ranks);
        const tips = await texts("#ranks .hover");
        assert.match(tips[0], /^Rank 0: work 1\.00 s, MPI 0\.900 s/);
        assert.match(tips[19], /^Rank 19: work unknown, MPI unknown.* 2\.00 s$/);
        assert.equal(await count("#ranks tbody tr"), 20);
    },

    async "the keyboard alone reaches the tree, and keeps its place there"() {
        await browser.open(pages.large);
        const focused = () =>
            browser.run(
                () => `${document.activeElement.ariaLabel} ${document.activeElement.ariaExpanded}`,
            );
        for (let tabs = 0; !(await focused()).startsWith("Inside solve_0"); tabs++) {
            assert(tabs < 60);
            await browser.press("Tab");
        }
        const steps = [
            ["ArrowLeft", /solve_0 sum false/],
            ["ArrowDown", /solve_1 /],
            ["ArrowUp", /solve_0 /],
            ["Enter", /solve_0 sum true/],
            ["ArrowDown", /sum\.c:1-9/],
        ];
        for (const [key, expected] of steps) {
            await browser.press(key);
            assert.match(await focused(), expected);
        }
    },

    async "the theme follows the system and the button, but paper is light and complete"() {
        await browser.open(pages.advice);
        const light = await styleOf("body", "color");
        await click(".theme");
        const dark = await styleOf("body", "color");
        assert.notEqual(dark, light);
        await browser.open(pages.advice, { scheme: "dark" });
        assert.equal(await styleOf("body", "color"), dark);
        await browser.run(() => {
            document.querySelector(".finding").open = false;
            addEventListener(
                "beforeprint",
                () =>
                    (window.foldedOnPaper =
                        document.querySelectorAll(".finding:not([open])").length),
            );
        });
        await browser.send("Emulation.setEmulatedMedia", { media: "print" });
        assert.deepEqual(
            [await styleOf("body", "color"), await styleOf("nav", "display")],
            [light, "none"],
        );
        await browser.send("Page.printToPDF");
        assert.deepEqual(
            [await browser.run(() => window.foldedOnPaper), await count(".finding:not([open])")],
            [0, 1],
        );
    },

    async "hostile text stays text, on the page and on the clipboard"() {
        await browser.open(pages.hostile);
        await explore();
        for (const section of [
            "h1",
            "#variants",
            "#findings",
            "#patch",
            TREE,
            "#openmp-regions",
            "#result-check",
            "#machine-and-study",
        ]) {
            assert((await text(section)).includes(HOSTILE_SHOWN), section);
        }
        assert.equal(await count("img, .patch button"), 0);
        assert.match(await text("#answer .notice"), /read its commands before you run any/);
        assert.doesNotMatch(await text("#answer"), /ovadvise apply/);
        assert.equal(
            await copyOf("sum.c -o"),
            studies.advice.recommendation.build_command + HOSTILE_SHOWN,
        );
        await browser.open(pages.source);
        assert.match(await browser.run(() => document.title), /^<\/script>\.c: /);
        assert((await text("#finding-1 .numbered")).includes(HOSTILE_SHOWN));
        assert.match(await text("#finding-1 .marked"), /for \(/);
    },

    async "a patch is coloured, and copied exactly"() {
        await browser.open(pages.patched);
        assert.deepEqual(
            [await text("#patch .removed"), await text("#patch .added")],
            ["-- old\n", "+new\n"],
        );
        await click("#patch .copy");
        assert.match(
            await browser.run(() => navigator.clipboard.readText()),
            /^--- a\/sum\.c\n[^]*\n same\n$/,
        );
    },

    async "the page's policy refuses any other script"() {
        await browser.open(pages.advice);
        fs.writeFileSync(
            "tampered.html",
            fs
                .readFileSync(pages.advice, "utf8")
                .replace("</body>", "<script>window.ran = true</script>"),
        );
        await browser.open("tampered.html");
        assert.equal(await browser.run(() => window.ran), undefined);
        assert.match(browser.incidents.join(), /Content Security Policy/);
    },

    async "without D3 the tables remain, and without scripts the text report"() {
        for (const name of ["advice", "scale", "ranks"]) {
            fs.writeFileSync(
                "bare.html",
                fs.readFileSync(pages[name], "utf8").replace(/<script>[^]*?<\/script>/, ""),
            );
            await browser.open("bare.html");
            assert.deepEqual([browser.incidents, await count(".chart")], [[], 0]);
            assert.match(await text("footer .notice"), /built without D3/);
            assert((await count("tbody tr")) > 5);
        }
        fs.writeFileSync(
            "bare.html",
            fs.readFileSync(pages.advice, "utf8").replace(/<script>[^]*<\/script>/, ""),
        );
        await browser.open("bare.html");
        assert.match(await text("#plain pre"), /^sum\.c: [\d.]+x faster[^]*\nTried\n/);
    },
};

async function main() {
    browser = await Chromium.start(process.argv[2]);
    for (const [name, check] of Object.entries(CASES)) {
        try {
            await check();
            console.log(`ok: ${name}`);
        } catch (error) {
            console.error(`FAILED: ${name}\n${error.stack.slice(0, 1500)}`);
            process.exitCode = 1;
        }
    }
    await browser.stop();
}

main();
