/* The programs in facts/ say, beside each loop, what must be known of it. */
#include "source/facts/calls.h"
#include "source/facts/dependence.h"
#include "source/facts/openmp.h"
#include "source/facts/work.h"
#include "support/parsed.h"

#include <string.h>

static void add_if(GStrv *words, bool condition, const char *word)
{
    if (condition) {
        ov_words_add(words, word);
    }
}

static void add_shape(GStrv *words, const OvLoopFacts *loop)
{
    const OvBounds *bounds = ov_loop_bounds(loop);
    const OvWork *work = ov_loop_work(loop);
    const OvWorksharing *sharing = ov_loop_worksharing(loop);
    ov_words_add(words, OV_WORDS("invariant", "shifted", "triangular", "from-array",
                                 "unbounded")[bounds->kind]);
    ov_words_addf(words, "trips=%ld", bounds->trips);
    ov_words_addf(words, "depth=%ld", loop->depth);
    ov_words_addf(words, "runs=%g", ov_loop_frequency(loop));
    ov_words_addf(words, "flops=%g", work->flops);
    ov_words_addf(words, "bytes=%g/%g", work->bytes_used, work->bytes_loaded);
    add_if(words, bounds->is_canonical, "canonical");
    add_if(words, loop->early_exit, "exit");
    add_if(words, ov_runs_in_parallel(loop->facts, loop->node), "parallel");
    if (sharing) {
        ov_words_addf(words, "schedule=%d,%ld", sharing->schedule, sharing->chunk);
    }
}

static void add_contents(GStrv *words, const OvLoopFacts *loop)
{
    const GPtrArray *items = ov_loop_accesses(loop);
    for (guint i = 0; i < items->len; i++) {
        const OvAccess *access = items->pdata[i];
        OvStride stride = ov_access_stride(access, loop);
        const char *name = access->storage ? access->storage->name : "";
        const char *kind = OV_WORDS("constant", "unit", "n", "indirect", "unknown")[stride.kind];
        ov_words_addf(words, "%s:%s", name, kind);
        ov_words_addf(words, "%s:%s%ld", name, kind, stride.bytes);
    }
    items = ov_loop_struct_uses(loop);
    for (guint i = 0; i < items->len; i++) {
        const OvStructUse *use = items->pdata[i];
        ov_words_addf(words, "%s=%ld/%ld", use->record->name, use->bytes_used, use->bytes_loaded);
    }
    items = ov_loop_calls(loop);
    for (guint i = 0; i < items->len; i++) {
        const OvCall *call = items->pdata[i];
        ov_words_addf(
            words, "%s:%s", call->name,
            OV_WORDS("maths", "pure", "allocator", "openmp", "io", "user", "unknown")[call->kind]);
        add_if(words, call->effects & OV_EFFECT_ERRNO, "errno");
    }
    items = ov_loop_scalars(loop);
    for (guint i = 0; i < items->len; i++) {
        const OvScalar *scalar = items->pdata[i];
        const char *roles[] = {"induction", ov_reduce_operator_name(scalar->op), "private",
                               "carried"};
        OvSharing sharing = ov_variable_sharing(loop->facts, scalar->variable, scalar->write);
        ov_words_addf(words, "%s:%s", scalar->variable->name, roles[scalar->role]);
        ov_words_addf(words, "%s/%s", scalar->variable->name,
                      OV_WORDS("serial", "shared", "private", "reduction")[sharing]);
    }
}

static void add_dependences(GStrv *words, const OvLoopFacts *loop)
{
    const OvDependences *dependences = ov_loop_dependences(loop);
    OvInterchange interchange = ov_loop_interchange(loop);
    ov_words_add(words, OV_WORDS("none", "possible", "proven")[dependences->kind]);
    add_if(words, dependences->obstacle, "obstacle");
    add_if(words, dependences->overlaps->len, "overlap");
    add_if(words, dependences->assumes_rows, "rows");
    add_if(words, interchange.is_legal, "swap");
    add_if(words, interchange.reorders_reals, "reorders");
    for (guint i = 0; i < dependences->carried->len; i++) {
        const OvDependence *dependence = dependences->carried->pdata[i];
        if (dependence->is_reduction) {
            ov_words_addf(words, "reduction=%s", dependence->write->storage->name);
        }
    }
}

static GStrv words_of(const OvLoopFacts *loop)
{
    GStrv words = NULL;
    add_shape(&words, loop);
    add_contents(&words, loop);
    add_dependences(&words, loop);
    return words;
}

/* Returns the number of loops that repeat another's text. */
static guint check_program(Fixture *fixture, const char *name, guint loops)
{
    g_autofree char *path = g_strconcat(OV_SOURCE_DIR "/tests/source/facts/", name, ".in", NULL);
    g_autofree char *text = read_file(path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(OvSyntax) syntax = parse_text(fixture, name, text);
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    guint misses = 0;
    guint repeats = 0;
    for (guint i = 0; i < facts->loops->len; i++) {
        const OvLoopFacts *loop = facts->loops->pdata[i];
        const char *comment = strstr(lines[ov_node_line(loop->node) - 1], "// ");
        g_auto(GStrv) wanted = g_strsplit(comment ? comment + 3 : "", " ", -1);
        g_auto(GStrv) found = words_of(loop);
        repeats += loop->is_repeat;
        for (char **word = wanted; *word; word++) {
            bool is_denied = **word == '!';
            if (ov_words_contain(found, *word + is_denied) == is_denied) {
                g_autofree char *all = g_strjoinv(" ", found);
                print_error("%s:%ld: not %s: %s\n", name, ov_node_line(loop->node), *word, all);
                misses++;
            }
        }
    }
    assert_int_equal(misses, 0);
    assert_int_equal(facts->loops->len, loops);
    return repeats;
}

static void c_loops_have_their_facts(void **state)
{
    assert_int_equal(check_program(*state, "loops.c", 61), 0);
}

static void cpp_loops_have_their_facts(void **state)
{
    assert_int_equal(check_program(*state, "loops.cpp", 18), 1);
}

static void broken_and_untyped_loops_stay_unknown(void **state)
{
    write_file("bad.cpp",
               "template <class V> void unused(V &v, V &w) {\n"
               "  for (int i = 0; i < 9; i++) v[i] = w[i] * w[i];\n"
               "  for (auto &x : v) x.a += 1;\n}\n"
               "void broken(double *a) {\n"
               "  for (int i = 0; i < 9; i++) { a[i] = 1; a[i + 1] = missing(i); }\n}\n");
    g_autoptr(OvSyntax) syntax = parse_files(*state, OV_WORDS("bad.cpp"), NULL);
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    assert_int_equal(facts->loops->len, 3);
    for (guint i = 0; i < facts->loops->len; i++) {
        g_auto(GStrv) words = words_of(facts->loops->pdata[i]);
        g_autoptr(OvSourceLoop) described = ov_loop_describe(facts->loops->pdata[i]);
        assert_true(ov_words_contain(words, "obstacle"));
        assert_true(isnan(described->flops));
        assert_int_equal(described->unit_accesses, OV_UNKNOWN);
    }
}

static void a_loop_is_described(void **state)
{
    g_autoptr(OvSyntax) syntax = parse_text(*state, "a.c",
                                 "double dot(int n, double *a, double *b, int *k) {\n"
                                 "  double s = 0;\n"
                                 "#pragma omp parallel for reduction(+:s)\n"
                                 "  for (int i = 0; i < n; i++)\n"
                                 "    s += a[2 * i] * b[k[i]];\n"
                                 "  return s;\n}\n");
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    g_autoptr(OvSourceLoop) loop = ov_loop_describe(facts->loops->pdata[0]);
    g_autofree char *text =
        g_strdup_printf("%s %ld:%ld-%ld %s %ld %ld %ld %ld %g %g %g", loop->function, loop->line,
                        loop->column, loop->end_line, loop->directive, loop->unit_accesses,
                        loop->strided_accesses, loop->indirect_accesses, loop->reductions,
                        loop->flops, loop->bytes_used, loop->bytes_loaded);
    assert_string_equal(text, "dot 4:3-5 parallel for 1 1 1 1 2 20 84");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(c_loops_have_their_facts),
        fixture_test(cpp_loops_have_their_facts),
        fixture_test(broken_and_untyped_loops_stay_unknown),
        fixture_test(a_loop_is_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
