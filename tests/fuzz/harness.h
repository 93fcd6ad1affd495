/* What each harness in this folder defines, and what they share. A broken property aborts. */
#pragma once

#include "base/host.h"
#include "model/record.h"

#include <stdint.h>

/* Takes one input, which is not empty and which a NUL follows. Returns whether the parser made
 * something of it. */
bool fuzz_one(const char *bytes, size_t size);

/* GLib warns of a call that breaks its rules, and goes on. */
void make_warnings_fatal(void);

/* One for the whole process, for its scratch directory. */
OvHost *shared_host(void);

/* Creates the parent directories too. */
void write_bytes(const char *path, const void *bytes, size_t size);

char *with_crlf(const char *text);

/* No real in a record, at any depth, is infinite or negative, and no count is below OV_UNKNOWN. */
void check_figures(const OvRecordType *type, const void *record);
