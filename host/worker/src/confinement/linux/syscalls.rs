//! The system calls that a worker can make. Any other fails, so one that a later kernel adds is no way out,
//! and root can do no more than anyone.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompAction::{Allow, Errno};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// Each reaches only the worker's own things, or files that Landlock lets it.
#[rustfmt::skip]
const FREE: &[c_long] = &[
    // Open files and pipes
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_lseek,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fstat, SYS_fstatfs, SYS_getdents64, SYS_flock,
    SYS_fsync, SYS_fdatasync, SYS_ftruncate, SYS_fallocate, SYS_copy_file_range, SYS_splice, SYS_memfd_create,
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockopt, SYS_setsockopt,
    SYS_getsockname, SYS_getpeername,
    // Paths
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getcwd, SYS_chdir,
    SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_umask,
    // Memory
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_brk, SYS_membarrier,
    // Threads, and programs, which are as confined
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group,
    // Signals, time and waiting
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_restart_syscall, SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep,
    SYS_nanosleep, SYS_gettimeofday, SYS_setitimer, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait, SYS_eventfd2, SYS_timerfd_create, SYS_timerfd_settime,
    // Facts
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid,
    SYS_getresgid, SYS_getgroups, SYS_getrandom, SYS_getrusage, SYS_getcpu, SYS_times, SYS_uname, SYS_sysinfo,
    SYS_getpriority,
    // The filters after this one answer these.
    SYS_clone3, SYS_fchmod,
];

/// Older forms of the same.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat,
    SYS_link, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait, SYS_sendfile, SYS_fadvise64, SYS_vfork,
    SYS_fork, SYS_arch_prctl, SYS_getrlimit, SYS_getpgrp, SYS_alarm, SYS_time,
];
/// `renameat`, which the crate `libc` has no name for here.
#[cfg(target_arch = "aarch64")]
const OLDER: &[c_long] = &[38];

const NETWORK: &[c_long] =
    &[SYS_connect, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_sendmmsg];

const NAMESPACES: c_int = CLONE_NEWCGROUP
    | CLONE_NEWIPC
    | CLONE_NEWNET
    | CLONE_NEWNS
    | CLONE_NEWPID
    | CLONE_NEWUSER
    | CLONE_NEWUTS;
/// A socket's type, without its flags.
const TYPE: u64 = 0xf;
/// With `F_SETOWN`, it names a process to be signalled.
const F_SETOWN_EX: c_int = 15;

/// An argument's place, a comparison, and a value.
type Condition = (u8, SeccompCmpOp, c_int);

/// With `has_scope`, Landlock keeps signals in, so that they may go to the worker's own children too.
pub fn restrict(has_network: bool, has_scope: bool) -> Result<()> {
    let one_of =
        |place, values: &[c_int]| Vec::from_iter(values.iter().map(|it| vec![(place, Eq, *it)]));
    // Before version 3, Landlock lets a file that may only be read be emptied.
    let opening = |flags| {
        let modes = [O_WRONLY, O_RDWR].map(|mode| vec![(flags, MaskedEq(O_ACCMODE as u64), mode)]);
        [vec![vec![(flags, MaskedEq(O_TRUNC as u64), 0)]], modes.into()].concat()
    };
    let own = std::process::id() as c_int;
    let signalling = || if has_scope { Vec::new() } else { one_of(0, &[own, -own]) };
    let mut allowed: Vec<(c_long, Vec<Vec<Condition>>)> = vec![
        (SYS_openat, opening(2)),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, opening(1)),
        (SYS_clone, vec![vec![(0, MaskedEq((NAMESPACES | CLONE_PARENT) as u64), 0)]]),
        (SYS_kill, signalling()),
        (SYS_tgkill, signalling()),
        (SYS_prlimit64, one_of(0, &[0])),
        (SYS_sched_setaffinity, one_of(0, &[0])),
        (SYS_fcntl, vec![vec![(1, Ne, F_SETOWN), (1, Ne, F_SETOWN_EX), (1, Ne, F_SETLEASE)]]),
        (
            SYS_ioctl,
            one_of(
                1,
                &[FIONREAD, FIONBIO, FIOCLEX, FIONCLEX, TCGETS, TIOCGWINSZ].map(|it| it as c_int),
            ),
        ),
        (
            SYS_prctl,
            one_of(
                0,
                &[
                    PR_SET_NAME,
                    PR_GET_NAME,
                    PR_SET_THP_DISABLE,
                    PR_GET_THP_DISABLE,
                    PR_SET_NO_NEW_PRIVS,
                ],
            ),
        ),
        // More filters can only forbid more.
        (SYS_seccomp, one_of(0, &[SECCOMP_SET_MODE_FILTER as c_int])),
        // A pair of datagram sockets could send to any other.
        (
            SYS_socketpair,
            [SOCK_STREAM, SOCK_SEQPACKET]
                .map(|kind| vec![(0, Eq, AF_UNIX), (1, MaskedEq(TYPE), kind)])
                .into(),
        ),
    ];
    if has_network {
        let sockets = |family| {
            [SOCK_STREAM, SOCK_DGRAM].map(|kind| vec![(0, Eq, family), (1, MaskedEq(TYPE), kind)])
        };
        allowed.push((SYS_socket, [AF_INET, AF_INET6].map(sockets).concat()));
    }
    let free = FREE.iter().chain(OLDER).chain(NETWORK.iter().filter(|_| has_network));
    allowed.extend(free.map(|call| (*call, Vec::new())));
    apply(allowed, Allow, Errno(EPERM as u32))?;
    if !has_network {
        // Unlike the usual error, this tells what is lacking. The last filter's error is the one that is given.
        apply(vec![(SYS_socket, Vec::new())], Errno(ENETUNREACH as u32), Allow)?;
    }
    // Its flags cannot be looked at. The C library then uses `clone`.
    apply(vec![(SYS_clone3, Vec::new())], Errno(ENOSYS as u32), Allow)?;
    // It would work on any file that can be read, and `fs::copy` fails without it; so it does nothing.
    apply(vec![(SYS_fchmod, Vec::new())], Errno(0), Allow)
}

/// A call matches if it meets all the conditions of any one of its lists, or has no list.
fn apply(
    calls: Vec<(c_long, Vec<Vec<Condition>>)>,
    matching: seccompiler::SeccompAction,
    other: seccompiler::SeccompAction,
) -> Result<()> {
    let condition = |(place, op, value): Condition| {
        SeccompCondition::new(place, SeccompCmpArgLen::Dword, op, u64::from(value as u32))
    };
    let rule = |all: Vec<Condition>| {
        SeccompRule::new(all.into_iter().map(condition).collect::<Result<_, _>>()?)
    };
    let mut rules = BTreeMap::new();
    for (call, lists) in calls {
        rules.insert(call, lists.into_iter().map(rule).collect::<Result<_, _>>()?);
    }
    let filter = SeccompFilter::new(rules, other, matching, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
