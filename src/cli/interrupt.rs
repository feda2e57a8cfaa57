//! Turns Ctrl-C into a flag. It needs no thread, which a run of two milliseconds would feel.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The flag that a signal sets, once [`catch`] has been called.
pub fn flag() -> Arc<AtomicBool> {
    Arc::clone(&FLAG)
}

/// From now on Ctrl-C sets the flag, and a second one ends the process. A termination or a hang-up does
/// the same, since it would not reach a black box in its own process group.
pub fn catch() {
    extern "C" fn raise_flag(_: libc::c_int) {
        FLAG.store(true, Ordering::Relaxed);
    }
    LazyLock::force(&FLAG);
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: all zeros are a valid `sigaction`, and the handler only stores to an atomic that exists.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut action);
            // That is how `nohup` asks to be left alone.
            if signal != libc::SIGHUP || action.sa_sigaction != libc::SIG_IGN {
                action.sa_sigaction = raise_flag as extern "C" fn(libc::c_int) as libc::sighandler_t;
                action.sa_flags = libc::SA_RESTART | libc::SA_RESETHAND;
                libc::sigaction(signal, &raw const action, std::ptr::null_mut());
            }
        }
    }
}
