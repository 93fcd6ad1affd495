/* A Matrix Market file. */
#include "fuzz/harness.h"

/* The kernels are no library. */
#include "kernels/matrix_market.c" // NOLINT(bugprone-suspicious-include)

static bool read_bytes(const char *bytes, size_t size, MarketMatrix *matrix, MarketError *error)
{
    FILE *file = fmemopen((void *)bytes, size, "r");
    g_assert(file);
    bool loaded = market_read(file, 1L << 40, matrix, error);
    fclose(file);
    return loaded;
}

static void check_refusal(const MarketError *error, size_t size)
{
    g_assert_cmpint(error->line, >=, 1);
    g_assert_cmpint(error->line, <=, size);
    g_assert_true(g_str_is_ascii(error->message) && strstr(error->message, ": "));
    g_assert_cmpuint(strlen(error->message), <, sizeof error->message - 1);
}

static GString *write_in_full(const MarketMatrix *matrix)
{
    GString *text = g_string_new("%%MatrixMarket matrix coordinate real general\n");
    g_string_append_printf(text, "%ld %ld %ld\n", matrix->rows, matrix->columns, matrix->count);
    for (long i = 0; i < matrix->count; i++) {
        const MarketEntry *entry = &matrix->entries[i];
        g_string_append_printf(text, "%d %d %.17g\n", entry->row + 1, entry->column + 1,
                               entry->value);
    }
    return text;
}

bool fuzz_one(const char *bytes, size_t size)
{
    MarketMatrix matrix;
    MarketError error;
    if (!read_bytes(bytes, size, &matrix, &error)) {
        check_refusal(&error, size);
        return false;
    }
    for (long i = 0; i < matrix.count; i++) {
        const MarketEntry *entry = &matrix.entries[i];
        g_assert_true(entry->row >= 0 && entry->row < matrix.rows);
        g_assert_true(entry->column >= 0 && entry->column < matrix.columns);
        g_assert_true(isfinite(entry->value));
    }
    g_autoptr(GString) text = write_in_full(&matrix);
    MarketMatrix again;
    g_assert_true(read_bytes(text->str, text->len, &again, &error));
    g_assert_cmpmem(matrix.entries, matrix.count * sizeof(MarketEntry), again.entries,
                    again.count * sizeof(MarketEntry));
    free(again.entries);
    free(matrix.entries);
    return true;
}
