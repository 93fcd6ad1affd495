#include "rules/source/review.h"

#include <string.h>

enum {
    LONGEST_PHRASE = 44,
    MOST_NAMES = 4,
};

void ov_finding_move(OvFinding *finding, const OvNode *node)
{
    g_free(finding->file);
    finding->file = g_strdup(node->span.file->path);
    finding->line = ov_node_line(node);
}

static char *site_key(const OvRule *rule, const OvSite *site)
{
    return g_strdup_printf("%s at %p", rule->id, (void *)site);
}

bool ov_review_has(const OvReview *review, const OvRule *rule, const OvSite *site)
{
    g_autofree char *key = site_key(rule, site);
    return g_hash_table_contains(review->seen, key);
}

OvFinding *ov_review_add(OvReview *review, const OvSite *site, const OvNode *node,
                         const char *format, ...)
{
    OvFinding *finding = ov_finding_new();
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    finding->rule = g_strdup(review->rule->id);
    if (node || site->loop) {
        ov_finding_move(finding, node ? node : site->loop->node);
    } else {
        finding->file = g_strdup(site->judged->file);
        finding->line = site->judged->line;
    }
    if (review->profile) {
        finding->trial = review->evidence->trial->id;
    } else {
        finding->status = OV_FINDING_PREDICTED;
    }
    if (site) {
        ov_review_weigh(review, finding, site->weight);
        g_hash_table_add(review->seen, site_key(review->rule, site));
    }
    g_ptr_array_add(review->findings, finding);
    return finding;
}

void ov_review_weigh(OvReview *review, OvFinding *finding, double weight)
{
    const OvProfile *profile = review->profile;
    if (profile) {
        ov_finding_weigh(finding, review->evidence->trial,
                         ov_wall_bound_s(profile, profile->cpu_seconds * weight / 100));
        finding->coverage = weight;
    } else {
        g_hash_table_insert(review->weights, finding, g_memdup2(&weight, sizeof weight));
    }
}

void ov_review_cure(OvReview *review, OvCure cure)
{
    g_array_append_val(review->cures, cure);
}

OvFinding *ov_review_measured(const OvReview *review, const char *id)
{
    for (guint i = 0; review->profile && i < review->findings->len; i++) {
        OvFinding *finding = review->findings->pdata[i];
        if (!finding->file && finding->trial == review->evidence->trial->id &&
            g_str_equal(finding->rule, id)) {
            return finding;
        }
    }
    return NULL;
}

void ov_finding_explain(OvFinding *finding, char *message, char *evidence)
{
    g_autofree char *measured = finding->evidence;
    g_autofree char *foreseen = evidence;
    g_free(finding->message);
    finding->message = message;
    finding->evidence = g_strjoin("; ", measured, foreseen, NULL);
}

static const char *keep(OvReview *review, char *text)
{
    g_autofree char *owned = text;
    return g_string_chunk_insert_const(review->phrases, owned);
}

bool ov_review_first_sight(OvReview *review, const OvNode *node)
{
    return g_hash_table_add(review->seen,
                            g_strdup_printf("%s %u %u %s", review->rule->id, node->span.begin,
                                            node->span.end, node->span.file->path));
}

const char *ov_phrase(OvReview *review, const OvNode *node)
{
    char *text = ov_span_phrase(node->span);
    if (g_utf8_strlen(text, -1) > LONGEST_PHRASE) {
        memcpy(g_utf8_offset_to_pointer(text, LONGEST_PHRASE - 3), "...", sizeof "...");
    }
    return keep(review, text);
}

const char *ov_name_list(OvReview *review, const GPtrArray *names)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_add(seen, names->pdata[i])) {
            g_ptr_array_add(distinct, names->pdata[i]);
        }
    }
    guint shown = distinct->len > MOST_NAMES ? MOST_NAMES - 1 : distinct->len;
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        const char *joint = i + 1 == distinct->len ? " and " : ", ";
        g_string_append_printf(list, "%s`%s`", i > 0 ? joint : "", (char *)distinct->pdata[i]);
    }
    if (shown < distinct->len) {
        g_string_append_printf(list, " and %u more", distinct->len - shown);
    }
    return keep(review, g_string_free(list, FALSE));
}
