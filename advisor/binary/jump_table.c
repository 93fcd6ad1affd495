#include "binary/jump_table.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* How many instructions before the jump its table load and its range check may stand. */
enum {
    NEARBY = 12,
    MOST_CASES = 4096
};

/* Case i is at base + (entry i << shift). */
typedef struct {
    uint64_t address, base;
    int entry_bytes, shift;
    bool is_signed;
} Table;

/* Searches the instructions before a jump by their text. */
typedef struct {
    OvDecoder *decoder;
    const GArray *instructions;
    int index;    /* of the last match */
    GStrv groups; /* and what it captured */
} Search;

static const OvInstruction *found(const Search *search)
{
    return &g_array_index(search->instructions, OvInstruction, search->index);
}

/* Looks backwards from `start`, and round the end, since a loop's set-up may be laid out last. */
static bool search_back(Search *search, int start, int distance, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    int count = (int)search->instructions->len;
    for (int step = 0; step < MIN(distance, count); step++) {
        search->index = (start - step + count) % count;
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, ov_decoder_text(search->decoder, found(search)), 0, &match)) {
            g_strfreev(search->groups);
            search->groups = g_match_info_fetch_all(match);
            return true;
        }
    }
    return false;
}

/* As search_back over the whole function, for a pattern that names a register. */
static bool search_definition(Search *search, const char *before, const char *name,
                              const char *after)
{
    g_autofree char *pattern = g_strconcat(before, name, after, NULL);
    return search_back(search, search->index, G_MAXINT, pattern);
}

static int64_t number(const Search *search, int group)
{
    return strtoll(search->groups[group], NULL, 0);
}

static bool find_x86_table(Search *search, int jump, Table *table)
{
    if (search_back(search, jump, 3, "(?:jmpq\\t\\*|movq\\t)(\\d+)\\(,%\\w+,8\\)")) {
        *table = (Table){.address = number(search, 1), .entry_bytes = 8};
        return true;
    }
    /* The second form is gcc's without optimization. */
    if (!search_back(search, jump, NEARBY,
                     "(?|movslq\\t\\((%\\w+),%\\w+,4\\)|movl\\t\\(%rdx,(%rax)\\), %eax)") ||
        !search_definition(search, "leaq\\t(-?\\d+)\\(%rip\\), ", search->groups[1], "\\b")) {
        return false;
    }
    uint64_t address = found(search)->address + found(search)->size + number(search, 1);
    *table = (Table){.address = address, .base = address, .entry_bytes = 4, .is_signed = true};
    return true;
}

static bool find_aarch64_table(Search *search, int jump, Table *table)
{
    if (!search_back(search, jump, NEARBY, "add\\tx\\d+, x\\d+, [wx]\\d+(, (sxt.|lsl) #2)?$")) {
        return false;
    }
    table->shift = strchr(search->groups[0], '#') ? 2 : 0;
    table->is_signed = !strstr(search->groups[0], "lsl");
    if (!search_back(search, jump, NEARBY, "adr\\tx\\d+, #(\\S+)")) {
        return false;
    }
    table->base = found(search)->address + number(search, 1);
    if (!search_back(search, jump, NEARBY, "ldr(b|h|sw|)\\t[wx]\\d+, \\[(x\\d+), [wx]\\d+")) {
        return false;
    }
    char size = search->groups[1][0];
    table->entry_bytes = size == 'b' ? 1 : size == 'h' ? 2 : 4;
    if (!search_definition(search, "add\\t", search->groups[2], ", (x\\d+), #(\\w+)$")) {
        return false;
    }
    int64_t offset = number(search, 2);
    if (!search_definition(search, "adrp\\t", search->groups[1], ", #(\\S+)")) {
        return false;
    }
    table->address = (found(search)->address & ~0xfffULL) + number(search, 1) + offset;
    return true;
}

/* From the range check before the jump; 0 if there is none. */
static int count_cases(Search *search, int jump)
{
    bool checked = search_back(search, jump, NEARBY, "^\\t(ja|jbe|b\\.hi|b\\.ls)\\t") &&
                   search_back(search, search->index, NEARBY,
                               "^\\t(?|(?:cmp|sub)[bwlq]\\t\\$(\\d+)|(?:cmp|subs)\\t.*#(\\w+))");
    return checked ? (int)MIN(number(search, 1) + 1, MOST_CASES) : 0;
}

static bool read_case(OvModule *module, const Table *table, int index, uint64_t *target)
{
    int size = table->entry_bytes;
    const uint8_t *bytes = ov_module_bytes(module, table->address + (uint64_t)index * size, size);
    if (!bytes) {
        return false;
    }
    uint64_t entry = 0, sign = table->is_signed ? 1ULL << (8 * size - 1) : 0;
    memcpy(&entry, bytes, size);
    *target = table->base + (((entry ^ sign) - sign) << table->shift);
    return true;
}

GArray *ov_jump_table_targets(OvModule *module, OvDecoder *decoder, const GArray *instructions,
                              int jump)
{
    GArray *targets = g_array_new(false, false, sizeof(int));
    Search search = {.decoder = decoder, .instructions = instructions};
    Table table = {0};
    if (ov_module_machine(module) == EM_AARCH64 ? find_aarch64_table(&search, jump, &table)
                                                : find_x86_table(&search, jump, &table)) {
        int cases = count_cases(&search, jump);
        uint64_t target;
        for (int i = 0; i < (cases ? cases : MOST_CASES) && read_case(module, &table, i, &target);
             i++) {
            int index = ov_instructions_find(instructions, target);
            if (index >= 0 && g_array_index(instructions, OvInstruction, index).address == target) {
                g_array_append_val(targets, index);
            } else if (!cases) {
                break; /* an unchecked table ends with the first entry that makes no sense */
            }
        }
    }
    g_strfreev(search.groups);
    return targets;
}
