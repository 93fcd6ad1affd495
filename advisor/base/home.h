/* The user's directories, which a batch job or a container may lack. */
#pragma once

/* `name` under $`variable`, else under `usual` in the home directory; NULL if there is neither. */
char *ov_user_path(const char *variable, const char *usual, const char *name);
