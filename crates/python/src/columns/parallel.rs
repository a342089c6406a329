//! Shares tasks among threads that live only for the call, so that a fork inherits no dead pool.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use pyo3::prelude::*;

/// Any thread may `draft` a task, without the GIL. The caller's own thread, where Python handles
/// signals and a validator expects to run, then `finish`es the drafts in order.
pub fn in_parallel<'t, Task: Sync, Draft: Send, Done: Send>(
    py: Python<'_>,
    tasks: &'t [Task],
    threads: usize,
    draft: impl Fn(&'t Task) -> Draft + Sync,
    finish: impl Fn(Python<'_>, Draft) -> PyResult<Done> + Sync,
) -> PyResult<Vec<Done>> {
    let next = AtomicUsize::new(0);
    let take_turn = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, draft(tasks.get(index)?)))
    };
    py.detach(|| {
        std::thread::scope(|scope| {
            // Once `drafts` is dropped, each helper stops after its present task.
            let (sender, drafts) = channel();
            for sender in std::iter::repeat_n(sender, threads.min(tasks.len()).saturating_sub(1)) {
                scope.spawn(move || {
                    std::iter::from_fn(take_turn).try_for_each(|it| sender.send(it).ok())
                });
            }
            let (mut waiting, mut done) = (BTreeMap::new(), Vec::with_capacity(tasks.len()));
            while let Some((index, draft)) = take_turn().or_else(|| drafts.recv().ok()) {
                waiting.insert(index, draft);
                waiting.extend(drafts.try_iter());
                Python::attach(|py| {
                    while let Some(draft) = waiting.remove(&done.len()) {
                        done.push(finish(py, draft)?);
                    }
                    py.check_signals()
                })?;
            }
            Ok(done)
        })
    })
}
