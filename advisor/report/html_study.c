/* The sections of a study's page, in order. The page leaves out those that stay empty. */
#include "report/alignment.h"
#include "report/html.h"
#include "report/jobs.h"
#include "report/sections.h"
#include "source/patch/diff.h"

typedef void (*RunSection)(OvPage *page, const OvStudy *study, const OvProfile *profile);

static void begin_section(OvPage *page, const char *title)
{
    ov_page_record(page, "section", json_pack("{ss}", "text", title));
    page->section = title;
}

static void show_answer(OvPage *page, const OvStudy *study)
{
    ov_section_opening(page, study);
    if (study->mode == OV_MODE_STATIC) {
        ov_section_prediction(page, study);
    } else if (study->recommendation) {
        ov_page_view(page, "gain");
        ov_section_advice(page, study);
    } else if (study->baseline && study->baseline->profile && study->trials->len <= 1) {
        ov_page_view(page, "categories");
        ov_section_time(page, study->baseline->profile);
    }
    ov_page_view(page, "reasons");
}

/* The reader may have neither ovadvise nor the study. A patch that had to be made printable, such
 * as one of a Latin-1 file, would not apply. */
static void show_patch(OvPage *page, const OvStudy *study)
{
    const OvAdvice *advice = study->recommendation;
    if (!advice || !advice->variant->patch) {
        return;
    }
    g_autofree char *bytes = ov_file_states_diff(advice->files);
    json_t *shown = ov_page_string(advice->variant->patch);
    bool is_exact = g_str_equal(json_string_value(shown), bytes);
    if (is_exact) {
        const char *directory = ov_patch_directory(study->program);
        ov_page_say(page, "Without ovadvise, save it and apply it with patch -p1 in %s.",
                    directory ? directory : "the program's directory");
    } else if (study->study > 0) {
        g_autofree char *report = ov_study_command(page, study, "report");
        g_autofree char *command = g_strconcat(report, " --format patch", NULL);
        ov_page_offer(page, "A page cannot hold its exact bytes. To get them:", command);
    }
    ov_page_record(page, "patch", json_pack("{sosb}", "text", shown, "is_exact", is_exact));
}

static json_t *index_of(const OvProfile *profile, const OvRow *row)
{
    guint index = 0;
    return g_ptr_array_find(profile->functions, row, &index) ? json_integer(index) : json_null();
}

/* A run that stands for all of `trials`, with each function's index in each profile. */
static json_t *side_by_side(const GPtrArray *trials)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    json_t *ids = json_array();
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        g_ptr_array_add(profiles, trial->profile);
        json_array_append_new(ids, json_integer(trial->id));
    }
    g_autoptr(GPtrArray) aligned = ov_align_functions(profiles);
    json_t *functions = json_array();
    for (guint i = 0; i < aligned->len; i++) {
        const OvAlignedRow *function = aligned->pdata[i];
        json_t *indices = json_array();
        for (guint k = 0; k < profiles->len; k++) {
            json_array_append_new(indices, index_of(profiles->pdata[k], function->rows[k]));
        }
        json_array_append_new(functions, json_pack("{soso}", "name", ov_page_string(function->name),
                                                   "indices", indices));
    }
    return json_pack("{sns[{sssoso}]}", "trial", "blocks", "kind", "side_by_side", "trials", ids,
                     "functions", functions);
}

/* A section of which the reader chooses the run. Takes `first`, which may be NULL. */
static void show_each_run(OvPage *page, const OvStudy *study, RunSection show, json_t *first)
{
    g_autoptr(GPtrArray) trials = ov_profiled_trials(study);
    g_autoptr(json_t) runs = json_pack("[o*]", first);
    for (guint i = 0; i < trials->len; i++) {
        const OvTrial *trial = trials->pdata[i];
        g_autoptr(json_t) blocks = json_array();
        OvPage run = *page;
        run.blocks = blocks;
        show(&run, study, trial->profile);
        if (json_array_size(blocks) > 0) {
            json_array_append_new(
                runs, json_pack("{sIsO}", "trial", (json_int_t)trial->id, "blocks", blocks));
        }
    }
    if (json_array_size(runs) > 0) {
        ov_page_record(page, "runs", json_pack("{sO}", "runs", runs));
    }
}

static void show_topology(OvPage *page, const OvStudy *study G_GNUC_UNUSED,
                          const OvProfile *profile)
{
    ov_section_topology(page, page->section, profile);
}

static void show_ranks(OvPage *page, const OvStudy *study G_GNUC_UNUSED, const OvProfile *profile)
{
    ov_section_ranks(page, profile);
}

static void show_profiles(OvPage *page, const OvStudy *study)
{
    g_autoptr(GPtrArray) trials = ov_profiled_trials(study);
    begin_section(page, "Functions and loops");
    show_each_run(page, study, ov_section_functions, trials->len > 1 ? side_by_side(trials) : NULL);
    begin_section(page, "OpenMP regions");
    show_each_run(page, study, ov_section_regions, NULL);
    begin_section(page, "Ranks");
    show_each_run(page, study, show_ranks, NULL);
}

static void show_sections(OvPage *page, const OvStudy *study)
{
    bool is_scale = study->baseline && ov_study_is_of(study, "scale");
    if (is_scale) {
        begin_section(page, "Scaling");
        ov_page_view(page, "scaling");
        ov_section_curves(page, study);
    }
    if (study->baseline && ov_study_is_of(study, "bench")) {
        begin_section(page, "Kernels");
        ov_section_bench(page, study);
    }
    begin_section(page, "Variants");
    ov_page_view(page, "variants");
    if (ov_comparison_is_spread(study)) {
        ov_section_jobs(page, study); /* it says what may be compared */
    }
    begin_section(page, "Findings");
    ov_page_view(page, "findings");
    begin_section(page, "Patch");
    show_patch(page, study);
    show_profiles(page, study);
    begin_section(page, "Vectorization");
    (study->mode == OV_MODE_STATIC ? ov_section_innermost_loops : ov_section_hot_loops)(page,
                                                                                        study);
    begin_section(page, "Topology");
    show_each_run(page, study, show_topology, NULL);
    begin_section(page, "Roofline");
    ov_page_view(page, "roofline");
    ov_section_roofline(page, study);
    begin_section(page, "Result check");
    ov_section_result_check(page, study);
    begin_section(page, "Warnings");
    ov_section_warnings(page, study);
    begin_section(page, "Machine and study");
    ov_page_view(page, "facts");
    if (!ov_comparison_is_spread(study)) {
        ov_section_jobs(page, study);
    }
    ov_section_footer(page, study);
}

char *ov_html_study(const OvStudy *study, OvStyle style)
{
    OvPage page = ov_page_start(style);
    show_answer(&page, study);
    show_sections(&page, study);
    style.format = OV_FORMAT_TEXT;
    style.colour = false;
    g_autofree char *plain = ov_report_study(study, style);
    g_string_free(page.out, TRUE);
    return ov_html_document(page.blocks, ov_html_study_data(study), plain);
}
