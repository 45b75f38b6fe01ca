/* Starts the Python in which duckts is installed, and hands it DuckDB's entry arguments.
 * It uses no DuckDB or Python header, so one build serves every version of both. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define PY(returns, name, ...) ((returns (*)(__VA_ARGS__))dlsym(python, #name))
#define FAIL(...) (snprintf(error, MESSAGE_BYTES, "duckts: " __VA_ARGS__), false)
#define ADVICE "; run `duckts install` again"

/* install.py ends this file with four NUL-terminated texts in a block, then DuckDB's footer. */
enum { SETTINGS_BYTES = 16384, FOOTER_BYTES = 512, MESSAGE_BYTES = 2048 };
static char settings[SETTINGS_BYTES + 4];
static char *library, *executable, *setup, *argument;

/* PyStatus, and the leading fields of PyPreConfig. */
typedef struct { int kind; const char *function, *message; int exit_code; } Status;
typedef struct { int earlier_fields[7], utf8_mode, later_fields[56]; } PreConfig;

static void *python;
static atomic_int interrupts;
static struct sigaction host_action;

static bool read_settings(char *error) {
    Dl_info self;
    FILE *file = dladdr(settings, &self) ? fopen(self.dli_fname, "rb") : NULL;
    bool whole = file && !fseek(file, -SETTINGS_BYTES - FOOTER_BYTES, SEEK_END) &&
                 fread(settings, SETTINGS_BYTES, 1, file);
    if (file) fclose(file);
    if (!whole) return FAIL("cannot read the extension's own file" ADVICE);
    library = settings;
    executable = library + strlen(library) + 1;
    setup = executable + strlen(executable) + 1;
    argument = setup + strlen(setup) + 1;
    return true;
}

/* Isolated: the host keeps its signal handlers and locale, and PYTHONHOME and its kin are ignored.
 * Unlike Py_Initialize, these calls return their failures and do not end the process. */
static bool start_python(char *error) {
    static PreConfig early;
    static void *config[512]; /* room for any version's PyConfig */
    PY(void, PyPreConfig_InitIsolatedConfig, void *)(&early);
    early.utf8_mode = 1;
    Status status = PY(Status, Py_PreInitialize, void *)(&early);
    PY(void, PyConfig_InitIsolatedConfig, void *)(config);
    if (!status.kind) status = PY(Status, PyConfig_SetBytesArgv, void *, ssize_t, char **)(config, 1, &executable);
    if (!status.kind) status = PY(Status, Py_InitializeFromConfig, void *)(config);
    if (status.kind) return FAIL("%s does not start: %s" ADVICE, executable, status.message ? status.message : "it exited");
    PY(int, PyRun_SimpleStringFlags, char *, void *)(setup, NULL);
    PY(void *, PyEval_SaveThread, void)();
    return true;
}

static bool find_python(char *error) {
    python = dlopen(NULL, RTLD_NOW);
    if (dlsym(python, "Py_IsInitialized") && PY(int, Py_IsInitialized, void)()) return true;
    if (access(executable, X_OK)) return FAIL("there is no Python at %s" ADVICE, executable);
    python = dlopen(library, RTLD_NOW | RTLD_GLOBAL); /* global, for NumPy's modules to find it */
    if (!python) return FAIL("cannot load Python: %s" ADVICE, dlerror());
    if (!dlsym(python, "Py_InitializeFromConfig")) return FAIL("%s is not Python" ADVICE, library);
    return start_python(error);
}

/* Once per process, since a Python that failed halfway cannot be started again. */
static char start_error[MESSAGE_BYTES];
static void prepare(void) { (void)(read_settings(start_error) && find_python(start_error)); }

static void describe_exception(char *error) {
    void *type, *value, *trace;
    PY(void, PyErr_Fetch, void **, void **, void **)(&type, &value, &trace);
    void *text = value ? PY(void *, PyObject_Str, void *)(value) : NULL;
    char *message = text ? PY(char *, PyUnicode_AsUTF8, void *)(text) : NULL;
    (void)FAIL("cannot load: %s", message ? message : "unknown Python error");
    PY(void, PyErr_Clear, void)();
    void *held[] = {type, value, trace, text};
    for (int i = 0; i < 4; i++) PY(void, Py_DecRef, void *)(held[i]);
}

/* module.load(argument, a, b, c) */
static bool call_python(const char *name, void *a, void *b, void *c, char *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    if (*start_error) return strcpy(error, start_error), false;
    int lock = PY(int, PyGILState_Ensure, void)();
    void *module = PY(void *, PyImport_ImportModule, const char *)(name), *result = NULL;
    if (module) result = PY(void *, PyObject_CallMethod, void *, char *, char *, ...)(module, "load", "snnn", argument, a, b, c);
    if (!result) describe_exception(error);
    PY(void, Py_DecRef, void *)(result);
    PY(void, Py_DecRef, void *)(module);
    PY(void, PyGILState_Release, int)(lock);
    return result;
}

static void count_interrupt(int number, siginfo_t *info, void *context) {
    interrupts++;
    if (host_action.sa_flags & SA_SIGINFO) host_action.sa_sigaction(number, info, context);
    else host_action.sa_handler(number);
}

/* The C API does not tell a running function that its query was interrupted, so listen in on Ctrl-C. */
static void listen_for_interrupts(void) {
    sigaction(SIGINT, NULL, &host_action);
    if (host_action.sa_handler == SIG_DFL || host_action.sa_handler == SIG_IGN) return;
    struct sigaction ours = host_action;
    ours.sa_flags |= SA_SIGINFO;
    ours.sa_sigaction = count_interrupt;
    sigaction(SIGINT, &ours, NULL);
}

typedef struct { void (*set_error)(void *, const char *); } Access;

EXPORT bool duckts_init_c_api(void *extension, Access *access) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    char error[MESSAGE_BYTES];
    if (!call_python("duckts.hosts.extension.entry", extension, access, &interrupts, error))
        return access->set_error(extension, error), false;
    pthread_once(&once, listen_for_interrupts);
    return true;
}

typedef struct { void *(*get_api)(void *, const char *), *extension, *context, **error; } Input;

/* The entry of the companion file, which entry.py loads once Python is running. */
EXPORT void duckts_macros_init_c_api_v2(Input *input) {
    char error[MESSAGE_BYTES];
    void *table = input->get_api(input->extension, "v2.0.0");
    if (table && !call_python("duckts.hosts.extension.system_macros", table, &input->extension, *input->error, error))
        fprintf(stderr, "%s\n", error);
}
