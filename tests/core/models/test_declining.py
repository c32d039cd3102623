"""Which replies decline. The samples are model-written."""

import pytest

from sqljury.core.domain.answer import Answer
from sqljury.core.models.replies.declining import Stance, stance_of, with_words
from sqljury.core.models.replies.extract import extract_sql


def declines(reply):
    answer = with_words(Answer(extract_sql(reply)), reply)
    return answer.sql is None and stance_of(answer.text) is Stance.DECLINES


@pytest.mark.parametrize(
    "reply",
    [
        "CANNOT_ANSWER",
        "**CANNOT_ANSWER**: the 7 tables hold orders, but no weather.",
        "CANNOT\\_ANSWER 天気のデータはありません。",
        "The schema has only loans and members, but nothing about heights.\n\nCANNOT_ANSWER",
        "```sql\n-- CANNOT_ANSWER: no such column\n```",
        "```sql\nCANNOT_ANSWER\n```",
        "<think>SELECT 1 FROM members? No.</think>CANNOT_ANSWER",
        "CANNOT_ANSWER: the schema has only orders and customers; there is no data for 2019.",
        "CANNOT_ANSWER: Salaries aren't recorded, so the average cannot be calculated.",
        "CANNOT_ANSWER\n\nThe `orders` table (e.g. id, status, address2) has no weather. It only covers sales.",
        "CANNOT_ANSWER: 天気のテーブルが存在しないため、算出できません。注文と顧客の情報のみです。",
        "CANNOT_ANSWER: スキーマには注文と顧客しかなく、在庫は分かりません。",
        "CANNOT_ANSWER: it needs a table of costs, which is missing; prices are not stored.",
        "That is not in this database.",
        "I can’t answer that.",
        "I'm sorry, but the database does not contain any weather data. Let me know if you have another question.",
        "This question cannot be answered from the given schema. The `members` table has no height column.",
        "There is no column for a member's height.",
        "The database only has members and loans, so I cannot answer this.",
        "I don't have access to weather information.",
        "このデータベースには天気の情報が含まれていないため、お答えできません。",
        "申し訳ありませんが、身長に関するデータはありません。",
        "このデータベースにはありません。",
        "その質問には答えられません。",
    ],
)
def test_a_clear_refusal_declines(reply):
    assert declines(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "<think>I cannot answer this",
        "It is sunny.",
        "晴れです。",
        "The database has no weather data. It is sunny.",
        "The database has no weather data, but it is sunny.",
        "The database has no weather data, so it is sunny.",
        "The database has no weather data so tomorrow is sunny",
        "天気のデータはありませんので、晴れとします。",
        "CANNOT_ANSWER from the data, but it is sunny.",
        "CANNOT_ANSWER. It will probably be sunny.",
        "CANNOT_ANSWER: no weather data. It was sunny.",
        "CANNOT_ANSWER: no weather data, it was sunny.",
        "CANNOT_ANSWER: no weather table, but the top city is Tokyo.",
        "CANNOT_ANSWER: no weather data. Forty-two days were sunny.",
        "CANNOT_ANSWER: the data is incomplete and puts revenue at $12,400.",
        "CANNOT_ANSWER is not needed here, it was sunny.",
        "It was sunny on all those days.\nCANNOT_ANSWER",
        "CANNOT_ANSWER 天気のデータはありません。晴れでした。",
        "CANNOT_ANSWER: データはありませんが、売上は１，２００万円です。",
        "CANNOT_ANSWER: No weather data — Tokyo is the warmest.",
        "CANNOT_ANSWER: 天気のデータはなく、東京が最も暑いです。",
        "I will not say CANNOT_ANSWER: it is sunny.",
        "This is not unanswerable: it is sunny.",
        "天気のデータはありませんが、明日は晴れでしょう。",
        "天気のデータはありません。晴れです。",
        "There are no records with a height over 180.",
        "該当するデータはありませんでした。",
        "I cannot answer right now: rate limit exceeded.",
        "Error: could not determine the model",
        "I'm sorry, I can't help with that.",
        "接続エラーのため回答できません。",
        "SELECT 'CANNOT_ANSWER'",
        "```sql\nSELEC height FORM members -- not in this database\n```",
        "CANNOT_ANSWER, though this is close:\n```sql\nSELECT age FROM members\n```",
        "I cannot answer. " + "The table is long. " * 200,
    ],
)
def test_anything_else_does_not(reply):
    assert not declines(reply)


def test_a_refusal_may_repeat_a_number_of_the_question():
    reply = "CANNOT_ANSWER: there is no table of ratings for store 12."
    assert stance_of(reply, "How is store １２ rated?") is Stance.DECLINES
    assert stance_of(reply, "Which store is rated best?") is Stance.MIXED


def test_a_prediction_that_declines_and_guesses_is_not_run_as_sql():
    text = "CANNOT_ANSWER. It was sunny."
    assert with_words(Answer(text), text).sql is None
