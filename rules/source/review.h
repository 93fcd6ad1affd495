/* What a source rule is given, and how it reports. */
#pragma once

#include "rules/rule.h"
#include "rules/source/heat.h"
#include "rules/source/shapes.h"
#include "source/facts/dependence.h"
#include "source/facts/openmp.h"

enum {
    OV_CACHE_LINE_BYTES = 64,
};

typedef struct OvReview {
    const OvSourceEvidence *evidence;
    const OvSourceFacts *facts;
    const OvProfile *profile; /* NULL if nothing was measured */
    OvHeat *heat;
    const GPtrArray *hot;     /* OvSite, heaviest first */
    const GPtrArray *reached; /* OvSourceFunction that are whole, and may run */

    const OvRule *rule; /* whose turn it is */
    GPtrArray *findings;
    GArray *cures;
    GHashTable *weights; /* of findings */
    GHashTable *seen;    /* keys of what each rule has looked at or reported */
    GStringChunk *phrases;
} OvReview;

/* Adds a finding at `node`, or at the site's loop if that is NULL. It touches the site's time, or
 * none if the site is NULL. The caller sets its evidence. */
OvFinding *ov_review_add(OvReview *review, const OvSite *site, const OvNode *node,
                         const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Says that the finding touches this weight, on the scale of the sites', in place of its site's. */
void ov_review_weigh(OvReview *review, OvFinding *finding, double weight);

/* Whether an earlier rule has a finding at this loop. */
bool ov_review_has(const OvReview *review, const OvRule *rule, const OvSite *site);

void ov_review_cure(OvReview *review, OvCure cure);

/* The finding with this id that the baseline's profile gave for the whole run, or NULL. */
OvFinding *ov_review_measured(const OvReview *review, const char *id);

/* Makes a measured finding say what the source adds to it. Takes both texts. */
void ov_finding_explain(OvFinding *finding, char *message, char *evidence);

void ov_finding_move(OvFinding *finding, const OvNode *node);

/* Whether this is the first time that the rule asks about this text. Template instances share it.
 */
bool ov_review_first_sight(OvReview *review, const OvNode *node);

/* A node's text, cut short if it is long. It lives as long as the review. */
const char *ov_phrase(OvReview *review, const OvNode *node);

/* "`a`", "`a` and `b`", "`a`, `b` and `c`", "`a`, `b`, `c` and 4 more": each name once. Likewise.
 */
const char *ov_name_list(OvReview *review, const GPtrArray *names);
