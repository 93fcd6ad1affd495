// A table that sorts, folds and filters. Only the rows on show exist, so its size costs little.
"use strict";

/** A longer table scrolls under its header. */
const MOST_UNSCROLLED_ROWS = 60;

/** @template T */
class Table {
    /** @param {TableOptions<T>} options */
    constructor(options) {
        this.options = options;
        this.children = options.children ?? (() => []);
        this.unfolded = new Set(options.unfolded);
        this.limit = options.limit ?? Infinity;
        this.query = "";
        /** @type {{column: Column<T>, sign: number} | null} */
        this.order = null;
        /** @type {Map<T, HTMLElement>} */
        this.foldButtons = new Map();
        /** @type {Map<Column<T>, HTMLElement>} */
        this.heads = new Map();
        this.body = html("tbody");
        this.more = html("div", "more");
        const table = html("table", { "aria-label": options.label }, this.head(), this.body);
        this.frame = html("div", "frame", table);
        this.node = html("div", "table", this.tools(), this.frame, this.more, this.hints());
        this.draw();
    }

    head() {
        const { columns } = this.options;
        const groups = columns.map(({ group }, i) => {
            const span = columns.filter((column) => column.group === group).length;
            if (!group) {
                return html("td");
            }
            return (
                group !== columns[i - 1]?.group &&
                html("th", { colspan: span, class: "group" }, group)
            );
        });
        const titles = columns.map((column) => {
            const title = column.key
                ? button(column.title, () => this.sortBy(column), "sort")
                : column.title;
            const head = html(
                "th",
                { scope: "col", class: column.style ?? "" },
                column.scale ?? title,
            );
            filled(head, column.hint ? { title: column.hint } : {}, []);
            this.heads.set(column, head);
            return head;
        });
        return html(
            "thead",
            "",
            columns.some(({ group }) => group) && html("tr", "", groups),
            html("tr", "", titles),
        );
    }

    /** For readers without a pointer to hold over the titles. */
    hints() {
        const hints = new Map(
            this.options.columns.flatMap(({ group, title, hint }) =>
                hint ? [[group ?? title, hint]] : [],
            ),
        );
        return hints.size > 2 && disclosure("What the columns mean", () => factList([...hints]));
    }

    tools() {
        const { search, rows } = this.options;
        if (!search) {
            return null;
        }
        const filter = html("input", {
            type: "search",
            placeholder: "Filter",
            "aria-label": "Filter",
        });
        filter.addEventListener("input", () => {
            this.query = filter.value.toLowerCase();
            this.unfolded = new Set(
                this.within(rows).filter((row) => this.query && this.holdsMatch(row)),
            );
            this.draw();
        });
        /** @param {T[]} unfolded */
        const unfoldOnly = (unfolded) => {
            this.unfolded = new Set(unfolded);
            this.draw();
        };
        return html(
            "div",
            "tools",
            filter,
            rows.some((row) => this.children(row).length > 0) && [
                button("Unfold all", () => unfoldOnly(this.within(rows))),
                button("Fold all", () => unfoldOnly([])),
            ],
        );
    }

    /**
     * @param {T[]} rows
     * @returns {T[]} them and all that is below them
     */
    within(rows) {
        return rows.flatMap((row) => [row, ...this.within(this.children(row))]);
    }

    /** @param {T} row */
    matches(row) {
        return (
            !this.query || Boolean(this.options.search?.(row).toLowerCase().includes(this.query))
        );
    }

    /**
     * @param {T} row
     * @returns {boolean}
     */
    holdsMatch(row) {
        return this.children(row).some((child) => this.matches(child) || this.holdsMatch(child));
    }

    /**
     * Numbers begin with the largest. A third time restores the first order.
     * @param {Column<T>} column
     */
    sortBy(column) {
        const first = column.style === "number" ? -1 : 1;
        if (this.order?.column !== column) {
            this.order = { column, sign: first };
        } else {
            this.order = this.order.sign === first ? { column, sign: -first } : null;
        }
        this.heads.forEach((head) => head.removeAttribute("aria-sort"));
        if (this.order) {
            this.heads
                .get(column)
                ?.setAttribute("aria-sort", this.order.sign > 0 ? "ascending" : "descending");
        }
        this.draw();
    }

    /**
     * What is unknown comes last in either direction.
     * @param {T[]} rows
     */
    sorted(rows) {
        const key = this.order?.column.key;
        const sign = this.order?.sign ?? 1;
        const { compare } = new Intl.Collator("en", { numeric: true });
        return !key
            ? rows
            : [...rows].sort((left, right) => {
                  const [a, b] = [key(left), key(right)];
                  if (a === null || b === null) {
                      return Number(a === null) - Number(b === null);
                  }
                  return (
                      sign *
                      (typeof a === "number" && typeof b === "number"
                          ? a - b
                          : compare(`${a}`, `${b}`))
                  );
              });
    }

    /**
     * @param {T} row
     * @param {boolean} unfold
     */
    fold(row, unfold) {
        this.unfolded[unfold ? "add" : "delete"](row);
        this.draw();
        this.foldButtons.get(row)?.focus();
    }

    /** @param {T} row */
    foldButton(row) {
        const isOpen = this.unfolded.has(row);
        const node = button(null, () => this.fold(row, !isOpen), "fold");
        const name = this.options.search?.(row) ?? "this row";
        filled(node, { "aria-expanded": String(isOpen), "aria-label": `Inside ${name}` }, []);
        node.addEventListener("keydown", (event) => {
            const buttons = [...this.foldButtons.values()];
            /** @type {Record<string, (() => void) | undefined>} */
            const moves = {
                ArrowRight: () => this.fold(row, true),
                ArrowLeft: () => this.fold(row, false),
                ArrowDown: () => buttons[buttons.indexOf(node) + 1]?.focus(),
                ArrowUp: () => buttons[buttons.indexOf(node) - 1]?.focus(),
            };
            const move = moves[event.key];
            if (move && !event.altKey) {
                event.preventDefault();
                move();
            }
        });
        this.foldButtons.set(row, node);
        return node;
    }

    /**
     * @param {T} row
     * @param {number} depth
     * @param {boolean} inMatch
     * @returns {Child}
     */
    lines(row, depth, inMatch) {
        const children = this.children(row);
        const cells = this.options.columns.map((column, i) => {
            if (i > 0 || !this.options.children) {
                return html("td", column.style, column.cell(row));
            }
            const handle = children.length > 0 ? this.foldButton(row) : html("span", "fold");
            handle.style.marginLeft = `${depth}rem`;
            return html(
                "td",
                column.style,
                html("div", "branch", handle, html("div", "", column.cell(row))),
            );
        });
        const isWanted = inMatch || this.matches(row);
        const shown = this.unfolded.has(row) ? this.wanted(children, isWanted) : [];
        return [
            html("tr", depth > 0 ? "inner" : "", cells),
            shown.map((child) => this.lines(child, depth + 1, isWanted)),
        ];
    }

    /**
     * @param {T[]} rows
     * @param {boolean} inMatch
     */
    wanted(rows, inMatch) {
        return this.sorted(
            rows.filter((row) => inMatch || this.matches(row) || this.holdsMatch(row)),
        );
    }

    draw() {
        const rows = this.wanted(this.options.rows, false);
        this.foldButtons.clear();
        refill(
            this.body,
            rows.slice(0, this.limit).map((row) => this.lines(row, 0, false)),
        );
        this.frame.classList.toggle("tall", this.body.rows.length > MOST_UNSCROLLED_ROWS);
        refill(
            this.more,
            rows.length === 0 && this.query
                ? "Nothing matches."
                : rows.length > this.limit && [
                      `${this.limit} of ${rows.length} rows `,
                      button("Show all", () => {
                          const next = this.body.rows.length;
                          this.limit = Infinity;
                          this.draw();
                          filled(this.body.rows[next], { tabindex: -1 }, []).focus();
                      }),
                  ],
        );
    }
}

/**
 * @template T
 * @param {string} title
 * @param {(row: T) => Figure} key
 * @param {number} decimals
 * @returns {Column<T>}
 */
function numberColumn(title, key, decimals, hint = "") {
    return {
        title,
        key,
        hint,
        style: "number",
        cell: (row) => orUnknown(fixed(key(row), decimals)),
    };
}

/**
 * Leaves out the columns of figures that no row has.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 */
function knownColumns(columns, rows) {
    return columns.filter(({ key }) => !key || rows.some((row) => key(row) !== null));
}

/**
 * A table that the C code laid out.
 * @param {TableBlock} block
 */
function plainTable({ alignment, rows: [header, ...rows] }) {
    const columns = header.map((title, i) => {
        const isNumber = alignment[i] === "r";
        /** @type {Column<Words[]>} */
        const column = {
            title: title ?? "",
            style: isNumber ? "number" : undefined,
            cell: (row) => orUnknown(row[i]),
            key: (row) => {
                const value = parseFloat(row[i] ?? "");
                return !isNumber ? row[i] : isNaN(value) ? null : value;
            },
        };
        return column;
    });
    return new Table({ label: header.join(", "), columns, rows, limit: 40 }).node;
}
