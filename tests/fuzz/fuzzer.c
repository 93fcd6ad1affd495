/* Joins a harness to libFuzzer. Its inputs are too short to show time that grows faster than they
 * do, so with OV_FUZZ_STRETCH set, a part of each is repeated until it would. */
#include "fuzz/harness.h"

#include <time.h>

enum {
    SHORTEST_STRETCHED_BYTES = 4 << 10,
    LONGEST_STRETCHED_BYTES = 4 << 20,
};

static const double TELLING_S = 0.06;

typedef struct {
    const char *bytes;
    size_t size;
    size_t begin, end; /* of the part */
} Input;

/* A few bytes or a few lines; the same for the same input, so that a find can be repeated. */
static void choose_part(Input *input)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(input->bytes, input->size);
    g_autoptr(GRand) random = g_rand_new_with_seed(g_bytes_hash(bytes));
    input->begin = g_rand_int_range(random, 0, (int)input->size);
    size_t length = g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 0, 6));
    input->end = MIN(input->size, input->begin + length);
    if (g_rand_boolean(random)) {
        while (input->begin > 0 && input->bytes[input->begin - 1] != '\n') {
            input->begin--;
        }
        while (input->end < input->size && input->bytes[input->end - 1] != '\n') {
            input->end++;
        }
    }
}

static double cpu_seconds(const Input *input, size_t stretched_size)
{
    g_autoptr(GString) text = g_string_new_len(input->bytes, (gssize)input->begin);
    while (text->len < stretched_size) {
        g_string_append_len(text, input->bytes + input->begin, (gssize)(input->end - input->begin));
    }
    g_string_append_len(text, input->bytes + input->end, (gssize)(input->size - input->end));
    clock_t start = clock();
    fuzz_one(text->str, text->len);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void check_growth(Input input)
{
    choose_part(&input);
    double before_s = INFINITY;
    for (size_t size = SHORTEST_STRETCHED_BYTES; size <= LONGEST_STRETCHED_BYTES; size *= 4) {
        double seconds = cpu_seconds(&input, size);
        if (seconds > TELLING_S) {
            /* Four times the size takes 16 times as long if it is quadratic. */
            if (seconds > 8 * before_s && cpu_seconds(&input, 4 * size) > 10 * seconds) {
                g_autofree char *part =
                    g_strndup(input.bytes + input.begin, input.end - input.begin);
                g_error("%zu bytes of \"%s\" at byte %zu take %.2f s, and the time is quadratic",
                        size, g_strescape(part, NULL), input.begin, seconds);
            }
            return;
        }
        before_s = seconds;
    }
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    make_warnings_fatal();
    if (size == 0) {
        return 0;
    }
    /* No longer than it must be, so that the sanitizer sees each read past the NUL. */
    g_autofree char *bytes = g_malloc0(size + 1);
    memcpy(bytes, data, size);
    if (g_getenv("OV_FUZZ_STRETCH")) {
        check_growth((Input){bytes, size});
    } else {
        fuzz_one(bytes, size);
    }
    return 0;
}
