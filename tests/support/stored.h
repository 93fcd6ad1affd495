/* Knowledge bases for tests: those in tests/db/stored, and studies with chosen figures. */
#pragma once

#include "db/store.h"
#include "support/cli.h"

/* Makes `path` the stored knowledge base of a schema version; false if there is none. */
bool restore_database(const char *path, int version);

/* Some of the studies in version 1. */
#define STORED_BENCH "1"
#define STORED_ADVICE "2"
#define STORED_PROFILE "5"

/* A complete study of /home/user/sum/NAME on node1, whose baseline took `seconds`. */
OvStudy *made_up_study(const char *name, const char *started, double seconds);

/* Saves it with five runs of its baseline. */
void save_with_runs(const char *database, OvStudy *study);

void set_text(char **member, const char *text);
char *file_digest(const char *path);
