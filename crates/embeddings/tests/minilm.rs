use proviso_embeddings::{MiniLm, Source};
use proviso_fake_model::{Answer, FakeModel};
use proviso_retrieval::Embedder;

#[test]
fn a_folder_without_the_files_names_what_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let error = MiniLm::new(Source::Folder(folder.path().into())).embed(&["text"]).unwrap_err();
    assert!(error.contains("config.json"), "{error}");
}

#[test]
fn a_download_that_is_another_file_is_not_kept() {
    let (hub, cache) =
        (FakeModel::scripted([Answer::status(200, "<html>Sign in</html>")]), tempfile::tempdir().unwrap());
    let error = MiniLm::new(Source::Hub { url: hub.url.clone(), cache_dir: cache.path().into() }).embed(&["text"]);
    assert!(error.unwrap_err().contains("is not the file"));
    assert_eq!(cache.path().read_dir().unwrap().count(), 0);
}

/// The sentences and their cosines are the example in the documentation of Sentence Transformers.
#[test]
#[ignore = "needs the model, in the folder that PROVISO_EMBEDDINGS names"]
fn it_gives_the_published_similarities() {
    let model = MiniLm::new(Source::Folder(std::env::var_os("PROVISO_EMBEDDINGS").unwrap().into()));
    let vectors =
        model.embed(&["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]).unwrap();
    let cosine = |a: usize, b: usize| vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum::<f32>();
    for (got, published) in [(cosine(0, 1), 0.6660), (cosine(0, 2), 0.1046), (cosine(1, 2), 0.1411)] {
        assert!((got - published).abs() < 0.001, "{got} is not {published}");
    }
}
