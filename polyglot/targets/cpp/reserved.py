"""The names that generated C++ cannot use. All are in lower case, as generated names are."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYWORDS = _words("""
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert decltype
    default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int
    long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while
    xor xor_eq
""")

_MACROS = _words("""
    alloca assert errno math_errhandling offsetof setjmp stderr stdin stdout va_arg va_copy va_end va_start
    i386 linux mips sparc sun unix
    d_fileno h_addr h_errno major makedev minor s6_addr sa_handler sa_sigaction sched_priority si_addr si_band si_fd
    si_int si_pid si_ptr si_status si_uid si_value st_atime st_ctime st_mtime
    abnormal_termination cdecl environ exception_code exception_info far hyper interface max min near pascal s_addr
    s_host s_imp s_impno s_lh s_net small sys_errlist sys_nerr
""")

_DIALOG_IDS = frozenset(
    f"{control}{number}"
    for control in _words("chx cmb ctl edt frm grp ico lst psh rad rct scr stc")
    for number in range(1, 33)
)
"""Macros that windows.h brings in from dlgs.h."""

EVERYWHERE = _KEYWORDS | _MACROS | _DIALOG_IDS

NODE_FIELDS = EVERYWHERE | _words("""
    as assign attach_package bind bind_field children_of collection descend describe events flush full_key get key
    parent path reset root set try_assign try_reset try_set validate
""")
"""Also the members that every node has."""

_ROOTS = _words("polyglot std")

TYPES = EVERYWHERE | _ROOTS | _words("converter open open_trusted owned package schema to_object")
"""Also what generated code itself declares in the project's namespace."""

_C_LIBRARY = _words("""
    abort abs accept access acct acos alarm asin atan bind boolean brk byte cbrt ceil chdir chmod chown clock clone
    close connect cos cosh creat crypt daemon daylight div drem dup erf exit exp fabs fcntl finite flock floor fmod fork
    free gamma getc hypot index kill labs link listen locale_t log log10 log2 logb main malloc mkdir mmap nan nice open
    pause pipe poll pow printf puts raise rand random read realloc recv remainder remove rename revoke rewind rindex
    round scanf select send shutdown signal sin sinh size_t sleep socket sqrt stat swab sync syscall system tan tanh tee
    time time_t timespec timeval timezone tm trunc truncate uint ulong unlink ushort wait write
""")

GLOBALS = EVERYWHERE | _ROOTS | _C_LIBRARY
"""For the outermost namespace, which lies beside the C library's names."""
