// What the page reads of a study's JSON; the schema describes it. `words` is added for the page.

type Figure = number | null;
type Words = string | null;

interface Speedup {
    median: number;
    low: Figure;
    high: Figure;
}

interface Study {
    study: Figure;
    mode: "measured" | "static" | "imported";
    command: string;
    state: string;
    started: string;
    version: Words;
    seed: Figure;
    budget: Figure;
    target: Words;
    origin: object | null;
    git: { commit: Words; changed_files: Figure } | null;
    program: Program;
    machine: Machine;
    compilers: { compiler: Words; family: Words; version: Words }[];
    recommendation: Advice | null;
    conservative: Advice | null;
    unverified: Advice | null;
    baseline: Trial | null;
    trials: Trial[];
    findings: Finding[];
    source_loops: SourceLoop[];
    scaling: Scaling[];
    roofs: Roof[];
    is_spread: boolean; // added for the page: its trials ran in several jobs
}

interface Program {
    name: string;
    build: Words;
    run: Words;
    launcher: string[];
    directory: Words;
    sources: string[];
    cflags: string[];
    ldflags: string[];
    arguments: string[];
    inputs: string[];
    stdin_file: Words;
}

interface Machine {
    host: Words;
    architecture: Words;
    cpu: Words;
    vector_features: string[];
    vector_bits: Figure;
    kernel: Words;
    packages: Figure;
    numa_nodes: Figure;
    cores: Figure;
    hardware_threads: Figure;
    l1_bytes: Figure;
    l2_bytes: Figure;
    l3_bytes: Figure;
    cpu_quota: Figure;
    huge_pages: Words;
    environment: Record<string, string>;
}

interface Advice {
    verdict: "faster" | "no_gain" | "predicted";
    trial: Figure;
}

interface Trial {
    id: number;
    label: string;
    variant: { compiler: Words; threads: Figure; patch: Words };
    status: "ok" | "duplicate" | "build_failed" | "crashed" | "timed_out";
    duplicate_of: Figure;
    output: "identical" | "within_tolerance" | "different" | "unchecked";
    detail: Words;
    seconds: Figure;
    runs: Figure;
    speedup: Speedup | null;
    confirmed: boolean;
    profile: Profile | null;
    kernel: {
        name: string;
        variant: string;
        reference: number;
        gflops: Figure;
        gbytes: Figure;
    } | null;
    words: { outcome: string; standing: Words };
    is_reference: boolean; // these two are added for the page too
    is_clear: boolean;
}

interface Finding {
    rule: string;
    file: Words;
    line: Figure;
    evidence: string;
    coverage: Figure;
    status:
        | "proved"
        | "no_gain"
        | "slower"
        | "output_changed"
        | "build_failed"
        | "predicted"
        | "not_tried";
    patch: Words;
    assumptions: string[];
    refusal: Words;
    excerpt: { first_line: Figure; text: Words } | null;
    words: {
        status: string;
        speedup: Words;
        build: Words;
        change: Words;
        account: string;
        background: Words;
    };
}

interface SourceLoop {
    file: Words;
    line: Figure;
    roofline: { threads: Figure; intensity: Figure; gflops: Figure; limit_gflops: Figure } | null;
}

interface Scaling {
    binding: Words;
    ranks: Figure;
    points: { trial: Figure; threads: Figure; speedup: Figure; efficiency: Figure }[];
    extrapolated_threads: Figure;
    extrapolated_speedup: Figure;
}

interface Roof {
    kernel: string;
    kind: "bandwidth" | "flops" | "latency";
    threads: Figure;
    value: Figure;
}

interface Profile {
    categories: Record<string, Figure> | null;
    functions: Row[];
    loops: Row[];
    regions: Region[];
    ranks: Rank[];
    topology: { tree: Branch | null; threads: ThreadView[] } | null;
}

interface RowFigures {
    coverage: Figure;
    inclusive_coverage: Figure;
    seconds: Figure;
    max_thread_seconds: Figure;
    max_rank_seconds: Figure;
    threads: Figure;
    coverage_deviation: Figure;
    seconds_deviation: Figure;
    gflops: Figure;
    vector_ratio: Figure;
    vector_use: Figure;
    ipc: Figure;
    cache_misses: Figure;
}

interface Row extends RowFigures {
    id: Figure;
    name: string;
    module: Words;
    category: string;
    file: Words;
    line: Figure;
    end_line: Figure;
    parent: Figure;
    function_id: Figure;
    compile_options: Words;
}

interface ThreadTime {
    thread: Figure;
    work_seconds: Figure;
    wait_seconds: Figure;
}

// What a region and a barrier have in common.
interface Phase {
    calls: Figure;
    work_seconds: Figure;
    wait_seconds: Figure;
    load_balance: Figure;
    imbalance_seconds: Figure;
    per_thread: ThreadTime[];
    seconds?: Figure;
    overhead_seconds?: Figure;
    barriers?: Phase[];
    ranks?: RegionRank[];
    words: { name: string };
}

interface RegionRank {
    rank: Figure;
    seconds: Figure;
    wait_seconds: Figure;
    load_balance: Figure;
}

interface Rank {
    rank: Figure;
    seconds: Figure;
    work_seconds: Figure;
    mpi_seconds: Figure;
    startup_seconds: Figure;
}

interface Region extends Phase {
    barriers: Phase[];
}

interface Branch {
    level: "node" | "package" | "numa" | "core" | "pu" | "thread";
    index: Figure;
    coverage: Figure;
    idle_cores: Figure;
    shared: boolean;
    children: Branch[];
}

interface ThreadView {
    index: Figure;
    rank: Figure;
    pid: Figure;
    tid: Figure;
    seconds: Figure;
    coverage: Figure;
    blocked_seconds: Figure;
    preempted_seconds: Figure;
    core: Figure;
    core_share: Figure;
    cores: Figure;
    binding: "unknown" | "bound" | "unbound";
    migrated: boolean;
    shares_core: boolean;
}
