/* A study's view of the source: its tree, its loops, and what the compilers make of them. */
#pragma once

#include "engine/workspace.h"
#include "rules/source_rule.h"

typedef struct OvReading {
    GPtrArray *units; /* OvUnit */
    OvSyntax *syntax;
    OvSourceFacts *facts;
    GHashTable *described; /* OvLoopFacts -> the study's OvSourceLoop, if it has one */
    char *features;     /* the program's, once it is diagnosed; NULL if it has no loop to tell by */
    bool has_own_flags; /* some unit takes its flags from a compile_commands.json or a project */
} OvReading;

/* Sets the workspace's `parsed_ahead`, and changes nothing else, so any thread may call it. After a
 * failure it stays NULL, and ov_read_source meets the same. */
void ov_parse_ahead(OvWorkspace *workspace);

/* Sets the workspace's `reading`, lists the study's loops, and warns of what does not parse. With
 * `use_database`, a source's flags come from a compile_commands.json, if one lists it. */
bool ov_read_source(OvWorkspace *workspace, bool use_database, GError **error);
void ov_reading_free(OvReading *reading);

/* For each compiler, the OvChoice that lets it do its best on this machine, or on the target,
 * without relaxing maths. */
GArray *ov_best_strict_choices(const OvWorkspace *workspace);

/* Gives the loops their verdicts: all of them, or with a profile those in the files where time
 * goes. `looks_twice` compiles with relaxed maths too. */
bool ov_judge_source(OvWorkspace *workspace, bool looks_twice, double timeout_s, GError **error);

/* Adds the source rules' findings to the study, and returns their OvCure items. */
GArray *ov_find_source_causes(OvWorkspace *workspace, const OvTrial *profiled);
