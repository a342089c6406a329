//! Several policies that judge the same replies.

use crate::config::compiled::Config;
use crate::decide::lexed::Lexed;
use crate::decide::notes::Notes;
use crate::policy::Policy;
use crate::verdict::answer::Verdict;

/// Policies that decide each reply together. Each gives the verdict that it gives alone, but those
/// with the same keys and limits share one pass of the lexer. Each thread needs its own panel.
///
/// ```
/// use jsift_policy::{Panel, Policy};
///
/// let (unique, last) = (Policy::default(), Policy::preset("last")?);
/// let mut panel = Panel::new([&unique, &last]);
/// let accepts: Vec<_> = panel.decide(r#"{"n": 1} {"n": 2}"#, &[]).map(|it| it.is_ok()).collect();
/// assert_eq!(accepts, [false, true]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Panel<'p> {
    /// Each policy, and whether it shares the pass.
    members: Vec<(&'p Policy, bool)>,
    /// The policy whose settings the pass uses, if several share one.
    leader: Option<&'p Config>,
    spans: Vec<(jsift_lexer::Span, Notes)>,
}

impl<'p> Panel<'p> {
    /// A panel of these policies.
    pub fn new(policies: impl IntoIterator<Item = &'p Policy>) -> Self {
        let policies: Vec<_> = policies.into_iter().collect();
        let shares = |policy: &Policy, leader: &Config| {
            let config = &policy.config;
            policy.chooser.is_none()
                && !config.hides
                && !config.reads_calls
                && Lexed::is_same_for(config, leader)
        };
        let followers = |leader: &Config| policies.iter().filter(|it| shares(it, leader)).count();
        let configs = policies.iter().map(|policy| &policy.config);
        let leader = configs.max_by_key(|it| followers(it)).filter(|it| followers(it) > 1);
        let member = |&policy| (policy, leader.is_some_and(|leader| shares(policy, leader)));
        Self { members: policies.iter().map(member).collect(), leader, spans: Vec::new() }
    }

    /// Each policy's verdict in order, as by [`Policy::decide_with`].
    pub fn decide<'a>(
        &mut self,
        reply: &'a str,
        references: &[&str],
    ) -> impl Iterator<Item = Verdict<'a>> {
        let leader = self.leader.filter(|leader| reply.len() <= leader.settings.max_bytes);
        let lexed = leader.and_then(|leader| Lexed::new(leader, reply, &mut self.spans));
        self.members.iter().map(move |&(policy, shares)| match lexed {
            Some(lexed) if shares => policy.decide_lexed(reply, references, lexed),
            _ => policy.decide_with(reply, references),
        })
    }
}
