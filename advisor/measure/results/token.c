#include "measure/results/token.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NUMBER_BYTES = 400, /* DBL_MAX by %f */
    SHORTEST_HEX_WORD = 6,
    FILLER_RUN = 5,
    SHORTEST_BARE_FRACTION = 4,
};

#define DIGITS "0123456789"

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (c & 0x80);
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_in_word(at[length])) {
        length++;
    }
    return length;
}

static bool is_sign(char c)
{
    return c == '-' || c == '+';
}

/* A checksum such as 12345e10 must not get the tolerance of a real. */
static bool is_hex_word(const char *at)
{
    if (at[0] == '0' && g_ascii_tolower(at[1]) == 'x' && g_ascii_isxdigit(at[2])) {
        return true;
    }
    size_t length = strspn(at, DIGITS "abcdefABCDEF");
    return length >= SHORTEST_HEX_WORD && length > strspn(at, DIGITS) && !is_in_word(at[length]) &&
           !(g_ascii_tolower(at[length - 1]) == 'e' && is_sign(at[length]));
}

/* The length of "1,274,980", or of the plain digits at `at`. */
static size_t whole_part_length(const char *at, bool may_group)
{
    size_t plain = strspn(at, DIGITS);
    size_t length = plain;
    while (may_group && plain >= 1 && plain <= 3 && at[0] != '0' && at[length] == ',' &&
           strspn(at + length + 1, DIGITS) == 3) {
        length += 4;
    }
    return at[length] == ',' && g_ascii_isdigit(at[length + 1]) ? plain : length;
}

/* "e-05", "D+00", or the "-100" that Fortran prints when three digits leave no room for the E. */
static size_t exponent_length(const char *at, bool has_fraction, long *exponent)
{
    size_t letter = at[0] && strchr(has_fraction ? "eEdD" : "eE", at[0]) ? 1 : 0;
    size_t sign = is_sign(at[letter]) ? 1 : 0;
    size_t digits = strspn(at + letter + sign, DIGITS);
    bool bare = has_fraction && sign && digits == 3 && at[1] != '0' && at[4] != '.';
    if (digits == 0 || digits > 4 || !(letter || bare)) {
        return 0;
    }
    *exponent = strtol(at + letter, NULL, 10);
    return letter + sign + digits;
}

/* A coarse timer prints 0.12 as 0.120000 or 0.119999997: two digits either way. */
static guint8 count_significant(const char *digits)
{
    digits += strspn(digits, "0");
    size_t count = 0;
    for (size_t i = 0; digits[i]; i++) {
        if (i > 0 &&
            (strspn(digits + i, "0") >= FILLER_RUN || strspn(digits + i, "9") >= FILLER_RUN)) {
            break;
        }
        count = digits[i] == '0' ? count : i + 1;
    }
    return MIN(count, G_MAXUINT8);
}

static guint8 count_trailing_zeros(const char *digits, size_t count)
{
    size_t end = count;
    while (end > 0 && digits[end - 1] == '0') {
        end--;
    }
    return end > 0 ? MIN(count - end, G_MAXUINT8) : 0;
}

/* Whether `comma`, which follows digits, starts their fraction. Not in a list such as 1,2,3; and in
 * a line without spaces, only if what follows is unlike a table's next cell. */
static bool starts_fraction(const char *comma, bool has_space)
{
    size_t digits = *comma == ',' ? strspn(comma + 1, DIGITS) : 0;
    if (digits == 0) {
        return false;
    }
    const char *after = comma + 1 + digits;
    bool goes_on = (*after == ',' || *after == '.') && g_ascii_isdigit(after[1]);
    return !goes_on && (has_space || digits >= SHORTEST_BARE_FRACTION ||
                        (digits > 1 && comma[1] == '0') || g_ascii_tolower(*after) == 'e');
}

/* What a comma after the digits may mean. */
typedef struct {
    bool group;
    bool fraction;
} Comma;

static bool scan_number(const char *at, Comma comma, OvToken *token)
{
    const char *body = at + is_sign(at[0]);
    size_t plain = strspn(body, DIGITS);
    bool has_comma = comma.fraction && plain > 0 && starts_fraction(body + plain, comma.group);
    size_t whole = has_comma ? plain : whole_part_length(body, comma.group);
    size_t fraction = has_comma || body[whole] == '.' ? strspn(body + whole + 1, DIGITS) : 0;
    if (whole + fraction == 0 || is_hex_word(body)) {
        return false;
    }
    size_t length = whole + (fraction ? fraction + 1 : 0);
    if (length > LONGEST_NUMBER_BYTES) {
        return false;
    }
    char digits[LONGEST_NUMBER_BYTES + 16];
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isdigit(body[i])) {
            digits[count++] = body[i];
        }
    }
    digits[count] = '\0';
    long exponent = 0;
    size_t tail = exponent_length(body + length, fraction > 0, &exponent);
    token->digits = count_significant(digits);
    token->zeros = fraction ? count_trailing_zeros(digits, count) : 0;
    token->last_place = (gint16)(exponent - (long)fraction);
    g_snprintf(digits + count, sizeof digits - count, "e%d", token->last_place);
    token->value = g_ascii_strtod(digits, NULL) * (at[0] == '-' ? -1 : 1);
    token->length = (body - at) + length + tail;
    token->kind = fraction || tail ? OV_TOKEN_REAL : OV_TOKEN_INTEGER;
    if (!isfinite(token->value)) {
        token->kind = OV_TOKEN_WORD;
    }
    return true;
}

static bool scan_not_finite(const char *at, OvToken *token)
{
    const char *body = at + is_sign(at[0]);
    size_t length = word_length(body);
    if (length == 3 && g_ascii_strncasecmp(body, "nan", length) == 0) {
        token->value = NAN;
    } else if ((length == 3 || length == 8) && g_ascii_strncasecmp(body, "infinity", length) == 0) {
        token->value = at[0] == '-' ? -INFINITY : INFINITY;
    } else {
        return false;
    }
    token->kind = OV_TOKEN_NOT_FINITE;
    token->length = (body - at) + length;
    return true;
}

static void scan_symbol(const char *at, bool may_overflow, OvToken *token)
{
    token->kind = OV_TOKEN_SYMBOL;
    token->length = 1;
    /* The last of a row of dashes or dots may begin a number. */
    while (at[token->length] == at[0] &&
           !(strchr("+-", at[0]) && g_ascii_isdigit(at[token->length + 1]))) {
        token->length++;
    }
    if (at[0] == '*' && token->length >= 3 && may_overflow) {
        token->kind = OV_TOKEN_NOT_FINITE;
        token->value = INFINITY;
    }
}

void ov_tokens_scan(GArray *tokens, const char *bytes, guint32 start, guint32 end, guint most,
                    bool decimal_comma)
{
    /* Without a space in the line, its commas part the cells of a table. */
    bool has_space = memchr(bytes + start, ' ', end - start) != NULL;
    bool may_overflow = false;
    guint first = tokens->len;
    for (guint32 i = start; i < end && tokens->len <= most;) {
        const char *at = bytes + i;
        if (g_ascii_isspace(*at)) {
            i++;
            continue;
        }
        OvToken token = {.start = i};
        char before = i > start ? at[-1] : ' ';
        bool is_hyphen = is_sign(*at) && g_ascii_isalpha(before);
        Comma comma = {has_space && before != ',', decimal_comma && before != ','};
        if (is_hyphen || !(scan_number(at, comma, &token) || scan_not_finite(at, &token))) {
            token.kind = OV_TOKEN_WORD;
            token.length = word_length(at);
        }
        if (token.length == 0) {
            scan_symbol(at, may_overflow, &token);
        }
        may_overflow |= tokens->len == first && *at != '*';
        g_array_append_val(tokens, token);
        i += token.length;
    }
}
