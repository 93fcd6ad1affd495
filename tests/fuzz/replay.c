/* Stands in for libFuzzer: gives the harness each file that is named. */
#include "fuzz/harness.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    make_warnings_fatal();
    g_assert_cmpint(argc, >, 1);
    for (char **path = argv + 1; *path; path++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        fprintf(stderr, "%s\n", *path);
        g_assert_true(g_file_get_contents(*path, &bytes, &size, NULL));
        /* A seed that a change of format has left behind would lead the fuzzer nowhere. */
        g_autofree char *name = g_path_get_basename(*path);
        g_assert_cmpint(fuzz_one(bytes, size), ==, !g_str_has_prefix(name, "refused_"));
    }
    return 0;
}
