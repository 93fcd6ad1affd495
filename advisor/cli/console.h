/* Progress, warnings and errors, on standard error. */
#pragma once

#include "cli/options.h"
#include "engine/request.h"

typedef struct {
    bool verbose;
    bool live;            /* progress rewrites one line */
    bool line_shown;      /* and that line is on the screen */
    const char *database; /* for the commands that warnings suggest */
} OvConsole;

OvListener ov_console_listener(OvConsole *console, const OvOptions *options);

/* Removes the progress line. */
void ov_console_clear(OvConsole *console);

void ov_console_error(const char *message);
void ov_console_warning(const char *message);
void ov_console_note(const char *message);
