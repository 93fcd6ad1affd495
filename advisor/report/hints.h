/* The commands that messages suggest, as in "`ovadvise history` lists them". */
#pragma once

/* `text` with --db in each that needs the knowledge base. `database` is NULL for the usual one. */
char *ov_hints_for_database(const char *text, const char *database);
