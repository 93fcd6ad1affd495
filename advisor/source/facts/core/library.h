/* What the functions of the C and C++ libraries and of OpenMP do, by their names. */
#pragma once

#include "source/facts/core/outline.h"

typedef struct {
    OvCallKind kind;
    OvEffects effects;
    bool writes_arguments; /* what its pointers point to, and its object; it keeps none of them */
    bool binds_arguments;  /* it changes them through references, as std::swap does */
} OvLibraryCall;

/* Of a call of anything that has no body in the user's files. */
OvLibraryCall ov_library_call(const OvNode *call);

/* The container whose method `call` calls, if that is among `names`; else NULL. */
const OvType *ov_container_call(const OvNode *call, const char *names);

/* The FUNCTION or LAMBDA that a call runs, if that is certain and in the user's files. */
const OvNode *ov_call_body(const OvNode *call);
