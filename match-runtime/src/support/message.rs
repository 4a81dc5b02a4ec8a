//! Text that const evaluation can build, for the message of a compile error.

use crate::node::Field;

const CAPACITY: usize = 1024;

#[derive(Debug)]
pub struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Message {
    pub(super) const fn new(text: &str) -> Self {
        Self { bytes: [0; CAPACITY], length: 0 }.text(text)
    }

    pub const fn as_str(&self) -> &str {
        match std::str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    /// Text that does not fit is left out whole, so that no character is split.
    pub const fn text(mut self, text: &str) -> Self {
        if self.length + text.len() <= CAPACITY {
            let mut rest = text.as_bytes();
            while let [byte, after @ ..] = rest {
                self.bytes[self.length] = *byte;
                self.length += 1;
                rest = after;
            }
        }
        self
    }

    pub(super) const fn name(self, name: &str) -> Self {
        self.text("`").text(name).text("`")
    }

    pub(super) const fn number(self, number: usize) -> Self {
        let head = if number >= 10 { self.number(number / 10) } else { self };
        head.text(["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"][number % 10])
    }

    /// Writes "2 inputs (`x`, `args..`)".
    pub(super) const fn fields(mut self, fields: &[Field], noun: &str) -> Self {
        self = self.number(fields.len()).text(" ").text(noun).text(if fields.len() == 1 {
            ""
        } else {
            "s"
        });
        let mut index = 0;
        while index < fields.len() {
            self = self.text(if index == 0 { " (`" } else { ", `" }).text(fields[index].name());
            self = self.text(if fields[index].is_list() { "..`" } else { "`" });
            index += 1;
        }
        self.text(if fields.is_empty() { "" } else { ")" })
    }
}
