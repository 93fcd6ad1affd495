-- Each column has the name and the meaning of the JSON field in docs/formats.md.
-- NULL is unknown. Columns marked JSON hold that field's whole value as text, without its nulls.
-- A row is read from its start, so its large values come last.

CREATE TABLE study (
    study          INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused
    uid            TEXT NOT NULL UNIQUE,
    mode           TEXT NOT NULL,
    command        TEXT NOT NULL,
    state          TEXT NOT NULL,
    error          TEXT,
    started        TEXT NOT NULL,
    version        TEXT NOT NULL,
    seed           INTEGER,
    budget         REAL,
    seconds        REAL,
    builds         INTEGER,
    runs           INTEGER,
    origin         TEXT, -- JSON
    jobs           TEXT, -- JSON
    git            TEXT, -- JSON
    program        TEXT, -- JSON
    machine        TEXT, -- JSON
    target         TEXT,
    compilers      TEXT, -- JSON
    recommendation TEXT, -- JSON
    conservative   TEXT, -- JSON
    unverified     TEXT, -- JSON
    findings       TEXT, -- JSON
    source_loops   TEXT, -- JSON
    scaling        TEXT, -- JSON
    roofs          TEXT, -- JSON
    result_check   TEXT, -- JSON
    evidence       TEXT, -- JSON
    warnings       TEXT  -- JSON
);

CREATE INDEX study_by_command ON study (command);

CREATE TABLE trial (
    study              INTEGER NOT NULL REFERENCES study ON DELETE CASCADE,
    is_baseline        INTEGER NOT NULL,
    id                 INTEGER NOT NULL,
    label              TEXT NOT NULL,
    variant            TEXT, -- JSON
    status             TEXT NOT NULL,
    duplicate_of       INTEGER,
    output             TEXT NOT NULL,
    largest_difference REAL,
    detail             TEXT,
    seconds            REAL,
    runs               INTEGER,
    speedup            TEXT, -- JSON
    confirmed          INTEGER NOT NULL,
    profile            TEXT, -- JSON
    kernel             TEXT, -- JSON
    PRIMARY KEY (study, is_baseline, id)
);

-- In the order of execution, by rowid. A run is stored as it ends, which may be before its trial is.
CREATE TABLE run (
    study              INTEGER NOT NULL REFERENCES study ON DELETE CASCADE,
    trial              INTEGER NOT NULL,
    round              INTEGER NOT NULL,
    purpose            TEXT NOT NULL,
    status             TEXT NOT NULL,
    output             TEXT NOT NULL,
    exit_code          INTEGER,
    signal             INTEGER,
    seconds            REAL,
    user_seconds       REAL,
    system_seconds     REAL,
    foreign_seconds    REAL, -- counted in ticks, so one run's may be slightly negative
    page_faults        INTEGER,
    peak_kib           INTEGER,
    largest_difference REAL,
    detail             TEXT
);
CREATE INDEX run_of_study ON run (study);

-- A study's `precedents`, in their order by rowid.
CREATE TABLE precedent (
    study        INTEGER NOT NULL REFERENCES study ON DELETE CASCADE,
    name         TEXT,
    is_kernel    INTEGER NOT NULL,
    source_hash  TEXT,
    host         TEXT,
    cpu          TEXT,
    target       TEXT,
    architecture TEXT,
    features     TEXT,
    family       TEXT,
    tweaks       TEXT, -- JSON
    patches      TEXT, -- JSON
    label        TEXT,
    threads      INTEGER,
    speedup      TEXT  -- JSON
);
CREATE INDEX precedent_of_study ON precedent (study);

-- A study's line in `history`, written with the study. Listings read nothing else.
CREATE TABLE summary (
    study            INTEGER PRIMARY KEY REFERENCES study ON DELETE CASCADE,
    started          TEXT NOT NULL,
    command          TEXT NOT NULL,
    mode             TEXT NOT NULL,
    state            TEXT NOT NULL,
    is_imported      INTEGER NOT NULL,
    was_busy         INTEGER NOT NULL,
    program          TEXT,
    directory        TEXT,
    source_hash      TEXT,
    git_commit       TEXT,
    changed_files    INTEGER,
    host             TEXT,
    cpu              TEXT,
    baseline_label   TEXT,
    baseline_threads INTEGER,
    baseline_seconds REAL,
    baseline_fastest REAL,
    baseline_runs    INTEGER,
    speedup          TEXT, -- JSON
    label            TEXT,
    series           TEXT,
    source_terms     TEXT, -- these three are what the filters search, a line for each term
    machine_terms    TEXT,
    compiler_terms   TEXT
);
CREATE INDEX summary_by_time ON summary (started);
CREATE INDEX summary_by_series ON summary (series, started);

-- The views are what users may rely on; docs/storage.md describes them. A later schema may add
-- views, and columns at the end of a view, but keeps all that is here.

CREATE VIEW studies AS SELECT
    m.study, s.uid, m.started, m.command, m.mode, m.state, m.is_imported, m.was_busy,
    m.program, m.directory,
    (SELECT group_concat(value, ' ') FROM json_each(s.program, '$.arguments')) AS arguments,
    m.source_hash, m.git_commit, m.changed_files > 0 AS is_dirty, m.host, m.cpu,
    json_extract(s.machine, '$.architecture') AS architecture,
    json_extract(s.machine, '$.cores') AS cores,
    m.series, m.baseline_label, m.baseline_threads, m.baseline_seconds,
    json_extract(s.recommendation, '$.verdict') AS verdict,
    m.label,
    json_extract(m.speedup, '$.median') AS speedup,
    json_extract(m.speedup, '$.low') AS speedup_low,
    json_extract(m.speedup, '$.high') AS speedup_high,
    s.seconds, s.version
FROM summary AS m JOIN study AS s USING (study);

-- Some commands list the baseline among the other trials too.
CREATE VIEW distinct_trial AS SELECT * FROM trial AS t WHERE is_baseline OR NOT EXISTS (
    SELECT 1 FROM trial AS b WHERE b.study = t.study AND b.is_baseline = 1 AND b.id = t.id);

CREATE VIEW trials AS SELECT
    study, t.id AS trial, is_baseline, label,
    json_extract(variant, '$.compiler') AS compiler,
    (SELECT group_concat(value, ' ') FROM json_each(variant, '$.flags')) AS flags,
    (SELECT group_concat(key || '=' || value, ' ') FROM json_each(variant, '$.env')) AS env,
    json_extract(variant, '$.threads') AS threads,
    json_extract(variant, '$.patch') IS NOT NULL AS has_patch,
    status, duplicate_of, output, seconds, runs,
    json_extract(t.speedup, '$.median') AS speedup,
    json_extract(t.speedup, '$.low') AS speedup_low,
    json_extract(t.speedup, '$.high') AS speedup_high,
    confirmed,
    json_extract(variant, '$.ranks') AS ranks
FROM distinct_trial AS t;

CREATE VIEW runs AS SELECT
    study, trial, round, purpose, status, output, exit_code, signal,
    seconds, user_seconds, system_seconds, foreign_seconds, page_faults, peak_kib
FROM run;

CREATE VIEW findings AS SELECT
    study,
    json_extract(value, '$.rule') AS rule,
    json_extract(value, '$.file') AS file,
    json_extract(value, '$.line') AS line,
    json_extract(value, '$.status') AS status,
    json_extract(value, '$.message') AS message,
    json_extract(value, '$.evidence') AS evidence,
    json_extract(value, '$.coverage') AS coverage,
    json_extract(value, '$.remedy') AS remedy,
    json_extract(value, '$.speedup.median') AS speedup,
    json_extract(value, '$.speedup.low') AS speedup_low,
    json_extract(value, '$.speedup.high') AS speedup_high,
    json_extract(value, '$.patch') IS NOT NULL AS has_patch,
    json_extract(value, '$.against') AS against
FROM study, json_each(study.findings);

CREATE VIEW hot_functions AS SELECT
    study, t.id AS trial,
    json_extract(value, '$.name') AS name,
    json_extract(value, '$.module') AS module,
    json_extract(value, '$.file') AS file,
    json_extract(value, '$.line') AS line,
    json_extract(value, '$.category') AS category,
    json_extract(value, '$.coverage') AS coverage,
    json_extract(value, '$.seconds') AS seconds,
    json_extract(value, '$.max_thread_seconds') AS max_thread_seconds,
    json_extract(value, '$.threads') AS threads,
    json_extract(value, '$.gflops') AS gflops
FROM distinct_trial AS t, json_each(t.profile, '$.functions');

CREATE VIEW hot_loops AS SELECT
    study, t.id AS trial,
    json_extract(value, '$.id') AS loop,
    json_extract(value, '$.parent') AS parent,
    json_extract(value, '$.function') AS function,
    json_extract(value, '$.file') AS file,
    json_extract(value, '$.line') AS line,
    json_extract(value, '$.end_line') AS end_line,
    json_extract(value, '$.coverage') AS coverage,
    json_extract(value, '$.inclusive_coverage') AS inclusive_coverage,
    json_extract(value, '$.seconds') AS seconds,
    json_extract(value, '$.gflops') AS gflops,
    json_extract(value, '$.vector_ratio') AS vector_ratio,
    json_extract(value, '$.vector_use') AS vector_use
FROM distinct_trial AS t, json_each(t.profile, '$.loops');

CREATE VIEW loops AS SELECT
    study,
    json_extract(l.value, '$.file') AS file,
    json_extract(l.value, '$.line') AS line,
    json_extract(l.value, '$.end_line') AS end_line,
    json_extract(l.value, '$.function') AS function,
    json_extract(l.value, '$.depth') AS depth,
    json_extract(l.value, '$.is_innermost') AS is_innermost,
    json_extract(l.value, '$.directive') AS directive,
    json_extract(l.value, '$.coverage') AS coverage,
    json_extract(v.value, '$.compiler') AS compiler,
    (SELECT group_concat(value, ' ') FROM json_each(v.value, '$.flags')) AS flags,
    json_extract(v.value, '$.code') AS code,
    json_extract(v.value, '$.width_bits') AS width_bits,
    json_extract(v.value, '$.blocker') AS blocker,
    json_extract(v.value, '$.reason') AS reason
FROM study, json_each(study.source_loops) AS l LEFT JOIN json_each(l.value, '$.verdicts') AS v;

CREATE VIEW kernel_cells AS SELECT
    t.study, t.id AS trial,
    json_extract(t.kernel, '$.name') AS kernel,
    json_extract(t.kernel, '$.variant') AS variant,
    json_extract(t.variant, '$.compiler') AS compiler,
    json_extract(t.kernel, '$.flag_set') AS flag_set,
    json_extract(t.variant, '$.threads') AS threads,
    json_extract(t.kernel, '$.bytes') AS bytes,
    t.status, t.duplicate_of, timed.output, timed.seconds,
    json_extract(timed.speedup, '$.median') AS speedup,
    json_extract(timed.speedup, '$.low') AS speedup_low,
    json_extract(timed.speedup, '$.high') AS speedup_high,
    json_extract(timed.kernel, '$.gflops') AS gflops,
    json_extract(timed.kernel, '$.gbytes') AS gbytes,
    json_extract(timed.kernel, '$.barrier_share') AS barrier_share
FROM study AS s JOIN trial AS t ON t.study = s.study AND t.is_baseline = 0
LEFT JOIN trial AS timed
    ON timed.study = t.study AND timed.is_baseline = 0 AND timed.id = ifnull(t.duplicate_of, t.id)
WHERE s.command = 'bench';

CREATE VIEW roofs AS SELECT
    study,
    json_extract(value, '$.kernel') AS kernel,
    json_extract(value, '$.kind') AS kind,
    json_extract(value, '$.threads') AS threads,
    json_extract(value, '$.compiler') AS compiler,
    json_extract(value, '$.bytes') AS bytes,
    json_extract(value, '$.value') AS value
FROM study, json_each(study.roofs)
WHERE command = 'bench';
