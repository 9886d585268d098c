//! Generated tests as a patch.

use itertools::Itertools;
use proviso_domain::TestFile;

/// Creates each file under `git apply`.
pub fn patch(tests: &[TestFile]) -> String {
    tests.iter().map(new_file).collect()
}

fn new_file(TestFile { path, text }: &TestFile) -> String {
    let (old, new) = (quoted(&format!("a/{path}")), quoted(&format!("b/{path}")));
    let mut diff = format!("diff --git {old} {new}\nnew file mode 100644\n");
    let lines = text.split_inclusive('\n').collect_vec();
    if !lines.is_empty() {
        diff += &format!("--- /dev/null\n+++ {new}\n@@ -0,0 +1,{} @@\n+{}", lines.len(), lines.join("+"));
    }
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
