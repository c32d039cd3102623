"""Reads answers made elsewhere, and pairs them with a suite's cases so that none is silently misaligned."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile
from pathlib import Path
from unicodedata import normalize

from msgspec.structs import replace

from sqljury.core.domain.answer import Answer
from sqljury.core.domain.suite import Case, Suite
from sqljury.core.engines.local_files import WORKBOOKS
from sqljury.core.errors import SqlJuryError, line_of, os_cause, suggestion
from sqljury.core.files.csv_lines import SEPARATORS
from sqljury.core.files.text import read_text
from sqljury.core.files.yaml_values import parse_json
from sqljury.core.messages import Words, msg, plural
from sqljury.core.models.replies.declining import MARK, with_words
from sqljury.core.models.replies.extract import extract_sql
from sqljury.core.models.replies.sql_or_prose import CLAUSE, is_prose, opens_statement
from sqljury.suites.records.answer_column import answer_column
from sqljury.suites.records.readers import HEADER_WITHIN, is_header, is_json, json_table, read_sheet
from sqljury.suites.records.table import ANSWER, EITHER, ID, QUESTION, Headers, Row, Table, bare, text_of
from sqljury.suites.sources import short_names

_HEADERS = {"case": (*ID, *QUESTION), "sql": ("sql", *ANSWER, *EITHER)}
_BIRD_MARK = "\t----- bird -----\t"
# It ends in a set operator, or is a WITH that has no query yet.
_SET_OPERATORS = (" union", " union all", " except", " intersect")
_ONLY_CTES = re.compile(r"with\b(?!.*\)\s*(select|from)\b).*\)", re.IGNORECASE)
_BY_ID_HINT = msg(
    "Answers are paired by position. To answer only some questions, use JSON Lines with `case` and `sql`."
)


def read_predictions(
    path: Path, suite: Suite, encoding: str | None = None, choices: Mapping[str, str] | None = None, most: int = 1
) -> list[dict[str, str]]:
    """Every case's first answer, then every case's second and so on, where a file may repeat an id `most` times.

    Each holds SQL by `_turn_id`, and lacks a turn with no answer. `choices` names the columns `case` and `sql`.
    """
    if path.is_dir():
        return [_from_folder(path, suite, encoding)]
    choices = choices or {}
    headers = {field: [choices[field]] if field in choices else names for field, names in _HEADERS.items()}
    if path.suffix.lower() in (".csv", ".tsv", *WORKBOOKS):
        return _from_table(read_sheet(path, headers, encoding), path, suite, choices, most)
    text = read_text(path, encoding)
    if re.match(r'\s*\{\s*"\d+"\s*:', text):
        return [_by_position(_bird_rows(text, path), path, suite)]
    if is_json(path, text):
        return _from_table(json_table(text, path), path, suite, choices, most)
    if _is_sheet(text, suite, headers):
        return _from_table(read_sheet(path, headers, encoding), path, suite, choices, most)
    return [_by_position(_spider_rows(text, path, suite), path, suite)]


def predicted(found: Mapping[str, str], case: Case, suite: Suite) -> Answer:
    """The answer to every turn of the case, from one of the samples that `read_predictions` found."""
    texts = [found.get(_turn_id(case.id, turn), "") for turn in range(1 + len(case.then))]
    answers = [with_words(Answer(text), text) if suite.may_decline else Answer(text or None) for text in texts]
    return Answer.of_turns(answers)


def _turn_id(case: str, turn: int) -> str:
    """What a file calls a turn: the case's id, and then ID#2, ID#3 and so on."""
    return f"{case}#{turn + 1}" if turn else case


def _each_turn(suite: Suite) -> list[Case]:
    """Every turn as a case, under the id that a file gives it."""
    later = [replace(one, id=_turn_id(one.id, n)) for case in suite.cases for n, one in enumerate(case.each_turn) if n]
    if shared := sorted({one.id for one in later} & {case.id for case in suite.cases}):
        cause = msg("{id} is both a question of suite {suite} and a follow-up.", id=shared[0], suite=suite.id)
        raise SqlJuryError(cause, msg("Give that question another id."))
    return [*suite.cases, *later]


def _from_folder(folder: Path, suite: Suite, encoding: str | None) -> dict[str, str]:
    """The answers in files named ID.sql. A submission to a benchmark also has files for cases that a suite lacks."""
    try:
        # macOS writes ガ as two characters.
        files = {normalize("NFC", file.stem): file for file in folder.iterdir() if file.suffix.lower() == ".sql"}
    except OSError as error:
        raise SqlJuryError(
            msg("{folder} cannot be read: {cause}.", folder=folder, cause=os_cause(error)), msg("Check the path.")
        ) from None
    own = {case.id: files.pop(normalize("NFC", case.id), None) for case in _each_turn(suite)}
    unanswered = {bare(case): case for case, file in own.items() if file is None}
    for name, file in files.items():
        if meant := unanswered.get(bare(name)):
            raise SqlJuryError(
                msg("{file}: suite {suite} has no question {name}.", file=file, suite=suite.id, name=repr(name)),
                msg("Did you mean {meant}.sql?", meant=meant),
            )
    if not any(own.values()):
        example = next(iter(own), "ID")
        hint = msg("Name each answer's file after its question, such as {example}.sql.", example=example)
        raise SqlJuryError(
            msg("{folder} holds no answer to a question of suite {suite}.", folder=folder, suite=suite.id), hint
        )
    return _unfenced({case: read_text(file, encoding).strip() for case, file in own.items() if file})


def _from_table(table: Table, path: Path, suite: Suite, choices: Mapping[str, str], most: int) -> list[dict[str, str]]:
    if not table.records:
        raise SqlJuryError(msg("{path} holds no answers.", path=path), msg("Each answer has a `case` and its `sql`."))
    columns = table.chosen(choices)
    if "sql" not in columns:
        columns["sql"] = answer_column(table, suite)
    similar = table.called((*ANSWER, *EITHER))
    for place, record in table.records:
        if columns["sql"] not in record and any(column in record for column in similar):
            cause = msg("`{names}` is missing", names=table.names[columns["sql"] or 0])
            raise SqlJuryError(
                msg("{place}: {cause}.", place=place, cause=cause),
                msg("Use one name throughout, with an empty value for no answer."),
            )
    if "case" not in columns:
        columns["case"] = table.first(table.called(ID), "case")
    if columns["case"] is not None:
        texts = (at for at in table.called(QUESTION) if all(isinstance(v, str | None) for v in table.values(at)))
        columns["question"] = next((at for at in texts if at != columns["case"]), None)
        rows = [row for row in _with_turns(table.rows(columns), table, suite) if any(row.cells.values())]
        return list(map(_unfenced, _by_id(rows, suite, most)))
    if (question := table.first(table.called(QUESTION), "case")) is None:
        raise table.missing("case", ID)
    return [_unfenced(_by_position(table.rows({**columns, "question": question}), path, suite))]


def _with_turns(rows: list[Row], table: Table, suite: Suite) -> Iterator[Row]:
    """The rows, with one for each turn where a line lists its `turns`, as an export does."""
    column, sizes = table.spelt("turns", "turns"), {case.id: 1 + len(case.then) for case in suite.cases}
    for row, (place, record) in zip(rows, table.records, strict=True):
        case, turns = row.cells.get("case", ""), None if column is None else record.get(column)
        listed = turns[: sizes.get(case, 1)] if isinstance(turns, list) else []
        first, *later = [_said(turn, place) if isinstance(turn, dict) else "" for turn in listed] or [""]
        yield row if row.cells.get("sql") or not first else Row(place, row.cells | {"sql": first})
        yield from (Row(place, {"case": _turn_id(case, n), "sql": sql}) for n, sql in enumerate(later, 1))


def _said(turn: dict[str, object], place: Words) -> str:
    return text_of(turn.get("sql"), place, "sql") or (MARK if turn.get("declined") in (True, "true") else "")


def _unfenced(answers: dict[str, str]) -> dict[str, str]:
    """Each answer without its code fence. The benchmarks' own forms keep theirs, as their scorers do."""
    fenced = {case: extract_sql(sql) for case, sql in answers.items() if "```" in sql and not opens_statement(sql)}
    return {case: sql for case, sql in (answers | fenced).items() if sql}


def _is_sheet(text: str, suite: Suite, headers: Headers) -> bool:
    """Whether a header, or a row of a case's id and SQL, stands above any query."""
    ids = {case.id for case in suite.cases}
    for line in takewhile(lambda line: not opens_statement(line), text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]):
        first, *rest = (cell.strip(' "') for cell in re.split(f"[{SEPARATORS}]", line, maxsplit=1))
        if is_header(line, headers) or (first in ids and any(map(opens_statement, rest))):
            return True
    return False


def _by_id(rows: list[Row], suite: Suite, most: int) -> list[dict[str, str]]:
    turns = _each_turn(suite)
    known = dict.fromkeys(case.id for case in turns)
    asking: dict[str, list[str]] = {}
    for one in turns:
        for question in (one.question, *one.translations):
            asking.setdefault("".join(question.split()), []).append(one.id)
    places: dict[str, list[Words]] = {}
    samples: list[dict[str, str]] = [{}]
    for place, cells in rows:
        case = cells.get("case", "")
        if case not in known:
            raise SqlJuryError(
                msg(
                    "{place}: suite {suite} has no question {case}.", place=place, suite=suite.id, case=repr(case[:80])
                ),
                suggestion(case, known),
            )
        if len(earlier := places.setdefault(case, [])) == most:
            raise _too_many(place, case, earlier)
        # A question that the suite lacks may have been reworded or translated.
        if case not in (owners := asking.get("".join(cells.get("question", "").split()), [case])):
            hint = msg("The file may have been sorted in part, or made for another suite. Mend its ids.")
            raise SqlJuryError(
                msg(
                    "{place}: the id is {case}, but the text is that of question {owners}.",
                    place=place,
                    case=repr(case),
                    owners=repr(owners[0]),
                ),
                hint,
            )
        if len(earlier) == len(samples):
            samples.append({})
        if cells.get("sql"):
            samples[len(earlier)][case] = cells["sql"]
        earlier.append(place)
    return samples


def _too_many(place: Words, case: str, earlier: list[Words]) -> SqlJuryError:
    message = plural(
        len(earlier),
        "{place}: question {case} is answered twice.",
        "{place}: question {case} is answered more than {count} times.",
        place=place,
        case=repr(case),
    )
    hint = msg(
        "The first answer is at {place}. Keep one or, if they are samples of one model, set repeats to their number.",
        place=earlier[0],
    )
    return SqlJuryError(message, hint)


def _by_position(rows: list[Row], path: Path, suite: Suite) -> dict[str, str]:
    if len(rows) != len(suite.cases):
        cause = msg(
            "{path} has {rows} answers, and suite {suite} has {cases} questions.",
            path=path,
            rows=len(rows),
            suite=suite.id,
            cases=len(suite.cases),
        )
        raise SqlJuryError(cause, _BY_ID_HINT)
    names = {key: short_names(source) for key, source in suite.sources.items()}
    answers = {}
    for case, (place, cells) in zip(suite.cases, rows, strict=True):
        if "question" in cells and cells["question"].split() != case.question.split():
            raise SqlJuryError(
                msg("{place}: this is not the text of question {case}.", place=place, case=case.id), _BY_ID_HINT
            )
        # Where one database holds every table, a tag has the benchmark's name for the question's own.
        if cells.get("database") and cells["database"] not in (*names[case.database], *case.tags):
            wanted = names[case.database][0]
            cause = msg(
                "this answer is for database {cells}, but question {case} is on {wanted}",
                cells=repr(cells["database"]),
                case=case.id,
                wanted=repr(wanted),
            )
            raise SqlJuryError(msg("{place}: {cause}.", place=place, cause=cause), _BY_ID_HINT)
        if cells.get("sql"):
            answers[case.id] = cells["sql"]
    return answers


def _bird_rows(text: str, path: Path) -> list[Row]:
    answers = parse_json(text, path, lambda _: None)  # BIRD's own scripts write 0 for no answer
    assert isinstance(answers, dict)
    rows = []
    for key in map(str, range(len(answers))):
        if key not in answers:
            raise SqlJuryError(
                msg('{path}: the keys must count from 0, and "{key}" is missing.', path=path, key=key), _BY_ID_HINT
            )
        place = msg('{path}, key "{key}"', path=path, key=key)
        # Padded, because the mark begins with a tab that an empty answer would lose.
        sql, _, database = f"\t{text_of(answers[key], place, key)}\t".partition(_BIRD_MARK)
        rows.append(Row(place, {"sql": sql.strip(), "database": database.strip()}))
    return rows


def _spider_rows(text: str, path: Path, suite: Suite) -> list[Row]:
    # Not splitlines(), which also breaks at form feeds and other characters that a query may hold.
    # A blank line is a case with no answer, but not at the end, where it could make up for a lost line.
    lines = text.rstrip().split("\n") if text.strip() else []
    tails = [line.rstrip().rpartition("\t") for line in lines]
    known = {name for source in suite.sources.values() for name in short_names(source)}
    # A tab may be mere spacing in a query, unless every line ends in one and a word.
    named = all(tab and re.fullmatch(r"[\w.-]+", name) for _, tab, name in tails if name) and len(lines) > 1
    rows = []
    for number, (line, (sql, tab, name)) in enumerate(zip(lines, tails, strict=True), 1):
        sql, name = (sql, name) if tab and (named or name in known) else (line, "")
        rows.append(Row(line_of(path, number), {"sql": sql.strip(), "database": name}))
    for above, row in pairwise(row for row in rows if row.cells["sql"]):
        if _continues(above.cells["sql"], row.cells["sql"]):
            hint = msg("Put each query on one line, or use JSON Lines with `case` and `sql`.")
            raise SqlJuryError(
                msg("{place}: this continues the query above, but each line is one answer.", place=row.place), hint
            )
    return rows


def _continues(above: str, line: str) -> bool:
    """Whether the line continues the query above. One that is merely no SQL is a wrong answer."""
    if above.endswith(";") or (line[:6].lower() == "select" and not _is_unfinished(above)):
        return False
    if re.match(r"from\b", line, re.IGNORECASE):  # which can also open a query in DuckDB
        goes_on = not re.search(r"\bfrom\b", re.sub(r"\([^()]*\)", "", above), re.IGNORECASE)
    elif opens_statement(line):
        goes_on = _is_unfinished(above)
    else:
        goes_on = bool(CLAUSE.match(line)) or line.startswith((")", ",")) or line.endswith(";")
    return goes_on and not is_prose(above) and not is_prose(line)


def _is_unfinished(sql: str) -> bool:
    return sql[-12:].lower().replace(")", " ").endswith(_SET_OPERATORS) or bool(_ONLY_CTES.fullmatch(sql))
