#include "measure/checker.h"

#include "base/words.h"
#include "measure/results/content.h"
#include "measure/results/summary.h"
#include "measure/results/tolerance.h"

#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* For the texts of the reference run and one of a later run. What does not fit is kept as a digest.
 */
#define MEMORY_BUDGET_BYTES (200L << 20)

/* A later run may print a little more. */
static const double GROWTH = 1.1;

/* Reading more after each run would take minutes. */
#define MOST_FILE_BYTES (16L << 30)
#define MOST_FILES 100000L

/* Standard output or one written file, as the first run of the baseline left it. */
typedef struct {
    char *name; /* NULL for standard output */
    OvContent content;
    OvReference *reference; /* NULL if it is compared by digest */
    OvSummary summary;
    bool name_varies; /* it holds a timestamp or a process id */
    bool varies;      /* as a whole: its digest, or whether it is written at all */
} Place;

struct OvChecker {
    double tolerance;
    OvReader reader;
    GPtrArray *places; /* Place; standard output first */
    GStrv arguments;
    long threads;
    double used_bytes, largest_bytes; /* of the references' texts */
    bool files_vary;
    char *variation;
};

static void place_free(gpointer data)
{
    Place *place = data;
    g_free(place->name);
    ov_content_clear(&place->content);
    ov_reference_free(place->reference);
    g_free(place);
}

static const char *place_name(const Place *place)
{
    return place->name ? place->name : "stdout";
}

static bool locale_has_decimal_comma(void)
{
    locale_t inherited = newlocale(LC_NUMERIC_MASK, "", NULL);
    bool has_comma = inherited && *nl_langinfo_l(RADIXCHAR, inherited) == ',';
    if (inherited) {
        freelocale(inherited);
    }
    return has_comma;
}

OvChecker *ov_checker_new(double tolerance, char *const *ignore, GError **error)
{
    g_autoptr(OvChecker) checker = g_new0(OvChecker, 1);
    checker->tolerance = tolerance;
    checker->reader.vocabulary = ov_vocabulary_new();
    checker->reader.ignore = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    checker->reader.decimal_comma = locale_has_decimal_comma();
    checker->places = g_ptr_array_new_with_free_func(place_free);
    for (; ignore && *ignore; ignore++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *pattern = g_utf8_make_valid(*ignore, -1);
        GRegex *regex = g_regex_new(pattern, 0, 0, &cause);
        if (!regex) {
            ov_fail(error, OV_ERROR_USAGE,
                    "--ignore takes a regular expression; put \\ before a literal ( [ * or +. %s",
                    cause->message);
            return NULL;
        }
        g_ptr_array_add(checker->reader.ignore, regex);
    }
    return g_steal_pointer(&checker);
}

void ov_checker_free(OvChecker *checker)
{
    if (!checker) {
        return;
    }
    ov_vocabulary_free(checker->reader.vocabulary);
    g_ptr_array_unref(checker->reader.ignore);
    g_ptr_array_unref(checker->places);
    g_strfreev(checker->arguments);
    g_free(checker->variation);
    g_free(checker);
}

static OvText *read_text(const OvChecker *checker, const OvContent *content, const OvOutput *output)
{
    return content->bytes ? ov_text_read(&checker->reader, content->bytes, output->threads,
                                         output->ranks, output->wall_s)
                          : NULL;
}

static void summarize(const OvChecker *checker, Place *place)
{
    place->summary = place->reference
                         ? ov_summary_of(place->reference, checker->arguments, place->name != NULL,
                                         checker->reader.vocabulary)
                         : (OvSummary){.shows_results = place->content.size > 0};
}

static bool add_place(OvChecker *checker, const char *name, const char *path,
                      const OvOutput *output, GError **error)
{
    Place *place = g_new0(Place, 1);
    g_ptr_array_add(checker->places, place);
    place->name = g_strdup(name);
    place->name_varies =
        name && ov_vocabulary_is_recent(checker->reader.vocabulary, name, strlen(name));
    double free_bytes = MEMORY_BUDGET_BYTES - checker->used_bytes;
    gsize room = (gsize)fmax(
        1, fmin(free_bytes / (1 + GROWTH), free_bytes - (GROWTH * checker->largest_bytes)));
    if (!ov_content_load(&place->content, path, MIN(room, OV_TEXT_MAX_BYTES), error)) {
        return false;
    }
    checker->reader.most_memory = room;
    OvText *text = read_text(checker, &place->content, output);
    if (text) {
        checker->used_bytes += (double)ov_text_memory(text);
        checker->largest_bytes = fmax(checker->largest_bytes, (double)ov_text_memory(text));
        place->reference = ov_reference_new(text, place_name(place), checker->tolerance);
    } else {
        ov_content_shrink(&place->content);
    }
    checker->reader.most_memory = (gsize)(MEMORY_BUDGET_BYTES - checker->used_bytes);
    summarize(checker, place);
    return true;
}

static guint count_files(const OvOutput *output)
{
    return output->files ? output->files->len : 0;
}

/* The --ignore patterns that match a file's whole name set that file aside. */
static bool is_ignored(const OvChecker *checker, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    for (guint i = 0; i < checker->reader.ignore->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        int end = 0;
        if (g_regex_match(checker->reader.ignore->pdata[i], valid, G_REGEX_MATCH_ANCHORED,
                          &match) &&
            g_match_info_fetch_pos(match, 0, NULL, &end) && valid[end] == '\0') {
            return true;
        }
    }
    return false;
}

char *ov_checker_excess(const OvChecker *checker, const OvOutput *output)
{
    long count = 0;
    double bytes = 0;
    for (guint i = 0; i < count_files(output); i++) {
        const OvWrittenFile *file = output->files->pdata[i];
        struct stat status;
        if (!is_ignored(checker, file->name) && stat(file->path, &status) == 0) {
            count++;
            bytes += (double)status.st_size;
        }
    }
    return count <= MOST_FILES && bytes <= (double)MOST_FILE_BYTES
               ? NULL
               : g_strdup_printf("wrote %.1f GiB in %ld file%s, and at most %ld GiB in %ld files "
                                 "are compared",
                                 bytes / (1 << 30), count, count == 1 ? "" : "s",
                                 MOST_FILE_BYTES >> 30, MOST_FILES);
}

static bool learn_first(OvChecker *checker, const OvOutput *output, GError **error)
{
    ov_words_extend(&checker->arguments, output->arguments);
    checker->threads = output->threads;
    bool read = add_place(checker, NULL, output->stdout_path, output, error);
    for (guint i = 0; read && i < count_files(output); i++) {
        const OvWrittenFile *file = output->files->pdata[i];
        read = is_ignored(checker, file->name) ||
               add_place(checker, file->name, file->path, output, error);
    }
    if (!read) {
        g_ptr_array_set_size(checker->places, 0);
    }
    return read;
}

/* Whether two names differ in digits alone: in any, or only where each has its thread count. */
static bool names_match(const char *name, long threads, const char *other, long other_threads,
                        bool any_digits)
{
    while (*name && *other) {
        if (g_ascii_isdigit(*name) && g_ascii_isdigit(*other)) {
            long one = strtol(name, (char **)&name, 10);
            long two = strtol(other, (char **)&other, 10);
            if (!any_digits && one != two && (one != threads || two != other_threads)) {
                return false;
            }
        } else if (*name++ != *other++) {
            return false;
        }
    }
    return *name == *other;
}

/* Returns the OvWrittenFile of each place, or NULL; `*extra` is a file that is no place's. */
static GPtrArray *pair_files(const OvChecker *checker, const OvOutput *output, bool is_baseline,
                             const OvWrittenFile **extra)
{
    GPtrArray *paired = g_ptr_array_new();
    g_ptr_array_set_size(paired, (int)checker->places->len);
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 1; i < checker->places->len; i++) {
        g_hash_table_insert(indexes, ((Place *)checker->places->pdata[i])->name,
                            GUINT_TO_POINTER(i));
    }
    g_autoptr(GPtrArray) renamed = g_ptr_array_new();
    for (guint i = 0; i < count_files(output); i++) {
        OvWrittenFile *file = output->files->pdata[i];
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, file->name));
        if (index > 0) {
            paired->pdata[index] = file;
        } else if (!is_ignored(checker, file->name)) {
            g_ptr_array_add(renamed, file);
        }
    }
    for (guint i = 1; i < checker->places->len; i++) {
        const Place *place = checker->places->pdata[i];
        for (guint k = 0; !paired->pdata[i] && k < renamed->len; k++) {
            const OvWrittenFile *file = renamed->pdata[k];
            if (names_match(place->name, checker->threads, file->name, output->threads,
                            is_baseline || place->name_varies)) {
                paired->pdata[i] = g_ptr_array_remove_index(renamed, k);
            }
        }
    }
    *extra = renamed->len > 0 ? renamed->pdata[0] : NULL;
    return paired;
}

static char *about_file(const char *name, const char *statement)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_strconcat(valid, " ", statement, NULL);
}

static void note_variation(OvChecker *checker, const char *name, const char *statement)
{
    if (!checker->variation) {
        checker->variation = about_file(name, statement);
    }
}

static bool learn_place(OvChecker *checker, Place *place, const char *path, const OvOutput *output,
                        GError **error)
{
    g_auto(OvContent) content = {0};
    if (!ov_content_load(&content, path, place->reference ? OV_TEXT_MAX_BYTES : 0, error)) {
        return false;
    }
    if (ov_content_equal(&place->content, &content)) {
        if (place->reference && ov_reference_learn_repeat(place->reference)) {
            summarize(checker, place);
        }
        return true;
    }
    g_autoptr(OvText) text = place->reference ? read_text(checker, &content, output) : NULL;
    if (!text) {
        place->varies = true;
        note_variation(checker, place_name(place), "has other bytes each time");
        return true;
    }
    ov_reference_learn(place->reference, text, checker->reader.vocabulary);
    if (!checker->variation) {
        checker->variation = g_strdup(place->reference->variation);
    }
    summarize(checker, place);
    return true;
}

bool ov_checker_learn(OvChecker *checker, const OvOutput *output, GError **error)
{
    if (checker->places->len == 0) {
        return learn_first(checker, output, error);
    }
    const OvWrittenFile *extra = NULL;
    g_autoptr(GPtrArray) files = pair_files(checker, output, true, &extra);
    for (guint i = 0; i < checker->places->len; i++) {
        Place *place = checker->places->pdata[i];
        const OvWrittenFile *file = files->pdata[i];
        if (place->name && !file) {
            place->varies = true;
            note_variation(checker, place->name, "is written by some runs only");
            continue;
        }
        place->name_varies |= file && g_strcmp0(file->name, place->name) != 0;
        if (!learn_place(checker, place, file ? file->path : output->stdout_path, output, error)) {
            return false;
        }
    }
    if (extra) {
        checker->files_vary = true;
        note_variation(checker, extra->name, "is written by some runs only");
    }
    return true;
}

static void reject(OvJudgement *judgement, const char *name, const char *statement)
{
    g_free(judgement->detail);
    *judgement = (OvJudgement){OV_MATCH_DIFFERENT, NAN, about_file(name, statement)};
}

static bool judge_place(const OvChecker *checker, const Place *place, const char *path,
                        const OvOutput *output, OvJudgement *judgement, GError **error)
{
    g_auto(OvContent) content = {0};
    if (!ov_content_load(&content, path, place->reference ? OV_TEXT_MAX_BYTES : 0, error)) {
        return false;
    }
    if (ov_content_equal(&place->content, &content)) {
        return true;
    }
    g_autoptr(OvText) text = place->reference ? read_text(checker, &content, output) : NULL;
    if (text) {
        ov_reference_judge(place->reference, text, judgement);
    } else {
        reject(judgement, place_name(place),
               "differs; it is binary or large, so it must match byte for byte (or use --check)");
    }
    return true;
}

static OvSummary sum_up(const OvChecker *checker)
{
    OvSummary all = {0};
    for (guint i = 0; i < checker->places->len; i++) {
        const Place *place = checker->places->pdata[i];
        all.compared_numbers += place->varies ? 0 : place->summary.compared_numbers;
        all.shows_results |= place->summary.shows_results;
    }
    return all;
}

bool ov_checker_judge(OvChecker *checker, const OvOutput *output, OvJudgement *judgement,
                      GError **error)
{
    g_assert(checker->places->len > 0);
    OvSummary all = sum_up(checker);
    *judgement = (OvJudgement){OV_MATCH_IDENTICAL, all.compared_numbers > 0 ? 0 : NAN, NULL};
    const OvWrittenFile *extra = NULL;
    g_autoptr(GPtrArray) files = pair_files(checker, output, false, &extra);
    for (guint i = 0; i < checker->places->len && judgement->match != OV_MATCH_DIFFERENT; i++) {
        const Place *place = checker->places->pdata[i];
        const OvWrittenFile *file = files->pdata[i];
        if (place->varies) {
            continue;
        }
        if (place->name && !file) {
            reject(judgement, place->name, "was not written");
        } else if (!judge_place(checker, place, file ? file->path : output->stdout_path, output,
                                judgement, error)) {
            g_clear_pointer(&judgement->detail, g_free);
            return false;
        }
    }
    if (judgement->match != OV_MATCH_DIFFERENT && extra && !checker->files_vary) {
        reject(judgement, extra->name, "was written, which the baseline does not do");
    }
    if (judgement->match != OV_MATCH_DIFFERENT && (checker->variation || !all.shows_results)) {
        g_free(judgement->detail);
        *judgement = (OvJudgement){OV_MATCH_UNCHECKED, NAN, NULL};
    }
    return true;
}

bool ov_checker_baseline_varies(const OvChecker *checker)
{
    return checker->variation != NULL;
}

OvResultCheck *ov_checker_describe(const OvChecker *checker)
{
    OvResultCheck *check = ov_result_check_new();
    OvSummary all = sum_up(checker);
    check->tolerance = isnan(checker->tolerance) ? OV_DEFAULT_TOLERANCE : checker->tolerance;
    check->compared_numbers = all.compared_numbers;
    for (guint i = 0; i < checker->places->len; i++) {
        const Place *place = checker->places->pdata[i];
        if (!place->varies) {
            g_autofree char *name = g_utf8_make_valid(place_name(place), -1);
            ov_words_add(&check->compared_places, name);
        }
        if (place->reference) {
            ov_summary_list_set_aside(place->reference, check->set_aside);
        }
    }
    if (checker->variation) {
        check->unchecked_reason = g_strdup_printf(
            "the baseline gives different results each time: %s. Fix the program's random seed, "
            "set that aside with --ignore, allow it with --tolerance, or judge with --check",
            checker->variation);
    } else if (!all.shows_results) {
        check->unchecked_reason = g_strdup(
            "the program prints and writes nothing that would show a wrong result, only timings, "
            "settings or fixed text. Print a result or a checksum, or judge with --check");
    }
    return check;
}
