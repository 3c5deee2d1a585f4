from app.files.folders import files_at


def test_of_an_hpo_release_only_its_two_files_are_read(tmp_path):
    for name in ("hp.obo", "phenotype.hpoa", "phenotype_to_genes.txt"):
        (tmp_path / name).write_text("content")
    assert list(files_at(tmp_path)) == [str(tmp_path / "hp.obo"), str(tmp_path / "phenotype.hpoa")]
