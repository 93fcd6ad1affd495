// What report/html.c hands to the page: the blocks that OvPage recorded, and the study.

interface PageData {
    blocks: Block[];
    study: Study | null;
    licences: string;
}

type Block =
    | TextBlock
    | TitleBlock
    | CommandsBlock
    | TableBlock
    | PatchBlock
    | RunsBlock
    | ViewBlock
    | SideBySideBlock;

interface TextBlock {
    kind: "section" | "heading" | "say" | "item" | "verbatim";
    text: string;
}

interface TitleBlock {
    kind: "title";
    text: string;
    tone: "plain" | "good" | "bad";
}

interface CommandsBlock {
    kind: "commands";
    lines: string[];
}

interface TableBlock {
    kind: "table";
    alignment: string;
    rows: Words[][]; // the first is the header
}

interface PatchBlock {
    kind: "patch";
    text: string;
    is_exact: boolean; // showing it changed no byte, so a copy will apply
}

// Blocks for each of several runs, of which the reader sees one at a time.
interface RunsBlock {
    kind: "runs";
    runs: { trial: Figure; blocks: Block[] }[];
}

// Drawn from the study: all of it, or the profile of the run that the block belongs to.
interface ViewBlock {
    kind: "view";
    name: string;
}

// For each function, its index in the profile of each of `trials`.
interface SideBySideBlock {
    kind: "side_by_side";
    trials: number[];
    functions: { name: string; indices: Figure[] }[];
}

type Child = Node | string | null | false | Child[];

interface Column<T> {
    title: string;
    cell: (row: T) => Child;
    key?: (row: T) => number | Words; // makes it sortable
    style?: "number" | "name" | "plot";
    hint?: string;
    group?: string; // a title over it and its neighbours
    scale?: Child; // stands in place of the title
}

interface TableOptions<T> {
    label: string;
    columns: Column<T>[];
    rows: T[];
    children?: (row: T) => T[];
    unfolded?: T[];
    limit?: number; // of the outermost rows, until the reader asks for all
    search?: (row: T) => string; // offers a filter on this text
}
