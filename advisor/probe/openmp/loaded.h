/* The executable and the libraries in this process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name; /* the loader's; "" for the executable */
    uintptr_t bias;   /* added to the file's own addresses */
    uintptr_t start, end;
} OvLoaded;

/* Unlike dladdr, these do not wait for a dlopen in progress, whose constructors may be waiting
 * for this very thread at a barrier. */
bool ov_loaded_at(const void *address, OvLoaded *loaded);
bool ov_loaded_nth(size_t index, OvLoaded *loaded);

/* Zeroed memory, or NULL. Not malloc: a block of ours would change when the user's heap shrinks. */
void *ov_pages_new(size_t bytes);
