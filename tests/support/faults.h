/* Runs ovadvise from a shell, which can set up and disturb what surrounds it. */
#pragma once

#include "support/cli.h"

/* A study of the baseline alone, and one that also tries -DFAULTY. */
#define SMALL "--compiler gcc --threads 1 --format json "
#define ONE_BUILD SMALL "--flag-set -O2 "
#define TWO_BUILDS SMALL "--flag-set '-O2 -DFAULTY' "

/* The script starts in work/here, beside main.c, a copy of unruly.c. $OV is ovadvise; $TOP and
 * $NOTES are the test's directory, which holds `tmp`, `cache` and `db`. No process and no file in
 * `tmp` may be left at its end. */
Result run_script(Fixture *fixture, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same in a mount namespace, with a tmpfs of `size` on $TOP/small. Skips without the rights. */
Result run_with_small_disk(Fixture *fixture, const char *size, const char *script);

void assert_fails_with(const Result *result, const char *cause, const char *remedy);

/* Exit code 0, and a recommendation with this verdict. */
void assert_verdict(const Result *result, const char *verdict);
