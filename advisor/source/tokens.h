/* The words of a file, for what the syntax tree does not show. A token is an OvSpan. */
#pragma once

#include "source/syntax.h"

OvSpan ov_file_span(const OvFile *file);

/* The first token from `offset` on; empty at the end of the file. */
OvSpan ov_token_at(const OvFile *file, guint offset);
OvSpan ov_token_after(OvSpan span);

/* The first token after `span` that is no closing parenthesis. */
OvSpan ov_token_past_parentheses(OvSpan span);

#define OV_EACH_TOKEN(token, span)                                                                 \
    for (OvSpan token = ov_token_at((span).file, (span).begin); token.begin < (span).end;          \
         token = ov_token_after(token))

/* Whether it is one of the space-separated `words`. */
bool ov_token_is(OvSpan token, const char *words);
bool ov_token_is_name(OvSpan token);

/* Whether one of `words` is in `span`. `found` may be NULL. */
bool ov_span_find(OvSpan span, const char *words, OvSpan *found);

/* Whether `name` is a token of the text, outside comments and strings. */
bool ov_span_names(OvSpan span, const char *name);

/* The token that closes the (, [ or { `opening`. */
OvSpan ov_token_closing(OvSpan opening);

/* The ( after a loop's keyword, unless a macro makes the head. */
OvSpan ov_loop_opening(const OvNode *loop);

/* The token after the name that a declaration declares. */
OvSpan ov_token_after_name(const OvNode *declaration);

/* The OvSpan of each preprocessor line in `span`, through continued lines. */
GArray *ov_preprocessor_lines(OvSpan span);

/* The word after such a line's #. */
OvSpan ov_preprocessor_word(OvSpan line);

/* An OvSpan for what follows the name in each #define of it in the program, inactive ones too. */
GArray *ov_macro_definitions(const OvSyntax *syntax, const char *name);
bool ov_is_macro(const OvSyntax *syntax, const char *name);

/* `wanted`, with a number after it if the program has that word already. */
char *ov_unused_name(const OvSyntax *syntax, const char *wanted);
