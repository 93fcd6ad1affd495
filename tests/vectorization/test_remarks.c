#include "support/support.h"
#include "vectorization/remark.h"

#include <string.h>

static const char SUMMARY[] = "a: b.c:4:20: missed: couldn't vectorize loop\n"
                              "a: b.c:6:9: missed: not vectorized: complicated access pattern.\n"
                              "a: b.c:9:3: optimized: loop unrolled 3 times\n";

static const char DUMP[] =
    ";; Function Grid::operator() (_ZN4GridclEv, funcdef_no=3, decl_uid=9)\n"
    "Analyzing loop at a: b.c:4\n"
    "a: b.c:4:20: missed:   not vectorized: complicated access pattern.\n"
    "a: b.c:4:20: missed:  bad data access.\n"
    "a: b.c:4:20: note:  ***** Analysis  failed with vector mode V4DF\n"
    "a: b.c:4:20: missed:   not vectorized: no vectype for stmt: _4 = *_3;\n"
    "a: b.c:4:20: missed: couldn't vectorize loop\n"
    "Analyzing loop at a: b.c:9\n"
    "a: b.c:9:3: note:   vectorization factor = 4\n"
    "a: b.c:9:3: note:  ***** Analysis succeeded with vector mode V4SF\n"
    "a: b.c:9:3: note:  ***** Re-trying analysis with vector mode VNx2DF\n"
    "a: b.c:9:3: note:   vectorization factor = [2,2]\n"
    "a: b.c:9:3: note:   using an in-order (fold-left) reduction.\n"
    "a: b.c:9:3: note:  ***** Analysis succeeded with vector mode VNx2DF\n"
    "a: b.c:9:3: note:  ***** Re-trying analysis for unrolling with unroll factor 4.\n"
    "a: b.c:9:3: note:   vectorization factor = [2,2]\n"
    "a: b.c:9:3: note:  ***** Choosing vector mode VNx2DF\n"
    "a: b.c:9:3: optimized: loop vectorized using variable length vectors\n"
    "a: b.c:9:3: optimized:  loop versioned for vectorization because of possible aliasing\n";

static const char RECORD[] =
    "--- !Analysis\nPass: loop-vectorize\nName: UnsafeDep\n"
    "DebugLoc: { File: a.c, Line: 6, Column: 7 }\nFunction: f\n"
    "Args:\n  - String: 'unsafe dependent'\n...\n"
    "--- !Missed\nPass: loop-vectorize\nName: MissedDetails\n"
    "DebugLoc: { File: a.c, Line: 4, Column: 3 }\nFunction: f\n"
    "Args:\n  - String: loop not vectorized\n...\n"
    "--- !Passed\nPass: loop-vectorize\nName: Vectorized\n"
    "DebugLoc: { File: a.c, Line: 9, Column: 3 }\nFunction: f\n"
    "Args:\n  - VectorizationFactor: vscale x 2\n  - InterleaveCount: '4'\n...\n"
    "--- !Analysis\nPass: asm-printer\nName: InstructionMix\nFunction: f\n"
    "Args:\n  - BasicBlock: vector.memcheck7\n...\n";

static GPtrArray *read_gcc(const char *summary, const char *dump)
{
    GPtrArray *remarks = ov_remarks_new();
    g_autoptr(OvGccReader) reader = ov_gcc_reader_new(remarks);
    g_auto(GStrv) summary_lines = g_strsplit(summary, "\n", -1);
    g_auto(GStrv) dump_lines = g_strsplit(dump, "\n", -1);
    for (char **line = summary_lines; *line; line++) {
        ov_gcc_read_summary_line(reader, *line);
    }
    for (char **line = dump_lines; *line; line++) {
        ov_gcc_read_dump_line(reader, *line);
    }
    return remarks;
}

static void keeps_the_failure_of_gccs_first_mode(void **state)
{
    g_autoptr(GPtrArray) remarks = read_gcc(SUMMARY, DUMP);
    assert_int_equal(remarks->len, 3);
    const OvRemark *unrolled = remarks->pdata[0], *failed = remarks->pdata[1],
                   *done = remarks->pdata[2];
    assert_int_equal(unrolled->factor, 4);
    assert_string_equal(failed->function, "_ZN4GridclEv");
    assert_string_equal(failed->file, "a: b.c");
    assert_int_equal(failed->line, 4);
    assert_int_equal(failed->complaints->len, 2);
    const OvComplaint *first = &g_array_index(failed->complaints, OvComplaint, 0);
    assert_contains(first->text, "complicated access");
    assert_int_equal(first->line, 6);
    assert_int_equal(done->kind, OV_REMARK_VECTORIZED);
    assert_int_equal(done->factor, 8);
    assert_true(done->is_scalable && done->keeps_order && done->checks_overlap);
}

static void joins_llvms_complaints_to_their_loop(void **state)
{
    g_autoptr(GPtrArray) remarks = ov_remarks_new();
    ov_llvm_remarks_read(RECORD, strlen(RECORD), remarks);
    assert_int_equal(remarks->len, 2);
    const OvRemark *failed = remarks->pdata[0], *done = remarks->pdata[1];
    assert_int_equal(failed->line, 4);
    assert_int_equal(g_array_index(failed->complaints, OvComplaint, 0).line, 6);
    assert_int_equal(done->factor, 8);
    assert_true(done->is_scalable && done->checks_overlap);
}

/* How many are read of two records with a long piece of repeated lines between them. */
static guint remarks_around(const char *line)
{
    g_autoptr(GString) record = g_string_new(RECORD);
    for (int i = 0; i < 500000; i++) {
        g_string_append(record, line);
    }
    g_string_append(record, "...\n");
    g_string_append(record, RECORD);
    g_autoptr(GPtrArray) remarks = ov_remarks_new();
    ov_llvm_remarks_read(record->str, record->len, remarks);
    return remarks->len;
}

static void keeps_llvms_remarks_before_a_fault(void **state)
{
    assert_int_equal(remarks_around("...\n"), 2);
}

static void leaves_out_a_huge_remark_alone(void **state)
{
    assert_int_equal(remarks_around("... \n"), 4);
}

static char *damaged(GRand *random, const char *text)
{
    GString *result = g_string_new(text);
    for (int edits = g_rand_int_range(random, 1, 5); edits > 0 && result->len > 1; edits--) {
        int at = g_rand_int_range(random, 0, (int)result->len);
        int length = g_rand_int_range(random, 1, 40);
        if (g_rand_boolean(random)) {
            g_string_erase(result, at, MIN(length, (int)result->len - at));
        } else {
            result->str[at] = (char)g_rand_int_range(random, 1, 256);
        }
    }
    return g_string_free(result, false);
}

static void survives_damaged_remarks(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *summary = damaged(random, SUMMARY), *dump = damaged(random, DUMP);
        g_autofree char *record = damaged(random, RECORD);
        g_autoptr(GPtrArray) remarks = read_gcc(summary, dump);
        ov_llvm_remarks_read(record, strlen(record), remarks);
        for (guint i = 0; i < remarks->len; i++) {
            const OvRemark *remark = remarks->pdata[i];
            assert_true(remark->file && remark->line >= 0 && remark->factor >= 0 &&
                        remark->copies > 0);
            for (guint k = 0; k < remark->complaints->len; k++) {
                assert_true(g_utf8_validate(g_array_index(remark->complaints, OvComplaint, k).text,
                                            -1, NULL));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_failure_of_gccs_first_mode),
        cmocka_unit_test(joins_llvms_complaints_to_their_loop),
        cmocka_unit_test(keeps_llvms_remarks_before_a_fault),
        cmocka_unit_test(leaves_out_a_huge_remark_alone),
        cmocka_unit_test(survives_damaged_remarks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
