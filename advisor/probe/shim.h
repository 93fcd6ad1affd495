/* What the compiler shim and ovadvise say to each other.
 *
 * A message is a uint32_t size and then that many bytes of words, each ended by a NUL. The shim
 * opens with its executable, its directory and its arguments. The first word of each answer is one
 * of the verbs below. Before a process opens a file to write, it calls again, with "" for its
 * executable and the path for its arguments. */
#pragma once

/* The directory of the socket. A process without it is left alone. */
#define OV_SHIM_VARIABLE "OVADVISE_SHIM"

/* With a descriptor of that directory, since the path of a socket may have only 107 bytes. */
#define OV_SHIM_SOCKET_FORMAT "/proc/self/fd/%d/socket"

#define OV_SHIM_CARRY_ON "carry-on"

/* DIRECTORY EXECUTABLE ARGUMENT...: start again as this. */
#define OV_SHIM_BECOME "become"

/* EXECUTABLE ARGUMENT...: run this without the shim, and send its exit code. */
#define OV_SHIM_RUN "run"

/* PATH: open this instead. */
#define OV_SHIM_OPEN "open"

/* CODE MESSAGE */
#define OV_SHIM_EXIT "exit"
