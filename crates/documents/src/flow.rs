//! Nests list items that a format gives one after another, each with its indent and its label.

use proviso_domain::Block;

use crate::tree::is_empty;

#[derive(Default)]
pub struct Flow {
    blocks: Vec<Block>,
    /// Outermost first.
    open: Vec<List>,
}

struct List {
    indent: i32,
    labels: Vec<String>,
    items: Vec<Vec<Block>>,
}

impl Flow {
    /// Ends any list, unless there is nothing to add.
    pub fn extend(&mut self, blocks: impl IntoIterator<Item = Block>) {
        for block in blocks.into_iter().filter(|block| !is_empty(block)) {
            self.close_while(|_| true);
            self.blocks.push(block);
        }
    }

    /// The label of a bullet is empty.
    pub fn item(&mut self, indent: i32, label: String, blocks: Vec<Block>) {
        if blocks.iter().all(is_empty) {
            return;
        }
        let starts_afresh = |list: &List| list.labels[0].is_empty() != label.is_empty() || label == "1.";
        self.close_while(|list| list.indent > indent || list.indent == indent && starts_afresh(list));
        match self.open.last_mut().filter(|list| list.indent == indent) {
            Some(list) => {
                list.labels.push(label);
                list.items.push(blocks);
            }
            None => self.open.push(List { indent, labels: vec![label], items: vec![blocks] }),
        }
    }

    /// Adds to the last item, if a list is open.
    pub fn attach(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.open.last_mut().and_then(|list| list.items.last_mut()).unwrap_or(&mut self.blocks).extend(blocks);
    }

    pub fn finish(mut self) -> Vec<Block> {
        self.close_while(|_| true);
        self.blocks
    }

    fn close_while(&mut self, ends: impl Fn(&List) -> bool) {
        while let Some(List { mut labels, items, .. }) = self.open.pop_if(|list| ends(list)) {
            let first = labels[0].trim_end_matches('.').parse::<u32>().map_or(1, u64::from);
            let first_number = (!labels[0].is_empty()).then_some(first);
            if first_number.is_none()
                || labels.iter().zip(first..).all(|(label, number)| *label == format!("{number}."))
            {
                labels.clear();
            }
            self.attach([Block::List { first_number, labels, items }]);
        }
    }
}

/// a, b … z, aa, bb, as Word counts.
pub fn letters(number: u32) -> String {
    let index = number.clamp(1, 260) - 1;
    char::from(b'a' + (index % 26) as u8).to_string().repeat(index as usize / 26 + 1)
}

pub fn roman(number: u32) -> String {
    let places = [["m", "", ""], ["c", "d", "m"], ["x", "l", "c"], ["i", "v", "x"]];
    let digits = format!("{:04}", number.min(3999)).into_bytes();
    let written = places.iter().zip(digits).map(|([one, five, ten], digit)| match usize::from(digit - b'0') {
        4 => format!("{one}{five}"),
        9 => format!("{one}{ten}"),
        digit => five.repeat(digit / 5) + &one.repeat(digit % 5),
    });
    written.collect()
}
