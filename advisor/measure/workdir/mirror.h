/* Copies of files under a private root, each at its own absolute path, and the way back to them. */
#pragma once

#include "base/host.h"
#include "measure/workdir/survey.h"

typedef struct OvMirror OvMirror;

OvMirror *ov_mirror_new(OvHost *host, GError **error);
void ov_mirror_free(OvMirror *mirror);

/* The directory that holds all of our own files. */
const char *ov_mirror_scratch(const OvMirror *mirror);

/* Where the copy of an absolute path is. */
char *ov_mirror_path(const OvMirror *mirror, const char *path);

/* Both add the parents too, and skip what is there already. `items` are OvSurveyed. */
bool ov_mirror_add_directory(OvMirror *mirror, const char *path, GError **error);
bool ov_mirror_add(OvMirror *mirror, const GPtrArray *items, GError **error);

/* The paths, without the root, of the regular files that are new or have been written to. */
GPtrArray *ov_mirror_written(OvMirror *mirror, GError **error);

bool ov_mirror_restore(OvMirror *mirror, GError **error);
