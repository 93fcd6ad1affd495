#include "binary/control_flow.h"

#include "base/words.h"
#include "binary/jump_table.h"
#include "binary/loop_forest.h"

#include <string.h>

/* A function that reports an error and stops is short; reading every callee would be slow. */
enum {
    LONGEST_FATAL_FUNCTION_BYTES = 400
};

static bool is_fatal_library_function(const char *symbol)
{
    g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));
    return ov_word_among(name, "abort exit _exit _Exit quick_exit err errx pthread_exit longjmp "
                               "siglongjmp __longjmp_chk __assert_fail __stack_chk_fail "
                               "_Unwind_Resume __cxa_rethrow __cxa_bad_cast _ZSt9terminatev") ||
           ov_word_starts(name, "__cxa_throw _gfortran_stop_ _gfortran_error_stop_ "
                                "_gfortran_runtime_error _gfortran_os_error") ||
           (g_str_has_prefix(name, "_ZSt") && strstr(name, "__throw_"));
}

static bool has_way_back(OvDecoder *decoder, const OvFunction *function)
{
    g_autoptr(GArray) code = ov_decoder_function(decoder, function);
    for (guint i = 0; i < code->len; i++) {
        const OvInstruction *instruction = &g_array_index(code, OvInstruction, i);
        OvFlow flow = instruction->operation.flow;
        bool stays = instruction->target >= function->start && instruction->target < function->end;
        if (flow == OV_FLOW_END || ((flow == OV_FLOW_JUMP || flow == OV_FLOW_BRANCH) && !stays)) {
            return true;
        }
    }
    return code->len == 0;
}

/* What follows a call that never returns is unrelated code, and would close false loops. */
static bool call_returns(OvModule *module, OvDecoder *decoder, uint64_t target, GHashTable *known)
{
    void *answer;
    if (g_hash_table_lookup_extended(known, GSIZE_TO_POINTER(target), NULL, &answer)) {
        return answer != NULL;
    }
    OvFunction callee = {0};
    bool returns = !ov_module_symbol(module, target, &callee) ||
                   (!is_fatal_library_function(callee.symbol) &&
                    (callee.is_stub || callee.end - callee.start > LONGEST_FATAL_FUNCTION_BYTES ||
                     has_way_back(decoder, &callee)));
    g_hash_table_insert(known, GSIZE_TO_POINTER(target), GINT_TO_POINTER(returns));
    return returns;
}

static void add_edge(GArray *edges, int from, int to)
{
    if (to >= 0) {
        g_array_append_val(edges, ((OvEdge){from, to}));
    }
}

GArray *ov_control_flow_edges(OvModule *module, OvDecoder *decoder, const GArray *instructions)
{
    GArray *edges = g_array_new(false, false, sizeof(OvEdge));
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    int count = (int)instructions->len;
    for (int i = 0; i < count; i++) {
        const OvInstruction *instruction = &g_array_index(instructions, OvInstruction, i);
        OvFlow flow = instruction->operation.flow;
        bool is_indirect = instruction->operation.is_indirect;
        if (flow == OV_FLOW_NEXT || flow == OV_FLOW_BRANCH ||
            (flow == OV_FLOW_CALL &&
             (is_indirect || call_returns(module, decoder, instruction->target, callees)))) {
            add_edge(edges, i, i + 1 < count ? i + 1 : -1);
        }
        if (flow == OV_FLOW_JUMP && is_indirect) {
            g_autoptr(GArray) cases = ov_jump_table_targets(module, decoder, instructions, i);
            for (guint k = 0; k < cases->len; k++) {
                add_edge(edges, i, g_array_index(cases, int, k));
            }
        } else if (flow == OV_FLOW_JUMP || flow == OV_FLOW_BRANCH) {
            add_edge(edges, i, ov_instructions_find(instructions, instruction->target));
        }
    }
    return edges;
}
