/* The remarks of compilers: LLVM's record if the input begins with a dash, else gcc's summary, a
 * form feed and its dump. */
#include "fuzz/harness.h"
#include "vectorization/remark.h"

static void read_lines(OvGccReader *reader, const char *text,
                       void read_line(OvGccReader *, const char *))
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        read_line(reader, *line);
    }
}

static void read_gcc(const char *text, GPtrArray *remarks)
{
    g_autoptr(OvGccReader) reader = ov_gcc_reader_new(remarks);
    g_autofree char *summary = g_strndup(text, strcspn(text, "\f"));
    const char *rest = text + strlen(summary);
    read_lines(reader, summary, ov_gcc_read_summary_line);
    read_lines(reader, rest + (*rest == '\f'), ov_gcc_read_dump_line);
}

static void check(const OvRemark *remark)
{
    g_assert_true(remark->file && remark->line >= 0 && remark->factor >= 0 && remark->copies > 0);
    g_assert_true(remark->kind == OV_REMARK_FAILED || remark->complaints->len == 0);
    for (guint i = 0; i < remark->complaints->len; i++) {
        const OvComplaint *complaint = &g_array_index(remark->complaints, OvComplaint, i);
        g_assert_true(g_utf8_validate(complaint->text, -1, NULL));
        g_assert_true(!strpbrk(complaint->text, "\r\n") && complaint->line >= 0);
    }
}

bool fuzz_one(const char *bytes, size_t size)
{
    g_autoptr(GPtrArray) remarks = ov_remarks_new();
    if (*bytes == '-') {
        ov_llvm_remarks_read(bytes, size, remarks);
    } else {
        read_gcc(bytes, remarks);
    }
    for (guint i = 0; i < remarks->len; i++) {
        check(remarks->pdata[i]);
    }
    return remarks->len > 0;
}
