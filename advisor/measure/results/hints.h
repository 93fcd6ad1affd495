/* What one number looks like, given the words around it. */
#pragma once

#include "measure/results/text.h"

typedef struct {
    guint32 label, unit, heading; /* OvSays of what stands before, after and above it */
    guint32 last_word;            /* of the label, if that names a result */
    guint32 next_word;            /* after the number, if the label speaks of memory */
    OvHint inherited;             /* from a timing before it on the line */
    bool is_percent;
    bool in_table;
} OvContext;

OvHint ov_hint_choose(const OvText *text, const OvLine *line, const OvToken *token,
                      const OvContext *context);

/* Whether the number is too large to be a time that the run measured. */
bool ov_hint_outlasts_run(const OvText *text, const OvToken *token, const OvContext *context);

/* How many of the zeros that end a timing are not explained by the tick of a clock. */
guint ov_hint_telling_zeros(const OvToken *token);

/* Whether those are so many that the number was set or computed, not measured. */
bool ov_hint_is_padded(const OvToken *token);

static inline bool ov_hint_is_timing(OvHint hint)
{
    return hint >= OV_HINT_TIMING_IF_VARIES && hint <= OV_HINT_SPEED;
}
