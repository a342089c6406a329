//! Works through an archive on several threads, and delivers the results in input order.
//!
//! Each thread reads a chunk, works on it and delivers it, so the chunk never leaves its core.
//! Reading and delivering have a lock each, and overlap with the other threads' work.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use jsift_table::{Piece, Table};

use crate::error::unsupported;
use crate::read::decode::Decoder;
use crate::read::inputs::Extent;
use crate::read::open::{Opened, open};
use crate::read::rows::RowDecoder;
use crate::read::split::{Chunk, Splitter};
use crate::read::survey::Survey;
use crate::{Archive, Entry, Error};

/// How many records may lack a reply before any has one. Their results are held back until then.
pub(crate) const MAX_RECORDS_BEFORE_A_REPLY: usize = 10_000;

impl Archive {
    /// Calls `work` on every entry, in parallel, to add to a *part*: the results of a run of
    /// entries. Calls `deliver` on each part in input order; it must leave the part empty, to be
    /// used again.
    ///
    /// # Errors
    /// The first in input order, or what `deliver` returns. All before it has been delivered.
    pub fn process<Part: Default + Send>(
        &self,
        work: impl Fn(&Entry, &mut Part) + Sync,
        deliver: impl FnMut(&mut Part) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let engine = Engine {
            archive: self,
            source: Mutex::default(),
            queue: Mutex::new(Queue {
                next: 0,
                ready: BTreeMap::new(),
                spare: Vec::new(),
                is_delivering: false,
            }),
            queue_moved: Condvar::new(),
            sink: Mutex::new(Sink {
                deliver,
                survey: Survey { has_reply: self.inputs.are_slices, ..Survey::default() },
                held: Vec::new(),
                error: None,
            }),
            has_stopped: AtomicBool::new(false),
        };
        std::thread::scope(|scope| {
            for _ in 1..self.options.threads {
                // With fewer threads than asked for, the result is the same.
                _ = std::thread::Builder::new()
                    .stack_size(8 << 20)
                    .spawn_scoped(scope, || engine.work(&work));
            }
            engine.work(&work);
        });
        lock(&engine.sink).finish(self)
    }
}

struct Engine<'a, Part, Deliver> {
    archive: &'a Archive,
    source: Mutex<Source>,
    queue: Mutex<Queue<Part>>,
    queue_moved: Condvar,
    sink: Mutex<Sink<Part, Deliver>>,
    has_stopped: AtomicBool,
}

#[derive(Default)]
struct Source {
    input: usize,
    cutter: Option<Cutter>,
    next_ticket: u64,
}

enum Cutter {
    Text(Box<Splitter>),
    Table(Table),
}

/// What a thread takes from the source: a chunk of text, or a piece of a table.
#[derive(Default)]
struct Taken {
    chunk: Chunk,
    piece: Piece,
    /// The input's index, if it is a table.
    table: Option<usize>,
}

/// A chunk's results. Those before an error still count.
struct Done<Part>(Part, Result<Survey, Error>);

struct Queue<Part> {
    /// The ticket whose turn it is.
    next: u64,
    ready: BTreeMap<u64, Done<Part>>,
    spare: Vec<Part>,
    is_delivering: bool,
}

struct Sink<Part, Deliver> {
    deliver: Deliver,
    survey: Survey,
    held: Vec<Part>,
    error: Option<Error>,
}

/// A panic in one thread stops the others, and the scope then passes it on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

impl<Part: Default, Deliver: FnMut(&mut Part) -> Result<(), Error>> Engine<'_, Part, Deliver> {
    fn work(&self, work: &impl Fn(&Entry, &mut Part)) {
        let _guard = OnPanic(|| self.stop());
        let (mut taken, mut part) = (Taken::default(), Part::default());
        let (mut decoder, mut rows) = (Decoder::default(), RowDecoder::default());
        while !self.has_stopped.load(Ordering::Relaxed) {
            let Some((ticket, read)) = lock(&self.source).next(self.archive, &mut taken) else {
                return;
            };
            let visit = &mut |entry: &Entry| work(entry, &mut part);
            let survey = read.and_then(|()| match taken.table {
                Some(input) => {
                    rows.decode(&mut decoder, self.archive, input, &mut taken.piece, visit)
                }
                None => decoder.decode(self.archive, &taken.chunk, visit),
            });
            part = self.hand_in(ticket, Done(part, survey));
        }
    }

    /// Queues a chunk's results, delivers all whose turn has come, and returns an empty part.
    fn hand_in(&self, ticket: u64, done: Done<Part>) -> Part {
        let mut queue = lock(&self.queue);
        queue.ready.insert(ticket, done);
        while !queue.is_delivering && !self.has_stopped.load(Ordering::Relaxed) {
            let next = queue.next;
            let Some(done) = queue.ready.remove(&next) else { break };
            queue.is_delivering = true;
            drop(queue);
            let spare = lock(&self.sink).take(self.archive, done);
            if spare.is_none() {
                self.stop();
            }
            queue = lock(&self.queue);
            (queue.next, queue.is_delivering) = (next + 1, false);
            queue.spare.extend(spare);
            self.queue_moved.notify_all();
        }
        // No thread runs far ahead, or one slow chunk would let the others fill the memory.
        let is_full = |queue: &mut Queue<Part>| {
            queue.ready.len() > 2 * self.archive.options.threads
                && !self.has_stopped.load(Ordering::Relaxed)
        };
        self.queue_moved
            .wait_while(queue, is_full)
            .unwrap_or_else(PoisonError::into_inner)
            .spare
            .pop()
            .unwrap_or_default()
    }

    fn stop(&self) {
        let _queue = lock(&self.queue);
        self.has_stopped.store(true, Ordering::Relaxed);
        self.queue_moved.notify_all();
    }
}

impl Source {
    /// Fills `taken`, and returns its ticket. An error takes a ticket too, and is the last.
    fn next(&mut self, archive: &Archive, taken: &mut Taken) -> Option<(u64, Result<(), Error>)> {
        let read = loop {
            let input = archive.inputs.files.get(self.input)?;
            match self.read(archive, taken) {
                Ok(true) => break Ok(()),
                Ok(false) => (self.input, self.cutter) = (self.input + 1, None),
                Err(error) => {
                    self.input = usize::MAX;
                    break Err(input.error(error));
                }
            }
        };
        self.next_ticket += 1;
        Some((self.next_ticket - 1, read))
    }

    fn read(&mut self, archive: &Archive, taken: &mut Taken) -> std::io::Result<bool> {
        let cutter = match &mut self.cutter {
            Some(cutter) => cutter,
            vacant => {
                let input = &archive.inputs.files[self.input];
                vacant.insert(match open(input, &archive.options, &archive.bytes_read)? {
                    Opened::Text(text, layout) => {
                        let mut splitter = Splitter::new(text, layout, &archive.options);
                        if let Extent::Lines { first, .. } = input.extent {
                            let unnumbered = || unsupported("the slice's lines are not numbered");
                            splitter = splitter.starting_at(first.ok_or_else(unnumbered)?);
                        }
                        Cutter::Text(Box::new(splitter))
                    }
                    Opened::Table(table) => Cutter::Table(table),
                })
            }
        };
        match cutter {
            Cutter::Text(splitter) => {
                (taken.chunk.input, taken.table) = (self.input, None);
                splitter.next(&mut taken.chunk)
            }
            Cutter::Table(table) => {
                taken.table = Some(self.input);
                Ok(table.cut(&mut taken.piece)?)
            }
        }
    }
}

impl<Part: Default, Deliver: FnMut(&mut Part) -> Result<(), Error>> Sink<Part, Deliver> {
    /// Returns an empty part, or `None` if the run must stop.
    fn take(&mut self, archive: &Archive, Done(mut part, survey): Done<Part>) -> Option<Part> {
        let stop = survey.map(|survey| self.add(survey)).err();
        let outcome = if stop.is_none() && self.lacks_replies() {
            self.held.push(std::mem::take(&mut part));
            if self.survey.without_reply > MAX_RECORDS_BEFORE_A_REPLY {
                Err(self.no_replies(archive))
            } else {
                Ok(())
            }
        } else {
            let mut held = std::mem::take(&mut self.held);
            held.iter_mut().chain([&mut part]).try_for_each(&mut self.deliver)
        };
        self.error = outcome.err().or(stop);
        self.error.is_none().then_some(part)
    }

    fn add(&mut self, survey: Survey) {
        self.survey.has_reply |= survey.has_reply;
        self.survey.without_reply += survey.without_reply;
        self.survey.example = self.survey.example.take().or(survey.example);
    }

    fn lacks_replies(&self) -> bool {
        !self.survey.has_reply && self.survey.without_reply > 0
    }

    fn no_replies(&mut self, archive: &Archive) -> Error {
        let (name, fields) = self.survey.example.take().unwrap_or_default();
        let place = archive
            .options
            .field
            .as_ref()
            .map(|pointer| format!(" at {pointer}"))
            .unwrap_or_default();
        Error::NoReplies { name, place, fields }
    }

    fn finish(&mut self, archive: &Archive) -> Result<(), Error> {
        match self.error.take() {
            Some(error) => Err(error),
            None if self.lacks_replies() => Err(self.no_replies(archive)),
            None => Ok(()),
        }
    }
}
