/* Turns the options about the user's program into a request for the engine. */
#pragma once

#include "cli/options.h"
#include "engine/request.h"

/* A request, and all that it borrows but for the options. */
typedef struct {
    OvRequest request;
    OvWorkload *workload;
    GStrv compilers;
    GStrv baseline_flags;
    char *compile_commands;
    GPtrArray *flag_sets;
    GArray *threads, *ranks;
} OvParsedRequest;

/* Leaves the listener empty. A bad value is OV_ERROR_USAGE. */
bool ov_request_parse(const OvOptions *options, const char *command, OvParsedRequest *parsed,
                      GError **error);
void ov_parsed_request_clear(OvParsedRequest *parsed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvParsedRequest, ov_parsed_request_clear)
