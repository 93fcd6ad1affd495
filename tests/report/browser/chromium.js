// Drives a headless Chromium through its DevTools pipe.
"use strict";

const { spawn } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");

const KEY_CODES = { Tab: 9, Enter: 13, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

class Chromium {
    /** @param {string} program */
    constructor(program) {
        this.profile = fs.mkdtempSync(path.join(os.tmpdir(), "ovadvise-chromium-"));
        const flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--remote-debugging-pipe",
            `--user-data-dir=${this.profile}`,
        ];
        if (process.getuid() === 0) {
            flags.push("--no-sandbox"); // or it will not start
        }
        this.child = spawn(program, [...flags, "about:blank"], {
            stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
        });
        this.ended = new Promise((resolve) => this.child.on("exit", resolve));
        this.waiting = new Map();
        this.lastId = 0;
        /** What the open page logged, threw or requested. */
        this.incidents = [];
        let unread = "";
        this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            messages.forEach((message) => this.receive(JSON.parse(message)));
        });
    }

    static async start(program) {
        const browser = new Chromium(program);
        const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
        await browser.send("Browser.grantPermissions", {
            permissions: ["clipboardReadWrite", "clipboardSanitizedWrite"],
        });
        ({ sessionId: browser.session } = await browser.send("Target.attachToTarget", {
            targetId,
            flatten: true,
        }));
        await Promise.all(
            ["Page", "Runtime", "Log", "Network"].map((domain) => browser.send(`${domain}.enable`)),
        );
        await browser.send("Emulation.setFocusEmulationEnabled", { enabled: true });
        return browser;
    }

    async stop() {
        this.session = undefined;
        this.send("Browser.close");
        await this.ended;
        fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 10 });
    }

    receive({ id, method, params, result, error }) {
        this.waiting.get(id ?? method)?.(result, error);
        this.waiting.delete(id ?? method);
        const isRequest =
            method === "Network.requestWillBeSent" &&
            ![this.url, "data:,"].includes(params.request.url);
        if (
            isRequest ||
            ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(
                method,
            )
        ) {
            this.incidents.push(`${method}: ${JSON.stringify(params).slice(0, 600)}`);
        }
    }

    send(method, params = {}) {
        const id = ++this.lastId;
        this.child.stdio[3].write(
            `${JSON.stringify({ id, method, params, sessionId: this.session })}\0`,
        );
        return new Promise((resolve, reject) =>
            this.waiting.set(id, (result, error) =>
                error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
            ),
        );
    }

    async open(file, { width = 1280, height = 800, scheme = "light", media = "screen" } = {}) {
        await this.send("Emulation.setDeviceMetricsOverride", {
            width,
            height,
            deviceScaleFactor: 1,
            mobile: false,
        });
        await this.send("Emulation.setEmulatedMedia", {
            media,
            features: [{ name: "prefers-color-scheme", value: scheme }],
        });
        const loaded = new Promise((resolve) => this.waiting.set("Page.loadEventFired", resolve));
        this.url = pathToFileURL(file).href;
        this.incidents = [];
        await this.send("Page.navigate", { url: this.url });
        await loaded;
    }

    /** Runs a function in the page, and returns its result. Only `values` go with it. */
    async run(code, ...values) {
        const expression = `(${code})(...${JSON.stringify(values)})`;
        const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
            expression,
            awaitPromise: true,
            returnByValue: true,
            userGesture: true,
        });
        if (exceptionDetails) {
            throw new Error(`${exceptionDetails.exception.description}\nin ${expression}`);
        }
        return result.value;
    }

    async press(key) {
        const event = {
            key,
            windowsVirtualKeyCode: KEY_CODES[key],
            text: key === "Enter" ? "\r" : "",
        };
        await this.send("Input.dispatchKeyEvent", { ...event, type: "keyDown" });
        await this.send("Input.dispatchKeyEvent", { ...event, type: "keyUp" });
    }
}

module.exports = { Chromium };
