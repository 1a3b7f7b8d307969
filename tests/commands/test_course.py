from click.testing import CliRunner

from sepkit.cli import main
from sepkit.install import shipped_folder


def copy_course(folder):
    return CliRunner().invoke(main, ["course", str(folder)])


def test_it_copies_every_notebook_and_no_homework_solution(tmp_path):
    folder = tmp_path / "new" / "mon cours é"
    assert copy_course(folder).exit_code == 0
    originals = {p.name: p.read_bytes() for p in shipped_folder("notebooks").glob("*.ipynb")}
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == originals
    assert not any(b"BEGIN SOLUTION" in content for content in originals.values())


def test_it_keeps_a_students_work_and_restores_what_is_missing(tmp_path):
    copy_course(tmp_path)
    edited, deleted, *others = sorted(tmp_path.iterdir())
    edited.write_text("my answers", encoding="utf-8")
    deleted.unlink()
    result = copy_course(tmp_path)
    assert edited.read_text(encoding="utf-8") == "my answers"
    assert deleted.exists()
    assert f"Left {len(others) + 1} " in result.output


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "notes").write_text("mine", encoding="utf-8")
    result = copy_course(tmp_path / "notes")
    assert result.exit_code != 0
    assert "is a file" in result.output
