/* cmocka, and a directory and an OvHost for each test. */
#pragma once

#include "base/host.h"
#include "base/words.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

typedef struct {
    OvHost *host;
    char *directory; /* empty at first, and the current directory during the test */
} Fixture;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Creates the parent directories too. */
void write_file(const char *path, const char *text);
void write_script(const char *path, const char *text);
char *read_file(const char *path);

/* The absolute path of tests/programs/NAME. */
char *test_program(const char *name);

/* Copies one into the current directory. */
void copy_program(const char *name, const char *as);

/* Runs a command that must succeed, and returns what it printed. */
char *run_tool(Fixture *fixture, char *const *argv);

void assert_no_error(const GError *error);
void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
/* "nan" is in "-nan%" and "nanx", but not in "nanosleep". */
void assert_lacks_word(const char *text, const char *word);
void assert_between(double value, double low, double high);
