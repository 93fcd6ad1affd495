/* Probes that built in earlier studies, kept as any binary is, in $XDG_CACHE_HOME/ovadvise/probes.
 * A refusal is never kept: what would lift it, such as a missing library, is in no list of inputs.
 */
#pragma once

#include "toolchain/compiler.h"

#define OV_PROBE_BINARY "probe"

/* A probe about to be built in `directory`, which holds its source. */
typedef struct {
    const OvCompiler *compiler;
    const char *directory;
    gint64 started_us; /* real time */
    char *key;         /* NULL if its answer is not to be kept */
} OvProbe;

/* Whether this command built before, from files that are unchanged since. If not, it sets the key
 * and extends the command to list its inputs, the linked ones on its standard output. */
bool ov_probe_recall(OvProbe *probe, GStrv *argv);

/* Where that standard output must go. */
char *ov_probe_output_path(const OvProbe *probe);

/* Call it only after the probe has built. */
void ov_probe_keep(const OvProbe *probe);
