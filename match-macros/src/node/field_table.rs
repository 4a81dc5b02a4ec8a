//! Gives each field of a class the role that the options name.

use syn::{Fields, Ident, Member, Type};

use super::model::{Access, Field, Mirror, Role, Timing, innermost, member_name, same_type};
use super::options::Options;
use crate::common::{listed, nearest};
use crate::errors::Errors;

pub struct FieldTable<'a> {
    owner: String,
    pub fields: Vec<Field>,
    claimed: Vec<bool>,
    pub errors: &'a mut Errors,
}

impl<'a> FieldTable<'a> {
    pub fn new(owner: &Ident, syntax: &Fields, errors: &'a mut Errors) -> Self {
        let mut fields = Vec::new();
        for (field, member) in syntax.iter().zip(syntax.members()) {
            let role = Role::Data { declared: false };
            fields.push(Field {
                index: fields.len(),
                member,
                syntax: field.clone(),
                role,
                access: Access::ReadOnly,
                timing: None,
                cloned_as: None,
                default: None,
            });
        }
        Self { owner: owner.to_string(), claimed: vec![false; fields.len()], fields, errors }
    }

    fn find(&mut self, member: &Member) -> Option<usize> {
        let name = member_name(member);
        let names: Vec<String> = self.fields.iter().map(Field::name).collect();
        let found = names.iter().position(|other| *other == name);
        if found.is_none() {
            let help = match nearest(&name, names.iter().map(String::as_str)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("its fields are {}", listed(&names)),
            };
            self.errors.at(member, format!("`{}` has no field `{name}`; {help}", self.owner));
        }
        found
    }

    pub fn set_defaults(&mut self, defaults: &[(Member, syn::Expr)]) {
        for (member, value) in defaults {
            let Some(index) = self.find(member) else { continue };
            self.fields[index].default = Some(value.clone());
        }
    }

    pub fn claim(&mut self, members: &[Member]) -> Vec<usize> {
        let mut indices = Vec::new();
        for member in members {
            let Some(index) = self.find(member) else { continue };
            if std::mem::replace(&mut self.claimed[index], true) {
                let name = member_name(member);
                self.errors.at(member, format!("`{name}` is listed twice: a field has one role"));
            } else {
                indices.push(index);
            }
        }
        indices
    }

    /// Marks late or ordering fields, and adds to `unmatched` those that `edges(...)` left out.
    pub fn set_timing(&mut self, members: &[Member], timing: Timing, unmatched: &mut Vec<usize>) {
        for member in members {
            let Some(index) = self.find(member) else { continue };
            let (name, option, field) =
                (member_name(member), timing.name(), &mut self.fields[index]);
            let is_claimed = std::mem::replace(&mut self.claimed[index], true);
            let conflict = match (field.timing, field.role) {
                (Some(other), _) if other == timing => "is listed twice: keep one".to_owned(),
                (Some(_), _) => "cannot be both `late`, which uses a value, and `ordering`, which uses none: keep one".to_owned(),
                (_, Role::Data { declared: true }) => format!("is listed in `data(...)`, but `{option}` names edges: keep one"),
                (_, Role::Region) => format!("is listed in `regions(...)`, but `{option}` names edges: keep one"),
                _ if is_claimed && !unmatched.contains(&index) && timing == Timing::Late => {
                    format!("is `{option}`, so patterns cannot match it: take it out of `inputs(...)`")
                }
                _ => {
                    field.timing = Some(timing);
                    unmatched.extend((!is_claimed).then_some(index));
                    continue;
                }
            };
            self.errors.at(member, format!("`{name}` {conflict}"));
        }
    }

    /// The index and slot of an edge whose value `option` overwrites or aliases.
    pub fn plain_edge(&mut self, member: &Member, option: &str) -> Option<(usize, usize)> {
        let (index, slot) = self.edge(member)?;
        let Some(timing) = self.fields[index].timing.map(Timing::name) else {
            return Some((index, slot));
        };
        let name = member_name(member);
        self.errors.at(member, format!(
            "`{option}` needs a value that exists when the node runs, but `{name}` is `{timing}`: keep one of the two"
        ));
        None
    }

    pub fn unclaimed_ids(&self, id: Option<&Type>) -> Vec<usize> {
        let holds_id =
            |field: &Field| id.is_some_and(|id| same_type(innermost(&field.syntax.ty), id));
        (0..self.fields.len()).filter(|&i| !self.claimed[i] && holds_id(&self.fields[i])).collect()
    }

    /// The index and slot of a field that must hold edges.
    fn edge(&mut self, member: &Member) -> Option<(usize, usize)> {
        let index = self.find(member)?;
        let Role::Edge { slot } = self.fields[index].role else {
            let name = member_name(member);
            self.errors.at(member, format!("`{name}` is not an edge: list it in `inputs(...)`"));
            return None;
        };
        Some((index, slot))
    }

    pub fn set_access(&mut self, members: &[Member], access: Access) {
        for member in members {
            let edge = match access {
                Access::InPlace => self.plain_edge(member, "in_place"),
                _ => self.edge(member),
            };
            let Some((index, _)) = edge else { continue };
            if std::mem::replace(&mut self.fields[index].access, access) != Access::ReadOnly {
                let name = member_name(member);
                self.errors.at(member, format!("`{name}` is listed twice: an edge has one access"));
            }
        }
    }

    pub fn mirror(&mut self, options: &Options) -> Option<Mirror> {
        let member = options.mirror.as_ref()?;
        let field = self.find(member)?;
        if !matches!(self.fields[field].role, Role::Data { .. }) {
            self.errors.at(member, "`mirror` names the data field that holds the condition");
            return None;
        }
        Some(Mirror { field, with: options.mirror_with.clone() })
    }
}
