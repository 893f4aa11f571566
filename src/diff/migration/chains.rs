//! Renames of which one needs the name that another gives up, and what they assume.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::ir::migration::{Alteration, Fact, Mark, Refusal};

pub(super) struct Chain {
    /// Positions of renames. Each takes the name that the one before it gives up.
    pub links: Vec<usize>,
    /// The first takes the name that the last gives up.
    pub is_swap: bool,
}

/// `renames` are old and new names. No two have the same old name.
pub(super) fn chains<K: Eq + Hash>(renames: &[(K, K)]) -> Vec<Chain> {
    let positions = renames.iter().enumerate();
    let giver: FxHashMap<&K, usize> = positions.clone().map(|(at, (old, _))| (old, at)).collect();
    let taker: FxHashMap<&K, usize> = positions.map(|(at, (_, new))| (new, at)).collect();

    let (blocked, free): (Vec<usize>, Vec<usize>) =
        (0..renames.len()).partition(|&at| giver.contains_key(&renames[at].1));
    let mut is_placed = vec![false; renames.len()];
    let mut chains = vec![];

    for first in free.into_iter().chain(blocked) {
        let mut links = vec![];
        let mut next = Some(first);
        while let Some(at) = next.filter(|&at| !is_placed[at]) {
            is_placed[at] = true;
            links.push(at);
            next = taker.get(&renames[at].0).copied();
        }
        if !links.is_empty() {
            let is_swap = next == Some(first);
            chains.push(Chain { links, is_swap });
        }
    }
    chains
}

/// A name, with the facts that it is in use and that it is not.
pub(super) struct Name {
    pub shown: String,
    pub present: Fact,
    pub absent: Fact,
}

/// The step of a chain, without its action. `old` are the names that it gives up, in the order of
/// its links. `new` is the one that nothing had, which a swap lacks.
pub(super) fn guarded(old: &[Name], new: Option<&Name>, mark: Option<Mark>) -> Alteration {
    let unmarked: Vec<Fact> = mark.iter().cloned().map(Fact::Unmarked).collect();
    let mut alteration = Alteration {
        when: unmarked.clone(),
        mark,
        ..Alteration::default()
    };
    alteration
        .when
        .extend(old.iter().map(|name| name.present.clone()));

    let Some((head, others)) = old.split_last() else {
        return alteration;
    };
    let mut refuse = |facts: &[&Fact], message: String| {
        let mut when = unmarked.clone();
        when.extend(facts.iter().copied().cloned());
        alteration.refusals.push(Refusal { when, message });
    };

    if let Some(new) = new {
        let message = format!(
            "both {} and {} exist; keep the one whose rows you want, and drop the other",
            head.shown, new.shown
        );
        refuse(&[&head.present, &new.present], message);
    }
    for other in others {
        let only = |one: &Name, another: &Name| {
            format!(
                "{} exists and {} does not, so they cannot be renamed together",
                one.shown, another.shown
            )
        };
        refuse(&[&head.present, &other.absent], only(head, other));

        let mut facts = vec![&other.present, &head.absent];
        facts.extend(new.map(|new| &new.absent));
        refuse(&facts, only(other, head));
    }
    alteration
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_starts_at_its_free_name_and_a_swap_has_none() {
        let found = chains(&[("a", "b"), ("x", "y"), ("b", "c"), ("y", "x"), ("p", "q")]);
        let found: Vec<_> = found.iter().map(|it| (&it.links[..], it.is_swap)).collect();

        assert_eq!(
            found,
            [(&[2, 0][..], false), (&[4], false), (&[1, 3], true)]
        );
    }
}
