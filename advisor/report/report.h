/* Results as text for people and for scripts. Computes no verdict. */
#pragma once

#include "model/plan.h"
#include "model/study.h"

typedef enum {
    OV_FORMAT_TEXT,
    OV_FORMAT_JSON,
    OV_FORMAT_CSV,
    OV_FORMAT_MARKDOWN,
    OV_FORMAT_HTML,
    OV_FORMAT_SARIF, /* of a study: its findings */
    OV_FORMAT_PATCH, /* of a study: the recommended one alone */
} OvFormat;

typedef struct {
    OvFormat format;
    bool colour;          /* for text only */
    const char *database; /* for the commands that are offered; NULL if it is the default */
} OvStyle;

char *ov_report_study(const OvStudy *study, OvStyle style);
char *ov_report_plan(const OvPlan *plan, OvStyle style);
char *ov_report_kernels(const GPtrArray *kernels, OvStyle style);
char *ov_report_capabilities(const GPtrArray *capabilities, OvStyle style);

/* The answer, in a sentence. */
char *ov_report_headline(const OvStudy *study);

/* `text` with nothing left that a terminal would act on, but for line ends. */
char *ov_printable(const char *text);

/* The same, with spaces for line ends and tabs. */
char *ov_printable_line(const char *text);
