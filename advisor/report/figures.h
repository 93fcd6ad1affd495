/* Numbers as people read them. Each returns NULL for an unknown value. */
#pragma once

#include "model/trial.h"
#include "model/workload.h"

/* Three significant digits, without an exponent: "0.0312", "12.3", "1204". */
char *ov_figure(double value);

/* With a fixed number of decimals. */
char *ov_figure_fixed(double value, int decimals);

/* With all the digits that a script could want. */
char *ov_figure_exact(double value);
char *ov_figure_count(long count);

/* "1.26x", then `word`, then "(1.21 to 1.31)". The interval is rounded outwards. */
char *ov_figure_speedup(const OvSpeedup *speedup, const char *word);

/* "results identical", "results equal within 2e-07", ... */
char *ov_figure_match(OvMatch match, double largest_difference);

/* "src/main.c:41-47", relative to the program's directory. Either line may be unknown. */
char *ov_figure_place(const OvWorkload *program, const char *file, long line, long end_line);

/* At most `width` characters, with the middle left out. */
char *ov_shortened(const char *text, long width);
