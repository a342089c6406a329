//! Every value of a reply, or one rejection for all of them.

use std::iter::once;

use jsift_policy::{Answer, Rejection, Verdict};

use crate::{Entry, Missing};

impl<'a> Entry<'a> {
    /// Visits an acceptance for each value that `find` gives, with its [`Self::index`] set, or else
    /// one rejection. `find` is usually [`Policy::candidates`](jsift_policy::Policy::candidates).
    ///
    /// The native tool calls of a choice stand or fall together. The entry of the first visits
    /// them all, and the others visit nothing. Their rejection names the `call` that failed, and
    /// has every call as its text, one a line.
    pub fn decide_all(
        &self,
        mut find: impl FnMut(&'a str) -> Result<Vec<Answer<'a>>, Rejection>,
        mut visit: impl FnMut(&Entry, &Verdict),
    ) {
        if self.call > Some(0) {
            return;
        }
        // The provider's word comes first, since it alone still counts in a quarantine.
        if let Some((part, missing)) =
            self.with_later_calls().find_map(|part| Some((part, part.missing?)))
        {
            return self.reject_all(part, Rejection::new(missing.reason()), visit);
        }
        let mut found = Vec::new();
        for part in self.with_later_calls() {
            match find(part.text) {
                Ok(answers) => found.push((part, answers)),
                Err(rejection) => return self.reject_all(part, rejection, visit),
            }
        }
        let mut indices = 0..;
        for (part, answers) in found {
            for answer in answers {
                visit(&Entry { index: indices.next(), ..part }, &Ok(answer));
            }
        }
    }

    fn with_later_calls(&self) -> impl Iterator<Item = Self> {
        let later = self.whole_choice.into_iter().flat_map(|choice| choice.replies().skip(1));
        once(*self).chain(later.map(|reply| Self {
            call: reply.call,
            text: reply.text,
            missing: reply.failure.map(|failure| Missing::Provider(failure.into())),
            ..*self
        }))
    }

    /// The text has every call, so that a quarantine does not lose those that were right.
    fn reject_all(
        &self,
        failed: Self,
        mut rejection: Rejection,
        mut visit: impl FnMut(&Entry, &Verdict),
    ) {
        let Some(position) = failed.call else { return visit(&failed, &Err(rejection)) };
        let calls: Vec<_> = self.with_later_calls().map(|call| call.text).collect();
        if let Some(offset) = rejection.offset() {
            let start: usize = calls[..position].iter().map(|call| call.len() + 1).sum();
            rejection = rejection.at(start + offset);
        }
        visit(&Entry { text: &calls.join("\n"), ..failed }, &Err(rejection));
    }
}
