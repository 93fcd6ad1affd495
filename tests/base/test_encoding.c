#include "base/encoding.h"
#include "support/support.h"

#include <string.h>

static void assert_reads_as(const char *bytes, gssize size, const char *expected)
{
    assert_true(g_file_set_contents("text", bytes, size, NULL));
    gsize length = 0;
    g_autofree char *text = ov_text_file_read("text", &length, NULL);
    assert_string_equal(text, expected);
    assert_int_equal(length, strlen(expected));
}

static void the_length_is_that_of_the_text(void **state)
{
    assert_reads_as("\xef\xbb\xbfxy", 5, "xy");
    assert_reads_as("\xff\xfex\0y\0", 6, "xy");
    assert_reads_as("\xff\xfex\0y\0\0\xdc", 8, ""); /* half of a pair */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_length_is_that_of_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
