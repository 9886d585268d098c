use std::fs;

use proviso_documents::{File, Source, read_files, read_with_pictures, read_within};

use crate::{PNG, zipped};

const PAGE: &[u8] = b"Cars pay $3.\n\n![Gate](images/the%20gate.png)";

fn read(files: &[(&str, &[u8])]) -> Result<Vec<Source>, String> {
    let files = files.iter().map(|(name, content)| File { name: name.to_string(), content: content.to_vec() });
    read_files(files.collect()).map_err(|error| error.to_string())
}

#[test]
fn a_picture_comes_from_the_zip_or_from_beside_the_document_and_can_be_stored() {
    let export = zipped(&[
        ("May/prd.md", PAGE),
        ("May/images/the gate.png", PNG),
        ("May/empty.md", b""),
        ("__MACOSX/._prd.md", b"\0"),
    ]);
    let nested = zipped(&[("Part-1.zip", &export)]);
    for files in [&[("a.zip", &export[..])][..], &[("a.zip", &nested)], &[("prd.md", PAGE), ("the gate.png", PNG)]] {
        let [Source { document, content, pictures, .. }] = &read(files).unwrap()[..] else { panic!() };
        assert!(document.name == "prd.md" && document.figures()[0].image.is_ok());
        let file = File { name: document.name.clone(), content: content.clone() };
        assert_eq!(&read_with_pictures(&file, pictures).unwrap(), document);
    }
}

#[test]
fn a_bad_zip_is_refused_by_name() {
    let refusal = |content: &[u8]| read(&[("a.zip", content)]).unwrap_err();
    assert!(refusal(&zipped(&[("prd.md", PAGE), ("b.docx", b"x")])).starts_with("b.docx in a.zip is damaged"));
    assert!(refusal(&zipped(&[("a.png", PNG)])).starts_with("a.zip holds no document"));
    let deep = (0..3).fold(zipped(&[("prd.md", PAGE)]), |inner, _| zipped(&[("a.zip", &inner)]));
    assert_eq!(refusal(&deep), "a.zip is past the limit of 2 levels of ZIP files");

    // In a member's entry of the directory, byte 8 holds its flags and bytes 24 to 27 its size.
    let patched = |offset: usize, byte: u8| {
        let mut file = zipped(&[("prd.md", PAGE)]);
        let entry = file.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
        file[entry + offset] = byte;
        file
    };
    assert_eq!(refusal(&patched(27, 0x7f)), "a.zip is past the limit of 500 MiB when unpacked");
    assert!(refusal(&patched(8, 1)).starts_with("a.zip is encrypted"));
}

#[test]
fn nothing_outside_a_repository_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let (outside, repository) = (folder.path(), folder.path().join("repository"));
    fs::create_dir_all(repository.join("docs")).unwrap();
    fs::write(outside.join("secret.md"), "Secret.").unwrap();
    fs::write(outside.join("a.png"), PNG).unwrap();
    fs::write(repository.join("a.png"), PNG).unwrap();
    fs::write(repository.join("docs/prd.md"), "![](../a.png) ![](../../a.png)").unwrap();
    std::os::unix::fs::symlink(outside.join("secret.md"), repository.join("docs/link.md")).unwrap();

    let [only] = &read_within(&repository, "docs").unwrap()[..] else { panic!() };
    assert_eq!(Vec::from_iter(only.document.figures().iter().map(|it| it.image.is_ok())), [true, false]);
    for path in ["../secret.md", "docs/link.md"] {
        assert!(read_within(&repository, path).unwrap_err().to_string().ends_with("it leads out of the repository"));
    }
}
