//! ZIP files within limits. Members are only ever read into memory, so their names reach no file system.

use std::collections::BTreeMap;
use std::io::{Cursor, Read as _};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::{Fault, MAX_MEMBERS, MAX_UNPACKED_BYTES, Read, limit, limit_bytes};

/// Opens Office's old files, and its new ones once they have a password.
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub type Members = BTreeMap<String, Vec<u8>>;

/// `unpacked` counts the bytes so far, of this archive and those around it.
pub fn unpack(bytes: &[u8], unpacked: &mut usize) -> Read<Members> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(fault)?;
    limit(archive.len(), MAX_MEMBERS, "files in an archive")?;
    let check = |bytes: usize| limit_bytes(bytes, MAX_UNPACKED_BYTES, "when unpacked");
    let declared = usize::try_from(archive.decompressed_size().unwrap_or(0)).unwrap_or(usize::MAX);
    check(declared.saturating_add(*unpacked))?;
    let mut members = Members::new();
    for index in 0..archive.len() {
        let name = archive.name_for_index(index).transpose().map_err(fault)?.unwrap_or_default().replace('\\', "/");
        let mut content = Vec::new();
        // The declared size may be false.
        let mut member = archive.by_index(index).map_err(fault)?.take((MAX_UNPACKED_BYTES - *unpacked) as u64 + 1);
        *unpacked += member.read_to_end(&mut content).map_err(|cause| Fault::Damaged(format!("{name}: {cause}")))?;
        check(*unpacked)?;
        if !name.ends_with('/') {
            members.insert(resolve("", &name), content);
        }
    }
    Ok(members)
}

pub fn unpack_office(bytes: &[u8]) -> Read<Members> {
    if !bytes.starts_with(COMPOUND_FILE) {
        return unpack(bytes, &mut 0);
    }
    let stream: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    match bytes.windows(stream.len()).any(|window| window == stream) {
        true => Err(Fault::Encrypted),
        false => Err(Fault::damaged("it is in Office's old binary format, under a new format's name")),
    }
}

/// Empty where there is no such member.
pub fn text(members: &Members, name: &str) -> Read<String> {
    members.get(name).map_or(Ok(String::new()), |bytes| crate::decode(bytes, encoding_rs::UTF_8))
}

/// The member that `address` names, seen from the member `from`.
pub fn resolve(from: &str, address: &str) -> String {
    let mut path: Vec<&str> = if address.starts_with('/') { Vec::new() } else { from.split('/').collect() };
    path.pop();
    for part in address.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path.join("/")
}

fn fault(error: ZipError) -> Fault {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) | ZipError::InvalidPassword => Fault::Encrypted,
        ZipError::UnsupportedArchive(why) if why.contains("AES") => Fault::Encrypted,
        ZipError::InvalidArchive(_) => Fault::damaged("it is cut short, or is not the kind of file that its name says"),
        other => Fault::damaged(other),
    }
}
