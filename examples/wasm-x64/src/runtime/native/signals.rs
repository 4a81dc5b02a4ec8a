//! Turns the faults of generated code into traps, and leaves every other signal to the program.

use std::ffi::{c_int, c_void};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, ptr};

use super::{RUNNING, raise};
use crate::runtime::RESERVATION;
use crate::trap::TrapKind;

const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGFPE];

/// The program's own action for each of [`SIGNALS`]: a handler's address, with the two flags below
/// in bits that no address has. It is one word because a handler must change it without a lock.
static FORWARDED: [AtomicUsize; 2] = [const { AtomicUsize::new(libc::SIG_DFL) }; 2];
const TAKES_INFO: usize = 1 << 63;
const RUNS_ONCE: usize = 1 << 62;

/// Holds the signals that this thread had blocked, and blocks them again when it is dropped.
pub struct Unblocked([bool; 2]);

/// Makes sure that a fault on this thread reaches [`on_signal`]. Linux kills a process that faults
/// while the signal is blocked.
pub fn catch_faults() -> Unblocked {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| SIGNALS.into_iter().for_each(install));
    Unblocked(change_mask(libc::SIG_UNBLOCK, [true; 2]))
}

impl Drop for Unblocked {
    fn drop(&mut self) {
        if self.0.contains(&true) {
            change_mask(libc::SIG_BLOCK, self.0);
        }
    }
}

/// Blocks or unblocks the `chosen` of [`SIGNALS`]. Returns which were blocked before.
fn change_mask(how: c_int, chosen: [bool; 2]) -> [bool; 2] {
    // SAFETY: on Linux, zeros are an empty set.
    unsafe {
        let [mut set, mut before] = mem::zeroed::<[libc::sigset_t; 2]>();
        for (signal, _) in SIGNALS.into_iter().zip(chosen).filter(|&(_, is_chosen)| is_chosen) {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(how, &set, &mut before);
        SIGNALS.map(|signal| libc::sigismember(&before, signal) == 1)
    }
}

fn install(signal: c_int) {
    let mut action = current_action(signal);
    forward_to(signal, &action);
    // The mask and the other flags stay, so that the earlier handler runs as it asked to.
    action.sa_sigaction = on_signal as *const () as usize;
    action.sa_flags = action.sa_flags & !libc::SA_RESETHAND | libc::SA_SIGINFO | libc::SA_ONSTACK;
    // SAFETY: `on_signal` has the type that `SA_SIGINFO` asks for.
    unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
}

fn current_action(signal: c_int) -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and the call only fills it in.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}

fn forwarded(signal: c_int) -> &'static AtomicUsize {
    &FORWARDED[usize::from(signal != SIGNALS[0])]
}

fn forward_to(signal: c_int, action: &libc::sigaction) {
    let flag = |theirs, ours| if action.sa_flags & theirs == 0 { 0 } else { ours };
    let flags = flag(libc::SA_SIGINFO, TAKES_INFO) | flag(libc::SA_RESETHAND, RUNS_ONCE);
    forwarded(signal).store(action.sa_sigaction | flags, Ordering::Release);
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, thread: *mut c_void) {
    // SAFETY: the kernel passes a valid description of the signal and the thread's saved state.
    let (code, address, registers) = unsafe {
        let registers = &mut (*thread.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        ((*info).si_code, (*info).si_addr() as u64, registers)
    };
    // `kill` and its like give a code that is not positive, and no address.
    let was_sent = code <= 0;
    let in_heap = address.wrapping_sub(registers[libc::REG_R15 as usize] as u64) < RESERVATION;
    let trap = match signal {
        _ if was_sent || RUNNING.get().is_null() => return pass_on(signal, info, thread, was_sent),
        // Code tests for a zero divisor itself.
        libc::SIGFPE => TrapKind::Overflow,
        _ if in_heap => TrapKind::MemoryBounds,
        _ => return pass_on(signal, info, thread, was_sent),
    };
    registers[libc::REG_RAX as usize] = trap.code().into();
    registers[libc::REG_RIP as usize] = raise as *const () as i64;
}

/// Does what the program's own action would have done, and stays installed unless that is to die.
fn pass_on(signal: c_int, info: *mut libc::siginfo_t, thread: *mut c_void, was_sent: bool) {
    type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    let action = forwarded(signal).load(Ordering::Acquire);
    let handler = action & !(TAKES_INFO | RUNS_ONCE);
    if handler == libc::SIG_IGN && was_sent {
        return;
    }
    if handler == libc::SIG_IGN || handler == libc::SIG_DFL {
        // SAFETY: both may be called in a handler. A fault recurs on return, and cannot be ignored.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            if was_sent {
                libc::raise(signal);
            }
        }
        return;
    }
    if action & RUNS_ONCE != 0 {
        forwarded(signal).store(libc::SIG_DFL, Ordering::Release);
    }
    let before = current_action(signal);
    // SAFETY: the program installed this handler, and its flag gave its type.
    unsafe {
        match action & TAKES_INFO {
            0 => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
            _ => mem::transmute::<usize, WithInfo>(handler)(signal, info, thread),
        }
    }
    // A handler may set the next action itself, as Rust's own does. That must not displace ours.
    let after = current_action(signal);
    let is_ours = after.sa_sigaction == on_signal as *const () as usize;
    if after.sa_sigaction != before.sa_sigaction && !is_ours {
        forward_to(signal, &after);
        // SAFETY: it was this signal's action a moment ago.
        unsafe { libc::sigaction(signal, &before, ptr::null_mut()) };
    }
}
