#include "model/result_check.h"

const char *const ov_match_names[] = {"unchecked", "identical", "within_tolerance", "different",
                                      NULL};

static const OvField SET_ASIDE_FIELDS[] = {
    OV_FIELD(OvSetAside, place, TEXT),  OV_FIELD(OvSetAside, line, COUNT),
    OV_FIELD(OvSetAside, lines, COUNT), OV_FIELD(OvSetAside, reason, TEXT),
    OV_FIELD(OvSetAside, text, TEXT),
};
OV_DEFINE_RECORD(OvSetAside, ov_set_aside, SET_ASIDE_FIELDS)

static const OvField RESULT_CHECK_FIELDS[] = {
    OV_FIELD(OvResultCheck, tolerance, REAL),
    OV_FIELD(OvResultCheck, compared_numbers, COUNT),
    OV_FIELD(OvResultCheck, compared_places, WORDS),
    OV_FIELD(OvResultCheck, unchecked_reason, TEXT),
    OV_NESTED(OvResultCheck, set_aside, LIST, ov_set_aside),
};
OV_DEFINE_RECORD(OvResultCheck, ov_result_check, RESULT_CHECK_FIELDS)
