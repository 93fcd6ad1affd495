// How long the HTML report of 192 threads and 2,000 loops takes to open.
// Usage: node tests/benchmarks/page.js build/ovadvise
"use strict";

const { execFileSync } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { Chromium } = require("../report/browser/chromium.js");
const { swell } = require("../report/browser/large_study.js");

const OPENINGS = 7;

function makePage(program) {
    const ovadvise = (...words) =>
        execFileSync(program, [...words, "--db", "k.sqlite"], { maxBuffer: 2 ** 28 });
    execFileSync("sqlite3", ["k.sqlite"], {
        input: fs.readFileSync(path.join(__dirname, "../db/stored/schema1.sql")),
    });
    const study = swell(JSON.parse(ovadvise("report", "5", "--format", "json")), {
        threads: 192,
        loops: 2000,
    });
    fs.writeFileSync("large.json", JSON.stringify({ ...study, uid: "large" }));
    ovadvise("import", "large.json", "--quiet", "-o", "large.html");
    return path.resolve("large.html");
}

/** Milliseconds to the next frame: from pressing these buttons, or from the navigation's start. */
async function timeToFrame(...labels) {
    const start = labels.length > 0 ? performance.now() : 0;
    for (const label of labels) {
        [...document.querySelectorAll("#functions-and-loops button")]
            .find((node) => node.textContent === label)
            .click();
    }
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
}

async function main() {
    const program = path.resolve(process.argv[2]);
    const directory = fs.mkdtempSync(path.join(os.tmpdir(), "ovadvise-page-"));
    process.chdir(directory);
    const page = makePage(program);
    const browser = await Chromium.start("chromium");
    const times = { open: [], "unfold all": [] };
    for (let i = 0; i < OPENINGS; i++) {
        await browser.open(page);
        times.open.push(await browser.run(timeToFrame));
        times["unfold all"].push(await browser.run(timeToFrame, "Show all", "Unfold all"));
    }
    await browser.stop();
    console.log(`${(fs.statSync(page).size / 1e6).toFixed(1)} MB`);
    for (const [name, values] of Object.entries(times)) {
        const sorted = values.map(Math.round).sort((a, b) => a - b);
        console.log(
            `${name}: median ${sorted[OPENINGS >> 1]} ms, ${sorted[0]} to ${sorted[OPENINGS - 1]}`,
        );
    }
    fs.rmSync(directory, { recursive: true });
}

main();
