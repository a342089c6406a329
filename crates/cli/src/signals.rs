//! Lets the command tidy up when it is told to stop.

/// On Ctrl-C, SIGTERM or SIGHUP, calls `stop` on another thread with the status to exit with.
#[cfg(unix)]
pub fn on_stop(stop: fn(i32) -> !) -> std::io::Result<()> {
    use libc::{SIGHUP, SIGINT, SIGTERM};

    // A run under `nohup` must outlive its terminal.
    let heeded = [SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(heeded.chain([SIGINT]))?;
    let wait = move || signals.forever().next().map(|signal| stop(128 + signal));
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// On Ctrl-C or when the console closes, calls `stop` on another thread with the status to exit with.
#[cfg(not(unix))]
pub fn on_stop(stop: fn(i32) -> !) -> std::io::Result<()> {
    ctrlc::set_handler(move || stop(130)).map_err(std::io::Error::other)
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call reads a signal's action without changing it")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: All zeros are a valid `sigaction`. With no new action, the call only fills in `action`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
