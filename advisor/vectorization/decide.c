#include "vectorization/decide.h"

#include "base/words.h"
#include "binary/names.h"
#include "vectorization/body.h"

static const OvLoop *machine_loop(const OvCase *loop, int index)
{
    return &g_array_index(loop->function->code->loops, OvLoop, index);
}

static OvLoopBody read_body(const OvCase *loop, const GArray *indices)
{
    const OvFunctionTraces *function = loop->function;
    return ov_loop_body_read(function->module, function->decoder, function->code->instructions,
                             indices);
}

/* One past the last machine loop inside `index`. */
static int subtree_end(const OvCase *loop, int index)
{
    int end = index + 1;
    while (end < (int)loop->function->code->loops->len &&
           machine_loop(loop, end)->parent >= index) {
        end++;
    }
    return end;
}

static bool is_in_statement(const OvCase *loop, const char *file, int line)
{
    return ov_statement_holds(loop->trace->statement,
                              ov_traced_statement(loop->function->finder, file, line));
}

/* The line of an instruction in the statement, or 0. `*calls` becomes a hash of the lines of the
 * inlined calls that lead there. */
static int line_in_statement(const OvCase *loop, uint64_t address, guint *calls)
{
    g_autoptr(GArray) chain = ov_module_inline_chain(loop->function->module, address);
    *calls = 0;
    for (guint level = 0; level < chain->len; level++) {
        OvSourceLine at = g_array_index(chain, OvSourceLine, level);
        if (is_in_statement(loop, at.file, at.line)) {
            return at.line;
        }
        *calls = *calls * 65599 + at.line;
    }
    return 0;
}

static guint place_of(const OvCase *loop, int index)
{
    const GArray *members = loop->function->members->pdata[index];
    for (guint i = members->len, calls; i-- > 0;) {
        const OvInstruction *instruction = &g_array_index(
            loop->function->code->instructions, OvInstruction, g_array_index(members, int, i));
        if (line_in_statement(loop, instruction->address, &calls)) {
            return calls;
        }
    }
    return 0;
}

static void add_calls(const OvCase *loop, const OvLoopBody *body, OvLoopCopy *copy)
{
    for (guint i = 0, calls; i < body->calls->len; i++) {
        const OvInstruction *instruction = &g_array_index(body->calls, OvInstruction, i);
        OvFunction callee = {0};
        ov_module_symbol(loop->function->module, instruction->target, &callee);
        if (callee.symbol && ov_word_starts(callee.symbol, "GOMP_loop_ __kmpc_dispatch_")) {
            continue; /* between chunks, not in an iteration */
        }
        OvCopyCall call = {callee.symbol ? ov_symbol_readable(callee.symbol) : NULL,
                           line_in_statement(loop, instruction->address, &calls)};
        g_array_append_val(copy->calls, call);
    }
}

/* A rare call, as for errno, may be in only one of the machine loops. */
static void add_calls_of_all(const OvCase *loop, const GArray *indices, OvLoopCopy *copy)
{
    for (guint i = 0; i < indices->len; i++) {
        g_auto(OvLoopBody) body =
            read_body(loop, loop->function->members->pdata[g_array_index(indices, int, i)]);
        add_calls(loop, &body, copy);
    }
}

/* A loop whose only way out is in its body, as `for (;;)`, is left to the compiler's remark. */
static int find_early_exit(const OvCase *loop, const OvLoopBody *body)
{
    const OvLoopStatement *statement = loop->trace->statement;
    for (guint i = 0, calls; body->exits->len > 1 && i < body->exits->len; i++) {
        int line =
            line_in_statement(loop, g_array_index(body->exits, OvInstruction, i).address, &calls);
        if (line > statement->head_end_line &&
            !(statement->tests_at_end && line == statement->end_line)) {
            return line;
        }
    }
    return 0;
}

/* A rare way through an iteration can close a second machine loop around the usual one. */
static OvLoopBody read_every_way(const OvCase *loop, int index)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(int));
    do {
        const GArray *own = loop->function->members->pdata[index];
        g_array_append_vals(members, own->data, own->len);
        index = machine_loop(loop, index)->parent;
    } while (index >= 0 && ov_collapsed_statement(machine_loop(loop, index)->statement) ==
                               loop->trace->statement);
    g_array_sort(members, ov_compare_indices);
    return read_body(loop, members);
}

static void note_signs(const OvCase *loop, const OvLoopBody *body, int index, OvLoopCopy *copy)
{
    g_auto(OvLoopBody) whole = read_every_way(loop, index);
    const OvLoopStatement *statement = loop->trace->statement;
    guint calls;
    copy->sign_lines[OV_SIGN_EXIT] = find_early_exit(loop, &whole);
    if (body->sum) {
        copy->sign_lines[OV_SIGN_SUM] =
            MAX(line_in_statement(loop, body->sum, &calls), statement->line);
    }
    if (body->atomic) {
        copy->sign_lines[OV_SIGN_ATOMIC] =
            MAX(line_in_statement(loop, body->atomic, &calls), statement->line);
    }
    if (statement->parent && ov_collapsed_statement(statement->parent) == statement) {
        copy->sign_lines[OV_SIGN_COLLAPSE] = statement->line;
    }
}

static void keep_failure(const OvCase *loop, OvLoopCopy *copy)
{
    const OvRemark *failure = ov_trace_remark(loop->trace, OV_REMARK_FAILED);
    if (!failure && !copy->called_vectorized) {
        failure = loop->trace->nearby_failure;
    }
    if (!failure) {
        return;
    }
    copy->remark = ov_remark_new(OV_REMARK_FAILED, NULL, NULL, 0);
    for (guint i = 0; i < failure->complaints->len; i++) {
        const OvComplaint *complaint = &g_array_index(failure->complaints, OvComplaint, i);
        bool is_inside = is_in_statement(loop, complaint->file, complaint->line);
        ov_remark_complain(copy->remark, i, complaint->text, NULL, is_inside ? complaint->line : 0);
    }
}

static const OvTrace *outer_trace(const OvCase *loop)
{
    return g_hash_table_lookup(loop->function->traces, loop->trace->statement->parent);
}

/* The remark that makes this loop's vector instructions those of a vectorized loop, or NULL. */
static const OvRemark *find_success(const OvCase *loop, bool *is_of_outer_loop)
{
    const OvRemark *success = ov_trace_remark(loop->trace, OV_REMARK_VECTORIZED);
    if (!success && loop->trace->loops->len > 0) {
        const OvRemark *outer = ov_trace_remark(outer_trace(loop), OV_REMARK_VECTORIZED);
        *is_of_outer_loop = outer && outer->is_outer;
        success = *is_of_outer_loop ? outer : NULL;
    }
    return success;
}

/* Whether nothing but the instructions can tell. */
static bool lacks_remarks(const OvCase *loop)
{
    return !loop->has_remarks ||
           (loop->function->has_stray_success && !ov_trace_remark(loop->trace, OV_REMARK_FAILED));
}

/* The source iterations in one pass of the main machine loop, or 0 if that is in doubt. A remark
 * on unrolling may be about another machine loop of the statement, so the instructions must agree.
 */
static int count_iterations(const OvCase *loop, const OvLoopBody *main, const OvRemark *success,
                            guint loop_count)
{
    if (!loop->has_remarks || ov_trace_remark(outer_trace(loop), OV_REMARK_JAMMED)) {
        return 0;
    }
    const OvRemark *unrolled = ov_trace_remark(loop->trace, OV_REMARK_UNROLLED);
    int factor = success ? success->factor : 1;
    if (!unrolled) {
        return (success ? main->copies % success->copies == 0 : main->copies <= 1) ? factor : 0;
    }
    int copies = (success ? success->copies : 1) * unrolled->factor;
    bool fits = copies > 0 && main->copies % copies == 0;
    if (!success || loop_count == 1) {
        return fits ? factor * unrolled->factor : 0;
    }
    return fits ? 0 : factor;
}

static bool is_wider(const OvLoopBody *a, const OvLoopBody *b)
{
    if (a->width_bits != b->width_bits) {
        return a->width_bits > b->width_bits;
    }
    return a->vector > b->vector;
}

/* The machine loop that does most of a copy's work. */
typedef struct {
    int index; /* or -1 */
    OvLoopBody body;
} MainLoop;

/* Of the innermost machine loops: the widest if vectors are expected, else the longest. Those of
 * other statements count only for a vectorized outer loop. */
static MainLoop find_main(const OvCase *loop, const GArray *indices, bool expects_vectors,
                          bool looks_inside)
{
    MainLoop main = {.index = -1};
    for (guint i = 0; i < indices->len; i++) {
        int first = g_array_index(indices, int, i), end = subtree_end(loop, first);
        for (int index = first; index < (looks_inside ? end : first + 1); index++) {
            if (!looks_inside && end > first + 1) {
                continue;
            }
            OvLoopBody body = read_body(loop, loop->function->members->pdata[index]);
            bool by_vectors = expects_vectors && (body.vector || main.body.vector);
            if (main.index < 0 || (by_vectors ? is_wider(&body, &main.body)
                                              : body.instructions > main.body.instructions)) {
                ov_loop_body_clear(&main.body);
                main = (MainLoop){index, body};
            } else {
                ov_loop_body_clear(&body);
            }
        }
    }
    return main;
}

static void take_vectors(OvLoopCopy *copy, const OvLoopBody *body, const OvRemark *success)
{
    copy->sums_in_order = (body->sums_in_order && body->vector > 0) ||
                          (success && success->keeps_order && body->scalar_adds > 0);
    /* Loads alone are no vector work, and nor are the indices and conversions of a scalar sum. */
    int work = copy->sums_in_order ? body->vector_arithmetic + body->vector_stores
                                   : body->vector - body->vector_loads +
                                         (body->vector_loads ? body->vector_logic : 0);
    /* A dot product gains nothing from the one multiplication beside its chain of additions. */
    bool is_mostly_scalar = copy->sums_in_order && body->vector_stores == 0 &&
                            !body->divides_vectors && 2 * work <= body->scalar_adds;
    if (work > 0 && !is_mostly_scalar) {
        copy->code = OV_CODE_VECTOR;
        copy->instruction_set = body->instruction_set;
        copy->width_bits = body->is_scalable ? 0 : body->width_bits;
        copy->gathers = body->gathers;
        copy->checks_overlap = success && success->checks_overlap;
    }
}

/* A short vector loop is unrolled whole, and may leave only its scalar remainder as a loop. */
static void look_for_unrolled_vectors(const OvCase *loop, OvLoopCopy *copy)
{
    const OvRemark *success = ov_trace_remark(loop->trace, OV_REMARK_VECTORIZED);
    g_auto(OvLoopBody) body = read_body(loop, loop->trace->straight);
    if (success && body.vector > 0) {
        body.sums_in_order = false; /* nothing is carried round in straight code */
        take_vectors(copy, &body, success);
        copy->is_unrolled = copy->code == OV_CODE_VECTOR;
    }
    if (copy->code == OV_CODE_GONE ||
        (copy->code == OV_CODE_SCALAR && loop->has_remarks && loop->trace->remarks->len == 0)) {
        add_calls(loop, &body, copy);
    }
}

/* gcc splits off the iterations in which an inner loop is empty, and may vectorize those alone. */
static bool holds_other_statement(const OvCase *loop, const GArray *indices)
{
    for (guint i = 0; i < indices->len; i++) {
        int first = g_array_index(indices, int, i);
        for (int index = subtree_end(loop, first) - 1; index > first; index--) {
            const OvLoopStatement *inner = machine_loop(loop, index)->statement;
            if (inner && ov_collapsed_statement(inner) != loop->trace->statement) {
                return true;
            }
        }
    }
    return false;
}

static OvLoopCopy *decide(const OvCase *loop, const GArray *indices)
{
    OvLoopCopy *copy = ov_loop_copy_new(indices->len > 0 ? OV_CODE_SCALAR : OV_CODE_GONE);
    bool is_of_outer_loop = false, goes_by_code = lacks_remarks(loop);
    const OvRemark *success = find_success(loop, &is_of_outer_loop);
    copy->is_untried = loop->has_remarks && !loop->function->has_remarks;
    copy->called_vectorized = success && !is_of_outer_loop;
    if (copy->called_vectorized && !success->is_outer && holds_other_statement(loop, indices)) {
        copy->holds_loop = true;
        return copy;
    }
    MainLoop main = find_main(loop, indices, success || goes_by_code, false);
    copy->holds_loop = indices->len > 0 && main.index < 0;
    if (copy->holds_loop && copy->called_vectorized) {
        main = find_main(loop, indices, true, true);
    }
    g_auto(OvLoopBody) body = main.body;
    if (main.index >= 0) {
        bool looks_vectorized = body.vector > body.scalar || (body.vector && body.sums_in_order);
        if (success || (goes_by_code && looks_vectorized)) {
            take_vectors(copy, &body, success);
        }
        copy->follows_outer_loop = is_of_outer_loop && copy->code == OV_CODE_VECTOR;
        copy->packs_one_iteration = !success && copy->code != OV_CODE_VECTOR &&
                                    body.vector_arithmetic > 0 && body.vector > body.scalar &&
                                    body.calls->len == 0;
        note_signs(loop, &body, main.index, copy);
        if (copy->code == OV_CODE_VECTOR) {
            add_calls(loop, &body, copy);
        } else {
            add_calls_of_all(loop, indices, copy);
        }
    }
    bool is_only_copy = indices->len == loop->trace->loops->len;
    if (copy->code != OV_CODE_VECTOR && !copy->sums_in_order && is_only_copy) {
        look_for_unrolled_vectors(loop, copy);
    }
    keep_failure(loop, copy);
    /* A remark of success on scalar instructions is about some other loop, unless they are a sum.
     */
    bool is_main = !copy->is_unrolled && !copy->holds_loop && !is_of_outer_loop &&
                   (copy->code == OV_CODE_VECTOR || copy->sums_in_order) == (success != NULL);
    if (loop->for_model && main.index >= 0 && is_main && !body.forks && !body.atomic &&
        copy->calls->len == 0) {
        copy->iterations = count_iterations(loop, &body, success, indices->len);
        copy->is_scalable = success && success->is_scalable;
    }
    if (copy->iterations > 0) {
        copy->assembly =
            ov_loop_body_text(loop->function->decoder, loop->function->code->instructions,
                              loop->function->members->pdata[main.index]);
    }
    return copy;
}

void ov_decide_copies(const OvCase *loop, GHashTable *copies)
{
    const OvTrace *trace = loop->trace;
    if (trace->loops->len == 0) {
        ov_loop_copies_add(copies, trace->statement, decide(loop, trace->loops));
        return;
    }
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < trace->loops->len; i++) {
        int index = g_array_index(trace->loops, int, i);
        void *place = GUINT_TO_POINTER(place_of(loop, index));
        GArray *group = g_hash_table_lookup(by_place, place);
        if (!group) {
            group = g_array_new(false, false, sizeof(int));
            g_hash_table_insert(by_place, place, group);
            g_ptr_array_add(groups, group);
        }
        g_array_append_val(group, index);
    }
    for (guint i = 0; i < groups->len; i++) {
        ov_loop_copies_add(copies, trace->statement, decide(loop, groups->pdata[i]));
    }
}
