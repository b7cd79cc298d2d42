//! The names that LLVM and the C library treat specially, and how to find a program's own
//! definitions that clash with them.
//!
//! LLVM treats a call to `sqrt` as the square root, even if the module defines that name. It also
//! generates calls, such as `memset` for a loop, which such a definition would capture.

use std::sync::LazyLock;

use pebble_dialects::llvm::{Alias, Call, Comdat, FRem, Func, Global, Linkage};
use pebble_ir::{FloatFormat, Module, Op, Type};
use rustc_hash::FxHashSet;

/// The math functions. Each also exists with the suffixes `f` and `l`.
const MATHEMATICS: &str = "\
    acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1 \
    fabs fdim floor fma fmax fmaximum fmaximum_num fmin fminimum fminimum_num fmod frexp hypot ilogb \
    ldexp llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter \
    nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan \
    tanh tgamma trunc";

/// The other functions that LLVM 22 knows.
const FUNCTIONS: &str = "\
    _Exit _ZSt9terminatev abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero \
    calloc chmod chown clearerr closedir ctermid execl execle execlp execv execvP execve execvp \
    execvpe exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetc_unlocked fgetpos fgets \
    fgets_unlocked fileno fiprintf flockfile fls flsl flsll fmaxf128 fminf128 fmodf128 fopen fopen64 \
    fork fprintf fputc fputc_unlocked fputs fputs_unlocked fread fread_unlocked free fscanf fseek \
    fseeko fseeko64 fsetpos fstat fstat64 fstatvfs fstatvfs64 ftell ftello ftello64 ftrylockfile \
    funlockfile fwrite fwrite_unlocked getc getc_unlocked getchar getchar_unlocked getenv getitimer \
    getlogin_r getpwnam gets gettimeofday htonl htons iprintf isascii isdigit labs lchown llabs lstat \
    lstat64 malloc memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset \
    memset_pattern16 memset_pattern4 memset_pattern8 mkdir mktime ntohl ntohs open open64 opendir \
    pclose perror popen posix_memalign pread printf putc putc_unlocked putchar putchar_unlocked puts \
    pvalloc pwrite qsort read readlink realloc reallocarray reallocf realpath remove rename rewind \
    rmdir scanf setbuf setitimer setvbuf siprintf snprintf sprintf sscanf stat stat64 statvfs \
    statvfs64 stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strlcat \
    strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr \
    strtod strtof strtok strtok_r strtol strtold strtoll strtoul strtoull strxfrm system times tmpfile \
    tmpfile64 toascii uname ungetc unlink unsetenv utime utimes valloc vec_calloc vec_free vec_malloc \
    vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write";

/// The symbols that the start-up code and the linker define, and the variables that printing reads.
const PROCESS: &str = "\
    _DYNAMIC _GLOBAL_OFFSET_TABLE_ _edata _end _etext _fini _init _start data_start environ \
    program_invocation_name program_invocation_short_name stderr stdin stdout";

/// The compiler's helpers, the C library's internals, and C++'s `new` and `delete`.
const PREFIXES: [&str; 7] = ["__", "_IO_", "_dl_", "_rtld_", "_Zn", "_Zd", "??"];

static NAMES: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
    let typed = |stem| ["", "f", "l"].map(|suffix| format!("{stem}{suffix}").into_bytes());
    let others = FUNCTIONS.split(' ').chain(PROCESS.split(' '));
    MATHEMATICS.split(' ').flat_map(typed).chain(others.map(Vec::from)).collect()
});

/// The functions and globals that `module` defines under one of these names.
pub(crate) fn namesakes(module: &Module) -> Vec<Op> {
    let is_known = |name: &[u8]| {
        NAMES.contains(name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
    };
    let is_namesake = |&op: &Op| {
        module.symbol_name(op).is_some_and(|name| is_known(module.bytes(name)))
            && !is_declaration(module, op)
            // The linker never sees the name of a table of comdats.
            && !module.is::<Comdat>(op)
            // This linkage means that the body is a copy of the library's definition.
            && linkage(module, op) != Linkage::AvailableExternally
    };
    module.ops(module.body()).filter(is_namesake).collect()
}

/// Whether `op` is a function or global that is defined in another module.
pub(crate) fn is_declaration(module: &Module, op: Op) -> bool {
    let is_bare = match module.cast::<Global>(op) {
        Some(global) => {
            global.value(module).is_none()
                && matches!(global.linkage(module), Linkage::External | Linkage::ExternWeak)
        }
        None => module.attr(op, "function_type").is_some(),
    };
    is_bare && module.child_blocks(op).next().is_none()
}

pub(crate) fn linkage(module: &Module, op: Op) -> Linkage {
    let of_global = || module.cast::<Global>(op).map(|global| global.linkage(module));
    let of_func = module.cast::<Func>(op).map(|func| func.linkage(module));
    let of_alias = || module.cast::<Alias>(op).map(|alias| alias.linkage(module));
    of_func.or_else(of_global).or_else(of_alias).unwrap_or(Linkage::External)
}

/// The functions that LLVM may call to carry out `op`, on x86-64 and AArch64.
pub(crate) fn called_for(module: &Module, op: Op) -> Vec<String> {
    let callee = module.cast::<Call>(op).and_then(|call| call.callee(module));
    let callee = callee.map(|name| module.text(name));
    let intrinsic = match &callee {
        Some(callee) => callee.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()),
        None if module.is::<FRem>(op) => Some("fmod"),
        None => module.name_of(op).strip_prefix("llvm.intr."),
    };
    let operand = module.operand_types(op).next().unwrap_or(Type::NONE);
    let suffixes: &[&str] = match module.float_format(module.element_type(operand)) {
        None | Some(FloatFormat::F64) => &[""],
        Some(FloatFormat::F80 | FloatFormat::F128) => &["l", "f128"],
        Some(_) => &["f"],
    };
    let is_in_hardware = suffixes.len() == 1;
    let stems = match intrinsic {
        None | Some("abs" | "copysign" | "fabs" | "fmuladd") => return Vec::new(),
        Some("maxnum" | "minnum" | "sqrt") if is_in_hardware => return Vec::new(),
        Some("maxnum") => vec!["fmax"],
        Some("minnum") => vec!["fmin"],
        // LLVM may merge `sin` and `cos`, and turns some powers into simpler functions.
        Some(name @ ("sin" | "cos")) => vec![name, "sincos"],
        Some("pow") => vec!["pow", "exp2", "exp10", "cbrt", "ldexp"],
        Some("exp2") => vec!["exp2", "ldexp"],
        // LLVM may simplify a `memmove` to a `memcpy`, and a `memcpy` to a `memset`.
        Some("memmove") => vec!["memmove", "memcpy", "memset"],
        Some("memcpy") => vec!["memcpy", "memset"],
        Some(name) => vec![name],
    };
    stems.iter().flat_map(|stem| suffixes.iter().map(move |end| format!("{stem}{end}"))).collect()
}
