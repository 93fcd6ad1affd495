#include "source/facts/work.h"

#include "source/facts/core/motion.h"

#include <string.h>

enum {
    LINE_BYTES = 64,
    MOST_CALL_DEPTH = 16
};

/* Counts stop here, which a few levels of functions that each call the next twice can reach. */
static const long MOST_OPERATIONS = 1L << 40;

static void count(OvWork *work, long amount, const OvType *type)
{
    long size = type->kind == OV_TYPE_COMPLEX ? type->size / 2 : type->size;

    *(size <= 4 ? &work->single_operations : &work->double_operations) += amount;
    work->flops += amount;
}

static bool is_real(const OvType *type)
{
    return ov_kind_of(type) == OV_TYPE_REAL || ov_kind_of(type) == OV_TYPE_COMPLEX;
}

static void count_operator(OvWork *work, const OvNode *node)
{
    if (node->op < OV_OP_ADD || node->op > OV_OP_DIVIDE) {
        return;
    }
    const OvType *type = node->type;
    const OvType *right = node->children[1]->type;
    if (node->kind == OV_NODE_ASSIGN && is_real(right) &&
        (!is_real(type) || right->size > type->size)) {
        type = right;
    }
    if (ov_kind_of(type) == OV_TYPE_UNKNOWN) {
        work->flops = NAN;
    }
    if (!is_real(type)) {
        return;
    }
    long amount = type->kind != OV_TYPE_COMPLEX ? 1 : node->op == OV_OP_MULTIPLY ? 6 : 2;
    count(work, amount, type);
    work->divisions += node->op == OV_OP_DIVIDE ? amount : 0;
}

static void count_tree(const OvSourceFacts *facts, OvWork *work, const OvNode *root, guint depth);

static void count_routine(const OvSourceFacts *facts, OvWork *work, const OvRoutine *routine,
                          guint depth)
{
    OvWork *own = g_hash_table_lookup(facts->memo->routine_work, routine);
    if (!own) {
        /* While it is being counted it is unknown, which is the answer for a recursion. */
        own = OV_FACTS_NEW(facts, OvWork);
        own->flops = NAN;
        g_hash_table_insert(facts->memo->routine_work, (void *)routine, own);
        OvWork counted = {.flops = depth < MOST_CALL_DEPTH ? 0 : NAN};
        for (guint i = 0; depth < MOST_CALL_DEPTH && i < routine->node->count; i++) {
            count_tree(facts, &counted, routine->node->children[i], depth + 1);
        }
        *own = counted.single_operations + counted.double_operations < MOST_OPERATIONS ? counted
                                                                                       : *own;
    }
    work->divisions += own->divisions;
    work->single_operations += own->single_operations;
    work->double_operations += own->double_operations;
    work->flops += own->flops;
}

static void count_call(const OvSourceFacts *facts, OvWork *work, const OvCall *call, guint depth)
{
    const OvNode *node = call->node;
    const OvRoutine *target = ((const OvCallSite *)call)->target;
    if (target) {
        count_routine(facts, work, target, depth);
    } else if (call->kind == OV_CALL_MATHS && is_real(node->type)) {
        count(work, 1, node->type);
    } else if (call->effects & OV_EFFECT_UNKNOWN ||
               (g_str_has_prefix(call->name, "operator") && is_real(node->type))) {
        work->flops = NAN;
    }
}

/* `depth` counts the calls that lead here. */
static void count_tree(const OvSourceFacts *facts, OvWork *work, const OvNode *root, guint depth)
{
    for (const OvNode *node = root; node;) {
        const OvLoopFacts *loop = ov_node_is_loop(node) ? ov_loop_at(facts, node) : NULL;
        bool is_loop = loop && loop->node == node;
        if (is_loop || node->is_sizeof || node->kind == OV_NODE_LAMBDA ||
            node->kind == OV_NODE_STRUCT) {
            work->flops = is_loop && depth ? NAN : work->flops;
            node = ov_node_after(node, root);
            continue;
        }
        const OvCall *call = ov_node_is_call(node) ? ov_call_at(facts, node) : NULL;
        if (call) {
            count_call(facts, work, call, depth);
        } else if (node->kind == OV_NODE_BINARY || node->kind == OV_NODE_ASSIGN) {
            count_operator(work, node);
        }
        node = ov_node_next(node, root);
    }
}

/* Accesses that differ only by a constant: neighbours in a stencil, or fields of one struct. */
typedef struct {
    OvStride stride;
    long used, lowest, highest;
    long lines; /* if no two share one */
} Stream;

static double bytes_loaded(const Stream *stream)
{
    long lines =
        MIN((stream->highest - stream->lowest + LINE_BYTES - 1) / LINE_BYTES, stream->lines);
    long loaded = MAX(lines * LINE_BYTES, stream->used);
    return stream->stride.bytes == OV_UNKNOWN
               ? loaded
               : MIN(loaded, MAX(stream->stride.bytes, stream->used));
}

static void count_bytes(const OvLoopFacts *loop, OvWork *work)
{
    const OvSourceFacts *facts = loop->facts;
    const GPtrArray *accesses = ov_loop_accesses(loop);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) streams = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        OvStride stride = ov_access_stride(access, loop);
        const OvSum *address = ov_sum_flatten(facts, access->place->address);
        if (stride.kind == OV_STRIDE_CONSTANT ||
            (address && !g_hash_table_add(seen, (void *)address))) {
            continue;
        }
        if (!address || !access->type || access->type->size <= 0) {
            work->bytes_used = work->bytes_loaded = NAN;
            return;
        }
        const OvSum *key = ov_sum_shift(facts, address, -address->constant);
        Stream *stream = g_hash_table_lookup(streams, key);
        if (!stream) {
            stream = g_new(Stream, 1);
            *stream = (Stream){stride, 0, G_MAXLONG, G_MINLONG};
            g_hash_table_insert(streams, (void *)key, stream);
        }
        stream->used += access->type->size;
        stream->lines += (access->type->size + LINE_BYTES - 1) / LINE_BYTES;
        stream->lowest = MIN(stream->lowest, address->constant);
        stream->highest = MAX(stream->highest, address->constant + access->type->size);
    }
    GHashTableIter each;
    void *stream;
    g_hash_table_iter_init(&each, streams);
    while (g_hash_table_iter_next(&each, NULL, &stream)) {
        work->bytes_used += ((Stream *)stream)->used;
        work->bytes_loaded += bytes_loaded(stream);
    }
}

const OvWork *ov_loop_work(const OvLoopFacts *loop)
{
    if (!loop->memo->work) {
        OvWork *work = OV_FACTS_NEW(loop->facts, OvWork);
        for (guint i = OV_LOOP_TEST; i <= OV_LOOP_BODY; i++) {
            count_tree(loop->facts, work, loop->node->children[i], 0);
        }
        count_bytes(loop, work);
        loop->memo->work = work;
    }
    return loop->memo->work;
}
