/* Arrays that one thread touches first, so that their pages all lie on its NUMA node. */
#include "base/words.h"
#include "rules/source/review.h"

enum {
    LEAST_BYTES = 1 << 20, /* less stays in the caches */
    LONGEST_CALL_CHAIN = 50,
};

/* Goes through the program in the order of its calls, into each function once. */
typedef struct {
    OvReview *review;
    GHashTable *visited;   /* functions */
    GHashTable *arguments; /* a pointer to the array that it was first given */
    GHashTable *touches;   /* an array to the serial node that first writes it, or to NULL */
    GHashTable *by_place;  /* such a loop, or the function of such a call, to its Touch */
    GPtrArray *serial;     /* Touch */
} Walk;

typedef struct {
    const OvNode *node;
    GPtrArray *names;
    const OvSite *user; /* the heaviest parallel loop that walks any of them */
} Touch;

static void free_touch(void *touch)
{
    g_ptr_array_unref(((Touch *)touch)->names);
    g_free(touch);
}

static const OvSymbol *array_behind(const Walk *walk, const OvSymbol *symbol)
{
    const OvSymbol *argument = g_hash_table_lookup(walk->arguments, symbol);
    return argument ? argument : symbol;
}

static void note_write(Walk *walk, const OvSymbol *storage, const OvNode *node, bool is_serial)
{
    const OvSymbol *array = storage ? array_behind(walk, storage) : NULL;
    if (!array || g_hash_table_contains(walk->touches, array)) {
        return;
    }
    const OvType *type = array->type;
    bool is_small = type && type->kind == OV_TYPE_ARRAY && type->size < LEAST_BYTES;
    g_hash_table_insert(walk->touches, (void *)array, is_serial && !is_small ? (void *)node : NULL);
}

static void note_parallel_use(Walk *walk, const OvAccess *access, const OvSite *site)
{
    const OvSymbol *array = array_behind(walk, access->storage);
    const OvNode *node = g_hash_table_lookup(walk->touches, array);
    if (!node) {
        return;
    }
    /* A run of allocations is one cause. */
    const OvNode *place = ov_node_is_loop(node) ? node : ov_node_enclosing(node, OV_NODE_FUNCTION);
    Touch *touch = g_hash_table_lookup(walk->by_place, place);
    if (!touch) {
        touch = g_new(Touch, 1);
        *touch = (Touch){node, g_ptr_array_new(), site};
        g_hash_table_insert(walk->by_place, (void *)place, touch);
        g_ptr_array_add(walk->serial, touch);
    }
    touch->node = node->span.begin < touch->node->span.begin ? node : touch->node;
    g_ptr_array_add(touch->names, (void *)array->name);
    touch->user = site->weight > touch->user->weight ? site : touch->user;
}

static void visit_loop(Walk *walk, const OvLoopFacts *loop)
{
    OvReview *review = walk->review;
    const OvWorksharing *sharing = ov_loop_worksharing(loop);
    const OvSite *site = sharing ? ov_site_of(review->heat, sharing->loop) : NULL;
    bool is_serial = !ov_runs_in_parallel(review->facts, loop->node->children[OV_LOOP_BODY]);
    const GPtrArray *accesses = ov_loop_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        if (!access->storage || !access->is_element) {
            continue;
        }
        const OvLoopFacts *outermost = loop;
        while (outermost->parent && ov_moves_in_order(access, outermost->parent)) {
            outermost = outermost->parent;
        }
        if (access->is_written && (!is_serial || ov_moves_in_order(access, loop))) {
            note_write(walk, access->storage, outermost->node, is_serial);
        }
        if (site && site->is_hot && sharing->schedule <= OV_SCHEDULE_STATIC &&
            ov_moves_in_order(access, sharing->loop)) {
            note_parallel_use(walk, access, site);
        }
    }
}

static void visit_library_call(Walk *walk, const OvCall *call)
{
    const OvNode *node = call->node;
    const OvSourceFacts *facts = walk->review->facts;
    const OvSymbol *filled = NULL;
    if (node->count > 0 && node->kind == OV_NODE_CONSTRUCT && call->kind == OV_CALL_ALLOCATOR &&
        node->type && g_strcmp0(node->type->library_name, "vector") == 0) {
        filled = node->parent->kind == OV_NODE_INITIALIZER ? node->parent->symbol
                                                           : ov_receiver_of(facts, node);
    } else if (node->count > 1 &&
               ov_words_contain(OV_WORDS("memset", "resize", "assign"), call->name)) {
        filled = ov_storage_named(node->children[0]);
    }
    if (filled) {
        note_write(walk, filled, node, !ov_runs_in_parallel(facts, node));
    }
}

static void visit(Walk *walk, const OvSourceFunction *function, int depth)
{
    const OvSourceFacts *facts = walk->review->facts;
    if (function->is_broken || depth > LONGEST_CALL_CHAIN ||
        !g_hash_table_add(walk->visited, (void *)function)) {
        return;
    }
    OV_EACH_NODE (node, function->node) {
        const OvLoopFacts *loop = ov_node_is_loop(node) ? ov_loop_at(facts, node) : NULL;
        const OvCall *call = ov_call_at(facts, node);
        if (loop && loop->node == node) {
            visit_loop(walk, loop);
        } else if (call && !call->callee) {
            visit_library_call(walk, call);
        } else if (call) {
            for (guint i = 0; i < node->count; i++) {
                const OvSymbol *parameter = ov_receiver_of(facts, node->children[i]);
                const OvSymbol *argument = ov_storage_named(node->children[i]);
                if (parameter && argument) {
                    g_hash_table_insert(walk->arguments, (void *)parameter,
                                        (void *)array_behind(walk, argument));
                }
            }
            visit(walk, call->callee, depth + 1);
        }
    }
}

static void review_touches(OvReview *review)
{
    const OvMachine *machine = review->evidence->machine;
    if (machine->numa_nodes < 2) {
        return;
    }
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) arguments = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) touches = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) serial = g_ptr_array_new_with_free_func(free_touch);
    Walk walk = {review, visited, arguments, touches, by_place, serial};
    for (guint i = 0; i < review->reached->len; i++) {
        const OvSourceFunction *function = review->reached->pdata[i];
        if (review->facts->syntax->has_main
                ? g_str_equal(function->name, "main")
                : ov_function_callers(review->facts, function)->len == 0) {
            visit(&walk, function, 0);
        }
    }
    for (guint i = 0; i < serial->len; i++) {
        const Touch *touch = serial->pdata[i];
        const OvLoopFacts *user = touch->user->loop;
        ov_review_add(review, touch->user, touch->node,
                      "one thread touches %s first, so every page lands on its NUMA node; %s",
                      ov_name_list(review, touch->names),
                      ov_node_is_loop(touch->node)
                          ? "share this loop out as those that compute are"
                          : "leave the memory untouched here, and fill it in a parallel loop")
            ->evidence =
            g_strdup_printf("the parallel loop at line %ld of `%s` uses them from %ld nodes",
                            ov_node_line(user->node), user->function->name, machine->numa_nodes);
    }
}

const OvRule ov_first_touch_rule = {"first-touch", .review = review_touches};
