/* The one error convention: return false or NULL, with a message that names cause and remedy. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define OV_ERROR (g_quark_from_static_string("ovadvise"))

typedef enum {
    OV_ERROR_USAGE,       /* the command line is wrong */
    OV_ERROR_PROGRAM,     /* the user's program does not build or run */
    OV_ERROR_SYSTEM,      /* a file, a process or a tool failed us */
    OV_ERROR_MISSING,     /* the same, because a file is not there */
    OV_ERROR_FULL,        /* the same, because a disk is full */
    OV_ERROR_DATA,        /* stored or recorded data cannot be read */
    OV_ERROR_INTERRUPTED, /* a signal asked us to stop */
} OvErrorCode;

/* Sets `error` and returns false, for `return ov_fail(...)`. */
bool ov_fail(GError **error, OvErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* An OV_ERROR_SYSTEM, _MISSING or _FULL whose message ends with the text of errno. */
bool ov_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
