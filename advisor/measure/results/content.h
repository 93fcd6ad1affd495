/* The bytes of a file, or only their digest if there are too many. */
#pragma once

#include "base/error.h"

typedef struct {
    GBytes *bytes; /* followed by a NUL; NULL above the limit */
    char *digest;  /* NULL within the limit, until asked for */
    gsize size;
} OvContent;

bool ov_content_load(OvContent *content, const char *path, gsize most_bytes, GError **error);
void ov_content_clear(OvContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvContent, ov_content_clear)

/* Keeps the digest alone. */
void ov_content_shrink(OvContent *content);

/* Shrinks `other` if `content` is a digest. */
bool ov_content_equal(const OvContent *content, OvContent *other);
