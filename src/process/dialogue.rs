//! A program that stays running, and answers each line with one line.

use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};

use paretree_model::Budget;

use super::{Group, Output, Program, TAIL_BYTES, descriptor, drain, unblock, wait_for};
use crate::table::quoted;
use crate::{Error, Result};

/// How long a program has to end by itself, once it has no more to do.
const GRACE: Duration = Duration::from_millis(50);

/// A running program. Dropping it ends its whole process group.
pub(crate) struct Dialogue {
    program: Program,
    group: Group,
    output: Output,
}

enum Turn {
    Answered,
    Interrupted,
    Failed(String),
}

impl Dialogue {
    pub fn start(program: &Program) -> Result<Self> {
        let dialogue =
            Self { group: program.start(&[])?, program: program.clone(), output: Output::default() };
        unblock(&dialogue.group.0).map_err(|error| program.broken(&error))?;
        Ok(dialogue)
    }

    /// Sends a line, and gives the answer, of at most `most_bytes`. After an error the dialogue is of no use.
    pub fn ask(&mut self, line: &[u8], most_bytes: usize, budget: &Budget) -> Result<&[u8]> {
        match self.exchange(line, most_bytes, budget).map_err(|error| self.program.broken(&error))? {
            Turn::Answered => Ok(&self.output.stdout),
            Turn::Interrupted => Err(Error::Interrupted("interrupted".into())),
            Turn::Failed(cause) => Err(self.failure(&cause)),
        }
    }

    /// An error with this cause and the end of the program's standard error.
    pub fn failure(&self, cause: &str) -> Error {
        self.program.failure(cause, &self.output)
    }

    /// Closes the input of each, and gives them a moment to end by themselves.
    pub fn close(mut dialogues: Vec<Self>) {
        dialogues.iter_mut().for_each(|dialogue| drop(dialogue.group.0.stdin.take()));
        let start = Instant::now();
        while start.elapsed() < GRACE && !dialogues.is_empty() {
            std::thread::sleep(Duration::from_micros(500));
            dialogues.retain_mut(|dialogue| matches!(dialogue.group.0.try_wait(), Ok(None)));
        }
    }

    fn exchange(&mut self, mut line: &[u8], most_bytes: usize, budget: &Budget) -> io::Result<Turn> {
        let (child, Output { stdout, stderr }) = (&mut self.group.0, &mut self.output);
        stdout.clear();
        // A line that came late would be taken for the answer to this one.
        drain(&mut child.stdout, stdout, most_bytes)?;
        if !stdout.is_empty() {
            return Ok(chatter(stdout));
        }
        let start = Instant::now();
        loop {
            match child.stdin.as_mut().filter(|_| !line.is_empty()).map(|pipe| pipe.write(line)) {
                Some(Ok(written)) => line = &line[written..],
                Some(Err(error)) if error.kind() == ErrorKind::BrokenPipe => child.stdin = None,
                Some(Err(error)) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
            let input = if line.is_empty() { -1 } else { descriptor(&child.stdin) };
            wait_for([input, descriptor(&child.stdout), descriptor(&child.stderr)], 5);
            // The exit is noted before the pipes are read, so all that it wrote is read.
            let (status, seen) = (child.try_wait()?, stdout.len());
            drain(&mut child.stdout, stdout, most_bytes + 1)?;
            drain(&mut child.stderr, stderr, 1 << 20)?;
            stderr.drain(..stderr.len().saturating_sub(TAIL_BYTES));
            let cause = match (memchr::memchr(b'\n', &stdout[seen..]), status) {
                (Some(end), _) if seen + end + 1 == stdout.len() && line.is_empty() => {
                    return Ok(Turn::Answered);
                }
                (Some(_), _) => return Ok(chatter(stdout)),
                _ if stdout.len() > most_bytes => format!("wrote more than {most_bytes} bytes in one answer"),
                _ if budget.is_spent() => return Ok(Turn::Interrupted),
                (_, Some(status)) => format!("ended ({status}) and left a batch unanswered"),
                _ if start.elapsed() > self.program.timeout => format!(
                    "did not answer within {} s and was ended; it must end each answer with a line break and \
                     flush it. If it is only slow, raise --timeout or lower --batch-size",
                    self.program.timeout.as_secs_f64()
                ),
                _ => continue,
            };
            return Ok(Turn::Failed(cause));
        }
    }
}

fn chatter(output: &[u8]) -> Turn {
    Turn::Failed(format!(
        "wrote {}, but must write one line for each line that it reads; send all else to standard error",
        quoted(&String::from_utf8_lossy(output))
    ))
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        // Even a program that ended well may have left children, which `Group` would spare.
        // SAFETY: it takes no pointer, and a group's number is not reused while any member lives.
        unsafe { libc::killpg(self.group.0.id() as libc::pid_t, libc::SIGKILL) };
    }
}
