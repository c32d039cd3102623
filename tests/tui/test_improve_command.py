from click.testing import CliRunner

import sqljury
from made_lessons import GOLDS, reply, write_shop
from sqljury.suites.format.context import load_context
from sqljury.tui.cli import main


def test_the_runs_context_is_written_with_the_lessons(tmp_path):
    suite, own, output = write_shop(tmp_path / "shop"), tmp_path / "own/context.yaml", tmp_path / "out.yaml"
    own.parent.mkdir()
    own.write_text("name: shop\ntables: [{name: 注文}]\n", encoding="utf-8")
    run = sqljury.run(suite, {"m": lambda question: reply(question)}, context=own, limit=12)
    output.write_text("notes: mine")
    arguments = ["improve", str(run.path), "-o", str(output), "--headless", "--hold-out"]
    assert CliRunner().invoke(main, arguments).exit_code == 1
    assert output.read_text() == "notes: mine"

    assert CliRunner().invoke(main, [*arguments, "--force"]).exit_code == 0
    context = load_context(output)
    assert (context.semantic, len(context.learnt_from)) == (load_context(own).semantic, 6)
    assert all(part in reply(next(iter(GOLDS)) + context.notes) for part in ("確定", "削除日時"))
