// Loads GGUF files with libllama, one for each line of standard input. An answer ends with "@ok" or "@failed".
//   run   FILE                          loads it, decodes two tokens, and tokenizes a line
//   trace FILE BLOCKS REFUSED PRESENT   prints the keys and the tensors that the loader asks for; the file needs none
//   names                               prints every name of a tensor that the library has
// A trace stops at block BLOCKS. It takes the kind of tensor REFUSED for one of a wrong shape, and the optional kinds
// in PRESENT for stored. The functions below take the place of the library's own, since the executable comes first.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <set>
#include <sstream>
#include <stdexcept>

#include "gguf.h"
#include "llama.h"

enum llm_tensor : int;
struct TensorInfo { int layer; ggml_op op; };
const TensorInfo &llm_tensor_info_for(llm_tensor);
struct LLM_TN_IMPL { int arch; llm_tensor tensor; const char *suffix; int block, expert; std::string str() const; };
using Shape = std::initializer_list<int64_t>;
struct llama_model_loader {
    const void *get_weight(const char *) const;
    ggml_tensor *get_tensor_meta(const char *) const;
    void done_getting_tensors(bool) const;
};
struct llama_model_base { ggml_tensor *create_tensor(llama_model_loader &, const LLM_TN_IMPL &, const Shape &, int); };
enum { NOT_REQUIRED = 1, SKIP = 4 };

static bool is_tracing, is_traced;
static int blocks;
static std::string refused;
static std::set<std::string> present;
static ggml_tensor any_tensor;

template <class Result, class... Args> static Result real(const char *symbol, Args... args) {
    return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, symbol))(args...);
}

static std::string kind_of(std::string name, int block) {
    const auto number = "." + std::to_string(block) + ".";
    const auto at = name.find(number);
    return at == name.npos ? name : name.replace(at, number.size(), ".*.");
}

[[noreturn]] static void end_trace() {
    is_traced = true;
    throw std::logic_error("traced");
}

int64_t gguf_find_key(const gguf_context *context, const char *key) {
    static const auto find = reinterpret_cast<decltype(&gguf_find_key)>(dlsym(RTLD_NEXT, "gguf_find_key"));
    if (is_tracing) printf("@key %s\n", key);
    return find(context, key);
}

const void *llama_model_loader::get_weight(const char *name) const {
    return is_tracing ? &any_tensor : real<const void *>("_ZNK18llama_model_loader10get_weightEPKc", this, name);
}

ggml_tensor *llama_model_loader::get_tensor_meta(const char *name) const {
    if (!is_tracing) return real<ggml_tensor *>("_ZNK18llama_model_loader15get_tensor_metaEPKc", this, name);
    printf("@measured %s\n", kind_of(name, 0).c_str());
    return nullptr;
}

void llama_model_loader::done_getting_tensors(bool partial) const {
    if (is_tracing) end_trace();
    real<void>("_ZNK18llama_model_loader20done_getting_tensorsEb", this, partial);
}

ggml_tensor *llama_model_base::create_tensor(llama_model_loader &loader, const LLM_TN_IMPL &name, const Shape &shape, int flags) {
    if (!is_tracing)
        return real<ggml_tensor *>(
            "_ZN16llama_model_base13create_tensorER18llama_model_loaderRK11LLM_TN_IMPLRKSt16initializer_listIlEi",
            this, &loader, &name, &shape, flags);
    if (name.block >= blocks) end_trace();
    const bool is_required = !(flags & NOT_REQUIRED);
    // Nearly every matrix may have scales.
    if (!is_required && name.suffix && std::string(name.suffix).ends_with("scale")) return nullptr;
    const auto kind = kind_of(name.str(), name.block);
    if (kind == refused) {
        refused.clear();
        throw std::runtime_error("wrong shape");
    }
    const bool is_used = !(flags & SKIP) && llm_tensor_info_for(name.tensor).op != GGML_OP_NONE;
    printf("@tensor %s %d %d %d", kind.c_str(), kind.find('*') == kind.npos ? 0 : name.block, is_required, is_used);
    for (const auto size : shape) printf(" %ld", size);
    puts("");
    return is_used && (is_required || present.contains(kind)) ? &any_tensor : nullptr;
}

static bool decodes(llama_model *model) {
    auto params = llama_context_default_params();
    params.n_ctx = 32;
    params.n_batch = params.n_ubatch = 2;
    params.n_threads = params.n_threads_batch = 1;
    params.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
    llama_context *context = llama_init_from_model(model, params);
    if (!context) return false;
    llama_token tokens[64] = {1, 2};
    const auto batch = llama_batch_get_one(tokens, 2);
    const bool ok = (!llama_model_has_encoder(model) || !llama_encode(context, batch)) &&
                    (!llama_model_has_decoder(model) || !llama_decode(context, batch));
    llama_free(context);
    const llama_vocab *vocabulary = llama_model_get_vocab(model);
    const std::string line = "a b\n";
    if (llama_vocab_type(vocabulary) != LLAMA_VOCAB_TYPE_NONE)
        llama_tokenize(vocabulary, line.data(), line.size(), tokens, 64, false, false);
    return ok;
}

static void print_names() {
    // Not every number is a tensor's.
    for (int tensor = 0; tensor < 2000; tensor++) try {
        llm_tensor_info_for(llm_tensor(tensor));
        printf("@tensor %s 0 0 0\n", LLM_TN_IMPL{0, llm_tensor(tensor), nullptr, 0, 0}.str().c_str());
    } catch (const std::out_of_range &) {}
    puts("@ok");
    fflush(stdout);
}

static void serve() {
    for (std::string line, mode, file; std::getline(std::cin, line);) {
        if (line == "names") { print_names(); continue; }
        std::istringstream words(line);
        std::getline(words, mode, '\t');
        std::getline(words, file, '\t');
        words >> blocks >> refused;
        present.clear();
        for (std::string kind; words >> kind;) present.insert(kind);
        is_tracing = mode == "trace";
        is_traced = false;
        ggml_backend_dev_t no_devices[] = {nullptr};
        auto params = llama_model_default_params();
        params.devices = no_devices;
        params.use_extra_bufts = false;
        alarm(60);
        llama_model *model = llama_model_load_from_file(file.c_str(), params);
        const bool ok = is_traced || (model && decodes(model));
        llama_model_free(model);
        alarm(0);
        puts(ok ? "\n@ok" : "\n@failed");
        fflush(stdout);
    }
}

int main() {
    setenv("GGML_NO_BACKTRACE", "1", 1);
    dup2(1, 2);
    llama_log_set([](ggml_log_level level, const char *text, void *) { if (level == GGML_LOG_LEVEL_ERROR) fputs(text, stdout); }, nullptr);
    llama_backend_init();
    for (const int fault : {SIGABRT, SIGFPE, SIGSEGV}) signal(fault, [](int) { fflush(stdout); _exit(1); });
    // Many faults end the process, so a child does the work.
    for (int status = 1; status;) {
        if (!fork()) return serve(), 0;
        wait(&status);
        if (status) puts("\n@failed");
        fflush(stdout);
    }
}
