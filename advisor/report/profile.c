/* The report of one profiled run. */
#include "report/figures.h"
#include "report/sections.h"

char *ov_profile_headline(const OvStudy *study)
{
    const OvProfile *profile = study->baseline->profile;
    const OvRow *first = profile->functions->len > 0 ? profile->functions->pdata[0] : NULL;
    bool sampled = profile->samples > 0 || ov_profile_is_imported(profile);
    const OvRow *hottest = sampled && first && !isnan(first->coverage) ? first : NULL;
    g_autofree char *seconds = ov_figure(profile->seconds);
    g_autofree char *name = hottest ? ov_shortened(hottest->name, 60) : NULL;
    g_autofree char *most =
        hottest ? g_strdup_printf(", %.0f%% of the CPU time in %s", hottest->coverage, name)
                : g_strdup("");
    bool built = study->baseline->variant->compiler != NULL;
    return g_strdup_printf("%s: %s s%s%s%s", study->program->name, seconds, built ? " with " : "",
                           built ? study->baseline->label : "", most);
}

void ov_section_time(OvPage *page, const OvProfile *profile)
{
    const struct {
        const char *name;
        double seconds;
    } parts[] = {{"CPU", profile->cpu_seconds},
                 {"of which kernel", profile->kernel_seconds},
                 {"lost", profile->lost_seconds},
                 {"blocked", profile->blocked_seconds},
                 {"waiting for a CPU", profile->preempted_seconds}};
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *seconds = ov_figure_fixed(parts[i].seconds, 3);
        g_string_append_printf(line, "%s%s %s",
                               i == 0   ? ""
                               : i == 3 ? "; "
                                        : ", ",
                               parts[i].name, seconds ? seconds : "unknown");
    }
    if (!isnan(profile->cpu_seconds) || !ov_profile_is_imported(profile)) {
        ov_page_item(page, "Seconds over all threads: %s.", line->str);
    }

    g_string_truncate(line, 0);
    for (int i = 1; profile->categories && i <= OV_CATEGORY_COUNT; i++) {
        OvCategory category = i % OV_CATEGORY_COUNT; /* "others" last */
        double percent = *ov_categories_member(profile->categories, category);
        if (percent >= 0.05) {
            g_string_append_printf(line, "%s%s %.1f%%", line->len > 0 ? ", " : "",
                                   ov_category_names[category], percent);
        }
    }
    if (!page->blocks) { /* which has a bar of them */
        ov_page_item(page, "Categories: %s.", line->len > 0 ? line->str : "unknown");
    }
    if (profile->samples > 0 && !isnan(profile->rate_hz)) {
        ov_page_item(page, "%ld samples by %s at %.0f Hz.", profile->samples, profile->method,
                     profile->rate_hz);
    }
}

void ov_section_profile(OvPage *page, const OvStudy *study)
{
    const OvProfile *profile = study->baseline->profile;
    ov_section_time(page, profile);
    ov_section_findings(page, study);
    ov_section_ranks(page, profile);
    ov_section_functions(page, study, profile);
    ov_section_regions(page, study, profile);
    ov_section_topology(page, "Topology", profile);
}
