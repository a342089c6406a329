//! Times rivals side by side, so that a noisy moment costs each of them alike.

use std::borrow::Borrow;
use std::hint::black_box;
use std::time::Instant;

/// Something that accepts or rejects a reply.
pub type Runner<'a, Reply = str> = Box<dyn Fn(&Reply) -> bool + 'a>;

/// One runner's result.
#[derive(Clone, Copy)]
pub struct Lap {
    /// The median time of a pass over all replies.
    pub seconds: f64,
    /// How many it accepted.
    pub accepted: usize,
}

impl Lap {
    /// The time for each reply, if a pass is over so many.
    pub fn nanoseconds_each(self, replies: usize) -> f64 {
        self.seconds * 1e9 / replies as f64
    }
}

/// Lets the runners take turns over all `replies`, `rounds` times. Each timed pass must accept as
/// many as an untimed one did.
pub fn race<Reply: ?Sized>(
    runners: &[Runner<Reply>],
    replies: &[impl Borrow<Reply>],
    rounds: usize,
) -> Vec<Lap> {
    let pass = |run: &Runner<Reply>| {
        replies.iter().filter(|&reply| run(black_box(reply.borrow()))).count()
    };
    let accepted: Vec<_> = runners.iter().map(pass).collect();
    let mut times = vec![Vec::new(); runners.len()];
    for _ in 0..rounds {
        for ((run, times), &expected) in runners.iter().zip(&mut times).zip(&accepted) {
            let start = Instant::now();
            let count = pass(run);
            times.push(start.elapsed().as_secs_f64());
            assert_eq!(count, expected, "a timed pass gave another result");
        }
    }
    let lap =
        |(mut times, accepted): (Vec<f64>, _)| Lap { seconds: quantile(&mut times, 0.5), accepted };
    times.into_iter().zip(accepted).map(lap).collect()
}

/// The value that `share` of `values` do not exceed.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

/// The rate of a pass over `replies` that took `seconds`.
pub fn megabytes_per_second(replies: &[String], seconds: f64) -> f64 {
    replies.iter().map(String::len).sum::<usize>() as f64 / seconds / 1e6
}
