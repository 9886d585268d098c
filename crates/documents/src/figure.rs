//! The pictures that a document holds or points at. None is ever fetched from the network.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use data_url::DataUrl;
use percent_encoding::percent_decode_str;
use proviso_domain::{Document, Figure, Image, Passage, digest};

/// What providers take, once it is encoded.
const MAX_IMAGE_BYTES: u64 = 3 << 20;
const MEDIA_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const ELSEWHERE: &str = "its file is not in or below the document's folder";

pub fn figure(address: &str, caption: String, description: Passage) -> Figure {
    let Ok(held) = DataUrl::process(address) else {
        return Figure { source: address.into(), caption, image: Err(ELSEWHERE.into()), description };
    };
    let image = held.decode_to_vec().map_err(|error| error.to_string()).and_then(|(bytes, _)| image(bytes));
    Figure { source: digest([address]), caption, image, description }
}

/// Reads the files of the figures that lie in or below the document's folder. A document cannot have any other sent.
pub fn load(document: &mut Document, folder: &Path) {
    let Ok(folder) = folder.canonicalize() else { return };
    document.change_figures(&mut |figure| {
        let path = folder.join(&*percent_decode_str(&figure.source).decode_utf8_lossy()).canonicalize();
        if let Some(path) = path.ok().filter(|path| path.starts_with(&folder) && path.is_file()) {
            let mut bytes = Vec::new();
            let read = File::open(path).and_then(|file| file.take(MAX_IMAGE_BYTES + 1).read_to_end(&mut bytes));
            figure.image = read.map_err(|error| error.to_string()).and_then(|_| image(bytes));
        }
    });
}

fn image(bytes: Vec<u8>) -> Result<Image, String> {
    match infer::get(&bytes).map(|kind| kind.mime_type()).filter(|kind| MEDIA_TYPES.contains(kind)) {
        _ if bytes.len() as u64 > MAX_IMAGE_BYTES => Err(format!("it is larger than {} MiB", MAX_IMAGE_BYTES >> 20)),
        Some(media_type) => Ok(Image { media_type: media_type.into(), bytes }),
        None => Err("it is not a PNG, JPEG, GIF or WebP picture".into()),
    }
}
