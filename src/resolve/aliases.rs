//! The names that a select list gives, as its own query sees them.

use sqlparser::ast::{Expr, Ident, SelectItem, Value};

use super::resolver::Resolver;
use super::scope::{Aliases, Scope};
use super::search::Search;
use super::star::renamings;
use super::table::{Kind, Listing, Read, TableId, Values};
use crate::sql::PLACEHOLDER;

impl Resolver<'_> {
    pub fn aliases_of(&self, id: TableId) -> Aliases {
        // A lone star gives no name that its table lacks.
        let is_star = matches!(self[id].values, Values::Same(_));
        Aliases {
            table: (!is_star).then_some(id),
            ..Aliases::default()
        }
    }

    pub fn search_aliases(&self, name: &str, aliases: &Aliases) -> Search {
        let Some(id) = aliases.table else {
            let alias = aliases.columns.get(&*self.syntax.comparable(name));
            return alias.cloned().map_or(Search::Missing, Search::Found);
        };

        match self[id].columns.position(name, self.syntax) {
            Some(position) => Search::Found(self.column_at(id, position)),
            None if self.may_give(id, name) => {
                Search::Unknown(vec![Read::Unlisted(id, name.into())])
            }
            None => Search::Missing,
        }
    }

    /// Whether a column of the select list whose name we do not know may have this one.
    fn may_give(&self, id: TableId, name: &str) -> bool {
        let table = &self[id];
        let (Listing::Unnamed, Kind::Select(select)) = (table.listing, &table.kind) else {
            return table.listing != Listing::Complete;
        };

        // A call or an operation is named by its text, which is never one word.
        let is_word = name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let may_be_word = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { alias, .. } => alias.value.contains(PLACEHOLDER.0),
            SelectItem::UnnamedExpr(Expr::Identifier(_) | Expr::CompoundIdentifier(_)) => false,
            SelectItem::UnnamedExpr(Expr::Function(_) | Expr::BinaryOp { .. }) => {
                self.syntax.shapes.type_label.is_some()
            }
            SelectItem::UnnamedExpr(Expr::Value(literal)) => {
                !matches!(literal.value, Value::Number(..))
            }
            _ => true,
        };
        !is_word
            || self.first_alias(name, &select.projection).is_some()
            || select.projection.iter().any(may_be_word)
    }

    /// The scope whose select list has given this name, earlier in the text, where the engine
    /// lets `scope` see it.
    pub fn giver_of_alias<'s>(&self, ident: &Ident, scope: &'s Scope) -> Option<&'s Scope<'s>> {
        let scoping = &self.syntax.scoping;
        if !scoping.aliases_in_select && !scoping.aliases_in_nested_parts {
            return None;
        }

        let name = self.name(ident);
        let gives_it = |level: &&Scope| {
            let alias = self.first_alias(&name, level.items);
            alias.is_some_and(|alias| alias.span.start < ident.span.start)
        };
        let skipped = usize::from(!scoping.aliases_in_select);
        scope.outwards().skip(skipped).find(gives_it)
    }

    /// The first alias in a select list that is this name, or may be.
    pub fn first_alias<'a>(&self, name: &str, items: &'a [SelectItem]) -> Option<&'a Ident> {
        let is_it = |alias: &&Ident| {
            self.syntax.same_name(&self.name(alias), name) || alias.value.contains(PLACEHOLDER.0)
        };
        items.iter().find_map(|item| match item {
            SelectItem::ExprWithAlias { alias, .. } => Some(alias).filter(is_it),
            SelectItem::Wildcard(star) | SelectItem::QualifiedWildcard(_, star) => {
                renamings(star).iter().map(|it| &it.alias).find(is_it)
            }
            _ => None,
        })
    }
}
