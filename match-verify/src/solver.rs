//! Talks to `z3`, and trusts nothing but a complete answer within the time limit.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::term::smt;

/// The line that ends each reply.
const END: &str = "end-of-reply";

/// What a solver gets beyond the time limit, to start and to give up by itself.
const GRACE: Duration = Duration::from_secs(2);

/// A limit that neither z3's option nor an `Instant` overflows on.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

const TIMED_OUT: &str = "the solver timed out";
const DIED: &str = "the solver died";
const GARBLED: &str = "the solver's reply made no sense";

pub(crate) struct Query<'a> {
    pub assertion: String,
    /// The terms whose values are wanted.
    pub wanted: &'a [usize],
    pub divides: bool,
    pub multiplies: bool,
}

pub(crate) enum Answer {
    Unsatisfiable,
    Satisfiable(Vec<u128>),
    Unknown(&'static str),
}

#[derive(Clone, Copy)]
enum Mode {
    Bits,
    /// Proves a division by multiplication at once, which bits never do.
    Integers,
}

pub(crate) struct Solver {
    program: PathBuf,
    limit: Duration,
    /// By mode.
    processes: [Option<Process>; 2],
    unsatisfiable: FxHashSet<String>,
}

impl Solver {
    /// Fails, with the reason, unless the program answers two easy questions rightly.
    pub fn start(program: &Path, limit: Duration) -> Result<Self, String> {
        let name = program.display();
        let process = Process::spawn(program, Mode::Bits)
            .map_err(|error| format!("`{name}` could not be started: {error}"))?;
        let (program, limit) = (program.to_owned(), limit.clamp(Duration::from_millis(1), LONGEST));
        let processes = [Some(process), None];
        let mut solver = Self { program, limit, processes, unsatisfiable: FxHashSet::default() };
        for (assertion, expected) in [("true", "sat"), ("false", "unsat")] {
            let question = format!("(push)\n(assert {assertion})\n(check-sat)\n(pop)");
            let reply = solver.ask(Mode::Bits, &question);
            if reply.as_deref() != Ok(expected) {
                return Err(format!("`{name}` does not work: {}", reply.err().unwrap_or(GARBLED)));
            }
        }
        Ok(solver)
    }

    pub fn check(&mut self, query: &Query<'_>) -> Answer {
        if self.unsatisfiable.contains(&query.assertion) {
            return Answer::Unsatisfiable;
        }
        let modes: &[Mode] = match (query.divides, query.multiplies) {
            (true, true) => &[Mode::Integers, Mode::Bits],
            (false, false) => &[Mode::Bits],
            _ => &[Mode::Bits, Mode::Integers],
        };
        let mut reason = TIMED_OUT;
        for &mode in modes {
            match self.check_in(mode, query) {
                Ok(Some(values)) => return Answer::Satisfiable(values),
                Ok(None) => {
                    self.unsatisfiable.insert(query.assertion.clone());
                    return Answer::Unsatisfiable;
                }
                Err(failure) => {
                    self.processes[mode as usize] = None;
                    reason = failure;
                }
            }
        }
        Answer::Unknown(reason)
    }

    fn check_in(
        &mut self,
        mode: Mode,
        query: &Query<'_>,
    ) -> Result<Option<Vec<u128>>, &'static str> {
        let (limit, assertion) = (self.limit.as_millis(), &query.assertion);
        // After a `push`, a plain `check-sat` would skip the preprocessing that most proofs need.
        let (open, check, close) = match mode {
            Mode::Bits => ("(push)", "(check-sat-using qfufbv)", "(pop)"),
            Mode::Integers => ("(reset)", "(check-sat)", ""),
        };
        let question = format!("{open}\n(set-option :timeout {limit})\n{assertion}\n{check}");
        let values = match self.ask(mode, &question)?.as_str() {
            "unsat" => None,
            "sat" if query.wanted.is_empty() => Some(Vec::new()),
            "sat" => {
                let names = Vec::from_iter(query.wanted.iter().map(|index| format!("t{index}")));
                let reply = self.ask(mode, &format!("(get-value ({}))", names.join(" ")))?;
                Some(smt::literals(&reply))
            }
            "unknown" | "timeout" => return Err(TIMED_OUT),
            reply if reply.contains("canceled") => return Err(TIMED_OUT),
            _ => return Err(GARBLED),
        };
        self.ask(mode, close)?;
        Ok(values)
    }

    fn ask(&mut self, mode: Mode, commands: &str) -> Result<String, &'static str> {
        let process = match &mut self.processes[mode as usize] {
            Some(process) => process,
            none => none.insert(Process::spawn(&self.program, mode).or(Err(DIED))?),
        };
        let deadline = Instant::now() + self.limit + GRACE;
        process.commands.send(format!("{commands}\n(echo \"{END}\")\n")).or(Err(DIED))?;
        let mut reply = Vec::new();
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(TIMED_OUT)?;
            match process.lines.recv_timeout(left) {
                Ok(line) if line.trim_matches('"') == END => return Ok(reply.join("\n")),
                Ok(line) => reply.push(line),
                Err(RecvTimeoutError::Timeout) => return Err(TIMED_OUT),
                Err(RecvTimeoutError::Disconnected) => return Err(DIED),
            }
        }
    }
}

/// Threads do the writing and the reading, since either can block for good.
struct Process {
    child: Child,
    commands: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    fn spawn(program: &Path, mode: Mode) -> std::io::Result<Self> {
        let mut command = Command::new(program);
        command.arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        if let Mode::Integers = mode {
            command.args(["tactic.default_tactic=smt", "smt.bv.solver=2"]);
        }
        let mut child = command.spawn()?;
        let ((commands, queued), (read, lines)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(64));
        if let Some((mut input, output)) = child.stdin.take().zip(child.stdout.take()) {
            thread::spawn(move || queued.iter().try_for_each(|it| input.write_all(it.as_bytes())));
            let mut output = BufReader::new(output).lines().map_while(Result::ok);
            thread::spawn(move || output.try_for_each(|line| read.send(line)));
        }
        Ok(Self { child, commands, lines })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
