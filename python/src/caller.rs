//! Runs a job on other threads, while the thread that called it runs the job's Python code.
//!
//! Only that thread gets Ctrl-C, and a model may rely on its state, as under `torch.no_grad()`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use paretree::{Error, Result};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

const SIGNAL_PERIOD: Duration = Duration::from_millis(30);

type Errand = Box<dyn FnOnce(Python) + Send>;

/// A result, and the exception if one cut the run short.
pub type Ended<T> = (T, Option<Py<PyBaseException>>);

/// A job's way back to Python.
pub struct Caller<'a> {
    errands: Sender<Errand>,
    ending: &'a Ending,
}

/// The first exception ends the job.
#[derive(Default)]
struct Ending {
    exception: Mutex<Option<PyErr>>,
    flag: Arc<AtomicBool>,
}

impl Ending {
    fn raise(&self, exception: PyErr) -> Error {
        self.exception.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(exception);
        self.flag.store(true, Ordering::Relaxed);
        Error::Interrupted("interrupted".into())
    }
}

/// Does the work without the interpreter's lock. Gives its result, and the exception that cut it short.
pub fn serve<T: Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(&Caller) -> Result<T> + Send,
) -> PyResult<(Result<T>, Option<PyErr>)> {
    let (pool, ending, mut result) = (crate::threads(threads)?, Ending::default(), None);
    py.detach(|| {
        let (errands, inbox) = mpsc::channel::<Errand>();
        let (caller, result) = (Caller { errands, ending: &ending }, &mut result);
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| *result = Some(work(&caller)));
            loop {
                match inbox.recv_timeout(SIGNAL_PERIOD) {
                    Ok(errand) => Python::attach(errand),
                    Err(RecvTimeoutError::Timeout) => {
                        _ = Python::attach(|py| py.check_signals()).map_err(|signal| ending.raise(signal));
                    }
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        });
    });
    let exception = ending.exception.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((result.expect("the scope waits for the work"), exception))
}

/// Like [`serve`], but work that has no result raises what ended it.
pub fn serve_to_end<T: Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(&Caller) -> Result<T> + Send,
) -> PyResult<Ended<T>> {
    match serve(py, threads, work)? {
        (Ok(result), raised) => Ok((result, raised.map(|raised| raised.into_value(py)))),
        (Err(error), raised) => Err(raised.unwrap_or_else(|| crate::exception(error))),
    }
}

impl Caller<'_> {
    /// Runs Python code on the calling thread. An exception ends the job.
    pub fn ask<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        _ = self.errands.send(Box::new(move |py| _ = reply.send(code(py))));
        let answer = answer.recv().map_err(|_| Error::System("the calling thread has gone".into()))?;
        answer.map_err(|exception| self.ending.raise(exception))
    }

    /// Like [`Self::ask`], but on this thread, so that several calls can be under way.
    pub fn run<T>(&self, code: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
        Python::attach(code).map_err(|exception| self.ending.raise(exception))
    }

    /// Set once the job is to end.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.ending.flag)
    }
}
