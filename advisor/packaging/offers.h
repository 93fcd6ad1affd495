/* What a shell can offer as an option's value or a command's operand. It follows from what the
 * usage calls them: RULE, KERNEL, FORMAT, CPU, FILE, SOURCE and so on. */
#pragma once

#include "cli/options.h"

typedef struct {
    char *words; /* separated by blanks; "" if none. The caller frees it */
    bool files;
} OvOffer;

OvOffer ov_offer_for_operands(const OvSubcommand *command);
OvOffer ov_offer_for_value(const OvOption *option);
