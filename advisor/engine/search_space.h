/* What the search may choose from, and the challengers of each stage in rules/flags.ini. */
#pragma once

#include "engine/contest.h"

typedef struct {
    GPtrArray *compilers;  /* OvCompiler */
    GStrv plain_flags;     /* what fresh starts build on: -O2 and the baseline's defining flags */
    GPtrArray *flag_sets;  /* GStrv; if there are any, exactly these are tried */
    GArray *thread_counts; /* long, from most to fewest */
    bool threads_given;    /* by the user, who wants them all tried */
    GArray *rank_counts;   /* long, from fewest to most; NULL unless the launcher has {ranks} */
    GPtrArray *treatments; /* OvTreatment, from the finding that touches most time */
    OvChoice recalled;     /* what won for this or like programs; no compiler if nothing did */
} OvSearchSpace;

/* Whether the `when` of each tweak in the set holds. `run` is needed for those about memory. */
bool ov_tweaks_worth_trying(const OvContest *contest, OvTweakSet set, OvChoice from,
                            const OvRun *run);

/* Each list holds OvContender items of the contest, the likeliest first. */

/* The stage's sets under each compiler, that of `from` first, with only its run-time settings,
 * patches and relaxed maths kept. */
GPtrArray *ov_fresh_starts(OvContest *contest, const OvSearchSpace *space, const char *stage,
                           OvChoice from);

/* What won for like programs, then each compiler at its most daring that the source allows. */
GPtrArray *ov_boldest_starts(OvContest *contest, const OvSearchSpace *space);

/* The leader with the smallest changes to its build that often gain. */
GPtrArray *ov_nearest_builds(OvContest *contest, const OvSearchSpace *space,
                             const OvContender *leader);

/* `from` with each of the stage's sets added, where what is known of `leader` makes it worth a
 * try. With no leader, everywhere. */
GPtrArray *ov_additions(OvContest *contest, const char *stage, OvChoice from,
                        const OvContender *leader);

/* Each of the user's flag sets under each compiler. */
GPtrArray *ov_given_sets(OvContest *contest, const OvSearchSpace *space);
