//! The uses of each node, listed when they are first asked for.

use super::{Def, Facts, HOLE, Place, flag};

const END: u32 = u32::MAX;

/// One edge or output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    /// `None` for an output.
    pub user: Option<Place>,
    /// The index in the user's [`Facts::edges`], or in the outputs.
    pub index: u32,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    user: Place,
    index: u32,
    next: u32,
}

/// A linked list for each node. A use by a removed node leaves it when it is next met.
#[derive(Debug, Default)]
pub(super) struct UseLists {
    /// Empty until the lists are built.
    first: Vec<u32>,
    links: Vec<Link>,
}

impl UseLists {
    pub fn clear(&mut self) {
        self.first.clear();
    }

    #[inline]
    fn link(&mut self, node: Place, user: Place, index: usize) {
        let next = std::mem::replace(&mut self.first[node as usize], self.links.len() as u32);
        self.links.push(Link { user, index: index as u32, next });
    }
}

impl Facts {
    /// The uses of all results of the node at `place`.
    #[inline]
    pub fn uses_of(&self, place: Place) -> impl Iterator<Item = Use> {
        self.list_uses();
        let (mut last, mut next) = (END, self.use_lists.borrow().first[place as usize]);
        std::iter::from_fn(move || {
            let lists = &mut *self.use_lists.borrow_mut();
            loop {
                let link = *lists.links.get(next as usize)?;
                let own = std::mem::replace(&mut next, link.next);
                if link.user == END || self.at(link.user).is(flag::LIVE | flag::DELIVERED) {
                    last = own;
                    let user = (link.user != END).then_some(link.user);
                    return Some(Use { user, index: link.index });
                }
                match lists.links.get_mut(last as usize) {
                    Some(last) => last.next = next,
                    None => lists.first[place as usize] = next,
                }
            }
        })
    }

    /// [`Facts::used_results`], less those that only dead or removed nodes use.
    #[cold]
    pub fn live_results(&self, place: Place) -> u32 {
        self.uses_of(place).map(|found| self.source(self.used_by(found)).1 + 1).max().unwrap_or(0)
    }

    /// The value that a use names.
    #[inline]
    pub fn used_by(&self, Use { user, index }: Use) -> Def {
        user.map_or(&self.outputs[..], |user| self.edges(user))[index as usize]
    }

    #[inline]
    pub fn list_uses(&self) {
        if self.use_lists.borrow().first.is_empty() {
            self.build_use_lists();
        }
    }

    #[inline(never)]
    fn build_use_lists(&self) {
        let lists = &mut *self.use_lists.borrow_mut();
        lists.links.clear();
        lists.first.resize(self.records.len(), END);
        for (user, record) in self.records.iter().enumerate().rev() {
            if !record.is(flag::LIVE | flag::DELIVERED) {
                continue;
            }
            if record.is(flag::LISTED | flag::USES_FURTHER) {
                self.link_edges(lists, user as Place);
                continue;
            }
            for (index, input) in record.inputs.into_iter().enumerate() {
                if input != user as Place {
                    lists.link(input, user as Place, index);
                }
            }
        }
        for (index, &output) in self.outputs.iter().enumerate() {
            lists.link(self.place(output), END, index);
        }
    }

    fn link_edges(&self, lists: &mut UseLists, user: Place) {
        for (index, &def) in self.edges(user).iter().enumerate().filter(|&(_, &def)| def != HOLE) {
            lists.link(self.place(def), user, index);
        }
    }

    /// Counts and lists the edges of a node that has been appended since the lists were built.
    pub fn add_uses_by(&mut self, user: Place) {
        self.use_lists.get_mut().first.resize(self.records.len(), END);
        self.link_edges(&mut self.use_lists.borrow_mut(), user);
        for index in 0..self.edges(user).len() {
            if let Some(input) = self.input(user, index) {
                self.records[input as usize].uses += 1;
            }
        }
    }

    /// Makes a use name `def`. Its old node must be about to go, since it still lists the use.
    pub fn redirect(&mut self, Use { user, index }: Use, def: Def) {
        match user {
            Some(user) => self.set_edge(user, index as usize, def),
            None => self.outputs[index as usize] = def,
        }
        let place = self.place(def);
        self.at_mut(place).uses += 1;
        let lists = self.use_lists.get_mut();
        lists.first.resize(self.records.len(), END);
        lists.link(place, user.unwrap_or(END), index as usize);
    }
}
