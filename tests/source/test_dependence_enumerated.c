/* Holds the answers on generated nests against running through all their iterations. */
#include "source/facts/dependence.h"
#include "support/parsed.h"

#include <stdlib.h>
#include <string.h>

enum {
    NESTS = 1500,
    ACCESSES = 3,
    COLUMNS = 12
};

/* constant + of_i * i + of_j * j */
typedef struct {
    int constant, of_i, of_j;
} Affine;

typedef enum {
    FLAT,        /* a[row * 12 + column] */
    ROWS,        /* a[row][column] */
    OPEN_ROWS,   /* a[row * n + column] */
    TEMPORARIES, /* const double *p = a + row * n; p[column] */
    FORMS,
} Form;

typedef struct {
    Affine start, last; /* of i alone */
    int step;
} Head;

typedef struct {
    Form form;
    Head heads[2];
    bool ends_at_n;                           /* the inner loop's `last` is written in terms of n */
    Affine rows[ACCESSES], columns[ACCESSES]; /* the first access is the write */
} Nest;

typedef struct {
    int outer, inner; /* the iteration's numbers */
    int addresses[ACCESSES];
} Point;

static int value_of(Affine affine, int i, int j)
{
    return affine.constant + affine.of_i * i + affine.of_j * j;
}

static int pick(GRand *random, const char *digits)
{
    return digits[g_rand_int_range(random, 0, (int)strlen(digits))] - '3';
}

static Nest random_nest(GRand *random)
{
    Nest nest = {g_rand_int_range(random, 0, FORMS), .ends_at_n = g_rand_boolean(random)};
    for (int k = 0; k < 2; k++) {
        Affine low = {pick(random, "3345"), k ? pick(random, "333334") : 0};
        Affine high = {k ? pick(random, "9<=>") : pick(random, "5678"),
                       k ? pick(random, "333332") : 0};
        int step = pick(random, "4444521");
        nest.heads[k] = step > 0 ? (Head){low, high, step} : (Head){high, low, step};
    }
    for (int k = 0; k < ACCESSES; k++) {
        bool is_like = k > 0 && g_rand_int_range(random, 0, 4) > 0;
        nest.rows[k] =
            is_like ? nest.rows[0] : (Affine){0, pick(random, "444352"), pick(random, "333334")};
        nest.columns[k] = is_like ? nest.columns[0]
                                  : (Affine){0, pick(random, "333334"), pick(random, "4444435")};
        nest.rows[k].constant = pick(random, "333342");
        nest.columns[k].constant = pick(random, "333342");
    }
    return nest;
}

static void write_affine(GString *text, const char *before, Affine affine, const char *after)
{
    g_string_append_printf(text, "%s%d", before, affine.constant);
    if (affine.of_i) {
        g_string_append_printf(text, " + %d * i", affine.of_i);
    }
    if (affine.of_j) {
        g_string_append_printf(text, " + j * %d", affine.of_j);
    }
    g_string_append(text, after);
}

static void write_nest(GString *text, const Nest *nest, int number)
{
    g_string_append_printf(text, "void f%d(double %s, int n) {", number,
                           nest->form == ROWS ? "(*a)[12]" : "*a");
    for (int k = 0; k < 2; k++) {
        Head head = nest->heads[k];
        char name = "ij"[k];
        bool uses_n = k && nest->ends_at_n && nest->form >= OPEN_ROWS;
        Affine *high = head.step > 0 ? &head.last : &head.start;
        high->constant -= uses_n ? COLUMNS : 0;
        g_string_append_printf(text, " for (int %c = ", name);
        write_affine(text, uses_n && head.step < 0 ? "n + " : "", head.start, "; ");
        g_string_append_printf(text, "%c %s ", name, head.step > 0 ? "<=" : ">=");
        write_affine(text, uses_n && head.step > 0 ? "n + " : "", head.last, "; ");
        g_string_append_printf(text, "%c += %d)", name, head.step);
    }
    g_string_append(text, " {");
    for (int k = 0; nest->form == TEMPORARIES && k < ACCESSES; k++) {
        g_string_append_printf(text, " double *p%d = a + ", k);
        write_affine(text, "(", nest->rows[k], ") * n;");
    }
    for (int k = 0; k < ACCESSES; k++) {
        g_string_append(text, (const char *[]){" ", " = ", " / "}[k]);
        if (nest->form == TEMPORARIES) {
            g_string_append_printf(text, "p%d[", k);
        } else {
            write_affine(text, "a[(", nest->rows[k],
                         (const char *[]){") * 12 + ", ")][", ") * n + "}[nest->form]);
        }
        write_affine(text, "", nest->columns[k], "]");
    }
    g_string_append(text, "; } }\n");
}

static bool continues(const Head *head, int counter, int i)
{
    return (value_of(head->last, i, 0) - counter) * head->step >= 0;
}

/* Returns whether all columns stay within their rows. */
static bool run_nest(const Nest *nest, GArray *points)
{
    const Head *heads = nest->heads;
    bool stays = true;
    Point point = {0};
    for (int i = heads[0].start.constant; continues(&heads[0], i, 0);
         i += heads[0].step, point.outer++) {
        point.inner = 0;
        for (int j = value_of(heads[1].start, i, 0); continues(&heads[1], j, i);
             j += heads[1].step, point.inner++) {
            for (int k = 0; k < ACCESSES; k++) {
                int column = value_of(nest->columns[k], i, j);
                stays &= column >= 0 && column < COLUMNS;
                point.addresses[k] = value_of(nest->rows[k], i, j) * COLUMNS + column;
            }
            g_array_append_val(points, point);
        }
    }
    return stays;
}

typedef struct {
    bool is_carried[2], is_reversed;
} Truth;

static Truth truth_of(const GArray *points)
{
    Truth truth = {0};
    for (guint x = 0; x < points->len * points->len; x++) {
        const Point *a = &g_array_index(points, Point, x / points->len);
        const Point *b = &g_array_index(points, Point, x % points->len);
        for (int k = 0; a != b && k < ACCESSES; k++) {
            if (a->addresses[0] == b->addresses[k]) {
                truth.is_carried[a->outer == b->outer] = true;
                truth.is_reversed |= (a->outer - b->outer) * (a->inner - b->inner) < 0;
            }
        }
    }
    return truth;
}

static void check_strides(const Nest *nest, const OvLoopFacts *loop, const GArray *points)
{
    const GPtrArray *accesses = ov_nest_accesses(loop);
    assert_int_equal(accesses->len, ACCESSES);
    const Point *first = points->len ? &g_array_index(points, Point, 0) : NULL;
    for (guint x = 1; x < points->len; x++) {
        const Point *next = &g_array_index(points, Point, x);
        bool is_next = next->outer == first->outer + !loop->depth && next->inner == loop->depth;
        for (int k = 0; is_next && k < ACCESSES; k++) {
            OvStride stride = ov_access_stride(accesses->pdata[k], loop);
            long elements = next->addresses[k] - first->addresses[k];
            if (stride.bytes == OV_UNKNOWN) {
                assert_true(nest->form >= OPEN_ROWS && stride.kind == OV_STRIDE_N);
                continue;
            }
            assert_int_equal(stride.bytes, 8 * labs(elements));
            assert_int_equal(stride.kind, MIN(labs(elements), OV_STRIDE_N));
        }
    }
}

typedef struct {
    int independent, shown, swappable, allowed;
} Tally;

static void check_nest(const Nest *nest, const OvLoopFacts *outer, Tally *tally)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    bool stays = run_nest(nest, points);
    if (!stays && nest->form == ROWS) {
        return;
    }
    Truth truth = truth_of(points);
    g_autofree char *text = ov_span_text(outer->node->span);
    for (int k = 0; k < 2; k++) {
        const OvLoopFacts *loop = k ? outer->inner->pdata[0] : outer;
        const OvDependences *found = ov_loop_dependences(loop);
        check_strides(nest, loop, points);
        if (found->assumes_rows && !stays) {
            continue;
        }
        /* With an open n, a proof may be about another length than the one that ran. */
        if (truth.is_carried[k] ? found->kind == OV_DEPENDENCE_NONE
                                : found->kind == OV_DEPENDENCE_PROVEN && nest->form < OPEN_ROWS) {
            fail_msg("loop %d has the wrong kind, %d: %s", k, found->kind, text);
        }
        tally->independent += !truth.is_carried[k];
        tally->shown += found->kind == OV_DEPENDENCE_NONE;
    }
    OvInterchange interchange = ov_loop_interchange(outer);
    bool is_rectangular = !nest->heads[1].start.of_i && !nest->heads[1].last.of_i;
    if (interchange.is_legal && (stays || !interchange.assumes_rows) &&
        (truth.is_reversed || !is_rectangular)) {
        fail_msg("may not be interchanged: %s", text);
    }
    tally->swappable += is_rectangular && !truth.is_reversed;
    tally->allowed += interchange.is_legal;
}

static void generated_nests_agree_with_enumeration(void **state)
{
    const char *seed = g_getenv("OV_TEST_SEED");
    g_autoptr(GRand) random = g_rand_new_with_seed(seed ? strtoul(seed, NULL, 10) : 1);
    g_autofree Nest *nests = g_new(Nest, NESTS);
    g_autoptr(GString) text = g_string_new("");
    for (int i = 0; i < NESTS; i++) {
        nests[i] = random_nest(random);
        write_nest(text, &nests[i], i);
    }
    g_autoptr(OvSyntax) syntax = parse_text(*state, "nests.c", text->str);
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    assert_int_equal(facts->loops->len, 2 * NESTS);
    Tally tally = {0};
    for (gsize i = 0; i < NESTS; i++) {
        check_nest(&nests[i], facts->loops->pdata[2 * i], &tally);
    }
    /* Always saying "possible" would be safe, and of no use. */
    print_message("shown independent: %d of %d; allowed to swap: %d of %d\n", tally.shown,
                  tally.independent, tally.allowed, tally.swappable);
    assert_true(tally.shown > 0.7 * tally.independent);
    assert_true(tally.allowed > 0.7 * tally.swappable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {fixture_test(generated_nests_agree_with_enumeration)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
