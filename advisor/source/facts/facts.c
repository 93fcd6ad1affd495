#include "source/facts/facts.h"

#include "source/facts/core/sum.h"

static guint hash_text(const void *node)
{
    const OvSpan *span = &((const OvNode *)node)->span;
    return g_direct_hash(span->file) ^ span->begin;
}

static gboolean same_text(const void *first, const void *second)
{
    const OvNode *a = first;
    const OvNode *b = second;
    return a->span.file == b->span.file && a->span.begin == b->span.begin;
}

/* The loops that one macro makes share their text too, but within one function. */
static void flag_repeats(const OvSourceFacts *facts)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_text, same_text);
    for (guint i = 0; i < facts->loops->len; i++) {
        OvLoopFacts *loop = facts->loops->pdata[i];
        const OvLoopFacts *first = g_hash_table_lookup(firsts, loop->node);
        if (!first) {
            g_hash_table_insert(firsts, (void *)loop->node, loop);
        }
        loop->is_repeat = first && (first->function != loop->function || !loop->node->in_macro);
    }
}

OvSourceFacts *ov_source_facts_new(const OvSyntax *syntax)
{
    OvSourceFacts *facts = g_new0(OvSourceFacts, 1);
    struct OvFactsMemo *memo = g_new0(struct OvFactsMemo, 1);
    *facts = (OvSourceFacts){syntax, NULL, memo};
    memo->arena = ov_arena_new();
    memo->interned = ov_interned_new();
    memo->spots = ov_facts_table(facts);
    memo->loops = ov_facts_table(facts);
    memo->routine_of = ov_facts_table(facts);
    memo->exposures = ov_facts_table(facts);
    memo->reaching = ov_facts_table(facts);
    memo->routine_work = ov_facts_table(facts);
    memo->routines = ov_facts_list(facts);
    facts->loops = ov_facts_list(facts);
    for (guint i = 0; i < syntax->functions->len; i++) {
        ov_outline_add(facts, syntax->functions->pdata[i]);
    }
    flag_repeats(facts);
    return facts;
}

void ov_source_facts_free(OvSourceFacts *facts)
{
    if (facts) {
        g_hash_table_unref(facts->memo->interned);
        ov_arena_free(facts->memo->arena);
        g_free(facts->memo);
        g_free(facts);
    }
}

static const OvSpot *nearest_spot(const OvSourceFacts *facts, const OvNode *node)
{
    const OvSpot *spot = NULL;
    for (; node && !spot; node = node->parent) {
        spot = ov_spot(facts, node);
    }
    return spot;
}

const OvLoopFacts *ov_loop_at(const OvSourceFacts *facts, const OvNode *node)
{
    const OvLoopFacts *loop = g_hash_table_lookup(facts->memo->loops, node);
    const OvSpot *spot = loop ? NULL : nearest_spot(facts, node);
    return spot ? spot->loop : loop;
}

const OvSourceFunction *ov_function_at(const OvSourceFacts *facts, const OvNode *node)
{
    const OvSpot *spot = nearest_spot(facts, node);
    return spot ? spot->routine->function : NULL;
}

bool ov_loop_within(const OvLoopFacts *loop, const OvLoopFacts *outer)
{
    while (loop && outer && loop->depth > outer->depth) {
        loop = loop->parent;
    }
    return loop && loop == outer;
}

const OvLoopFacts *ov_loop_only_child(const OvLoopFacts *loop)
{
    const OvNode *body = ov_without_braces(loop->node->children[OV_LOOP_BODY]);
    const OvLoopFacts *inner = loop->inner->len == 1 ? loop->inner->pdata[0] : NULL;
    return inner && inner->node == body ? inner : NULL;
}

static void count_accesses(const OvLoopFacts *loop, OvSourceLoop *described)
{
    long counts[OV_STRIDE_UNKNOWN + 1] = {0};
    const GPtrArray *accesses = ov_loop_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (ov_kind_of(access->type) == OV_TYPE_UNKNOWN) {
            return;
        }
        counts[ov_access_stride(access, loop).kind]++;
    }
    described->unit_accesses = counts[OV_STRIDE_UNIT];
    described->strided_accesses = counts[OV_STRIDE_N];
    described->indirect_accesses = counts[OV_STRIDE_INDIRECT];
}

OvSourceLoop *ov_loop_describe(const OvLoopFacts *loop)
{
    const OvSpan span = loop->node->span;
    OvSourceLoop *described = ov_source_loop_new();
    described->file = g_strdup(span.file->path);
    described->line = ov_file_line(span.file, span.begin);
    described->column = ov_file_column(span.file, span.begin);
    described->end_line = ov_file_line(span.file, MAX(span.end, span.begin + 1) - 1);
    described->function = g_strdup(loop->function->name);
    described->depth = loop->depth;
    described->is_innermost = loop->inner->len == 0;
    for (const OvConstruct *construct = loop->node->construct; construct;
         construct = construct->next) {
        g_autofree char *outer = described->directive;
        described->directive = outer ? g_strjoin(" ", outer, construct->directive->name, NULL)
                                     : g_strdup(construct->directive->name);
    }
    if (loop->function->is_broken) {
        return described;
    }
    count_accesses(loop, described);
    const GPtrArray *scalars = ov_loop_scalars(loop);
    described->reductions = 0;
    for (guint i = 0; i < scalars->len; i++) {
        described->reductions += ((const OvScalar *)scalars->pdata[i])->role == OV_SCALAR_REDUCTION;
    }
    const OvWork *work = ov_loop_work(loop);
    described->flops = work->flops;
    described->bytes_used = work->bytes_used;
    described->bytes_loaded = work->bytes_loaded;
    return described;
}
