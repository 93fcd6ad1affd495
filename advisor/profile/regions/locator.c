#include "profile/regions/locator.h"

#include "binary/module.h"
#include "profile/regions/directives.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

struct OvLocator {
    GHashTable *modules;    /* path to OvModule, or to NULL if unreadable */
    GHashTable *directives; /* source path to GArray */
};

/* Where the debug information puts a barrier's call. */
typedef struct {
    OvSourceLine source;
    int function_line; /* no directive above this can be meant */
    bool is_inherited; /* the line is that of some code near the call */
} Hint;

OvLocator *ov_locator_new(void)
{
    OvLocator *locator = g_new(OvLocator, 1);
    locator->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ov_module_free);
    locator->directives =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return locator;
}

void ov_locator_free(OvLocator *locator)
{
    g_hash_table_unref(locator->modules);
    g_hash_table_unref(locator->directives);
    g_free(locator);
}

static OvModule *module_at(OvLocator *locator, const char *path)
{
    if (path && !g_hash_table_contains(locator->modules, path)) {
        bool is_file = g_file_test(path, G_FILE_TEST_IS_REGULAR);
        g_hash_table_insert(locator->modules, g_strdup(path),
                            is_file ? ov_module_open(path, NULL) : NULL);
    }
    return path ? g_hash_table_lookup(locator->modules, path) : NULL;
}

static const GArray *directives_in(OvLocator *locator, const char *path)
{
    if (!g_hash_table_contains(locator->directives, path)) {
        g_autofree char *text = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            g_file_get_contents(path, &text, NULL, NULL);
        }
        g_hash_table_insert(locator->directives, g_strdup(path),
                            ov_pragmas_parse(text ? text : ""));
    }
    return g_hash_table_lookup(locator->directives, path);
}

OvRegion *ov_locate_region(OvLocator *locator, const OvCheckedSite *site)
{
    OvRegion *region = ov_region_new();
    uint64_t address = site->sums->region.address;
    OvModule *module = module_at(locator, site->region_module);
    const OvFunction *function = module ? ov_module_function(module, address) : NULL;
    region->module = site->region_module ? g_filename_display_basename(site->region_module) : NULL;
    if (!function) {
        region->function = g_strdup_printf("0x%" PRIx64, address);
        return region;
    }
    region->function = g_strdup(function->parent ? function->parent : function->name);
    OvSourceLine source =
        function->start == address ? function->source : ov_module_place(module, address).user;
    if (source.file && source.line > 0) {
        const OvPragma *pragma = ov_pragma_at(directives_in(locator, source.file), source.line);
        region->file = g_strdup(source.file);
        region->line = pragma ? pragma->line : source.line;
    }
    return region;
}

/* The function that the direct call before `return_address` goes to, or NULL. */
static const OvFunction *callee_before(OvModule *module, uint64_t return_address)
{
    bool is_x86 = ov_module_machine(module) == EM_X86_64;
    unsigned length = is_x86 ? 5 : 4;
    const uint8_t *call = ov_module_bytes(module, return_address - length, length);
    if (!call) {
        return NULL;
    }
    int32_t word;
    memcpy(&word, call + length - sizeof word, sizeof word);
    uint64_t target = 0;
    if (is_x86 && call[0] == 0xe8) {
        target = return_address + word;
    } else if (ov_module_machine(module) == EM_AARCH64 && (uint32_t)word >> 26 == 0x25) { /* bl */
        target = return_address - length + (int32_t)((uint32_t)word << 6) / 16;
    }
    const OvFunction *callee = target ? ov_module_function(module, target) : NULL;
    return callee && callee->start == target ? callee : NULL;
}

/* The function jumped to the barrier as its last act, leaving no return address of its own. */
static Hint hint_at_end(OvModule *module, const OvFunction *function)
{
    Hint hint = {function->source, function->source.line, true};
    for (uint64_t address = function->start; address < function->end; address += 4) {
        OvSourceLine source = ov_module_place(module, address).outermost;
        if (g_strcmp0(source.file, hint.source.file) == 0) {
            hint.source.line = MAX(hint.source.line, source.line);
        }
    }
    return hint;
}

/* An inlined function may hold the construct, or be only the last statement of its body. */
static Hint hint_at_call(OvLocator *locator, OvModule *module, uint64_t address, bool is_inherited)
{
    g_autoptr(GArray) chain = ov_module_inline_chain(module, address);
    for (guint depth = chain->len; depth > 1; depth--) {
        OvSourceLine source = g_array_index(chain, OvSourceLine, depth - 1);
        const OvPragma *directive =
            source.file ? ov_pragma_before(directives_in(locator, source.file), source.line, 0)
                        : NULL;
        if (!is_inherited || (directive && source.line <= directive->function_end)) {
            return (Hint){source, 0, is_inherited};
        }
    }
    const OvFunction *function = ov_module_function(module, address);
    return (Hint){ov_module_place(module, address).outermost, function ? function->source.line : 0,
                  is_inherited};
}

static Hint find_hint(OvLocator *locator, const OvCheckedSite *site)
{
    uint64_t address = site->sums->barrier.address;
    OvModule *module = module_at(locator, address ? site->barrier_module : site->region_module);
    if (!module) {
        return (Hint){0};
    }
    const OvFunction *callee = address ? callee_before(module, address)
                                       : ov_module_function(module, site->sums->region.address);
    if (callee && !strstr(callee->name, "GOMP_") && !strstr(callee->name, "__kmpc_")) {
        return hint_at_end(module, callee);
    }
    return hint_at_call(locator, module, address - 1, site->sums->kind >= OV_SITE_RUNTIME);
}

/* A run of "single" and "sections" can all show the same line from above them. Picks the one that
 * follows the barrier just passed. */
static const OvPragma *next_in_run(const GArray *directives, int line, int previous_line,
                                   OvPragmaKind kind)
{
    const OvPragma *next = ov_pragma_after(directives, line, ~0U);
    while (next && next->line <= previous_line &&
           (next->kind & (OV_PRAGMA_SINGLE | OV_PRAGMA_SECTIONS))) {
        next = ov_pragma_after(directives, next->last_line, ~0U);
    }
    if (next && next->kind == kind) {
        return next;
    }
    /* The barrier just passed stands further down, in the previous round of a loop. */
    const OvPragma *before = ov_pragma_before(directives, line, 0);
    return before && before->kind == kind ? before : ov_pragma_after(directives, line, kind);
}

/* gcc gives a closing call the line of whatever precedes it in the binary. For a loop that is the
 * loop's body. The bodies of "single" and "sections" are often laid out elsewhere, which leaves a
 * line from above the construct. */
static const OvPragma *infer_directive(const GArray *directives, const Hint *hint, OvSiteKind kind,
                                       int previous_line)
{
    int line = hint->source.line;
    const OvPragma *before = ov_pragma_before(directives, line, hint->function_line);
    bool is_new = before && before->line > previous_line;
    const OvPragma *after = NULL;
    if (kind == OV_SITE_GOMP_LOOP && !(before && before->kind == OV_PRAGMA_LOOP)) {
        after = ov_pragma_after(directives, line, OV_PRAGMA_LOOP);
    } else if (kind == OV_SITE_GOMP_SECTIONS && !(is_new && before->kind == OV_PRAGMA_SECTIONS)) {
        after = next_in_run(directives, line, previous_line, OV_PRAGMA_SECTIONS);
    } else if (kind == OV_SITE_GOMP_AFTER_SINGLE && !is_new) {
        after = next_in_run(directives, line, previous_line, OV_PRAGMA_SINGLE);
    } else if (!before) {
        after = ov_pragma_after(directives, line, ~0U);
    }
    return after ? after : before;
}

OvBarrier *ov_locate_barrier(OvLocator *locator, const OvCheckedSite *site, const OvRegion *region,
                             const OvBarrier *previous)
{
    static const OvBarrierKind KINDS[OV_SITE_KINDS] = {
        [OV_SITE_CLOSING] = OV_BARRIER_CLOSING,
        [OV_SITE_EXPLICIT] = OV_BARRIER_EXPLICIT,
        [OV_SITE_WORKSHARE] = OV_BARRIER_WORKSHARE,
        [OV_SITE_RUNTIME] = OV_BARRIER_RUNTIME,
        [OV_SITE_GOMP_ANY] = OV_BARRIER_UNSPECIFIED,
        [OV_SITE_GOMP_LOOP] = OV_BARRIER_WORKSHARE,
        [OV_SITE_GOMP_SECTIONS] = OV_BARRIER_WORKSHARE,
        [OV_SITE_GOMP_AFTER_SINGLE] = OV_BARRIER_UNSPECIFIED,
    };
    OvBarrier *barrier = ov_barrier_new();
    barrier->kind = KINDS[site->sums->kind];
    if (barrier->kind == OV_BARRIER_CLOSING) {
        barrier->file = g_strdup(region->file);
        barrier->line = region->line;
        return barrier;
    }
    Hint hint = find_hint(locator, site);
    if (!hint.source.file || hint.source.line <= 0) {
        return barrier;
    }
    const GArray *directives = directives_in(locator, hint.source.file);
    const OvPragma *directive = ov_pragma_at(directives, hint.source.line);
    if (hint.is_inherited && !(directive && barrier->kind == OV_BARRIER_RUNTIME)) {
        bool follows = previous && previous->kind != OV_BARRIER_RUNTIME &&
                       g_strcmp0(previous->file, hint.source.file) == 0;
        directive =
            infer_directive(directives, &hint, site->sums->kind, follows ? previous->line : 0);
    }
    barrier->file = g_strdup(hint.source.file);
    barrier->line = directive ? directive->line : hint.source.line;
    if (directive && barrier->kind == OV_BARRIER_UNSPECIFIED) {
        bool is_explicit = directive->kind == OV_PRAGMA_BARRIER;
        barrier->kind = is_explicit ? OV_BARRIER_EXPLICIT : OV_BARRIER_WORKSHARE;
    }
    return barrier;
}
