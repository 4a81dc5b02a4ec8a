//! All the `unsafe` of this crate: mapping memory, entering machine code and catching its faults.
//!
//! It relies on the compiler being right. Generated code keeps to the calling convention, and
//! touches only its stack, the store's records and the reservation of its linear memory.
//!
//! Code runs on a stack of its own. A trap abandons that stack and returns from [`enter`]; no
//! Rust frame is ever skipped, because a host function returns before its trap is raised.
#![expect(unsafe_code, reason = "running generated code cannot be checked by Rust")]

mod signals;

use std::arch::naked_asm;
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::{io, ptr, slice};

use super::transfer::{HEADER_WORDS, Transfer};
use crate::error::Error;
use crate::x64::abi::{context, record};

/// Reserved address space, of which a prefix can be read and written.
#[derive(Debug)]
pub struct Mapping {
    start: *mut u8,
    reserved: usize,
    accessible: usize,
}

impl Mapping {
    pub fn reserve(bytes: usize) -> Result<Self, Error> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let reserved = bytes.max(1);
        // SAFETY: a new anonymous mapping at an address of the system's choice aliases nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), reserved, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error().into());
        }
        Ok(Self { start: start.cast(), reserved, accessible: 0 })
    }

    /// A copy of `code` that can be run and no longer written.
    pub fn executable(code: &[u8]) -> Result<Self, Error> {
        let mut mapping = Self::reserve(code.len())?;
        mapping.grow_to(code.len())?;
        mapping.bytes().copy_from_slice(code);
        mapping.accessible = 0;
        mapping.protect(code.len(), libc::PROT_READ | libc::PROT_EXEC)?;
        Ok(mapping)
    }

    pub fn grow_to(&mut self, bytes: usize) -> Result<(), Error> {
        self.protect(bytes, libc::PROT_READ | libc::PROT_WRITE)?;
        self.accessible = bytes;
        Ok(())
    }

    fn protect(&mut self, bytes: usize, protection: c_int) -> io::Result<()> {
        assert!(bytes <= self.reserved, "a mapping cannot outgrow its reservation");
        // SAFETY: the range lies in this mapping, and `&mut self` shows that no slice of it is live.
        match unsafe { libc::mprotect(self.start.cast(), bytes, protection) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn address(&self) -> u64 {
        self.start as u64
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the prefix is mapped and zero-initialised. Generated code only runs while its
        // store is borrowed exclusively, so not while the slice is in use.
        unsafe { slice::from_raw_parts_mut(self.start, self.accessible) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `reserve` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.start.cast(), self.reserved) };
    }
}

/// Serves a call of the host function with this id. Anything but zero is raised as a trap code.
pub type Host<'a> = &'a mut dyn FnMut(usize, &mut Transfer) -> u32;

thread_local! {
    /// Points to a [`Host`] while generated code, and not Rust, is what runs on this thread.
    static RUNNING: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// The stack that generated code and the host functions that it calls run on.
#[derive(Debug)]
pub struct Stack(Mapping);

impl Stack {
    const BYTES: usize = 8 << 20;
    /// Generated code leaves this much to host functions and signal handlers.
    const MARGIN: u64 = 2 << 20;
    const GUARD: usize = 64 << 10;

    pub fn new() -> Result<Self, Error> {
        let mut mapping = Mapping::reserve(Self::BYTES)?;
        mapping.protect(Self::BYTES, libc::PROT_READ | libc::PROT_WRITE)?;
        mapping.protect(Self::GUARD, libc::PROT_NONE)?;
        Ok(Self(mapping))
    }

    /// A context's `STACK_LIMIT`, `EXIT` and `RAISE`.
    pub fn addresses(&self) -> [u64; 3] {
        let start = self.0.address();
        [start + Self::MARGIN, start + Self::BYTES as u64 - 8, raise as *const () as u64]
    }

    /// The words of the outermost call. They lie right below the saved stack pointer.
    pub fn transfer(&mut self) -> &mut Transfer {
        // SAFETY: they are aligned and in the writable part, and `&mut self` rules out a call.
        unsafe { &mut *self.0.start.add(Self::BYTES - 8 - size_of::<Transfer>()).cast() }
    }

    /// Calls the function whose record is at `function`. Returns its trap code, or zero.
    pub fn call(&mut self, function: u64, mut host: Host<'_>) -> u32 {
        let _faults = signals::catch_faults();
        RUNNING.set((&raw mut host).cast());
        // SAFETY: the store passes only records of its own, whose contexts describe this stack.
        let code = unsafe { enter(function, self.transfer()) };
        RUNNING.set(ptr::null_mut());
        code
    }
}

/// The code of every host function's record.
pub fn host_entry() -> u64 {
    leave_to_host as *const () as u64
}

/// Moves the carrier registers to or from the header of the [`Transfer`] at `rsp`.
macro_rules! carriers {
    ($direction:ident) => {
        carriers!($direction; mov rax 0, mov rcx 1, mov rdx 2, mov rsi 3, mov rdi 4, mov r8 5,
            movq xmm0 6, movq xmm1 7, movq xmm2 8, movq xmm3 9,
            movq xmm4 10, movq xmm5 11, movq xmm6 12, movq xmm7 13)
    };
    (load; $($op:ident $reg:ident $slot:literal),*) => {
        concat!($(stringify!($op $reg), ", qword ptr [rsp + 8 * ", $slot, "]\n"),*)
    };
    (store; $($op:ident $reg:ident $slot:literal),*) => {
        concat!($(stringify!($op), " qword ptr [rsp + 8 * ", $slot, "], ", stringify!($reg), "\n"),*)
    };
}

// SAFETY: it saves what the System V convention preserves, and `raise` restores it.
#[unsafe(naked)]
unsafe extern "sysv64" fn enter(function: u64, transfer: *mut Transfer) -> u32 {
    naked_asm!(
        "push rbx; push rbp; push r12; push r13; push r14; push r15",
        "mov r10, rdi",
        "mov r14, [r10 + 8 * {context}]",
        "mov r15, [r14 + 8 * {heap}]",
        "mov rax, [r14 + 8 * {exit}]",
        "mov [rax], rsp",
        "mov rsp, rsi",
        carriers!(load),
        "add rsp, 8 * {header}",
        "call [r10 + 8 * {code}]",
        "sub rsp, 8 * {header}",
        carriers!(store),
        "xor eax, eax",
        "jmp {raise}",
        context = const record::CONTEXT,
        code = const record::CODE,
        heap = const context::HEAP,
        exit = const context::EXIT,
        header = const HEADER_WORDS,
        raise = sym raise,
    )
}

// SAFETY: only jumped to under `enter`, with a context in `r14`; it returns `eax` from `enter`.
#[unsafe(naked)]
unsafe extern "sysv64" fn raise() {
    naked_asm!(
        "mov rcx, [r14 + 8 * {exit}]",
        "mov rsp, [rcx]",
        "pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx",
        "ret",
        exit = const context::EXIT,
    )
}

// SAFETY: only called by generated code. It aligns the stack for Rust, which preserves all the
// registers that generated code expects a callee to.
#[unsafe(naked)]
unsafe extern "sysv64" fn leave_to_host() {
    naked_asm!(
        "sub rsp, 8 * ({header} - 1)",
        carriers!(store),
        "mov rdi, [r10 + 8 * {id}]",
        "mov rsi, rsp",
        "and rsp, -16",
        "push rsi; push rsi",
        "call {serve}",
        "pop rsp",
        "test eax, eax",
        "jnz {raise}",
        carriers!(load),
        "add rsp, 8 * ({header} - 1)",
        "ret",
        header = const HEADER_WORDS,
        id = const record::ID,
        serve = sym serve,
        raise = sym raise,
    )
}

extern "sysv64" fn serve(id: usize, transfer: *mut Transfer) -> u32 {
    let host = RUNNING.replace(ptr::null_mut());
    // SAFETY: `Stack::call` keeps the closure alive. The words lie in the stack, which has a whole
    // `Transfer` above every frame, and their owners are suspended until this returns.
    let code = unsafe { (*host.cast::<Host<'_>>())(id, &mut *transfer) };
    RUNNING.set(host);
    code
}
