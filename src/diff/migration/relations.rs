//! Relations that have another name or schema.

use super::chains::{self, Name};
use super::pairs::Pair;
use super::{Planner, refuse_other_kind};
use crate::ir::migration::{Action, Fact, Renames, Stored};
use crate::manifest::Kind;
use crate::sql::{Relation, RelationKind};

fn name(relation: &Relation) -> Name {
    Name {
        shown: relation.to_string(),
        present: Fact::Exists(relation.clone()),
        absent: Fact::Missing(relation.clone()),
    }
}

impl<'a> Planner<'a> {
    /// Gives the pairs whose stored relation then has the new name.
    pub(super) fn rename_relations<'p>(&mut self, pairs: &'p [Pair<'a>]) -> Vec<&'p Pair<'a>> {
        let mut in_place = vec![];
        let mut moved = vec![];
        for pair in pairs {
            let was = &pair.was.relation;
            let now = &pair.now.relation;
            if self.key(was) == self.key(now) {
                if was.identifier != now.identifier && self.is_selected(pair) {
                    self.leave(format!(
                        "{was} is not renamed to {now}: only the letter case differs"
                    ));
                }
                in_place.push(pair);
            } else if pair.was.kind != pair.now.kind
                || !self.is_kept(pair) && self.obstacle(pair).is_some()
            {
                // The next run builds it from nothing anyway.
                if self.is_selected(pair) {
                    self.orphans.push((pair.old, pair.was.clone()));
                }
            } else {
                moved.push(pair);
            }
        }

        let keys = |pair: &&Pair| (self.key(&pair.was.relation), self.key(&pair.now.relation));
        let renames: Vec<_> = moved.iter().map(keys).collect();
        for chain in chains::chains(&renames) {
            let links: Vec<&Pair> = chain.links.iter().map(|&at| moved[at]).collect();
            if links.iter().any(|pair| self.is_selected(pair))
                && self.rename_chain(&links, chain.is_swap)
            {
                in_place.extend(links);
            }
        }
        in_place
    }

    /// Why the relation cannot take its new name, if it cannot.
    fn obstacle(&self, pair: &Pair) -> Option<String> {
        let abilities = self.manifest.dialect.abilities();
        let was = &pair.was.relation;
        let now = &pair.now.relation;
        let is_view = pair.was.kind == RelationKind::View;
        let can_move = if is_view {
            abilities.moves_views
        } else {
            abilities.moves_tables
        };
        let owner = self
            .owners
            .get(&self.key(was))
            .map(|&id| &self.manifest[id]);

        if let Some(source) = owner.filter(|node| node.kind() == Kind::Source) {
            Some(format!("the source {} names it", source.label()))
        } else if !was.database.eq_ignore_ascii_case(&now.database) {
            Some("it would have to go to another database".to_owned())
        } else if was.schema != now.schema && !can_move {
            Some(format!(
                "{} cannot move it to another schema",
                self.engine()
            ))
        } else if is_view && !abilities.renames_views {
            Some(format!("{} cannot rename a view", self.engine()))
        } else {
            None
        }
    }

    /// False if it cannot be done.
    fn rename_chain(&mut self, links: &[&Pair], is_swap: bool) -> bool {
        let abilities = self.manifest.dialect.abilities();
        let first = links[0];
        let shown = |pair: &&Pair| format!("{} to {}", pair.was.relation, pair.now.relation);
        let shown = links.iter().map(shown).collect::<Vec<_>>().join(", ");

        // If an old name is in use again afterwards, only a mark can tell a second run that the step is done.
        let needs_mark = links
            .iter()
            .any(|it| self.owners.contains_key(&self.key(&it.was.relation)));
        let mut obstacle = links.iter().find_map(|pair| self.obstacle(pair));
        if needs_mark && !abilities.has_conditions {
            obstacle = Some(format!(
                "an old name stays in use, so a second run on {} would harm it",
                self.engine()
            ));
        }
        if let Some(obstacle) = obstacle {
            self.leave(format!("cannot rename {shown}: {obstacle}"));
            return false;
        }

        let mut mark = None;
        if needs_mark {
            let names = links.iter().map(|it| it.was.relation.to_string()).collect();
            let old: Vec<_> = links.iter().map(|it| it.old).collect();
            let homes = links.iter().map(|it| &it.now.relation);
            let home = homes
                .min_by_key(|it| &it.schema)
                .unwrap_or(&first.now.relation);
            mark = Some(self.mark(home, names, &old));
        }

        let old: Vec<Name> = links.iter().map(|it| name(&it.was.relation)).collect();
        let new = (!is_swap).then(|| name(&first.now.relation));
        let mut alteration = chains::guarded(&old, new.as_ref(), mark);
        alteration.summary = format!("Rename {shown}.");

        for pair in links {
            let was = &pair.was.relation;
            alteration
                .refusals
                .push(refuse_other_kind(&alteration.when, &pair.was));
            if !abilities.views_follow_tables {
                let refusal =
                    self.refuse_readers(&alteration.when, pair.old, Some(pair.id), was, None);
                alteration.refusals.extend(refusal);
            }
            alteration.indexes.extend(self.old_indexes(pair, was));
        }

        let spare = Stored {
            relation: first
                .was
                .relation
                .sibling(first.was.relation.work_name("spare")),
            kind: first.was.kind,
        };
        alteration.action = Some(Action::RenameRelations(Renames {
            pairs: links
                .iter()
                .map(|it| (it.was.clone(), it.now.clone()))
                .collect(),
            spare: is_swap.then_some(spare),
        }));
        self.push(alteration);
        true
    }
}
