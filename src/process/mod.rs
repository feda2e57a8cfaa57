//! Runs a user's program, once or as a [`Dialogue`]. Its pipes are fed and read together, so none blocks.

mod dialogue;

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use itertools::Itertools;
use paretree_model::Budget;

pub(crate) use self::dialogue::Dialogue;
use crate::digest::digest;
use crate::render::terminal;
use crate::{Error, Result};

/// How much of the end of standard error is kept.
const TAIL_BYTES: usize = 2_000;

/// A program of the user's.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// What messages call it. They never show its arguments, which may carry a token.
    pub role: &'static str,
    pub words: Vec<String>,
    pub folder: PathBuf,
    pub timeout: Duration,
}

/// What a program wrote.
#[derive(Debug, Default)]
pub(crate) struct Output {
    pub stdout: Vec<u8>,
    stderr: Vec<u8>,
}

enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Overflowed,
    Interrupted,
}

impl Program {
    /// Runs it to a successful end, in which it writes at most `most_bytes`.
    pub fn run(
        &self,
        more_words: &[String],
        input: &[u8],
        most_bytes: usize,
        budget: &Budget,
    ) -> Result<Output> {
        let mut group = self.start(more_words)?;
        let mut output = Output::default();
        let ending = exchange(&mut group.0, input, &mut output, most_bytes, &budget.within(self.timeout));
        let cause = match ending.map_err(|error| self.broken(&error))? {
            Ending::Exited(status) if status.success() => return Ok(output),
            Ending::Exited(status) => format!("failed ({status})"),
            Ending::TimedOut => format!(
                "did not finish within {} s and was ended; if it is only slow, raise --timeout or lower --batch-size",
                self.timeout.as_secs_f64()
            ),
            Ending::Overflowed => {
                format!("wrote more than {most_bytes} bytes, far more than was asked, and was ended")
            }
            Ending::Interrupted => return Err(Error::Interrupted("interrupted".into())),
        };
        Err(self.failure(&cause, &output))
    }

    /// An error with this cause and the end of the program's standard error.
    pub fn failure(&self, cause: &str, output: &Output) -> Error {
        let tail = String::from_utf8_lossy(&output.stderr);
        let lines = tail.lines().filter(|line| !line.trim().is_empty()).tail(12);
        let shown = lines.map(|line| format!("\n  {}", terminal(line))).join("");
        let heading = if shown.is_empty() { "" } else { "\nIts standard error ends:" };
        Error::BlackBox(format!("{} {cause}{heading}{shown}", self.role))
    }

    /// What stands for its words in reports and saved answers.
    pub fn fingerprint(&self) -> String {
        hex::encode(digest(&self.words))
    }

    fn broken(&self, error: &io::Error) -> Error {
        Error::System(format!("cannot talk to {}: {error}", self.role))
    }

    fn start(&self, more_words: &[String]) -> Result<Group> {
        let (name, folder) = (&self.words[0], Path::new(".").join(&self.folder));
        let start = || {
            let program =
                if name.contains('/') { std::path::absolute(folder.join(name))? } else { name.into() };
            let mut command = Command::new(program);
            command.args(&self.words[1..]).args(more_words).current_dir(&folder).process_group(0);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
        };
        start().map(Group).map_err(|error| {
            // A word such as TOKEN=secret is an assignment that only a shell would understand.
            let name = terminal(name.split_inclusive(['=', ' ']).next().unwrap_or(name));
            Error::System(format!("cannot start {} `{name}`: {error}; it runs with no shell", self.role))
        })
    }
}

/// A child that leads its own process group. Unless it succeeded, dropping it ends the whole group.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(Some(status)) if status.success()) {
            // SAFETY: it takes no pointer, and a group's number is not reused while any member lives.
            unsafe { libc::killpg(self.0.id() as libc::pid_t, libc::SIGKILL) };
            _ = self.0.wait();
        }
    }
}

fn exchange(
    child: &mut Child,
    mut input: &[u8],
    output: &mut Output,
    most: usize,
    budget: &Budget,
) -> io::Result<Ending> {
    unblock(child)?;
    let (mut stdin, mut stdout, mut stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let start = Instant::now();
    loop {
        // The exit is noted before the pipes are read, so all that it wrote is read. Waiting for their
        // ends instead would hang on a server that it left running.
        let status = child.try_wait()?;
        feed(&mut stdin, &mut input)?;
        drain(&mut stdout, &mut output.stdout, most + 1)?;
        drain(&mut stderr, &mut output.stderr, 1 << 20)?;
        output.stderr.drain(..output.stderr.len().saturating_sub(TAIL_BYTES));
        match status {
            _ if budget.is_interrupted() && !status.is_some_and(|status| status.success()) => {
                return Ok(Ending::Interrupted);
            }
            _ if output.stdout.len() > most => return Ok(Ending::Overflowed),
            Some(status) => return Ok(Ending::Exited(status)),
            None if budget.is_spent() => return Ok(Ending::TimedOut),
            None => {}
        }
        let milliseconds = (start.elapsed().as_millis() / 32).clamp(1, 20) as libc::c_int;
        wait_for([descriptor(&stdin), descriptor(&stdout), descriptor(&stderr)], milliseconds);
    }
}

/// Makes a child's three pipes return at once where they would block.
fn unblock(child: &Child) -> io::Result<()> {
    for pipe in [descriptor(&child.stdin), descriptor(&child.stdout), descriptor(&child.stderr)] {
        // SAFETY: the descriptor is open, and the call takes no pointer.
        if unsafe { libc::fcntl(pipe, libc::F_SETFL, libc::O_NONBLOCK) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Waits until a child's standard input, output or error is ready.
fn wait_for([stdin, stdout, stderr]: [RawFd; 3], milliseconds: libc::c_int) {
    let watched = [(stdin, libc::POLLOUT), (stdout, libc::POLLIN), (stderr, libc::POLLIN)];
    let mut watched = watched.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    // SAFETY: the pointer and length describe `watched`. A failure only shortens the wait.
    unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, milliseconds) };
}

/// `poll` skips a negative descriptor.
fn descriptor(pipe: &Option<impl AsRawFd>) -> RawFd {
    pipe.as_ref().map_or(-1, AsRawFd::as_raw_fd)
}

/// Writes what the pipe takes now, and closes it when all is written or the reader has gone.
fn feed(pipe: &mut Option<impl Write>, input: &mut &[u8]) -> io::Result<()> {
    let Some(open) = pipe else { return Ok(()) };
    match open.write(input) {
        Ok(written) => *input = &input[written..],
        Err(error) if error.kind() == ErrorKind::BrokenPipe => *input = &[],
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
        Err(error) => return Err(error),
    }
    pipe.take_if(|_| input.is_empty());
    Ok(())
}

/// Reads what the pipe holds now, until `into` has `most` bytes, and closes it at its end.
fn drain(pipe: &mut Option<impl Read>, into: &mut Vec<u8>, most: usize) -> io::Result<()> {
    let Some(open) = pipe else { return Ok(()) };
    match open.take(most.saturating_sub(into.len()) as u64).read_to_end(into) {
        Ok(_) => _ = pipe.take_if(|_| into.len() < most),
        Err(error) if error.kind() == ErrorKind::WouldBlock => {}
        Err(error) => return Err(error),
    }
    Ok(())
}
