/* Where the report goes, and in what form. */
#pragma once

#include "cli/options.h"
#include "report/report.h"

#include <stdio.h>

typedef struct {
    OvStyle style;
    const char *path; /* NULL for standard output */
} OvDestination;

/* Checks now that the file can be written, so that no study is made in vain. */
bool ov_destination_choose(const OvOptions *options, OvDestination *destination, GError **error);

/* The same, but it allows the formats that only a study has; and the check that refuses those. */
bool ov_destination_choose_for_study(const OvOptions *options, OvDestination *destination,
                                     GError **error);
bool ov_destination_suits_listing(const OvDestination *destination, GError **error);

/* Takes `report`. If the file fails, the report goes to standard output instead. */
bool ov_destination_write(const OvDestination *destination, char *report, GError **error);

/* Whether the stream is a terminal that understands escape codes; and whether colour is welcome. */
bool ov_is_terminal(FILE *stream);
bool ov_takes_colour(FILE *stream);

/* The one that a further command would need --db to find; else NULL. */
const char *ov_unusual_database(const OvOptions *options);

/* What --format takes. */
GStrv ov_format_names(void);

/* Under this name or another. */
bool ov_file_is_among(const char *path, char *const *files);
