//! Generated tests as a patch.

use itertools::Itertools;
use proviso_domain::TestFile;

/// Creates each file under `git apply`. With git's own header, it would skip them all when run in a subfolder.
pub fn patch(tests: &[TestFile]) -> String {
    tests.iter().filter(|test| !test.text.is_empty()).map(new_file).collect()
}

fn new_file(TestFile { path, text }: &TestFile) -> String {
    let (new, lines) = (quoted(&format!("b/{path}")), text.split_inclusive('\n').collect_vec());
    let mut diff = format!("--- /dev/null\n+++ {new}\n@@ -0,0 +1,{} @@\n+{}", lines.len(), lines.join("+"));
    if !diff.ends_with('\n') {
        diff += "\n\\ No newline at end of file\n";
    }
    diff
}

/// As git quotes a path that is not plain.
fn quoted(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if path.bytes().all(is_plain) {
        return path.to_owned();
    }
    let escape = |byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", path.bytes().map(escape).join(""))
}
