#include "report/history.h"

#include "model/trend.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/page.h"

static char *outcome_of(const OvSummary *summary)
{
    if (summary->speedup && summary->mode == OV_MODE_MEASURED) {
        return ov_figure_speedup(summary->speedup, "");
    }
    if (summary->state != OV_STATE_COMPLETE) {
        return g_strdelimit(g_strdup(ov_state_names[summary->state]), "_", ' ');
    }
    if (summary->mode != OV_MODE_MEASURED) {
        return g_strdup(summary->mode == OV_MODE_STATIC ? "predicted" : "imported");
    }
    return g_strdup(summary->label ? "no gain" : summary->command);
}

static char *commit_of(const OvSummary *summary)
{
    if (!summary->git_commit) {
        return NULL;
    }
    g_autofree char *digits = g_strndup(summary->git_commit, 7);
    return g_strconcat(digits,
                       summary->changed_files > 0   ? "+"
                       : summary->changed_files < 0 ? "?"
                                                    : "",
                       NULL);
}

static void start_row(OvTable *table, const OvSummary *summary)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_iso8601(summary->started, NULL);
    g_autoptr(GDateTime) local = utc ? g_date_time_to_local(utc) : NULL;
    ov_table_row(table);
    ov_table_take(table, ov_figure_count(summary->study));
    ov_table_take(table, local ? g_date_time_format(local, "%Y-%m-%d %H:%M") : NULL);
}

static void show_list(OvPage *page, const GPtrArray *summaries)
{
    OvTable table = ov_table_start("study|started|baseline s|outcome|program", "rlrll");
    for (guint i = 0; i < summaries->len; i++) {
        const OvSummary *summary = summaries->pdata[i];
        start_row(&table, summary);
        ov_table_take(&table, ov_figure(summary->baseline_seconds));
        g_autofree char *outcome = outcome_of(summary);
        ov_table_cell(&table, "%s%s", outcome,
                      summary->speedup && summary->was_busy ? "; busy" : "");
        bool elsewhere = summary->is_imported && summary->host;
        ov_table_cell(&table, "%s%s%s", summary->program ? summary->program : "-",
                      elsewhere ? " on " : "", elsewhere ? summary->host : "");
    }
    ov_page_table(page, &table);
}

/* Studies outside any series are listed by program and machine. */
static bool same_group(const OvSummary *a, const OvSummary *b)
{
    return g_strcmp0(a->series, b->series) == 0 && g_strcmp0(a->program, b->program) == 0 &&
           g_strcmp0(a->directory, b->directory) == 0 && g_strcmp0(a->host, b->host) == 0;
}

static char *heading_of(const OvSummary *summary)
{
    GString *heading = g_string_new(summary->program);
    if (summary->directory) {
        g_string_append_printf(heading, " in %s", summary->directory);
    }
    if (summary->host) {
        g_string_append_printf(heading, " on %s", summary->host);
    }
    if (!summary->series) {
        g_string_append(heading, ", not compared");
    } else if (summary->baseline_threads > 0) {
        g_string_append_printf(heading, ": %s, %ld thread%s", summary->baseline_label,
                               summary->baseline_threads,
                               summary->baseline_threads == 1 ? "" : "s");
    }
    return g_string_free(heading, FALSE);
}

static const char *remark_on(const OvSummary *summary)
{
    if (summary->regression) {
        return "; REGRESSION";
    }
    if (summary->was_busy) {
        return "; busy machine";
    }
    return summary->series && !ov_trend_has_timing(summary) ? "; too brief to judge" : "";
}

/* Shows the group of the first summary, and takes it out of `rest`. */
static void show_group(OvPage *page, GPtrArray *rest)
{
    const OvSummary *latest = rest->pdata[0];
    g_autofree char *heading = heading_of(latest);
    ov_page_heading(page, heading);
    OvTable table = ov_table_start("study|started|commit|baseline s|outcome", "rllrl");
    guint kept = 0;
    for (guint i = 0; i < rest->len; i++) {
        OvSummary *summary = rest->pdata[i];
        if (!same_group(summary, latest)) {
            rest->pdata[kept++] = summary;
            continue;
        }
        g_autofree char *outcome = outcome_of(summary);
        start_row(&table, summary);
        ov_table_take(&table, commit_of(summary));
        ov_table_take(&table, ov_figure(summary->baseline_seconds));
        ov_table_cell(&table, "%s%s", outcome, remark_on(summary));
    }
    g_ptr_array_set_size(rest, (int)kept);
    ov_page_table(page, &table);
}

static void show_trend(OvPage *page, const GPtrArray *summaries)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    bool any_changed = false;
    for (guint i = 0; i < summaries->len; i++) {
        OvSummary *summary = summaries->pdata[i];
        g_ptr_array_add(rest, summary);
        any_changed |= summary->git_commit && summary->changed_files != 0;
    }
    while (rest->len > 0) {
        show_group(page, rest);
    }
    if (any_changed) {
        ov_page_say(page,
                    "After a commit, + means uncommitted changes, and ? that git cannot tell.");
    }
}

static void show_regressions(OvPage *page, const GPtrArray *summaries)
{
    for (guint i = 0; i < summaries->len; i++) {
        const OvSummary *summary = summaries->pdata[i];
        if (summary->regression) {
            g_autofree char *commit = commit_of(summary);
            ov_page_say(page,
                        "Regression in study %ld%s%s: the baseline of %s takes %.1fx the time of "
                        "study %ld. They ran at different times; `ovadvise compare` times two "
                        "versions together.",
                        summary->study, commit ? ", at " : "", commit ? commit : "",
                        summary->program, summary->regression->factor, summary->regression->study);
        }
    }
}

static void show_as_csv(OvPage *page, const GPtrArray *summaries)
{
    OvTable table = ov_table_start(
        "study|started|command|mode|state|program|directory|host|git_commit|changed_files|series|"
        "baseline_label|baseline_threads|baseline_seconds|label|speedup|speedup_low|speedup_high|"
        "was_busy|is_imported|regression_study|regression_factor",
        NULL);
    for (guint i = 0; i < summaries->len; i++) {
        const OvSummary *summary = summaries->pdata[i];
        const OvRegression *regression = summary->regression;
        OvSpeedup speedup = summary->speedup ? *summary->speedup : (OvSpeedup){NAN, NAN, NAN};
        char *cells[] = {ov_figure_count(summary->study),
                         g_strdup(summary->started),
                         g_strdup(summary->command),
                         g_strdup(ov_mode_names[summary->mode]),
                         g_strdup(ov_state_names[summary->state]),
                         g_strdup(summary->program),
                         g_strdup(summary->directory),
                         g_strdup(summary->host),
                         g_strdup(summary->git_commit),
                         ov_figure_count(summary->changed_files),
                         g_strdup(summary->series),
                         g_strdup(summary->baseline_label),
                         ov_figure_count(summary->baseline_threads),
                         ov_figure_exact(summary->baseline_seconds),
                         g_strdup(summary->label),
                         ov_figure_exact(speedup.median),
                         ov_figure_exact(speedup.low),
                         ov_figure_exact(speedup.high),
                         ov_figure_count(summary->was_busy),
                         ov_figure_count(summary->is_imported),
                         regression ? ov_figure_count(regression->study) : NULL,
                         regression ? ov_figure_exact(regression->factor) : NULL};
        ov_table_row(&table);
        for (size_t k = 0; k < G_N_ELEMENTS(cells); k++) {
            ov_table_take(&table, cells[k]);
        }
    }
    ov_page_table(page, &table);
}

char *ov_report_history(const OvHistory *history, OvStyle style)
{
    const GPtrArray *summaries = history->latest;
    if (style.format == OV_FORMAT_JSON) {
        return ov_json_document(json_pack("{sIso}", "matching", (json_int_t)history->matching,
                                          "studies", ov_list_to_json(&ov_summary_type, summaries)));
    }
    OvPage page = ov_page_start(style);
    if (style.format == OV_FORMAT_CSV) {
        show_as_csv(&page, summaries);
    } else if (summaries->len == 0) {
        ov_page_say(&page, "No studies found. %s",
                    history->is_filtered ? "`ovadvise history` alone lists the latest."
                                         : "`ovadvise main.c` makes one.");
    } else {
        (history->as_trend ? show_trend : show_list)(&page, summaries);
        show_regressions(&page, summaries);
    }
    if (history->matching > summaries->len) {
        ov_page_say(&page, "The latest %u of %u studies; --limit 0 lists all.", summaries->len,
                    history->matching);
    }
    return ov_page_finish(&page);
}
