#include "base/spelling.h"
#include "support/support.h"

#include <string.h>

static void known_distances(void **state)
{
    assert_int_equal(ov_edit_distance("", ""), 0);
    assert_int_equal(ov_edit_distance("", "seed"), 4);
    assert_int_equal(ov_edit_distance("kitten", "sitting"), 3);
    assert_int_equal(ov_edit_distance("budget", "bugdet"), 1);
}

static void each_slip_adds_at_most_one(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 500; round++) {
        const char *word = "abcabcabdc";
        g_autoptr(GString) typed = g_string_new(word);
        int slips = g_rand_int_range(random, 1, 5);
        for (int i = 0; i < slips; i++) {
            int at = g_rand_int_range(random, 0, (int)typed->len);
            if (g_rand_boolean(random)) {
                g_string_erase(typed, at, 1);
            } else {
                g_string_insert_c(typed, at, (char)g_rand_int_range(random, 'a', 'e'));
            }
        }
        size_t distance = ov_edit_distance(word, typed->str);
        assert_in_range(distance, ABS((long)typed->len - (long)strlen(word)), slips);
        assert_int_equal(distance, ov_edit_distance(typed->str, word));
        assert_int_equal(distance == 0, g_str_equal(word, typed->str));
    }
}

static void nearest_names(void **state)
{
    char **names = OV_WORDS("db", "run", "cflags", "flag-set", "tolerance", "threads", "arguments");
    assert_string_equal(ov_nearest_name("treads", names), "threads");
    assert_string_equal(ov_nearest_name("tol", names), "tolerance");
    assert_string_equal(ov_nearest_name("args", names), "arguments");
    assert_string_equal(ov_nearest_name("--run", names), "run");
    assert_string_equal(ov_nearest_name("cxxflags", names), "cflags");
    assert_null(ov_nearest_name("run", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_distances),
        cmocka_unit_test(each_slip_adds_at_most_one),
        cmocka_unit_test(nearest_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
