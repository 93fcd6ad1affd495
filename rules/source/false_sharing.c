/* Threads that write different places in one cache line. */
#include "rules/source/review.h"
#include "source/patch/loops/checks.h"

enum {
    MOST_HOPS = 4, /* of a thread's number, through variables and parameters */
};

/* A variable that starts at the thread's number and moves on is a mere counter. */
static bool is_never_stepped(const OvSymbol *variable)
{
    for (guint i = 0; variable->uses && i < variable->uses->len; i++) {
        const OvNode *use = variable->uses->pdata[i];
        OvUpdate update;
        if (ov_node_is_target(use) && ov_update_of(use->parent, &update)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    OvReview *review;
    GHashTable *followed; /* variables */
    GHashTable *worst;    /* an array to its Slot */
    GPtrArray *slots;
} Search;

/* One thread's element of a shared array, where it is written most. */
typedef struct {
    const OvSymbol *array;
    long bytes;
    const OvNode *write;
    const OvSite *site;
} Slot;

static void note_write(Search *search, Slot slot, const OvNode *write)
{
    OvReview *review = search->review;
    slot.write = write;
    slot.site = ov_site_repeating(review->heat, write);
    const OvAccess *access = ov_access_at(review->facts, write);
    /* A running best is seldom written. */
    bool is_rare = access && access->is_conditional && write->parent->op == OV_OP_NONE;
    if (!slot.site || !slot.site->is_hot || is_rare ||
        !ov_iteration_is_light(review->heat, slot.site->loop) ||
        !ov_runs_in_parallel(review->facts, slot.site->loop->node->children[OV_LOOP_BODY])) {
        return;
    }
    Slot *worst = g_hash_table_lookup(search->worst, slot.array);
    if (!worst) {
        worst = g_memdup2(&slot, sizeof slot);
        g_hash_table_insert(search->worst, (void *)slot.array, worst);
        g_ptr_array_add(search->slots, worst);
    } else if (slot.site->weight > worst->site->weight) {
        *worst = slot;
    }
}

static bool changes_its_argument(const OvCall *call)
{
    return call && (call->kind == OV_CALL_ALLOCATOR || g_str_has_suffix(call->name, "rand_r") ||
                    g_str_has_suffix(call->name, "rand48"));
}

/* `node` is the slot or a part of it, or with `is_address` points into it. */
static void follow_slot(Search *search, Slot slot, const OvNode *node, bool is_address, int hops)
{
    const OvNode *parent = node->parent;
    bool holds_parts = is_address || (node->type && node->type->kind != OV_TYPE_POINTER &&
                                      node->type->kind != OV_TYPE_CONTAINER);
    bool is_part = parent->kind == OV_NODE_MEMBER || parent->op == OV_OP_DEREFERENCE ||
                   (parent->kind == OV_NODE_SUBSCRIPT && node->index == 0);
    if (is_part ? holds_parts : parent->op == OV_OP_ADDRESS) {
        follow_slot(search, slot, parent, !is_part, hops);
        return;
    }
    const OvCall *call = ov_call_at(search->review->facts, parent);
    bool is_target = is_address || (parent->has_target && node->index == 0);
    if ((!is_address && ov_node_is_target(node)) || (is_target && changes_its_argument(call))) {
        note_write(search, slot, node);
        return;
    }
    const OvSymbol *alias = ov_receiver_of(search->review->facts, node);
    is_address |= node->type && node->type->kind == OV_TYPE_ARRAY;
    if (alias && alias->type && hops < MOST_HOPS &&
        alias->type->kind == (is_address ? OV_TYPE_POINTER : OV_TYPE_REFERENCE) &&
        g_hash_table_add(search->followed, (void *)alias)) {
        for (guint i = 0; alias->uses && i < alias->uses->len; i++) {
            follow_slot(search, slot, alias->uses->pdata[i], is_address, hops + 1);
        }
    }
}

/* Whether each thread has other memory under this name. */
static bool is_threads_own(const OvSourceFacts *facts, const OvSymbol *array, const OvNode *use)
{
    if (array->is_thread_local || ov_variable_sharing(facts, array, use) < OV_SHARING_PRIVATE) {
        return array->is_thread_local;
    }
    const OvType *type = array->type;
    if (type && (type->kind == OV_TYPE_ARRAY || type->kind == OV_TYPE_CONTAINER)) {
        return g_strcmp0(type->library_name, "span") != 0;
    }
    const OvNode *definition = array->definition;
    return definition && ov_runs_in_parallel(facts, definition) &&
           (ov_effects_of_calls(facts, definition) & OV_EFFECT_ALLOCATES);
}

/* `number` is the thread's number, perhaps as part of an index. */
static void follow_index(Search *search, const OvNode *number)
{
    long factor = 1;
    const OvNode *index = number;
    if (index->parent->op == OV_OP_MULTIPLY && index->parent->kind == OV_NODE_BINARY) {
        if (!ov_node_constant(index->parent->children[1 - index->index], &factor) || factor < 1 ||
            factor > OV_CACHE_LINE_BYTES) {
            return;
        }
        index = index->parent;
        index = index->parent->op == OV_OP_ADD ? index->parent : index;
    }
    const OvNode *element = index->parent;
    if (element->kind != OV_NODE_SUBSCRIPT || index->index != 1 || !element->type) {
        return;
    }
    Slot slot = {element->children[0]->symbol, factor * element->type->size};
    if (slot.array && slot.bytes > 0 && slot.bytes < OV_CACHE_LINE_BYTES &&
        !is_threads_own(search->review->facts, slot.array, element)) {
        follow_slot(search, slot, element, false, 0);
    }
}

/* A write that moves by less than a line when the counter of `loop` moves by `iterations`. */
static const OvAccess *close_write(OvReview *review, const OvLoopFacts *loop, long iterations)
{
    const GPtrArray *accesses = ov_nest_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        OvStride stride = ov_access_stride(access, loop);
        if (access->is_written && !access->is_conditional && stride.kind == OV_STRIDE_UNIT &&
            stride.bytes > 0 && iterations * stride.bytes < OV_CACHE_LINE_BYTES &&
            (access->loop == loop ||
             ov_access_stride(access, access->loop).kind == OV_STRIDE_CONSTANT) &&
            ov_iteration_is_light(review->heat, access->loop)) {
            return access;
        }
    }
    return NULL;
}

static void review_chunks(OvReview *review, const OvSite *site)
{
    const OvWorksharing *sharing = site->loop ? ov_loop_worksharing(site->loop) : NULL;
    if (!sharing || sharing->loop != site->loop || sharing->collapse != 1 ||
        (sharing->schedule != OV_SCHEDULE_STATIC && sharing->schedule != OV_SCHEDULE_DYNAMIC)) {
        return;
    }
    long chunk = sharing->schedule == OV_SCHEDULE_DYNAMIC && !sharing->chunk ? 1 : sharing->chunk;
    const OvAccess *write =
        chunk > 0 && chunk < OV_CACHE_LINE_BYTES ? close_write(review, site->loop, chunk) : NULL;
    if (!write) {
        return;
    }
    long bytes = ov_access_stride(write, site->loop).bytes;
    OvFinding *finding = ov_review_add(
        review, site, NULL,
        "neighbouring chunks write `%s` in one cache line from different threads; make the chunk "
        "a multiple of %ld",
        ov_phrase(review, write->node), (OV_CACHE_LINE_BYTES + bytes - 1) / bytes);
    finding->evidence = g_strdup_printf("a chunk of %ld writes %ld bytes of a %d-byte line", chunk,
                                        chunk * bytes, OV_CACHE_LINE_BYTES);
    ov_review_cure(review, (OvCure){finding, {OV_CHANGE_SCHEDULE, site->loop->node}});
}

/* for (i = thread; i < n; i += threads) a[i] = ... */
static void review_dealt_loop(OvReview *review, const OvNode *number)
{
    const OvSymbol *counter = ov_receiver_of(review->facts, number);
    const OvNode *head = ov_node_enclosing(number, OV_NODE_FOR);
    const OvLoopFacts *loop = head ? ov_loop_at(review->facts, head) : NULL;
    const OvSite *site = loop ? ov_site_of(review->heat, loop) : NULL;
    if (!site || !site->is_hot || ov_loop_bounds(loop)->start != number ||
        labs(ov_loop_bounds(loop)->step) == 1 || !ov_iteration_is_light(review->heat, loop)) {
        return;
    }
    const GPtrArray *accesses = ov_loop_accesses(loop);
    for (guint i = 0; i < accesses->len; i++) {
        const OvAccess *access = accesses->pdata[i];
        const OvNode *node = access->node;
        if (access->is_written && node->kind == OV_NODE_SUBSCRIPT &&
            node->children[1]->symbol == counter && access->type->size > 0 &&
            access->type->size < OV_CACHE_LINE_BYTES &&
            !(access->storage && is_threads_own(review->facts, access->storage, node))) {
            ov_review_add(review, site, NULL,
                          "threads take turns at `%s`, so they write the same cache lines; give "
                          "each a block of iterations, as `omp for` does",
                          ov_phrase(review, node))
                ->evidence = g_strdup_printf("%ld bytes for each thread in a %d-byte line",
                                             access->type->size, OV_CACHE_LINE_BYTES);
            return;
        }
    }
}

static void follow_number(Search *search, const OvNode *number, int hops)
{
    while (number->parent->kind == OV_NODE_CAST) {
        number = number->parent;
    }
    follow_index(search, number);
    review_dealt_loop(search->review, number);
    const OvSymbol *variable = ov_receiver_of(search->review->facts, number);
    if (variable && hops < MOST_HOPS && is_never_stepped(variable) &&
        g_hash_table_add(search->followed, (void *)variable)) {
        for (guint i = 0; variable->uses && i < variable->uses->len; i++) {
            follow_number(search, variable->uses->pdata[i], hops + 1);
        }
    }
}

static void report_slot(OvReview *review, const Slot *slot)
{
    const OvNode *loop = slot->site->loop->node;
    if (!ov_review_first_sight(review, slot->write)) {
        return;
    }
    OvFinding *finding = ov_review_add(
        review, slot->site, ov_node_within(slot->write, loop) ? NULL : slot->write,
        "threads keep writing their own slots of `%s`, which share a cache line; work in a local "
        "and store it once, or pad each slot to %d bytes",
        slot->array->name, OV_CACHE_LINE_BYTES);
    finding->evidence =
        g_strdup_printf("`%s` is written at line %ld; slots are %ld bytes apart",
                        ov_phrase(review, slot->write), ov_node_line(slot->write), slot->bytes);
    ov_review_cure(review, (OvCure){finding, {OV_CHANGE_PADDING, loop, slot->write, slot->array}});
}

static void review_writes(OvReview *review)
{
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) worst = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
    Search search = {review, followed, worst, slots};
    for (guint i = 0; i < review->reached->len; i++) {
        const GPtrArray *calls = ov_function_calls(review->facts, review->reached->pdata[i]);
        for (guint k = 0; k < calls->len; k++) {
            const OvCall *call = calls->pdata[k];
            if (g_str_equal(call->name, "omp_get_thread_num")) {
                follow_number(&search, call->node, 0);
            }
        }
    }
    for (guint i = 0; i < slots->len; i++) {
        report_slot(review, slots->pdata[i]);
    }
    for (guint i = 0; i < review->hot->len; i++) {
        review_chunks(review, review->hot->pdata[i]);
    }
}

const OvRule ov_false_sharing_rule = {"false-sharing", .review = review_writes};
