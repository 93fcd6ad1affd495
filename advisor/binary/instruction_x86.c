#include "binary/instruction.h"

#include "base/words.h"

#include <glib.h>
#include <string.h>

static OvFlow flow_of(const char *mnemonic)
{
    if (ov_word_starts(mnemonic, "jmp")) {
        return OV_FLOW_JUMP;
    }
    if (ov_word_starts(mnemonic, "j loop")) {
        return OV_FLOW_BRANCH;
    }
    if (ov_word_starts(mnemonic, "call")) {
        return OV_FLOW_CALL;
    }
    return ov_word_starts(mnemonic, "ret ud1 ud2 hlt int3") ? OV_FLOW_END : OV_FLOW_NEXT;
}

/* AT&T syntax puts the destination last. */
static void find_memory_use(const char *name, const char *operands, OvOperation *operation)
{
    const char *close = strrchr(operands, ')');
    if (!close || operation->is_padding || ov_word_starts(name, "lea prefetch") ||
        (close - operands >= 4 && g_str_has_prefix(close - 4, "st("))) {
        return;
    }
    bool is_last = !strchr(close, ',') && operation->flow == OV_FLOW_NEXT;
    bool only_reads = ov_word_starts(name, "cmp test push div idiv mul imul f") &&
                      !ov_word_starts(name, "cmpxchg fst fist");
    operation->stores = is_last && !only_reads;
    operation->loads = !operation->stores ||
                       !ov_word_starts(name, "mov maskmov pmov extract pextr scatter pscatter "
                                             "compress pcompress set pop fst fist");
}

static int register_bits(const char *operands)
{
    return strstr(operands, "%zmm")   ? 512
           : strstr(operands, "%ymm") ? 256
           : strstr(operands, "%xmm") ? 128
                                      : 0;
}

/* 64 for the "sd" or "pd" at `type`, and so on; 0 if it is no such pair. */
static int element_bits(const char *type)
{
    if (type[0] != 's' && type[0] != 'p') {
        return 0;
    }
    return type[1] == 'd' ? 64 : type[1] == 's' ? 32 : type[1] == 'h' ? 16 : 0;
}

static int flops_per_lane(const char *name)
{
    if (ov_word_starts(name, "fmadd fmsub fnmadd fnmsub dpp")) {
        return 2;
    }
    return ov_word_starts(name, "add sub mul div sqrt min max hadd hsub rcp rsqrt");
}

static bool only_rearranges(const char *name, const OvOperation *operation)
{
    return (ov_word_starts(name, "mov") && !operation->loads && !operation->stores) ||
           ov_word_starts(name, "and or xor pand por pxor pternlog blend pblend shuf pshuf "
                                "unpck punpck perm align palign broadcast pbroadcast movddup");
}

/* The bits of a single element that the instruction handles, or 0 if it handles a vector. */
static int scalar_bits(const char *name, const char *type)
{
    if (ov_word_starts(name, "cvt")) {
        return ov_word_starts(name, "cvts cvtts cvtusi") ? (strstr(name, "sd") ? 64 : 32) : 0;
    }
    if (ov_word_starts(name, "movq movlp movhp pinsrq pextrq")) {
        return 64;
    }
    if (ov_word_among(name, "movd insertps extractps") || ov_word_starts(name, "pinsr pextr")) {
        return 32;
    }
    return name[0] != 'p' && type[0] == 's' ? element_bits(type) : 0;
}

static void classify_simd(const char *name, int width, OvOperation *operation)
{
    bool moves_parts = ov_word_starts(name, "insert extract pinsr pextr");
    if (only_rearranges(name, operation) ||
        (moves_parts && !operation->loads && !operation->stores)) {
        return;
    }
    const char *type = name + MAX(strlen(name), 2) - 2;
    int scalar = scalar_bits(name, type);
    operation->is_vector = scalar == 0;
    operation->bits = scalar ? scalar : moves_parts ? width / 2 : width;
    operation->gathers = strstr(name, "gather") || strstr(name, "scatter");
    if (element_bits(type)) {
        operation->flops = flops_per_lane(name) * operation->bits / element_bits(type);
        operation->divides = ov_word_starts(name, "div sqrt");
    }
}

OvOperation ov_x86_classify(const OvInstructionText *text)
{
    const char *name = text->mnemonic + (text->mnemonic[0] == 'v');
    OvOperation operation = {
        .flow = flow_of(name),
        .is_indirect = text->operands[0] == '*',
        .is_padding = ov_word_starts(name, "nop"),
    };
    find_memory_use(name, text->operands, &operation);
    int width = register_bits(text->operands);
    if (width) {
        classify_simd(name, width, &operation);
    } else if (ov_word_starts(name, "fadd fsub fmul fdiv fsqrt fiadd fisub fimul fidiv")) {
        operation.bits = 80;
        operation.flops = 1;
        operation.divides = ov_word_starts(name, "fdiv fidiv fsqrt");
    }
    return operation;
}
