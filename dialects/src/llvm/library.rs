//! The library functions that LLVM recognizes by name, and whose calls it may therefore rewrite.

use pebble_ir::meaning::Core;

/// Each also exists with the suffixes `f` and `l`.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf erfc \
    exp exp10 exp2 expm1 fabs fdim floor fma fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb \
    ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter \
    nexttoward pow remainder remquo rint round roundeven rsqrt scalbln scalbn sin sincos sinh sqrt tan tanh \
    tgamma trunc";

/// Each may also exist with the suffixes `64` and `_unlocked`.
const OTHERS: &str = "abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero \
    calloc chmod chown clearerr closedir ctermid execl execle execlp execv execvP execve \
    execvp execvpe exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetpos fgets fileno \
    fiprintf flockfile fls flsl flsll fopen fork fprintf fputc fputs fread free fscanf fseek fseeko \
    fsetpos fstat fstatvfs ftell ftello ftrylockfile funlockfile fwrite getc getchar getenv getitimer \
    getlogin_r getpwnam gets gettimeofday htonl htons iprintf isascii isdigit labs lchown llabs lstat \
    malloc memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset memset_pattern16 \
    memset_pattern4 memset_pattern8 mkdir mktime ntohl ntohs open opendir pclose perror popen \
    posix_memalign pread printf putc putchar puts pvalloc pwrite qsort read readlink realloc \
    reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setitimer setvbuf siprintf \
    snprintf sprintf sscanf stat statvfs stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy \
    strcspn strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk \
    strrchr strspn strstr strtod strtof strtok strtok_r strtol strtold strtoll strtoul strtoull strxfrm \
    system times tmpfile toascii uname ungetc unlink unsetenv utime utimes valloc vec_calloc vec_free \
    vec_malloc vec_realloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write";

/// Intrinsics, the names that C reserves for its library, and C++'s `new`, `delete` and `std`.
const PREFIXES: [&str; 9] = ["llvm.", "__", "_IO_", "_Exit", "_Zn", "_Zd", "_ZSt", "??2@", "??3@"];

fn is_in(list: &str, name: &str, suffixes: [&str; 3]) -> bool {
    let mut stems = suffixes.into_iter().filter_map(|suffix| name.strip_suffix(suffix));
    stems.any(|stem| list.split(' ').any(|known| known == stem))
}

/// Attributes that LLVM adds to C library functions, and that Pebble's meanings of those functions
/// already imply.
const FACTS: [(&str, &[&str]); 6] = [
    ("malloc", &["allockind(\"alloc,uninitialized\")", "allocsize(0)", "alloc-family"]),
    ("calloc", &["allockind(\"alloc,zeroed\")", "allocsize(0,1)", "alloc-family"]),
    ("realloc", &["allockind(\"realloc\")", "allocsize(1)", "alloc-family", "llvm.allocptr"]),
    (
        "aligned_alloc",
        &[
            "allockind(\"alloc,uninitialized,aligned\")",
            "allocsize(1)",
            "alloc-family",
            "llvm.allocalign",
        ],
    ),
    ("free", &["allockind(\"free\")", "alloc-family", "llvm.allocptr"]),
    ("memcpy", &["llvm.noalias"]),
];

/// Whether the current op declares a C library function whose meaning implies `attribute`.
pub(super) fn is_fact(m: &Core<'_>, attribute: &str) -> bool {
    let Some(name) = m.symbol_name(m.op()).map(|name| m.text(name)) else { return false };
    FACTS.iter().any(|(function, facts)| *function == name && facts.contains(&attribute))
        && m.child_blocks(m.op()).next().is_none()
        && m.is_known_external(&name)
}

pub(super) fn is_known_to_llvm(name: &str) -> bool {
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || is_in(MATH, name, ["", "f", "l"])
        || is_in(OTHERS, name, ["", "64", "_unlocked"])
}
