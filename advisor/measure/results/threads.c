#include "measure/results/threads.h"

#include <math.h>

/* How the numbers in one position of one shape of line differ between runs; worst last. */
typedef enum {
    STEADY,
    SHARED_OUT, /* other shares of the same total, as from a dynamic schedule */
    VARYING,
} Change;

/* In place of a position: how many lines have the shape. */
static const guint LINE_COUNT = G_MAXUINT;

/* The lines of one shape in both texts, by thread. */
typedef struct {
    const GPtrArray *expected, *got;
    OvSurroundings *around; /* of each expected line */
} Group;

static int compare_threads(gconstpointer one, gconstpointer other, gpointer text)
{
    return (int)(ov_line_thread(text, *(OvLine *const *)one) -
                 ov_line_thread(text, *(OvLine *const *)other));
}

/* From shape to its lines. The sort is stable, so each thread's lines keep their order. */
static GHashTable *group_lines(const OvReference *reference, const OvText *text)
{
    GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < text->lines->len; i++) {
        if (ov_reference_is_per_thread(reference, ov_text_line(text, i))) {
            g_ptr_array_add(lines, ov_text_line(text, i));
        }
    }
    g_ptr_array_sort_with_data(lines, compare_threads, (gpointer)text);
    for (guint i = 0; i < lines->len; i++) {
        gpointer shape = GUINT_TO_POINTER(((const OvLine *)lines->pdata[i])->shape);
        if (!g_hash_table_contains(groups, shape)) {
            g_hash_table_insert(groups, shape, g_ptr_array_new());
        }
        g_ptr_array_add(g_hash_table_lookup(groups, shape), lines->pdata[i]);
    }
    return groups;
}

static gint64 key_of(const OvLine *line, guint position)
{
    return (gint64)(((guint64)line->shape << 32) | position);
}

static Change known_change(const OvReference *reference, const OvLine *line, guint position)
{
    gint64 key = key_of(line, position);
    return GPOINTER_TO_UINT(g_hash_table_lookup(reference->thread_fields, &key));
}

static void note_change(const OvReference *reference, const OvLine *line, guint position,
                        Change change)
{
    gint64 key = key_of(line, position);
    if (change > known_change(reference, line, position)) {
        g_hash_table_insert(reference->thread_fields, g_memdup2(&key, sizeof key),
                            GUINT_TO_POINTER(change));
    }
}

/* Unbound threads can land on the same cores twice, so repeating proves nothing there. */
static bool is_comparable(const OvToken *token)
{
    bool is_place =
        token->kind == OV_TOKEN_INTEGER && (token->says & (OV_SAYS_PLACEMENT | OV_SAYS_PROCESS));
    return ov_token_is_number(token) && !is_place && token->hint != OV_HINT_THREAD_ID &&
           (token->aside == OV_ASIDE_NO || token->aside == OV_ASIDE_THREAD_SHARE ||
            token->hint == OV_HINT_THREADS);
}

/* Returns whether the line at `index` has a field to compare at `position`. */
static bool find_spot(const OvComparison *comparison, const Group *group, guint index,
                      guint position, OvSpot *spot)
{
    *spot = (OvSpot){group->expected->pdata[index], group->got->pdata[index], NULL, NULL};
    if (position >= MIN(spot->expected_line->count, spot->got_line->count)) {
        return false;
    }
    spot->expected = ov_line_tokens(comparison->reference->text, spot->expected_line) + position;
    spot->got = ov_line_tokens(comparison->run, spot->got_line) + position;
    return is_comparable(spot->expected);
}

static void compare_position(OvComparison *comparison, const Group *group, guint position)
{
    for (guint i = 0; i < group->expected->len; i++) {
        OvSpot spot;
        if (find_spot(comparison, group, i, position, &spot)) {
            ov_compare_field(comparison, &spot, &group->around[i]);
        }
    }
}

/* Whether what some threads lost, the others gained. */
static bool keeps_total(const OvComparison *comparison, const Group *group, guint position)
{
    double net = 0;
    double moved = 0;
    double slack = 0;
    for (guint i = 0; i < group->expected->len; i++) {
        OvSpot spot;
        if (!find_spot(comparison, group, i, position, &spot) ||
            spot.expected->value == spot.got->value) {
            continue;
        }
        /* Errors of both signs can cancel; amounts of work have one. */
        if (spot.expected->value * spot.got->value < 0) {
            return false;
        }
        net += spot.got->value - spot.expected->value;
        moved += fabs(spot.got->value - spot.expected->value);
        if (spot.expected->kind == OV_TOKEN_REAL || spot.got->kind == OV_TOKEN_REAL) {
            slack += (comparison->reference->tolerance * fabs(spot.expected->value)) +
                     pow(10, MIN(spot.expected->last_place, spot.got->last_place));
        }
    }
    return isfinite(net) && fabs(net) <= fmin(slack, moved / 10);
}

static Change find_change(const OvComparison *comparison, const Group *group, guint position)
{
    OvComparison trial = {.reference = comparison->reference, .run = comparison->run};
    compare_position(&trial, group, position);
    if (trial.differences == 0) {
        return STEADY;
    }
    return keeps_total(comparison, group, position) ? SHARED_OUT : VARYING;
}

static void learn_position(OvComparison *comparison, const Group *group, guint position)
{
    note_change(comparison->reference, group->expected->pdata[0], position,
                find_change(comparison, group, position));
}

static void judge_position(OvComparison *comparison, const Group *group, guint position)
{
    const OvLine *line = group->expected->pdata[0];
    Change known = known_change(comparison->reference, line, position);
    /* A dynamic schedule may have repeated by chance. That does not excuse a named result. */
    bool may_share =
        known == SHARED_OUT || !(ov_line_tokens(comparison->reference->text, line)[position].says &
                                 (OV_SAYS_RESULT | OV_SAYS_RESIDUAL));
    if (known != VARYING &&
        !(may_share && find_change(comparison, group, position) == SHARED_OUT)) {
        compare_position(comparison, group, position);
    }
}

static void learn_line_count(OvComparison *comparison, const Group *group)
{
    note_change(comparison->reference, group->expected->pdata[0], LINE_COUNT, VARYING);
}

/* Greetings may come and go; lines with something to compare may not. */
static void judge_line_count(OvComparison *comparison, const Group *group)
{
    const OvReference *reference = comparison->reference;
    const OvLine *line = group->expected->pdata[0];
    const OvToken *tokens = ov_line_tokens(reference->text, line);
    bool matters = line->says & OV_SAYS_RESULT;
    for (guint i = 0; i < line->count; i++) {
        matters |= is_comparable(&tokens[i]) && tokens[i].hint != OV_HINT_THREADS &&
                   known_change(reference, line, i) != VARYING;
    }
    if (matters && known_change(reference, line, LINE_COUNT) == STEADY &&
        comparison->differences++ == 0) {
        guint common = MIN(group->expected->len, group->got->len);
        comparison->first_difference =
            common < group->expected->len
                ? (OvSpot){.expected_line = group->expected->pdata[common]}
                : (OvSpot){.got_line = group->got->pdata[common]};
    }
}

static void visit_groups(OvComparison *comparison,
                         void on_position(OvComparison *, const Group *, guint),
                         void on_other_line_count(OvComparison *, const Group *))
{
    const OvReference *reference = comparison->reference;
    if (comparison->run->threads != reference->text->threads) {
        return;
    }
    g_autoptr(GHashTable) expected = group_lines(reference, reference->text);
    g_autoptr(GHashTable) got = group_lines(reference, comparison->run);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    GHashTableIter shapes;
    gpointer shape = NULL;
    gpointer lines = NULL;
    g_hash_table_iter_init(&shapes, expected);
    while (g_hash_table_iter_next(&shapes, &shape, &lines)) {
        const GPtrArray *others = g_hash_table_lookup(got, shape);
        Group group = {lines, others ? others : none, NULL};
        if (group.expected->len != group.got->len) {
            on_other_line_count(comparison, &group);
            continue;
        }
        group.around = g_new0(OvSurroundings, group.expected->len);
        for (guint i = 0; i < group.expected->len; i++) {
            group.around[i].largest_in_text = reference->largest_result;
            ov_surroundings_of_line(&group.around[i], reference->text, group.expected->pdata[i]);
        }
        for (guint i = 0; i < ((const OvLine *)group.expected->pdata[0])->count; i++) {
            on_position(comparison, &group, i);
        }
        g_free(group.around);
    }
}

void ov_threads_learn(OvReference *reference, const OvText *run)
{
    OvComparison comparison = {.reference = reference, .run = run};
    visit_groups(&comparison, learn_position, learn_line_count);
}

void ov_threads_compare(OvComparison *comparison)
{
    visit_groups(comparison, judge_position, judge_line_count);
}
