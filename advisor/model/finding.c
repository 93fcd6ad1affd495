#include "model/finding.h"

const char *const ov_finding_status_names[] = {
    "not_tried",      "proved",       "no_gain",   "slower",
    "output_changed", "build_failed", "predicted", NULL};

static const OvField EXCERPT_FIELDS[] = {
    OV_FIELD(OvExcerpt, first_line, COUNT),
    OV_FIELD(OvExcerpt, text, TEXT),
};
OV_DEFINE_RECORD(OvExcerpt, ov_excerpt, EXCERPT_FIELDS)

static const OvField FINDING_FIELDS[] = {
    OV_FIELD(OvFinding, rule, TEXT),      OV_FIELD(OvFinding, file, TEXT),
    OV_FIELD(OvFinding, line, COUNT),     OV_FIELD(OvFinding, message, TEXT),
    OV_FIELD(OvFinding, evidence, TEXT),  OV_FIELD(OvFinding, trial, COUNT),
    OV_FIELD(OvFinding, most_gain, REAL), OV_CHOICE(OvFinding, status, ov_finding_status_names),
    OV_FIELD(OvFinding, remedy, TEXT),    OV_NESTED(OvFinding, speedup, RECORD, ov_speedup),
    OV_FIELD(OvFinding, patch, TEXT),     OV_FIELD(OvFinding, coverage, REAL),
    OV_FIELD(OvFinding, against, TEXT),   OV_FIELD(OvFinding, assumptions, WORDS),
    OV_FIELD(OvFinding, refusal, TEXT),   OV_NESTED(OvFinding, excerpt, RECORD, ov_excerpt),
};
OV_DEFINE_RECORD(OvFinding, ov_finding, FINDING_FIELDS)
