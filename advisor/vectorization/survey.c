#include "vectorization/survey.h"

#include "binary/symbols.h"
#include "vectorization/decide.h"

static void add_to_list(GHashTable *lists, const void *key, void *item)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(lists, (void *)key, list);
    }
    g_ptr_array_add(list, item);
}

/* By their function, which may have several names; else by their statement. */
static void sort_remarks(OvModule *module, OvLoopFinder *finder, const GPtrArray *remarks,
                         GHashTable *by_function, GHashTable *nameless)
{
    for (guint i = 0; remarks && i < remarks->len; i++) {
        OvRemark *remark = remarks->pdata[i];
        if (remark->function) {
            g_autoptr(GPtrArray) named = ov_module_functions_named(module, remark->function);
            add_to_list(by_function, named->len > 0 ? named->pdata[0] : NULL, remark);
        } else {
            add_to_list(nameless, ov_traced_statement(finder, remark->file, remark->line), remark);
        }
    }
}

GHashTable *ov_survey_binary(const OvSurvey *survey, const char *binary, const GPtrArray *remarks,
                             int *machine, GError **error)
{
    g_autoptr(OvModule) module = ov_module_open(binary, error);
    g_autoptr(OvLoopFinder) finder = module ? ov_loop_finder_new(module, 0, error) : NULL;
    g_autoptr(OvDecoder) decoder = finder ? ov_decoder_new(module, error) : NULL;
    if (!decoder) {
        return NULL;
    }
    *machine = ov_module_machine(module);
    ov_loop_finder_use_statements(finder, survey->statements);
    GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    g_autoptr(GHashTable) by_function = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    g_autoptr(GHashTable) nameless = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    sort_remarks(module, finder, remarks, by_function, nameless);

    GHashTable *copies = ov_loop_copies_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const GArray *symbols = ov_module_symbols(module);
    for (guint i = 0; i < symbols->len; i++) {
        uint64_t start = g_array_index(symbols, OvSymbol, i).start;
        if (i > 0 && g_array_index(symbols, OvSymbol, i - 1).start == start) {
            continue;
        }
        const OvFunction *function = ov_module_function(module, start);
        const GPtrArray *own = g_hash_table_lookup(by_function, function);
        g_auto(OvFunctionTraces) traces = {.module = module, .decoder = decoder, .finder = finder};
        ov_function_trace(&traces, function, own ? own : none, nameless);
        GHashTableIter each;
        g_hash_table_iter_init(&each, traces.traces);
        for (void *statement, *trace; g_hash_table_iter_next(&each, &statement, &trace);) {
            if (g_hash_table_contains(survey->wanted, statement)) {
                ov_decide_copies(&(OvCase){&traces, trace, remarks != NULL, survey->for_model},
                                 copies);
            }
        }
    }
    return copies;
}
