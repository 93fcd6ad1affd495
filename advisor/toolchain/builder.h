/* Turns flags into binaries, in parallel and through the cache. Writes nothing beside the sources.
 */
#pragma once

#include "toolchain/compiler.h"
#include "toolchain/overlay_check.h"

typedef struct {
    OvHost *host;
    const char *cache; /* a directory; NULL for none */
    long jobs;
    double patience_s; /* a command that takes longer fails its build; 0 for no limit */
} OvBuilder;

typedef struct {
    const OvWorkload *workload;
    const OvCompiler *compiler;
    char *const *flags;
    const char *directory;    /* optional: build here, uncached, beside a recorded profile */
    const OvOverlay *overlay; /* optional: the one that `workload` is of */

    /* Optional: changes each source's assembly on its way, and a C file that the changes call. */
    bool (*rewrite_assembly)(const char *path, const char *output_path, GError **error);
    const char *runtime_source;

    /* After building, `binary` or `failure` is set, or neither if the time ran out. Both owned. */
    char *binary;
    char *failure;   /* the compiler's words */
    char *code_hash; /* owned; only where there is more code than the binary's */
    bool cached;
} OvBuild;

/* Returns when every compiler has ended. A build that fails is a result, not an error. */
bool ov_builder_build(const OvBuilder *builder, OvBuild *builds, size_t count, double timeout_s,
                      GError **error);

void ov_build_clear(OvBuild *build);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvBuild, ov_build_clear)
