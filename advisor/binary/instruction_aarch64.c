#include "binary/instruction.h"

#include "base/words.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* A floating-point or vector register as an operand names it: d0, q1, v2.4s, v3.d[1], z4.d. */
typedef struct {
    int element_bits; /* 0 if the operand is something else */
    int lanes;
    bool is_scalable;
} Register;

static int size_bits(char letter)
{
    static const char letters[] = "bhsdq";
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? 8 << (found - letters) : 0;
}

static Register read_register(const char *operand)
{
    operand += strspn(operand, " {");
    if (!operand[0] || !g_ascii_isdigit(operand[1])) {
        return (Register){0};
    }
    const char *shape = operand + 1 + strspn(operand + 1, "0123456789");
    if (operand[0] == 'z') {
        int bits = shape[0] == '.' ? size_bits(shape[1]) : 64;
        return (Register){bits, bits ? 128 / bits : 0, true};
    }
    if (operand[0] == 'v' && shape[0] == '.') {
        char *letter;
        int lanes = (int)strtol(shape + 1, &letter, 10);
        return (Register){size_bits(*letter), MAX(lanes, 1), false};
    }
    return operand[0] == 'q' ? (Register){64, 2, false}
                             : (Register){size_bits(operand[0]), 1, false};
}

static OvFlow flow_of(const char *name)
{
    if (ov_word_among(name, "b br braa brab braaz brabz")) {
        return OV_FLOW_JUMP;
    }
    if (ov_word_among(name, "bl") || ov_word_starts(name, "blr")) {
        return OV_FLOW_CALL;
    }
    /* gcc writes b.ne as bne. */
    if (ov_word_starts(name, "b. bc.") ||
        ov_word_among(name, "cbz cbnz tbz tbnz beq bne bcs bhs bcc blo bmi bpl bvs bvc bhi bls "
                            "bge blt bgt ble")) {
        return OV_FLOW_BRANCH;
    }
    return ov_word_among(name, "ret retaa retab brk udf") ? OV_FLOW_END : OV_FLOW_NEXT;
}

static int flops_per_lane(const char *name)
{
    if (ov_word_starts(name, "fmla fmls fmad fmsub fmsb fnma fnml fnms fcmla frecps frsqrts")) {
        return 2;
    }
    return ov_word_starts(name, "fadd fsub fmul fnmul fdiv fsqrt fabd fmin fmax fcadd frecpe "
                                "frsqrte");
}

/* Whether it folds a vector, its last operand, into a scalar. */
static bool reduces(const char *name, Register first)
{
    return first.lanes == 1 &&
           (ov_word_among(name, "fadda") || g_str_has_suffix(name, "p") ||
            (g_str_has_suffix(name, "v") && !ov_word_among(name, "fdiv"))) &&
           ov_word_starts(name, "fadd fmin fmax");
}

OvOperation ov_aarch64_classify(const OvInstructionText *text)
{
    const char *name = text->mnemonic;
    OvOperation operation = {
        .flow = flow_of(name),
        .is_padding = ov_word_among(name, "nop"),
        .loads = ov_word_starts(name, "ld"),
        .stores = ov_word_starts(name, "st"),
    };
    if (operation.flow != OV_FLOW_NEXT) {
        operation.is_indirect = ov_word_starts(name, "br blr");
        return operation;
    }
    Register data = read_register(text->operands);
    if (!data.element_bits ||
        ov_word_starts(name, "mov fmov dup ins ext zip uzp trn rev tbl sel and orr eor bic bsl "
                             "bit bif ld1r")) {
        return operation;
    }
    int results = data.lanes;
    if (reduces(name, data) && strchr(text->operands, ',')) {
        data = read_register(strrchr(text->operands, ',') + 1);
        results = data.is_scalable ? data.lanes : data.lanes - 1;
    }
    const char *address = strchr(text->operands, '[');
    operation.gathers = (operation.loads || operation.stores) && data.is_scalable && address &&
                        strchr(address, 'z');
    operation.bits = data.element_bits * data.lanes;
    operation.is_vector = data.lanes > 1 || data.is_scalable;
    operation.is_scalable = data.is_scalable;
    operation.flops = flops_per_lane(name) * results;
    operation.divides = ov_word_starts(name, "fdiv fsqrt");
    return operation;
}
