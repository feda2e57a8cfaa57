//! Turns Ctrl-C into a flag. It needs no thread, which a run of two milliseconds would feel.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use super::INTERRUPTED;

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// The milliseconds from the start to the first signal.
static FIRST: AtomicU64 = AtomicU64::new(u64::MAX);
/// Some programs, `timeout` among them, send their signal twice at once.
const ECHO_MILLISECONDS: u64 = 500;

/// The flag that a signal sets, once [`catch`] has been called.
pub fn flag() -> Arc<AtomicBool> {
    Arc::clone(&FLAG)
}

/// From now on Ctrl-C sets the flag, and a later one ends the process. A termination or a hang-up does
/// the same, since it would not reach a black box in its own process group.
pub fn catch() {
    extern "C" fn raise_flag(_: libc::c_int) {
        FLAG.store(true, Ordering::Relaxed);
        let now = START.elapsed().as_millis() as u64;
        if now.saturating_sub(FIRST.fetch_min(now, Ordering::Relaxed)) > ECHO_MILLISECONDS {
            // SAFETY: it may be called in a signal handler.
            unsafe { libc::_exit(INTERRUPTED.into()) };
        }
    }
    LazyLock::force(&FLAG);
    LazyLock::force(&START);
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: all zeros are a valid `sigaction`, and the handler uses only atomics and the clock.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut action);
            // That is how `nohup` asks to be left alone.
            if signal != libc::SIGHUP || action.sa_sigaction != libc::SIG_IGN {
                action.sa_sigaction = raise_flag as extern "C" fn(libc::c_int) as libc::sighandler_t;
                action.sa_flags = libc::SA_RESTART;
                libc::sigaction(signal, &raw const action, std::ptr::null_mut());
            }
        }
    }
}
