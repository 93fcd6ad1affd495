/* Runs the real ovadvise, with its database and cache in the test's scratch directory. */
#pragma once

#include "base/process.h"
#include "model/record_json.h"
#include "support/support.h"

typedef struct {
    int code;
    char *out;
    char *err;
    json_t *json; /* NULL unless `out` is JSON */
} Result;

void result_clear(Result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

/* `env` is optional. */
Result run_ovadvise(Fixture *fixture, char *const *env, char *const *arguments);
#define ovadvise(fixture, ...) run_ovadvise(fixture, NULL, OV_WORDS(__VA_ARGS__))

/* Options that keep a study small: gcc alone, one thread, JSON. */
#define BRIEFLY "--compiler", "gcc", "--threads", "1", "--format", "json"

char *database_path(Fixture *fixture);

/* The first column of the first row, as text. */
char *query(const char *database, const char *sql);

/* Compares that; "" stands for none. */
void assert_query(const char *database, const char *sql, const char *expected);

/* A path such as "trials.0.variant.flags". The value must exist, though it may be null. */
json_t *at(json_t *root, const char *path);
const char *text_at(json_t *root, const char *path);
double number_at(json_t *root, const char *path);

/* The first item of the array at `path` whose `member` contains `text`; NULL if there is none. */
json_t *item_with(json_t *root, const char *path, const char *member, const char *text);

/* The message of the warning with this code, or NULL. */
const char *warning_of(const Result *result, const char *code);
