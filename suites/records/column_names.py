"""The usual names of columns in files of questions and of answers, the surest first."""

from itertools import product


def _of_sql(*whose: str) -> tuple[str, ...]:
    """Each word joined to `sql` and to `query`, in either order."""
    pairs = list(product(whose, ("sql", "query", "sql_query", "クエリ", "SQL文")))
    return (*(f"{word}_{what}" for word, what in pairs), *(f"{what}_{word}" for word, what in pairs))


ID = ("case", "case_id", "id", "question_id", "qid", "instance_id", "no", "ケース", "番号", "項番", "質問ID")
QUESTION = (
    *("question", "questions", "質問", "質問文", "問題", "設問", "question_text", "user_question", "nl_question"),
    *("natural_language_query", "natural_language", "nl_query", "user_query", "nlq", "nl", "utterance", "sql_prompt"),
    *("問題文", "質問内容", "問い合わせ", "問い"),
)
_RIGHT = ("gold", "expected", "正解", "golden", "ground_truth", "gt", "reference", "correct", "target", "true", "期待")
GOLD = (
    "gold",
    *_of_sql(*_RIGHT, "verified", "期待する", "期待される", "想定", "模範", "正答"),
    *_RIGHT[1:],
    "模範解答",
)
_MADE = ("prediction", "predicted", "pred", "predict", "generated", "予測", "生成")
ANSWER = (*_MADE, *_of_sql(*_MADE, "gen", "model", "llm", "モデル"))
# These name the gold in a file of questions, and the answer in a file of answers.
EITHER = (
    "sql",
    "query",
    "sql_query",
    "SQL文",
    "クエリ",
    *_of_sql("回答", "answer", "output", "出力"),
    "回答",
    "answer",
)
