#include "report/figures.h"
#include "report/sections.h"

#include "base/words.h"

char *ov_static_headline(const OvStudy *study)
{
    guint count = study->findings->len;
    g_autofree char *target =
        study->target ? g_strconcat(" for ", study->target, NULL) : g_strdup("");
    return g_strdup_printf("%s: %u predicted finding%s%s; %s", study->program->name, count,
                           count == 1 ? "" : "s", target,
                           study->error ? "the program failed, so nothing was measured"
                           : ov_warned(study->warnings, "no_main")
                               ? "it has no main, so nothing was run"
                               : "nothing was run");
}

static void show_prediction(OvPage *page, const OvStudy *study)
{
    const OvAdvice *advice = study->recommendation;
    const OvVariant *variant = advice->variant;
    if (advice->build_command) {
        ov_page_say(page, "Predicted, not measured:");
        ov_page_commands(page, OV_WORDS(advice->build_command, advice->run_command));
    } else {
        g_autofree char *flags = ov_words_quote(variant->flags);
        ov_page_say(page, "Predicted, not measured: build with %s %s", variant->compiler, flags);
    }
    if (!advice->run_command) {
        g_autofree char *settings = ov_words_quote(variant->env);
        g_autofree char *count = ov_figure_count(variant->threads);
        ov_page_item(page, "Threads: %s%s%s", count ? count : "one for each core",
                     *settings ? ", with " : "", settings);
    }
    for (char **cost = advice->costs; cost && *cost; cost++) {
        ov_page_item(page, "%s", *cost);
    }
    if (!g_str_equal(study->conservative->label, advice->label)) {
        ov_page_say(page, "With no relaxed maths: %s", study->conservative->label);
    }
}

static void show_finding(OvPage *page, const OvStudy *study, const OvFinding *finding)
{
    g_autofree char *place =
        ov_figure_place(study->program, finding->file, finding->line, OV_UNKNOWN);
    ov_page_diagnostic(page, "%s: warning: %s: %s [%s, predicted]",
                       place ? place : study->program->name, finding->evidence, finding->message,
                       finding->rule);
    if (finding->refusal && !finding->patch) {
        ov_page_diagnostic(page, "%s [no patch]", finding->refusal);
    }
}

static void show_loop(OvPage *page, const OvStudy *study, const OvSourceLoop *loop)
{
    g_autofree char *place = ov_figure_place(study->program, loop->file, loop->line, OV_UNKNOWN);
    g_autofree char *verdicts = ov_loop_summary(loop);
    ov_page_diagnostic(page, "%s: note: %s", place, verdicts);
}

static void show_as_csv(OvPage *page, const OvStudy *study)
{
    OvTable table = ov_table_start("file|line|rule|status|evidence|message", NULL);
    for (guint i = 0; i < study->findings->len; i++) {
        const OvFinding *finding = study->findings->pdata[i];
        ov_table_row(&table);
        ov_table_take(&table,
                      ov_figure_place(study->program, finding->file, OV_UNKNOWN, OV_UNKNOWN));
        ov_table_take(&table, ov_figure_count(finding->line));
        ov_table_cell(&table, "%s", finding->rule);
        ov_table_cell(&table, "%s", ov_finding_status_names[finding->status]);
        ov_table_cell(&table, "%s", finding->evidence);
        ov_table_cell(&table, "%s", finding->message);
    }
    ov_page_table(page, &table);
}

void ov_section_prediction(OvPage *page, const OvStudy *study)
{
    if (study->recommendation) {
        show_prediction(page, study);
        ov_section_evidence(page, study);
    }
}

void ov_section_diagnostics(OvPage *page, const OvStudy *study)
{
    if (page->style.format == OV_FORMAT_CSV) {
        show_as_csv(page, study);
        return;
    }
    ov_section_prediction(page, study);
    if (study->findings->len > 0) {
        ov_page_heading(page, "Findings, the likeliest to matter first");
    }
    for (guint i = 0; i < study->findings->len; i++) {
        show_finding(page, study, study->findings->pdata[i]);
    }
    ov_section_innermost_loops(page, study);
}

void ov_section_innermost_loops(OvPage *page, const OvStudy *study)
{
    if (study->target) {
        ov_section_loops_side_by_side(page, study);
        return;
    }
    bool headed = false;
    for (guint i = 0; i < study->source_loops->len; i++) {
        const OvSourceLoop *loop = study->source_loops->pdata[i];
        if (!loop->is_innermost || !ov_loop_is_judged(loop)) {
            continue;
        }
        if (!headed) {
            g_autofree char *flags = ov_loop_flags(loop);
            g_autofree char *heading = g_strdup_printf("Innermost loops, under %s", flags);
            ov_page_heading(page, heading);
            headed = true;
        }
        show_loop(page, study, loop);
    }
}
