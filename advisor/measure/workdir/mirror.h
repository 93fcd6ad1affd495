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

/* Both add the parents too, and skip what is there already or lies behind a link.
 * `items` are OvSurveyed. */
bool ov_mirror_add_directory(OvMirror *mirror, const char *path, GError **error);
bool ov_mirror_add(OvMirror *mirror, const GPtrArray *items, GError **error);

/* The paths, without the root, of the regular files that were copied. They are borrowed. */
GPtrArray *ov_mirror_files(const OvMirror *mirror);

/* The paths, without the root, of the regular files that are new or have been written to. */
GPtrArray *ov_mirror_written(OvMirror *mirror, GError **error);

bool ov_mirror_restore(OvMirror *mirror, GError **error);

/* Takes the copy of `path` as it is now, a file or a link, for the one to return to. */
bool ov_mirror_adopt(OvMirror *mirror, const char *path, GError **error);

/* What a build has added to the copies or changed in them. The mirror owns it. */
typedef struct OvLayer OvLayer;

/* Keeps what now differs from the originals, as far as its path matches `wanted`. */
const OvLayer *ov_mirror_lift(OvMirror *mirror, const GRegex *wanted, GError **error);

/* From now on, restoring puts this layer over the originals. NULL for none. */
void ov_mirror_cover(OvMirror *mirror, const OvLayer *layer);

/* The layer that keeps this file, or NULL. */
const OvLayer *ov_mirror_layer_of(const OvMirror *mirror, const char *kept_path);

/* Its files lie at their own absolute paths below this directory. */
const char *ov_layer_root(const OvLayer *layer);
