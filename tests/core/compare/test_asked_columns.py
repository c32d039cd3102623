"""Which column is the answer. The questions and queries are model-written."""

import pytest

from sqljury.core.compare.column_fit import Wanted
from sqljury.core.compare.judge import judge, passes
from sqljury.core.compare.settings import Settings
from sqljury.core.domain.outcome import Outcome
from sqljury.core.sql.column_names import Synonyms

LATE, ON_TIME = "count_if(state = 'Late')", "count_if(state <> 'Late')"
FEES, SO_FAR = "sum(fee)", "sum(sum(fee)) OVER (ORDER BY month(lent_at))"
KEPT, LOST = "sum(fee) FILTER (state <> 'Lost')", "sum(fee) FILTER (state = 'Lost')"
BORROWERS = "count(DISTINCT member_id)"


def by_month(*columns):
    items = ", ".join(f'{expression} AS "{name}"' if name else expression for name, expression in columns)
    return f"SELECT month(lent_at) AS m, {items} FROM loans GROUP BY 1"


# The question, the gold's name, then the name and expression of the asked column and of a helper.
ANSWERS = [
    ("", "late_share", "late_pct", f"{LATE} / count(*)", "on_time_pct", f"{ON_TIME} / count(*)"),
    ("", "late_share", "延滞率", f"{LATE} / count(*)", "期限内返却率", f"{ON_TIME} / count(*)"),
    ("", "churned", "解約数", LATE, "継続数", ON_TIME),
    ("", "unresolved", "未解決件数", LATE, "解決済み件数", ON_TIME),
    ("", "revenue", "月間売上", FEES, "累計売上", SO_FAR),
    ("", "total", "running_fees", SO_FAR, "fees", FEES),
    ("", "", "最高料金", "max(fee)", "最低料金", "min(fee)"),
    ("", "nrr", "net_revenue_retention", "max(fee) / sum(fee)", "fee_end", "max(fee)"),
    ("How many members borrowed in each month?", "n", "active_members", BORROWERS, "loan_count", "count(*) + 1"),
    ("月ごとに、紛失した本の料金を教えて。", "v", "紛失料金", LOST, "通常料金", KEPT),
    ("紛失した本を除いて、月ごとの料金を出して。", "v", "料金合計", KEPT, "紛失分料金", LOST),
    ("Fees by month, leaving out lost books.", "fees", "total_fees", KEPT, "lost_fees", LOST),
    ("督促が付いていない貸出の数を月ごとに。", "n", "未督促件数", ON_TIME, "督促済み件数", LATE),
]


@pytest.mark.parametrize(("question", "gold_name", "name", "right", "helper", "other"), ANSWERS)
def test_the_asked_column_decides_wherever_the_golds_values_stand(
    question, gold_name, name, right, helper, other, query
):
    golds, settings = [query(by_month((gold_name, right)))], Settings(question=question)
    answers = {
        Outcome.PASS: by_month((helper, other), (name, right)),
        Outcome.WRONG_RESULT: by_month((helper, right), (name, other)),
    }
    for outcome, sql in answers.items():
        verdict = judge(golds, query(sql), settings)
        assert (verdict.outcome, verdict.pairings[1].answer) == (outcome, 2), verdict.reason
        assert name in str(verdict.reason)
        assert passes(golds, query(sql), settings) == verdict.custom_ex


def test_the_quick_test_of_a_name_rules_out_none_that_fits(query):
    answer = query(by_month(*(pair for one in ANSWERS for pair in (one[2:4], one[4:6])), ("fee_per_loan", FEES)))
    ruled_out = []
    for question, gold_name, _, right, _, _ in ANSWERS:
        wanted = Wanted(query(by_month((gold_name, right))).columns[1], Settings(question=question))
        ruled_out += [wanted.name_fit(column) for column in answer.columns if not wanted.may_fit(column)]
    assert max(ruled_out) <= 0


def test_two_asked_columns_may_not_hold_each_others_values(query):
    golds = [query(by_month(("fees", FEES), ("ytd", SO_FAR)))]
    settings = Settings(question="Show monthly fees with the year-to-date total.")
    assert passes(golds, query(by_month(("running_income", SO_FAR), ("monthly_income", FEES))), settings)
    verdict = judge(golds, query(by_month(("monthly_income", SO_FAR), ("running_income", FEES))), settings)
    assert (verdict.outcome, [pairing.answer for pairing in verdict.pairings]) == (Outcome.WRONG_RESULT, [0, 1, 2])


def test_a_wrong_result_is_explained_by_the_asked_column(query):
    gold = query(by_month(("late_share", f"{LATE} / count(*)")))
    answer = query(by_month(("late", LATE), ("loans", "count(*)"), ("pct_late", f"100 * {LATE} / (count(*) + 1)")))
    verdict = judge([gold], answer, Settings())
    assert [pairing.answer for pairing in verdict.pairings] == [0, 3]
    assert str(verdict.reason) == "every pct_late (for late_share) is 1.333 times too small"


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (by_month(("fees", FEES)), by_month(("fees_a", "sum(fee * 1)"), ("fees_b", "sum(fee * 2)"))),
        (by_month(("late_share", f"{LATE} / count(*)")), by_month(("on_time_pct", f"100 * {LATE} / count(*)"))),
        ("SELECT count(*) AS n FROM loans WHERE state = 'Late'", f"SELECT {LATE} AS a, {ON_TIME} AS b FROM loans"),
    ],
)
def test_a_column_that_may_not_be_the_asked_one_needs_review(gold, answer, query):
    assert judge([query(gold)], query(answer), Settings()).outcome is Outcome.NEEDS_REVIEW


def test_the_question_or_a_synonym_settles_what_would_be_a_guess(query):
    golds = [query("SELECT count(*) AS claims FROM loans WHERE state = 'Lost'")]
    answer = query("SELECT count_if(state = 'Late') AS 督促数, count_if(state = 'Lost') AS 紛失数 FROM loans")
    assert judge(golds, answer, Settings()).outcome is Outcome.NEEDS_REVIEW
    assert judge(golds, answer, Settings(question="紛失は何件ですか。")).outcome is Outcome.PASS
    assert judge(golds, answer, Settings(synonyms=Synonyms({"claims": ["紛失"]}))).outcome is Outcome.PASS


def test_a_helper_that_filters_on_something_else_is_no_rival(query):
    gold, answer = by_month(("loans", "count(*)")), by_month(("costly_loans", "count_if(fee > 20)"), ("n", "count(*)"))
    assert judge([query(gold)], query(answer), Settings(question="How many loans a month?")).outcome is Outcome.PASS


NO_LOAN = "NOT EXISTS (SELECT 1 FROM loans l WHERE l.member_id = m.id)"
# The question, the gold's condition, the names of those who meet it and of a helper, and the helper's condition.
PARTS = [
    ("How many members have never taken out a book?", NO_LOAN, "never_borrowed", "borrowed", f"NOT {NO_LOAN}"),
    ("How many members have never taken out a book?", NO_LOAN, "without_loan", "members", ""),
    ("一度も本を借りていない人は何人？", NO_LOAN, "利用なし", "利用あり", f"NOT {NO_LOAN}"),
    ("How many members gave a city?", "city IS NOT NULL", "with_city", "no_city", "city IS NULL"),
    ("How many members are not in 神戸?", "city IS DISTINCT FROM '神戸'", "神戸以外", "神戸", "city = '神戸'"),
]


def parts(condition, name, helper_condition, helper):
    other = f"count_if({helper_condition})" if helper_condition else "count(*)"
    return f'SELECT staff, {other} AS "{helper}", count_if({condition}) AS "{name}" FROM members m GROUP BY 1'


def counted(condition):
    return f"SELECT staff, count(*) AS n FROM members m WHERE {condition} GROUP BY 1"


@pytest.mark.parametrize(("question", "condition", "name", "helper", "other"), PARTS)
def test_the_golds_condition_tells_a_name_from_its_rival(question, condition, name, helper, other, query):
    golds, settings = [query(counted(condition))], Settings(question=question)
    having = f" HAVING count_if({condition}) > 0"
    verdict = judge(golds, query(parts(condition, name, other, helper) + having), settings)
    assert verdict.outcome is Outcome.PASS, verdict.reason
    assert not passes(golds, query(parts(condition, helper, other, name) + having), settings)


@pytest.mark.parametrize(("helper", "other"), [("juniors", "age <= 30"), ("members", "")])
def test_names_that_nothing_explains_need_review_either_way_round(helper, other, query):
    golds, settings = [query(counted("age > 30"))], Settings(question="How many members are above thirty?")
    for one, two in [("veterans", helper), (helper, "veterans")]:
        assert judge(golds, query(parts("age > 30", one, other, two)), settings).outcome is Outcome.NEEDS_REVIEW


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("avg_months", Outcome.NEEDS_REVIEW), ("平均時間", Outcome.NEEDS_REVIEW), ("avg_days", Outcome.PASS)],
)
def test_a_name_may_not_give_another_unit(name, outcome, query):
    wait, tables = "avg(lent_at::DATE - joined + 0.01)", "FROM loans JOIN members m ON m.id = member_id"
    golds, answer = [query(f"SELECT {wait} AS v {tables}")], query(f"SELECT round({wait}, 1) AS {name} {tables}")
    assert judge(golds, answer, Settings(question="How many days after joining is a loan made?")).outcome is outcome
