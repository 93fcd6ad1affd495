#include "source/facts/openmp.h"

#include "base/words.h"
#include "source/facts/core/effects.h"

#include <string.h>

/* The innermost construct on this very statement with one of the space-separated words. */
static const OvConstruct *construct_on(const OvNode *node, const char *words)
{
    const OvConstruct *found = NULL;
    for (const OvConstruct *construct = node->construct; construct; construct = construct->next) {
        g_auto(GStrv) own = g_strsplit(construct->directive->name, " ", -1);
        for (guint i = 0; own[i]; i++) {
            found = ov_word_among(own[i], words) ? construct : found;
        }
    }
    return found;
}

const OvConstruct *ov_construct_around(const OvNode *node, const char *word)
{
    for (; node && node->kind != OV_NODE_FUNCTION; node = node->parent) {
        const OvConstruct *construct = node->construct ? construct_on(node, word) : NULL;
        if (construct) {
            return construct;
        }
    }
    return NULL;
}

static const char SINGLES[] = "single master masked";
static const char TEAM_CHANGES[] = "parallel single master masked task taskloop";

/* Tasks and task loops go back to the whole team. */
static bool is_for_one_thread(const OvConstruct *construct)
{
    g_auto(GStrv) words = g_strsplit(construct->directive->name, " ", -1);
    bool is_single = false;
    for (guint i = 0; words[i]; i++) {
        is_single =
            ov_word_among(words[i], TEAM_CHANGES) ? ov_word_among(words[i], SINGLES) : is_single;
    }
    return is_single;
}

static bool stops(const OvConstruct *construct, bool needs_team)
{
    return construct && needs_team && is_for_one_thread(construct);
}

/* The construct that reaches each routine from its callers, spread down the call graph. */
static GHashTable *reached_routines(const OvSourceFacts *facts, const char *words, bool needs_team)
{
    const char *key = g_intern_string(words);
    GHashTable *reached = g_hash_table_lookup(facts->memo->reaching, key);
    if (reached) {
        return reached;
    }
    ov_effects_find(facts);
    reached = ov_facts_table(facts);
    g_hash_table_insert(facts->memo->reaching, (void *)key, reached);
    g_autoptr(GPtrArray) queue = g_ptr_array_copy(facts->memo->routines, NULL, NULL);
    for (guint i = 0; i < queue->len; i++) {
        const OvRoutine *whole = ((const OvRoutine *)queue->pdata[i])->whole;
        for (guint k = 0; k < whole->calls->len; k++) {
            const OvCallSite *site = whole->calls->pdata[k];
            if (!site->target || g_hash_table_contains(reached, site->target)) {
                continue;
            }
            const OvConstruct *construct = whole->function->constructs->len
                                               ? ov_construct_around(site->call.node, words)
                                               : NULL;
            construct = construct ? construct : g_hash_table_lookup(reached, site->spot->routine);
            if (construct && !stops(construct, needs_team)) {
                g_hash_table_insert(reached, site->target, (void *)construct);
                g_ptr_array_add(queue, site->target);
            }
        }
    }
    return reached;
}

static const OvConstruct *reaching(const OvSourceFacts *facts, const OvNode *node,
                                   const char *words, bool needs_team)
{
    const OvConstruct *construct = ov_construct_around(node, words);
    const OvSpot *spot = ov_spot(facts, node);
    if (!construct && spot) {
        GHashTable *reached = reached_routines(facts, words, needs_team);
        construct = g_hash_table_lookup(reached, spot->routine);
        construct = construct ? construct : g_hash_table_lookup(reached, spot->routine->whole);
    }
    return stops(construct, needs_team) ? NULL : construct;
}

const OvConstruct *ov_construct_reaching(const OvSourceFacts *facts, const OvNode *node,
                                         const char *word)
{
    return reaching(facts, node, word, false);
}

bool ov_runs_in_parallel(const OvSourceFacts *facts, const OvNode *node)
{
    return reaching(facts, node, TEAM_CHANGES, true) &&
           ov_construct_reaching(facts, node, "parallel");
}

/* 1 or more, or OV_UNKNOWN. */
static long literal(const char *text)
{
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    gint64 value;
    return g_ascii_string_to_signed(stripped, 10, 1, G_MAXINT, &value, NULL) ? value : OV_UNKNOWN;
}

static long collapse_of(const OvDirective *directive)
{
    const OvClause *clause = ov_directive_clause(directive, "collapse");
    return clause && clause->argument ? literal(clause->argument) : 1;
}

static void read_schedule(OvWorksharing *sharing)
{
    static const char *const NAMES[] = {[OV_SCHEDULE_STATIC] = "static",
                                        [OV_SCHEDULE_DYNAMIC] = "dynamic",
                                        [OV_SCHEDULE_GUIDED] = "guided",
                                        [OV_SCHEDULE_AUTO] = "auto",
                                        [OV_SCHEDULE_RUNTIME] = "runtime"};
    const OvClause *clause = ov_directive_clause(sharing->directive, "schedule");
    if (!clause || !clause->argument) {
        return;
    }
    const char *text = clause->argument;
    if (g_str_has_prefix(text, "monotonic") || g_str_has_prefix(text, "nonmonotonic") ||
        g_str_has_prefix(text, "simd")) {
        text = strchr(text, ':') ? strchr(text, ':') + 1 : text;
    }
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);
    /* A kind that a macro hides is as unknown as one that the environment gives. */
    sharing->schedule = OV_SCHEDULE_RUNTIME;
    for (guint kind = OV_SCHEDULE_STATIC; parts[0] && kind < G_N_ELEMENTS(NAMES); kind++) {
        sharing->schedule = !strcmp(g_strstrip(parts[0]), NAMES[kind]) ? kind : sharing->schedule;
    }
    sharing->chunk = parts[0] && parts[1] ? literal(parts[1]) : 0;
}

const OvWorksharing *ov_loop_worksharing(const OvLoopFacts *loop)
{
    for (; loop; loop = loop->parent) {
        const OvDirective *directive = ov_node_directive(loop->node, "for");
        if (directive && !loop->memo->worksharing) {
            OvWorksharing *sharing = OV_FACTS_NEW(loop->facts, OvWorksharing);
            *sharing = (OvWorksharing){loop, directive, .collapse = collapse_of(directive),
                                       .is_nowait = ov_directive_clause(directive, "nowait")};
            read_schedule(sharing);
            loop->memo->worksharing = sharing;
        }
        if (directive) {
            return loop->memo->worksharing;
        }
    }
    return NULL;
}

const OvDirective *ov_loop_directive(const OvLoopFacts *loop, const char *word)
{
    for (const OvLoopFacts *outer = loop; outer; outer = outer->parent) {
        const OvDirective *directive = ov_node_directive(outer->node, word);
        long collapse = directive ? collapse_of(directive) : 0;
        if (collapse == OV_UNKNOWN || collapse > loop->depth - outer->depth) {
            return directive;
        }
    }
    return NULL;
}

static bool counts_shared_loop(const OvSourceFacts *facts, const OvNode *node,
                               const OvSymbol *variable)
{
    const OvLoopFacts *loop = ov_node_is_loop(node) ? ov_loop_at(facts, node) : NULL;
    return loop && ov_loop_bounds(loop)->counter == variable &&
           (ov_loop_directive(loop, "for") || ov_loop_directive(loop, "taskloop") ||
            ov_loop_directive(loop, "loop"));
}

static OvSharing sharing_by_clause(const OvDirective *directive, const OvSymbol *variable)
{
    /* The copies of a mere simd loop belong to its lanes; threads still share the original. */
    if (!strcmp(directive->name, "simd")) {
        return OV_SHARING_SERIAL;
    }
    if (ov_directive_listing(directive, "reduction in_reduction", variable->name)) {
        return OV_SHARING_REDUCTION;
    }
    if (ov_directive_listing(directive, "private firstprivate lastprivate linear",
                             variable->name)) {
        return OV_SHARING_PRIVATE;
    }
    const OvClause *fallback = ov_directive_clause(directive, "default");
    bool is_copied =
        fallback && fallback->argument && g_str_has_suffix(fallback->argument, "private");
    return is_copied && !ov_directive_listing(directive, "shared", variable->name)
               ? OV_SHARING_PRIVATE
               : OV_SHARING_SERIAL;
}

OvSharing ov_variable_sharing(const OvSourceFacts *facts, const OvSymbol *variable,
                              const OvNode *node)
{
    if (!ov_construct_reaching(facts, node, "parallel")) {
        return OV_SHARING_SERIAL;
    }
    if (ov_is_threadprivate(facts->syntax, variable)) {
        return OV_SHARING_PRIVATE;
    }
    bool is_automatic = variable->kind == OV_SYMBOL_LOCAL || variable->kind == OV_SYMBOL_PARAMETER;
    for (; node; node = node->parent) {
        bool may_decide = node->construct || ov_node_is_loop(node) || node->kind == OV_NODE_LAMBDA;
        if (may_decide &&
            ((is_automatic && variable->definition && ov_node_within(variable->definition, node)) ||
             counts_shared_loop(facts, node, variable))) {
            return OV_SHARING_PRIVATE;
        }
        OvSharing sharing = OV_SHARING_SERIAL;
        for (const OvConstruct *construct = node->construct; construct;
             construct = construct->next) {
            OvSharing own = sharing_by_clause(construct->directive, variable);
            sharing = own ? own : sharing;
        }
        if (sharing || ov_node_directive(node, "parallel")) {
            return sharing ? sharing : OV_SHARING_SHARED;
        }
        /* Threads that call one lambda share what it captures. */
        if (node->kind == OV_NODE_LAMBDA && !ov_construct_reaching(facts, node, "parallel")) {
            return OV_SHARING_SHARED;
        }
    }
    return is_automatic ? OV_SHARING_PRIVATE : OV_SHARING_SHARED;
}
