#include "report/figures.h"
#include "report/sections.h"

#include "base/words.h"

enum {
    MOST_HOT_LOOPS = 8,
};

static const double HOT_PERCENT = 2;

bool ov_loop_is_judged(const OvSourceLoop *loop)
{
    for (guint i = 0; i < loop->verdicts->len; i++) {
        if (((OvLoopVerdict *)loop->verdicts->pdata[i])->code != OV_CODE_UNKNOWN) {
            return true;
        }
    }
    return false;
}

char *ov_loop_flags(const OvSourceLoop *loop)
{
    g_auto(GStrv) sets = NULL;
    for (guint i = 0; i < loop->verdicts->len; i++) {
        g_autofree char *flags = ov_words_quote(((OvLoopVerdict *)loop->verdicts->pdata[i])->flags);
        if (!ov_words_contain(sets, flags)) {
            ov_words_add(&sets, flags);
        }
    }
    return g_strjoinv(" or ", sets);
}

char *ov_verdict_name(const OvSourceLoop *loop, guint index)
{
    const OvLoopVerdict *verdict = loop->verdicts->pdata[index];
    for (guint i = 0; i < loop->verdicts->len; i++) {
        if (i != index &&
            g_str_equal(((OvLoopVerdict *)loop->verdicts->pdata[i])->compiler, verdict->compiler)) {
            g_autofree char *flags = ov_words_quote(verdict->flags);
            return g_strdup_printf("%s %s", verdict->compiler, flags);
        }
    }
    return g_strdup(verdict->compiler);
}

static char *code_of(const OvLoopVerdict *verdict)
{
    static const char *const words[] = {[OV_CODE_UNKNOWN] = "unknown",
                                        [OV_CODE_SCALAR] = "scalar",
                                        [OV_CODE_VECTOR] = "vector",
                                        [OV_CODE_GONE] = "no loop left"};
    if (verdict->code != OV_CODE_VECTOR || !verdict->instruction_set) {
        return g_strdup(words[verdict->code]);
    }
    return verdict->width_bits > 0
               ? g_strdup_printf("%s %ld-bit", verdict->instruction_set, verdict->width_bits)
               : g_strdup(verdict->instruction_set);
}

static char *outcome_of(const OvSourceLoop *loop, const OvLoopVerdict *verdict)
{
    g_autofree char *code = code_of(verdict);
    GString *text = g_string_new(verdict->code == OV_CODE_VECTOR ? "vectorized, " : "");
    g_string_append(text, code);
    if (verdict->reason) {
        g_string_append_printf(text, " (%s", verdict->reason);
        if (verdict->reason_line > 0 && verdict->reason_line != loop->line) {
            g_string_append_printf(text, ", line %ld", verdict->reason_line);
        }
        g_string_append_c(text, ')');
    }
    return g_string_free(text, FALSE);
}

char *ov_loop_summary(const OvSourceLoop *loop)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < loop->verdicts->len; i++) {
        g_autofree char *name = ov_verdict_name(loop, i);
        g_autofree char *outcome = outcome_of(loop, loop->verdicts->pdata[i]);
        g_autofree char *next =
            i + 1 < loop->verdicts->len ? outcome_of(loop, loop->verdicts->pdata[i + 1]) : NULL;
        if (g_strcmp0(outcome, next) == 0) {
            g_string_append_printf(text, "%s, ", name);
        } else {
            g_string_append_printf(text, "%s: %s%s", name, outcome, next ? "; " : "");
        }
    }
    return g_string_free(text, FALSE);
}

static int hottest_first(const void *left, const void *right)
{
    double a = (*(OvSourceLoop *const *)left)->coverage;
    double b = (*(OvSourceLoop *const *)right)->coverage;
    return (a < b) - (a > b);
}

void ov_section_hot_loops(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) hot = g_ptr_array_new();
    for (guint i = 0; i < study->source_loops->len; i++) {
        OvSourceLoop *loop = study->source_loops->pdata[i];
        if (loop->is_innermost && !loop->calls_loops && loop->coverage >= HOT_PERCENT &&
            ov_loop_is_judged(loop)) {
            g_ptr_array_add(hot, loop);
        }
    }
    if (hot->len == 0) {
        return;
    }
    g_ptr_array_sort(hot, hottest_first);
    g_autofree char *flags = ov_loop_flags(hot->pdata[0]);
    g_autofree char *heading = g_strdup_printf("Hot loops, under %s", flags);
    ov_page_heading(page, heading);
    OvTable table = ov_table_start("% time|loop|code", "rll");
    for (guint i = 0; i < MIN(hot->len, ov_page_room(page, MOST_HOT_LOOPS)); i++) {
        const OvSourceLoop *loop = hot->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_fixed(loop->coverage, 0));
        ov_table_take(&table, ov_figure_place(study->program, loop->file, loop->line, OV_UNKNOWN));
        ov_table_take(&table, ov_loop_summary(loop));
    }
    ov_page_table(page, &table);
}

static int most_frequent_first(const void *left, const void *right)
{
    long a = (*(OvSourceLoop *const *)left)->rank;
    long b = (*(OvSourceLoop *const *)right)->rank;
    return (a > b) - (a < b);
}

void ov_section_loops_side_by_side(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    for (guint i = 0; i < study->source_loops->len; i++) {
        OvSourceLoop *loop = study->source_loops->pdata[i];
        if (loop->is_innermost && ov_loop_is_judged(loop)) {
            g_ptr_array_add(loops, loop);
        }
    }
    if (loops->len == 0) {
        return;
    }
    g_ptr_array_sort(loops, most_frequent_first);
    ov_page_heading(page, "Innermost loops, the likeliest to be hot first");
    const GPtrArray *columns = ((OvSourceLoop *)loops->pdata[0])->verdicts;
    g_autoptr(GString) alignment = g_string_new("l");
    OvTable table = ov_table_start("loop", NULL);
    for (guint k = 0; k < columns->len; k++) {
        ov_table_add_column(&table, "%c", 'A' + k % 26);
        ov_table_add_column(&table, "cycles");
        g_string_append(alignment, "lr");
    }
    table.alignment = alignment->str;
    for (guint i = 0; i < loops->len; i++) {
        const OvSourceLoop *loop = loops->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_place(study->program, loop->file, loop->line, OV_UNKNOWN));
        for (guint k = 0; k < columns->len; k++) {
            const OvLoopVerdict *verdict = loop->verdicts->pdata[k];
            ov_table_take(&table, code_of(verdict));
            ov_table_take(&table, ov_figure_fixed(verdict->model_cycles, 2));
        }
    }
    ov_page_table(page, &table);
    for (guint k = 0; k < columns->len; k++) {
        const OvLoopVerdict *verdict = columns->pdata[k];
        g_autofree char *flags = ov_words_quote(verdict->flags);
        ov_page_item(page, "%c: %s %s", 'A' + k % 26, verdict->compiler, flags);
    }
    ov_page_item(page, "Cycles are llvm-mca's model of one iteration with all data in the "
                       "first-level cache. They are not measured.");
}

void ov_section_roofline(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) placed = g_ptr_array_new();
    for (guint i = 0; i < study->source_loops->len; i++) {
        if (((OvSourceLoop *)study->source_loops->pdata[i])->roofline) {
            g_ptr_array_add(placed, study->source_loops->pdata[i]);
        }
    }
    if (placed->len == 0) {
        return;
    }
    g_ptr_array_sort(placed, hottest_first);
    long bench = ((OvSourceLoop *)placed->pdata[0])->roofline->bench;
    g_autofree char *heading = g_strdup_printf(
        bench > 0 ? "The baseline on the roofline of bench %ld" : "The baseline on the roofline",
        bench);
    ov_page_heading(page, heading);
    OvTable table =
        ov_table_start("% time|loop|flop/byte|GFLOP/s|limit|% of it|bound by", "rlrrrrl");
    for (guint i = 0; i < MIN(placed->len, ov_page_room(page, MOST_HOT_LOOPS)); i++) {
        const OvSourceLoop *loop = placed->pdata[i];
        const OvRooflinePoint *point = loop->roofline;
        ov_table_row(&table);
        ov_table_take(&table, ov_figure_fixed(loop->coverage, 0));
        ov_table_take(&table, ov_figure_place(study->program, loop->file, loop->line, OV_UNKNOWN));
        ov_table_take(&table, ov_figure(point->intensity));
        ov_table_take(&table, ov_figure(point->gflops));
        ov_table_take(&table, ov_figure(point->limit_gflops));
        ov_table_take(&table, ov_figure_fixed(100 * point->limit_ratio, 0));
        ov_table_cell(&table, "%s",
                      point->bound == OV_BOUND_COMPUTE || !point->roof ? "compute" : point->roof);
    }
    ov_page_table(page, &table);
}
