/* The tree of where threads ran. */
#include "report/figures.h"
#include "report/sections.h"

/* A run of more cores than this that each serve one settled thread folds into a line. */
static const guint UNFOLDED_CORES = 8;
static const double LIKE_COVERAGE = 0.1;

static const char *const LEVEL_WORDS[] = {"node", "package", "NUMA", "core", "PU", "thread"};

static const OvThreadView *thread_of(const OvTopologyView *view, const OvBranch *branch)
{
    for (guint i = 0; branch->level == OV_LEVEL_THREAD && i < view->threads->len; i++) {
        const OvThreadView *thread = view->threads->pdata[i];
        if (thread->index == branch->index) {
            return thread;
        }
    }
    return NULL;
}

static void append_name(GString *line, const OvTopologyView *view, const OvBranch *branch)
{
    const OvThreadView *thread = thread_of(view, branch);
    if (branch->level == OV_LEVEL_THREAD && branch->index < 0) {
        g_string_append(line, "other threads");
    } else {
        g_string_append_printf(line, branch->level == OV_LEVEL_NODE ? "%s" : "%s %ld",
                               LEVEL_WORDS[branch->level], branch->index);
    }
    g_string_append(line, branch->shared ? " (SHARED)" : "");
    if (thread) {
        g_string_append(line, " (");
        if (thread->rank >= 0) {
            g_string_append_printf(line, "rank %ld, ", thread->rank);
        }
        g_string_append_printf(line, "TID %ld%s%s)", thread->tid,
                               thread->migrated ? ", MIGRATED" : "",
                               thread->binding == OV_BINDING_UNBOUND ? ", unbound" : "");
    }
}

/* Whether the branch leads straight to one thread that stayed where it was. */
static bool is_plain(const OvTopologyView *view, const OvBranch *branch)
{
    const OvThreadView *thread = thread_of(view, branch);
    return thread ? !thread->migrated
                  : !branch->shared && branch->children->len == 1 &&
                        is_plain(view, branch->children->pdata[0]);
}

static guint count_alike(const OvTopologyView *view, const GPtrArray *siblings, guint first)
{
    const OvBranch *model = siblings->pdata[first];
    guint end = first;
    for (; end < siblings->len; end++) {
        const OvBranch *branch = siblings->pdata[end];
        if (branch->level != OV_LEVEL_CORE || !is_plain(view, branch) ||
            fabs(branch->coverage - model->coverage) > LIKE_COVERAGE * model->coverage) {
            break;
        }
    }
    return end - first;
}

static void add_folded(OvTable *table, const GPtrArray *siblings, guint first, guint count,
                       int depth)
{
    double sum = 0, least = INFINITY, most = 0;
    for (guint i = first; i < first + count; i++) {
        double coverage = ((OvBranch *)siblings->pdata[i])->coverage;
        sum += coverage;
        least = fmin(least, coverage);
        most = fmax(most, coverage);
    }
    ov_table_row(table);
    ov_table_take(table, ov_figure_fixed(sum, 2));
    ov_table_cell(table, "%*s%u cores from %ld to %ld, one thread and %.2f to %.2f%% each",
                  2 * depth, "", count, ((OvBranch *)siblings->pdata[first])->index,
                  ((OvBranch *)siblings->pdata[first + count - 1])->index, least, most);
}

/* A branch with a single child shares its line. */
static void add_branch(OvTable *table, const OvTopologyView *view, const OvBranch *branch,
                       int depth)
{
    g_autoptr(GString) line = g_string_new(NULL);
    long idle_cores = branch->idle_cores;
    ov_table_row(table);
    ov_table_take(table, ov_figure_fixed(branch->coverage, 2));
    append_name(line, view, branch);
    while (branch->children->len == 1 && branch->level != OV_LEVEL_NUMA) {
        branch = branch->children->pdata[0];
        g_string_append(line, " > ");
        append_name(line, view, branch);
    }
    if (idle_cores > 0) {
        g_string_append_printf(line, "; %ld idle core%s", idle_cores, idle_cores == 1 ? "" : "s");
    }
    ov_table_cell(table, "%*s%s", 2 * depth, "", line->str);
    for (guint i = 0; i < branch->children->len;) {
        guint alike = count_alike(view, branch->children, i);
        if (alike > UNFOLDED_CORES) {
            add_folded(table, branch->children, i, alike, depth + 1);
            i += alike;
        } else {
            add_branch(table, view, branch->children->pdata[i++], depth + 1);
        }
    }
}

void ov_section_topology(OvPage *page, const char *heading, const OvProfile *profile)
{
    const OvTopologyView *view = profile->topology;
    if (!view || !view->tree || view->threads->len == 0) {
        return;
    }
    ov_page_heading(page, heading);
    if (!ov_page_view(page, "topology")) {
        OvTable table = ov_table_start("time %|where", "rn");
        add_branch(&table, view, view->tree, 0);
        ov_page_table(page, &table);
    }
    if (view->threads->len > 1 && !ov_profile_is_imported(profile) &&
        view->migrated_threads + view->unbound_threads + view->shared_cores > 0) {
        ov_page_item(page, "Working threads: %u; unbound: %ld; migrated: %ld. Shared cores: %ld.",
                     view->threads->len, view->unbound_threads, view->migrated_threads,
                     view->shared_cores);
    }
}
