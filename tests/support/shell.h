/* Shell commands for tests that build many variants of a program. */
#pragma once

#include "support/support.h"

/* Runs a command line that must succeed, and returns what it printed. */
char *run_line(Fixture *fixture, const char *format, ...) G_GNUC_PRINTF(2, 3);
