#include "engine/project/shim.h"

#include "base/files.h"
#include "base/words.h"
#include "probe/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The first entries of the poll list; each line to a process follows. */
enum {
    STOP,
    DONE,
    LISTENER,
    FIRST_LINE
};

typedef struct {
    GArray *watched;     /* struct pollfd */
    GPtrArray *arrivals; /* OvShimArrival, one for each line */
    OvDirect *direct;
    void *director;
} Switchboard;

GStrv ov_order_run(const char *executable, char *const *argv)
{
    GStrv order = g_strdupv(OV_WORDS(OV_SHIM_RUN, (char *)executable));
    ov_words_extend(&order, argv);
    return order;
}

GStrv ov_order_open(const char *path)
{
    return g_strdupv(OV_WORDS(OV_SHIM_OPEN, (char *)path));
}

GStrv ov_order_exit(int code, const char *message)
{
    GStrv order = g_strdupv(OV_WORDS(OV_SHIM_EXIT));
    ov_words_addf(&order, "%d", code);
    g_autofree char *line = message ? g_strdup_printf("ovadvise: %s\n", message) : NULL;
    ov_words_add(&order, line ? line : "");
    return order;
}

static void arrival_free(void *data)
{
    OvShimArrival *arrival = data;
    g_free(arrival->executable);
    g_free(arrival->directory);
    g_strfreev(arrival->argv);
    g_free(arrival);
}

static GStrv hear(int line)
{
    uint32_t size = 0;
    if (recv(line, &size, sizeof size, MSG_WAITALL) != sizeof size) {
        return NULL;
    }
    g_autofree char *text = g_malloc0((gsize)size + 1);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (recv(line, text, size, MSG_WAITALL) != size) {
        return NULL;
    }
    for (const char *word = text; word < text + size; word += strlen(word) + 1) {
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

static void say(int line, char *const *words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *words; words++) {
        g_string_append_len(text, *words, (gssize)strlen(*words) + 1);
    }
    uint32_t size = text->len;
    send(line, &size, sizeof size, MSG_NOSIGNAL);
    send(line, text->str, size, MSG_NOSIGNAL);
}

/* Returns whether the process will speak again. */
static bool answer(const Switchboard *board, int line, OvShimArrival *arrival)
{
    g_auto(GStrv) words = hear(line);
    if (ov_words_count(words) < (arrival->argv ? 1U : 3U)) {
        return false;
    }
    if (arrival->argv) {
        arrival->steps++;
        arrival->code = (int)strtol(words[0], NULL, 10);
    } else {
        arrival->executable = g_strdup(words[0]);
        arrival->directory = g_strdup(words[1]);
        arrival->argv = g_strdupv(words + 2);
    }
    g_auto(GStrv) order = board->direct(board->director, arrival);
    say(line, order ? order : OV_WORDS(OV_SHIM_CARRY_ON));
    return order && g_str_equal(order[0], OV_SHIM_RUN);
}

static void watch(Switchboard *board, int fd)
{
    struct pollfd watched = {fd, POLLIN, 0};
    g_array_append_val(board->watched, watched);
}

static void pick_up(Switchboard *board, int listener)
{
    int line = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (line >= 0) {
        getsockopt(line, SOL_SOCKET, SO_PEERCRED, &peer, &size);
        watch(board, line);
        g_ptr_array_add(board->arrivals,
                        g_memdup2(&(OvShimArrival){peer.pid}, sizeof(OvShimArrival)));
    }
}

static void hang_up(Switchboard *board, guint index)
{
    close(g_array_index(board->watched, struct pollfd, index).fd);
    g_array_remove_index(board->watched, index);
    g_ptr_array_remove_index(board->arrivals, index - FIRST_LINE);
}

static void serve(Switchboard *board)
{
    for (;;) {
        struct pollfd *watched = (struct pollfd *)board->watched->data;
        if (poll(watched, board->watched->len, -1) < 0) {
            continue;
        }
        if (watched[STOP].revents || watched[DONE].revents) {
            break;
        }
        for (guint i = board->watched->len; i-- > FIRST_LINE;) {
            if (watched[i].revents &&
                !answer(board, watched[i].fd, board->arrivals->pdata[i - FIRST_LINE])) {
                hang_up(board, i);
            }
        }
        if (watched[LISTENER].revents) {
            pick_up(board, watched[LISTENER].fd);
        }
    }
    while (board->watched->len > FIRST_LINE) {
        hang_up(board, FIRST_LINE);
    }
}

static int listen_in(const char *directory, GError **error)
{
    int home = open(directory, O_PATH | O_CLOEXEC);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, OV_SHIM_SOCKET_FORMAT, home);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, SOMAXCONN) != 0) {
        ov_fail_errno(error, "set TMPDIR to a directory that can hold a socket; %s cannot",
                      directory);
        if (listener >= 0) {
            close(listener);
        }
        listener = -1;
    }
    if (home >= 0) {
        close(home);
    }
    return listener;
}

bool ov_shim_run(OvHost *host, const OvCommand *command, OvDirect *direct, void *director,
                 OvExit *ending, GError **error)
{
    g_autofree char *directory = ov_host_make_directory(host, "shim", error);
    int listener = directory ? listen_in(directory, error) : -1;
    if (listener < 0) {
        return false;
    }
    g_autofree char *library = ov_host_helper_path(host, "ov-shim.so");
    g_auto(GStrv) env = g_strdupv((GStrv)command->env);
    ov_env_preload(&env, library);
    ov_words_addf(&env, OV_SHIM_VARIABLE "=%s", directory);
    OvCommand shimmed = *command;
    shimmed.env = env;
    g_autoptr(OvProcess) process = ov_process_hold(host, &shimmed, error);
    if (process) {
        g_autoptr(GArray) watched = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
        g_autoptr(GPtrArray) arrivals = g_ptr_array_new_with_free_func(arrival_free);
        Switchboard board = {watched, arrivals, direct, director};
        watch(&board, ov_host_stop_fd(host));
        watch(&board, ov_process_done_fd(process));
        watch(&board, listener);
        ov_process_release(process);
        serve(&board);
    }
    close(listener);
    ov_tree_remove(directory);
    return process && ov_process_wait(process, ending, error);
}
