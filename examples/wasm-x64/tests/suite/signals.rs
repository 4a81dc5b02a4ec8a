//! The program around a store keeps its own signals. Handlers belong to a whole process, so each
//! test runs again as a child, and signals only its own threads.

use std::ffi::{c_int, c_void};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};
use std::{mem, ptr, thread};

use libc::{SIGFPE, SIGSEGV};
use wasm_x64::Value::I32;
use wasm_x64::{Error, Features, Instance, Module, Store, Strategy, Trap, TrapKind};

const SIGNALS: [c_int; 2] = [SIGSEGV, SIGFPE];

const MODULE: &str = r#"(memory (export "memory") 1)
  (func (export "peek") (param i32) (result i32) (i32.load (local.get 0)))
  (func (export "divide") (param i32 i32) (result i32) (i32.div_s (local.get 0) (local.get 1)))
  (func (export "wait") (i32.store (i32.const 0) (i32.const 1))
    (loop (br_if 0 (i32.load (i32.const 0)))))"#;

/// How `body` ends in a process of its own.
fn in_child(body: impl FnOnce()) -> ExitStatus {
    if std::env::var_os("WASM_X64_CHILD").is_some() {
        let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: these set limits only. The alarm ends a child that faults for ever.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &no_core);
            libc::alarm(300);
        }
        body();
        std::process::exit(SURVIVED);
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]).env("WASM_X64_CHILD", "1");
    let output = child.output().unwrap();
    print!("{}", String::from_utf8_lossy(&output.stdout));
    output.status
}

/// Not zero, which a child that ran no test would give.
const SURVIVED: i32 = 42;

#[track_caller]
fn survives(body: impl FnOnce()) {
    let status = in_child(body);
    assert_eq!(status.code(), Some(SURVIVED), "{status}");
}

/// An instance whose two kinds of fault have been caught once.
fn started() -> (Store, Instance) {
    let module = Module::new(MODULE.as_bytes()).unwrap();
    let code = crate::compiler(Strategy::Greedy, Features::host()).compile(&module).unwrap();
    let mut store = Store::new().unwrap();
    let instance = store.instantiate(&code).unwrap();
    assert_traps(&mut store, instance);
    (store, instance)
}

fn assert_traps(store: &mut Store, instance: Instance) {
    let peek = store.invoke(instance, "peek", &[I32(-1)]);
    assert!(matches!(peek, Err(Error::Trap(Trap::Wasm(TrapKind::MemoryBounds)))), "{peek:?}");
    let divide = store.invoke(instance, "divide", &[I32(i32::MIN), I32(-1)]);
    assert!(matches!(divide, Err(Error::Trap(Trap::Wasm(TrapKind::Overflow)))), "{divide:?}");
}

static CALLS: AtomicU32 = AtomicU32::new(0);

extern "C" fn count(_: c_int) {
    CALLS.fetch_add(1, SeqCst);
}

fn handle(handler: usize, flags: c_int) {
    for signal in SIGNALS {
        // SAFETY: each caller passes a handler of the type that its flags ask for.
        unsafe {
            let action =
                libc::sigaction { sa_sigaction: handler, sa_flags: flags, ..mem::zeroed() };
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

fn send(signal: c_int) {
    // SAFETY: it signals this thread.
    unsafe { libc::raise(signal) };
}

/// Sends each signal `rounds` times, and checks after each that faults are still traps.
fn send_between_traps(rounds: usize) {
    let (mut store, instance) = started();
    for signal in SIGNALS.repeat(rounds) {
        send(signal);
        assert_traps(&mut store, instance);
    }
}

#[test]
fn a_plain_handler_gets_each_signal() {
    survives(|| {
        handle(count as *const () as usize, 0);
        send_between_traps(2);
        assert_eq!(CALLS.load(SeqCst), 4);
    });
}

#[test]
fn a_handler_that_installs_itself_again_gets_each_signal() {
    extern "C" fn again(signal: c_int) {
        count(signal);
        // SAFETY: it is a plain handler.
        unsafe { libc::signal(signal, again as *const () as usize) };
    }
    survives(|| {
        handle(again as *const () as usize, libc::SA_RESETHAND);
        send_between_traps(2);
        assert_eq!(CALLS.load(SeqCst), 4);
    });
}

#[test]
fn an_ignored_signal_stays_ignored() {
    survives(|| {
        handle(libc::SIG_IGN, 0);
        send_between_traps(2);
    });
}

#[test]
fn a_handler_for_one_signal_leaves_the_next_to_the_default() {
    let status = in_child(|| {
        handle(count as *const () as usize, libc::SA_RESETHAND);
        send_between_traps(1);
        assert_eq!(CALLS.load(SeqCst), 2);
        send(SIGFPE);
    });
    assert_eq!(status.signal(), Some(SIGFPE), "{status}");
}

#[test]
fn a_fault_of_the_program_still_ends_it() {
    let status = in_child(|| {
        let _running = started();
        // SAFETY: it reads a page of its own that cannot be read, and is meant to fault.
        unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            libc::mmap(ptr::null_mut(), 1, libc::PROT_NONE, flags, -1, 0)
                .cast::<u8>()
                .read_volatile();
        }
    });
    assert_eq!(status.signal(), Some(SIGSEGV), "{status}");
}

#[test]
fn a_signal_that_is_sent_to_running_code_is_no_trap() {
    static WAITING: AtomicPtr<u32> = AtomicPtr::new(ptr::null_mut());
    fn waiting() -> &'static AtomicU32 {
        // SAFETY: it is the first word of a memory that outlives its readers.
        unsafe { AtomicU32::from_ptr(WAITING.load(SeqCst)) }
    }
    extern "C" fn wake(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
        waiting().store(0, SeqCst);
    }
    survives(|| {
        handle(wake as *const () as usize, libc::SA_SIGINFO);
        let (mut store, instance) = started();
        WAITING.store(store.memory(instance, "memory").unwrap().as_mut_ptr().cast(), SeqCst);
        // SAFETY: it has no precondition.
        let runner = unsafe { libc::pthread_self() };
        for signal in SIGNALS {
            let sender = thread::spawn(move || {
                while waiting().load(SeqCst) == 0 {
                    thread::yield_now();
                }
                // SAFETY: that thread joins this one.
                unsafe { libc::pthread_kill(runner, signal) };
            });
            assert_eq!(store.invoke(instance, "wait", &[]).unwrap(), []);
            sender.join().unwrap();
        }
    });
}

#[test]
fn a_thread_that_blocks_the_signals_gets_traps_and_keeps_its_mask() {
    /// Blocks `signal`, and tells which were blocked before.
    fn block(signal: c_int) -> [bool; 2] {
        // SAFETY: on Linux, zeros are an empty set.
        unsafe {
            let [mut set, mut before] = mem::zeroed::<[libc::sigset_t; 2]>();
            libc::sigaddset(&mut set, signal);
            libc::pthread_sigmask(libc::SIG_BLOCK, &set, &mut before);
            SIGNALS.map(|signal| libc::sigismember(&before, signal) == 1)
        }
    }
    survives(|| {
        block(SIGSEGV);
        let (mut store, instance) = started();
        assert_eq!(block(SIGFPE), [true, false]);
        assert_traps(&mut store, instance);
        assert_eq!(block(SIGFPE), [true, true]);
    });
}
