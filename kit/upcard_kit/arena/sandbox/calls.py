"""A seccomp allow-list of system calls, compiled once by libseccomp for launchers to load."""

import errno
import functools
import os
import secrets
import signal
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from upcard_kit.arena.faults import PlatformFault

ALLOWED = """
    read readv pread64 preadv write writev lseek close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir
    brk munmap mremap mprotect
    set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    eventfd2 epoll_create1 epoll_wait epoll_pwait epoll_pwait2 recvfrom
    getpid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905

# Told that these do not exist, libc falls back on older calls. seccomp cannot read the first three's arguments,
# and the last can give a thread descriptors that the watch does not see.
ABSENT = ["clone3", "openat2", "io_uring_setup", "close_range"]

OWN_PID = 0x7A5C_3E91
"""Stands for the bot's process id, which the launcher writes into the compiled filter."""

_CLONE_REQUIRED = 0x0001_0F00  # THREAD, SIGHAND, FILES, FS and VM.
_CLONE_OPTIONAL = 0x017C_0000  # SYSVSEM, SETTLS, DETACHED, and the three that store a thread's id.
_FUTEX_COMMAND, _FUTEX_WAITS_AND_WAKES = 0x7F, (0, 1, 3, 4, 5, 9, 10)
_MADV_WILLNEED = 3
_MADV_OWN_MEMORY = (0, 1, 2, 4, 8, 10, 14, 15, 16, 17, 18)  # Nothing that fills or empties the page cache.
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN, _MAP_HUGETLB = 0x1, 0x20, 0x100, 0x40000
_F_DUPFD_CLOEXEC = 1030
_AF_UNIX = _SOCK_STREAM = 1
_SOCK_FLAGS = 0x80800  # CLOEXEC and NONBLOCK.
_TCGETS, _FIONREAD, _FIONBIO, _FIONCLEX, _FIOCLEX = 0x5401, 0x541B, 0x5421, 0x5450, 0x5451
_PR_SET_NAME, _PR_GET_NAME, _PR_SVE_GET_VL = 15, 16, 51
_ALL, _INT = 2**64 - 1, 2**32 - 1

NO_SECCOMP = "libseccomp is missing ({cause}). Install it with `apt install libseccomp2` or `dnf install libseccomp`."


@dataclass(frozen=True)
class Filter:
    program: bytes
    execve: int
    """The number of that call on this architecture."""
    password: int
    """`execve` works only with this as a spare argument, and executing wipes it from memory.

    So the launcher can execute the bot, and the bot nothing. If it could, a thread of it might take over
    the process and shed the signal that kills it with its parent.
    """


def _conditions() -> Iterator[tuple[str, list[tuple[int, int, int]]]]:
    """Calls allowed only where `arguments[index] & mask == value`, for each (index, mask, value)."""
    # An ordinary thread and nothing else: not one that suspends its parent, or has descriptors of its own.
    yield "clone", [(0, _ALL ^ _CLONE_OPTIONAL, _CLONE_REQUIRED)]
    for command in _FUTEX_WAITS_AND_WAKES:
        yield "futex", [(1, _FUTEX_COMMAND, command)]
    for advice in _MADV_OWN_MEMORY:
        yield "madvise", [(2, _INT, advice)]

    # Before Linux 6.2, Landlock lets O_TRUNC empty a file that is opened for reading.
    writing = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
    yield "open", [(1, writing, 0)]
    yield "openat", [(2, writing, 0)]

    # RLIMIT_DATA counts only private mappings. A shared mapping of a read-only file is harmless.
    uncounted = _MAP_GROWSDOWN | _MAP_HUGETLB
    yield "mmap", [(3, uncounted | _MAP_SHARED, 0)]
    yield "mmap", [(3, uncounted | _MAP_ANONYMOUS, 0)]
    # Java 17 cannot read a file without this, nor asyncio start. A stream pair is a pipe to itself.
    yield "socketpair", [(0, _ALL, _AF_UNIX), (1, _ALL ^ _SOCK_FLAGS, _SOCK_STREAM)]
    yield "sendto", [(4, _ALL, 0)]
    # The kernel keeps a watch for each epoll, file and descriptor, and keeps a polled file even once it is closed.
    yield "epoll_ctl", [_below(64, index=2)]
    for name, count in (("poll", 1), ("ppoll", 1), ("select", 0), ("pselect6", 0)):
        yield name, [_below(4, index=count)]
    yield "prlimit64", [(0, _ALL, 0), (2, _ALL, 0)]

    for request in (0, 1, 2, 3, 4, _F_DUPFD_CLOEXEC):  # Duplicate, and get or set flags. No locks.
        yield "fcntl", [(1, _ALL, request)]
    for request in (_TCGETS, _FIONREAD, _FIONBIO, _FIONCLEX, _FIOCLEX):
        yield "ioctl", [(1, _ALL, request)]
    # Older Java crashes on Arm if it cannot read the length of the processor's vectors.
    for request in (_PR_SET_NAME, _PR_GET_NAME, _PR_SVE_GET_VL):
        yield "prctl", [(0, _ALL, request)]

    # Runtimes signal their own threads. SIGKILL and SIGTERM are left out, so that a bot
    # cannot pass off its own end as the platform's doing and have a lost game played again.
    for name in ("SIGABRT", "SIGSEGV", "SIGINT", "SIGURG", "SIGUSR1", "SIGUSR2"):
        yield "tgkill", [(0, _ALL, OWN_PID), (2, _ALL, signal.Signals[name])]


def _below(power_of_two: int, *, index: int) -> tuple[int, int, int]:
    return index, _INT ^ (power_of_two - 1), 0


@functools.cache
def compiled(*, executes: bool) -> Filter:
    """The filter for a launcher that goes on to execute a program, or for one that stays in Python."""
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError) as error:
        raise PlatformFault(NO_SECCOMP.format(cause=error)) from error

    # A call through another architecture's table has other numbers, and ends the process.
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)
    number = functools.partial(seccomp.resolve_syscall, seccomp.Arch.NATIVE)
    password = secrets.randbits(63) if executes else 0
    allowed = [*((name, []) for name in ALLOWED), *_conditions()]
    if executes:
        allowed.append(("execve", [(3, _ALL, password)]))
    for name, conditions in allowed:
        if number(name) >= 0:  # Newer architectures lack the older calls.
            tests = (seccomp.Arg(index, seccomp.MASKED_EQ, mask, value) for index, mask, value in conditions)
            rules.add_rule(seccomp.ALLOW, name, *tests)
    for name in ABSENT:
        if number(name) >= 0:
            rules.add_rule(seccomp.ERRNO(errno.ENOSYS), name)
    # Advice about the page cache succeeds and does nothing: a bot could use the cache to signal to its other leg.
    rules.add_rule(seccomp.ERRNO(0), "fadvise64")
    rules.add_rule(seccomp.ERRNO(0), "madvise", seccomp.Arg(2, seccomp.MASKED_EQ, _INT, _MADV_WILLNEED))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return Filter(file.read(), number("execve"), password)
