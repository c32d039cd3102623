"""Further columns beside the gold's."""

from sqljury.core.compare.column_hints import wrong_column
from sqljury.core.compare.column_pair import RuleUse, named
from sqljury.core.compare.conversions import parsed, plain_number
from sqljury.core.compare.result import Column
from sqljury.core.compare.rule import Match, MatchContext, Rule
from sqljury.core.domain.cells import quoted
from sqljury.core.messages import Words, listed, msg
from sqljury.core.sql.column_names import parts_of
from sqljury.core.sql.origin import ValueKind

# Among a few small counts, one is likely to be right by chance.
_SMALL = 100


class ExtraColumns(Rule):
    name = "extra_columns"

    def review(self, match: Match, context: MatchContext) -> RuleUse | None:
        extra = _extra(match, context)
        if not extra:
            return None
        effect = msg("the answer adds {columns}", columns=listed([named(column) for column in extra]))
        return RuleUse(self.name, effect, refusal=_guess(match, extra, context) or _stand_in(match, extra, context))

    def flag(self, match: Match, context: MatchContext) -> Words:
        extra = _extra(match, context)
        for position, (gold, answer, *_) in enumerate(match.column_pairs):
            if context.hints.namesakes[position]:
                continue
            rivals = [column for column in extra if bool(column.numbers) == bool(answer.numbers)]
            by_value = context.hints.by(position, answer.position) == "values"
            parts = parts_of(context.gold.columns[position].given_name)
            if parts and parts.isdisjoint(context.settings.synonyms.parts_of(answer.name)):
                for rival in rivals:
                    if parts == parts_of(rival.given_name) or (by_value and parts < parts_of(rival.given_name)):
                        return msg(
                            "the gold's {gold} is matched by {column}, not by {other}",
                            gold=named(gold),
                            column=named(answer),
                            other=named(rival),
                        )
            if rivals and answer.numbers and by_value and len(context.gold) == 1:
                return msg(
                    "{column} is one of several numbers, and only its value ties it to the gold's", column=named(answer)
                )
        return ""


def _extra(match: Match, context: MatchContext) -> list[Column]:
    paired = set(match.positions)
    return [column for column in context.answer.columns if column.position not in paired]


def _guess(match: Match, extra: list[Column], context: MatchContext) -> Words:
    if len(context.gold) != 1:
        return ""
    for gold, answer in enumerate(match.positions):
        as_text = str in context.answer.columns[answer].types
        rivals = [column for column in extra if column.numbers or (as_text and column.derived(parsed, plain_number))]
        for value in context.gold.columns[gold].numbers or match.column_pairs[gold].gold.numbers[:1]:
            if rivals and value < _SMALL and value == int(value) and _by_value_alone(gold, answer, rivals, context):
                name = named(context.answer.columns[answer])
                return msg(
                    "{column} is {value} like the gold, but it is one of several numbers: it may be a guess",
                    column=name,
                    value=quoted(value),
                )
    return ""


def _stand_in(match: Match, extra: list[Column], context: MatchContext) -> Words:
    """The refusal for a row number that equals the gold's ids, while the ids beside it are of other rows."""
    for position, (_, answer, *_) in enumerate(match.column_pairs):
        gold = context.gold.columns[position]
        if answer.types != {int} or context.hints.by(position, answer.position) != "values":
            continue
        if gold.origin.kind is not ValueKind.STORED or answer.origin.kind is not ValueKind.OTHER:
            continue
        if own := next((column for column in extra if context.hints.same_source(position, column.position)), None):
            return wrong_column(own, gold, answer)
    return ""


def _by_value_alone(gold: int, answer: int, rivals: list[Column], context: MatchContext) -> bool:
    by = context.hints.by(gold, answer)
    return by == "values" or (by == "source" and any(context.hints.same_source(gold, one.position) for one in rivals))


RULE = ExtraColumns()
