/* The files and lines that a record names, at any depth. */
#pragma once

#include "model/record.h"

typedef void OvMovePlace(char **file, long *line, const void *context);

/* Calls `move` for each record that has a file and a line. `record` may be NULL. */
void ov_places_move(const OvRecordType *type, void *record, OvMovePlace *move, const void *context);

/* A move that takes the directory `root` off the front of a file. */
void ov_place_drop_root(char **file, long *line, const void *root);
