# Model-written replies. In each, the SQL that must be extracted stands between « and ».
# A reply with no such marks holds no SQL.

# Bare
- «SELECT 1»
- «select name from users»
- «SELECT name FROM users;»
- "  «SELECT a\r\nFROM t\r\nWHERE b = 1»\r\n"
- «(SELECT a FROM t) UNION (SELECT b FROM u)»
- «Select name From users Where age > 3»
- «WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n»
- «with "a b" as materialized (select 1) select * from "a b"»
- «FROM users»
- «FROM users SELECT name WHERE age > 3»
- «from users u join orders o on o.user_id = u.id select count(*)»
- «PIVOT sales ON year USING sum(amount)»
- «DELETE FROM users»
- «DROP TABLE users;»
- «UPDATE users SET age = 1»
- «SELECT 1; DROP TABLE users;»
- "«SELECT 1;\nDROP TABLE users;»"
- "«SELECT a\nFROM t\n\nWHERE b = 1\n\nORDER BY a»"
- "«-- Count the users.\n-- This is all that it does.\nSELECT count(*) FROM users»"
- "«/* The users,\n   all of them. */\nSELECT * FROM users -- that's it.»"
- "«SELECT 'a\n\nThis is the text of it.\n' FROM t»"
- "«SELECT\n  名前,\n  売上 AS 合計\nFROM 注文\nWHERE 備考 = 'これは、メモです。'»"
- "«SELECT a\n  || b\n  - c AS d\nFROM t»"
- "«SELECT\n  * FROM t»"
- "«SELECT a FROM t WHERE b > 5\n  - CASE WHEN c THEN 1 ELSE 0 END»"
- "«SELECT a FROM t ORDER BY a\n# for ties\n, b»"
- "«SELECT\n  t.*\nFROM t AS i\nLEFT JOIN u it ON it.id = i.id»"
- «SELECT count(*) FROM t WHERE note LIKE '%```%'»
- «SELECT a FROM t WHERE b = '</think> SELECT 2'»
- «SELECT a FROM t WHERE b LIKE '%<think>%' AND c = 1»
- "«SELECT '{\"sql\": \"SELECT 2\"}' AS j»"
- «SELECT `a b` FROM `t`»
- «SELECT a FROM t»<|im_end|>

# Broken SQL stays whole, since a part of it could be right.
- «SELECT a b c FROM t»
- «SELECT a FROM t ORDER BY age FROM OLD TO YOUNG»
- "«SELECT a FROM t\nWHRE b = 1»"
- "«SELECT a FROM t;\nWHERE b = 1»"
- "«SELEC a\nFROM t»"
- "«SELCT a FROM t\nUNION\nSELECT b FROM u»"
- "«WITH x (\nSELECT a FROM t\n)»"
- "«SELECT a FROM t\n\nThen you should filter it:\nWHERE b = 1»"
- "«SELECT a FROM t\n# only the first of them\nLIMIT 1»"
- "«SELECT a FROM t WHERE b = 'oops\n\nThis is the query.»"
- "```sql\n«SELEC a FROM t»\n```"
- "```sql\nSELECT a FROM t\n```\nWait, that misses one.\n```sql\n«SELEC b FROM t»\n```"

# Fences
- "```sql\n«SELECT 1»\n```"
- "```SQL\r\n«SELECT 1»\r\n```\r\n"
- "```\n«SELECT 1»\n```"
- "```duckdb\n«FROM users»\n```"
- "```postgresql\n«SELECT 1»\n```"
- "~~~sql\n«SELECT 1»\n~~~"
- "````sql\n«SELECT '```'»\n````"
- "```sql\n«SELECT a FROM t WHERE b = '```' AND c = 1»\n```"
- "Here it is:\n```sql\n«SELECT a\nFROM t»"
- "```sql «SELECT 1»```"
- "```«SELECT 1»```"
- "```«SELECT\n  a FROM t»```"
- "Try this: ```sql\n«SELECT 1;»``` and tell me."
- "«SELECT a FROM t»\n```"
- "1. Run:\n   ```sql\n   «SELECT a\n   FROM t»\n   ```"
- "```sql\n«-- Users\nSELECT 1»\n```"
- "```sql\n«DELETE FROM users»\n```"
- "```python\nprint(1)\n```\n```sql\n«SELECT 1»\n```"
- "<sql>«SELECT a FROM t»</sql>"
- "<answer>\n```sql\n«SELECT 1»\n```\n</answer>"
- "[SQL]«SELECT a FROM t»[/SQL]"

# Several blocks
- "Given\n```sql\nCREATE TABLE t (a INT);\n```\nuse\n```sql\n«SELECT a FROM t»\n```"
- "```sql\n«SELECT a FROM t»\n```\nIt assumes:\n```sql\nCREATE TABLE t (a INT);\n```"
- "```sql\n«SELECT a FROM t»\n```\nFaster with\n```sql\nCREATE INDEX i ON t (a);\n```"
- "```sql\nCREATE TABLE t (a INT);\n```\nThe query:\n«SELECT a FROM t»"
- "```sql\nSELECT a FROM t LIMIT 1\n```\nThat drops ties. Better:\n```sql\n«SELECT a FROM t»\n```"
- "```sql\n«SELECT a FROM t»\n```\nResult:\n```\n| a |\n|---|\n| 1 |\n```"
- "```sql\n«SELECT a FROM t»\n```\nResult:\n```sql\na\n---\n1\n```"
- "```sql\n«SELECT a FROM t»\n```\nAlternatively:\n```sql\nSELECT b FROM t\n```"
- "```sql\n«SELECT a FROM t WHERE b = 1»\n```\nThe filter is\n```sql\nWHERE b = 1\n```\nand\n```sql\nSELECT a\n```"
- "```sql\n«SELECT a FROM t WHERE b IN (SELECT b FROM u)»\n```\nThe inner part:\n```sql\nSELECT b FROM u\n```"
- "```sql\nSELECT a FROM t\n```\nIf you look closely that is off. Final answer:\n```sql\n«SELECT b FROM t»\n```"
- "```sql\nSELECT a FROM t\n```\nBetter:\n```sql\n«FROM u»\n```"
- "```sql\nSELECT a FROM t\n```\nFinal answer:\n«SELECT b FROM t»"

# Prose and no fence
- "Here is the query:\n\n«SELECT a\nFROM t»\n\nThis returns all of them."
- "Sure!\n«SELECT a FROM t;»\nDone"
- "«SELECT a FROM t;» This returns the rows."
- "«SELECT a FROM t»\nIt's the simplest way."
- "«SELECT a FROM t»\n\nExplanation:\n- SELECT a picks the column\nFROM t names the table\nWHERE is not needed."
- "«SELECT a FROM t»\n\nWhere needed, add a filter."
- "«SELECT a FROM t»\n\n| a |\n|---|\n| 1 |"
- "SQL: «SELECT a FROM t»"
- "**Answer:** «select a from t»"
- "Select the right table first.\n«SELECT a FROM t»"
- "With the given schema, this works:\n«WITH x AS (SELECT 1) SELECT * FROM x»"
- "First try:\nSELECT a FROM t\n\nThat is not it. The right one is:\n«SELECT b FROM t»"
- The query is «SELECT a FROM t».
- Use `«SELECT a FROM t»` to get them from `t`.
- "`«SELECT 1»`"
- "Avoid `SELECT *`; run `«SELECT a FROM t»`."
- "以下のクエリで取得できます。\n\n«SELECT 名前\nFROM 顧客»\n\nこのクエリは顧客の名前を返します。"
- "クエリ：«SELECT a FROM t;»\n以上です"
- 答えは «SELECT count(*) FROM users» です。
- "次のとおりです。\n```sql\n«SELECT 1»\n```\n説明は以上です。"

# Reasoning
- "<think>\n```sql\nSELECT 2\n```\n</think>\n«SELECT 1»"
- "<think>Maybe SELECT 2, isn't it?</think>«SELECT 'a'»"
- "Let me see.\n```sql\nSELECT 2\n```\n</think>\n\n«SELECT 1»"
- "[THINK]SELECT 2[/THINK]«SELECT 1»"
- "<|channel|>analysis<|message|>SELECT 2<|end|><|start|>assistant<|channel|>final<|message|>«SELECT 1»"
- "<think>\nPerhaps\n```sql\nSELECT 2\n```\nbut"
- "<think>SELECT a FROM t</think>I cannot answer that."

# JSON
- '{"sql": "«SELECT 1»"}'
- '{"thought": "SELECT is needed", "query": "«SELECT a FROM t»"}'
- '{"sql": "«SELECT a FROM t»", "answer": "Select one"}'
- "```json\n{\n  \"sql\": \"«SELECT a FROM t»\",\n  \"confidence\": 1\n}\n```"
- "Here:\n{\"sql\": \"«SELECT a\nFROM t»\"}"
- '{"sql": null, "reason": "no such table"}'
- '{"sql": "I cannot answer this question."}'
- '{"query": "users by age"}'

# No SQL
- ""
- Sorry
- Sorry, I cannot help with that.
- With the given schema I cannot answer this.
- Select the table you want to query.
- Select a table
- Select one from the list.
- From the schema, there is no such column.
- From what I see
- I can only write SELECT queries for this database.
- I would use SELECT * FROM refunds but there is no such table.
- SELECT statements cannot change data.
- Update me when the schema is there.
- Drop me a line.
- Show me the schema
- Use a different database.
- "Values (such as age) are missing."
- "```sql\n-- No table holds this.\n```"
- "```sql\n```"
- 申し訳ありませんが、このスキーマでは回答できません。
- SELECT文では回答できません。
- SELECT 文では回答できません。

# Reasoning channels and control tokens
- "<|channel>thought\n```sql\nSELECT a FROM t\n```\nNo.<channel|>«SELECT b FROM t»<turn|>"
- "◁think▷SELECT a FROM t◁/think▷«SELECT b FROM t»"
- "<seed:think>```sql\nSELECT a FROM t\n```</seed:think>«SELECT b FROM t»"
- "<|START_THINKING|>SELECT a FROM t<|END_THINKING|><|START_RESPONSE|>«SELECT b FROM t»<|END_RESPONSE|>"
- "analysisWe try SELECT a FROM t.assistantfinal«SELECT b FROM t»"
- "<|channel|>analysis<|message|>SELECT a FROM t<|end|><|start|>assistant<|channel|>final<|message|>«SELECT b FROM t»<|return|>"
- '<|channel|>analysis<|message|>SELECT a FROM t<|end|><|start|>assistant<|channel|>commentary to=run <|constrain|>json<|message|>{"sql":"«SELECT b FROM t»"}<|call|>'
- "<|channel>thought\n```sql\nSELECT a FROM t\n```"
- "◁think▷\nSELECT a FROM t"
- "<|channel|>analysis<|message|>SELECT a FROM t<|end|>"
- "«SELECT a FROM t»<end_of_turn>\n<eos>"
- "«SELECT a FROM t;»<｜end▁of▁sentence｜>"
- "```sql\n«SELECT a FROM t»<|eot_id|>"
- «SELECT a FROM t WHERE b = '<|im_end|>' AND c = 1»
- «SELECT [analysis], [thought] FROM t»

# Tool calls
- "<tool_call>\n<function=run>\n<parameter=sql>\n«SELECT a FROM t»\n</parameter>\n</function>\n</tool_call>"
- '<invoke name="run"><parameter name="query">«SELECT a FROM t WHERE b < 1»</parameter></invoke>'
- "<tool_call>run\n<arg_key>sql</arg_key>\n<arg_value>«SELECT a FROM t»</arg_value>\n</tool_call>"
- '<tool_call>{"name": "run", "arguments": {"sql": "«SELECT a FROM t»"}}</tool_call>'
- '[TOOL_CALLS]run[ARGS]{"query": "«SELECT a FROM t»"}'
- "```sql\nSELECT a FROM t\n```\nNow to run it.\n```sql\nrun(sql=\"«SELECT b FROM t»\")\n```"
- "```sql\n«SELECT a FROM t»\n```\nNow to run it.\n```sql\nrun(query)\n```"
- "```python\nrun(sql=\"«SELECT a FROM t»\")\n```"

# Labels, quotes and sentences
- "Sketch: select t.a from t where big\nSQL: «SELECT a FROM t WHERE b > 1»"
- "Question: Which?\nSQLQuery: «SELECT a FROM t»\nSQLResult: 1"
- "```sql\nSQL: «SELECT a FROM t»\n```"
- "`«WITH c AS (\nSELECT a FROM t\n)\nSELECT a FROM c;»`"
- '"«SELECT a FROM t WHERE b = ''x''»"'
- '"«SELECT "a b" FROM t»"'
- "'«SELECT a FROM t WHERE b = 'x'»'"
- "**«SELECT a FROM t»**"
- "Cats only, so use «SELECT a FROM t WHERE b = 'cat'». That should do it."
- "«SELECT a FROM t WHERE b = 1». This returns one row."
- Run «SELECT a FROM t» to get all of them.
- Run «SELECT a FROM t», which lists all of them.
- You could run «select a from t where b = 1».
- You can select the rows from the table with «SELECT a FROM t».
- 「«SELECT 名前 FROM 顧客»」を実行してください。
- 猫だけなので、«SELECT a FROM t WHERE b = '猫'»を実行します。これで取得できます。
- "回答：«SELECT a FROM t»。以上です。"
- "«SELECT a FROM t»\nこれで顧客の名前が取得できます"
- "```sql\n«SELECT a FROM t WHERE b = 1»\n```\nA plain `SELECT * FROM u` is slower. The final `SELECT a FROM t` picks it."
- "```sql\n«SELECT a FROM t WHERE b = 1»\n```\n1. SELECT a FROM t picks the column.\n2. WHERE b = 1 keeps the rows."

# SQL that only an engine knows
- "Here it is:\n«SELECT a FROM t USING SAMPLE frob(3) ZORK 5»\nThat is all of it."
- "Use «SELECT a FROM t WHERE b @@@ 'x' ZORK». That should do it."

# Later corrections
- "```sql\nSELECT a FROM t\n```\nThat has too many. This does it:\n«SELECT b FROM t»"
- "```sql\nSELECT a FROM t\n```\nOops, that is off.\n\nIf you want the cats:\n```sql\n«SELECT b FROM t»\n```"
- "```sql\nSELECT a FROM t\n```\nSorry, I meant `«SELECT b FROM t»`."
- "```sql\nSELECT a FROM t\n```\nOr rather\n```sql\n«SELECT 42»\n```"
- "```sql\n«SELECT a FROM t WHERE b = 1»\n```\nI fixed the filter:\n```sql\nWHERE b = 1\n```"

# A sentence that ends on the query's last line
- "答えは «SELECT a FROM t ORDER BY a\nDESC» です。"
- "Use «SELECT a FROM t GROUP BY\nName». That should do it."
- クエリは«SELECT 名前 FROM 顧客»です。
- "«SELECT a FROM t»\nWHERE 句は要りません。"
- "`-- From the pets: select them all\n«SELECT a FROM t»`"
- "```sql\nSELECT a FROM t\n```\nThat has too many, so use `«SELECT b FROM t»`."

# Quotes that a tool call does not escape
- '{"sql": "«SELECT a FROM t "x" WHERE b = 1»"}'
- '<|tool_call>call:run{sql:<|"|>«SELECT "a" FROM t»<|"|>}<tool_call|>'

# A broken addition or replacement is still part of the answer
- "«SELECT a FROM t\n\nOnly the big ones:\nWHERE b = the size of it»"
- "```sql\nSELECT a FROM t\n```\nBetter:\n«SELECT b FROM t WHERE (»"
- "```sql\nSELECT a FROM t\n```\n```sql\n«SELECT '...' FROM t»\n```"
- "«SELECT a FROM t WHERE b = 1»\n\nExplanation:\nWHERE b = 1 keeps only the big rows."

# A later query for another purpose
- "```sql\n«SELECT a FROM t»\n```\nI assumed a code. You can verify with:\n```sql\nSELECT DISTINCT b FROM t\n```"
- "```sql\n«SELECT a FROM t»\n```\n値は次のクエリで確認してください。\n```sql\nSELECT DISTINCT b FROM t\n```"
- "To count them:\n```sql\n«SELECT count(*) FROM t»\n```\nFor a breakdown by b:\n```sql\nSELECT b, count(*) FROM t GROUP BY b\n```"
- "```sql\n«SELECT a FROM t»\n```\n### 補足\n国別にも集計できます：\n```sql\nSELECT b, sum(a) FROM t GROUP BY b\n```"
- "```sql\nSELECT a FROM t\n```\nThat has too many. For the cats alone:\n```sql\n«SELECT b FROM t»\n```"
- "```sql\nSELECT a FROM t\n```\nLet me check that once more:\n```sql\n«SELECT b FROM t»\n```"
- "First, the codes:\n```sql\nSELECT a FROM t\n```\nFor the total:\n```sql\n«SELECT sum(b) FROM t»\n```"
- "まず値を見ます。\n```sql\nSELECT a FROM t\n```\n件数は次で確認できます。\n```sql\n«SELECT count(*) FROM t»\n```"

# A query that the reply warns against
- "```sql\n«SELECT a FROM t»\n```\nDo not use the following:\n```sql\nSELECT a FROM t WHERE b = 1\n```"
- "```sql\n«SELECT a FROM t»\n```\nDon't run this, as it is wrong:\n```sql\nSELECT a FROM u\n```"
- "```sql\n«SELECT a FROM t»\n```\n**Incorrect:**\n```sql\nSELECT a FROM u\n```"
- "```sql\n«SELECT a FROM t»\n```\n次のクエリは使わないでください。\n```sql\nSELECT a FROM u\n```"
- "```sql\nSELECT a FROM t\n```\nDo not use this, use the next one instead:\n```sql\n«SELECT a FROM u»\n```"
- "```sql\nSELECT a FROM t\n```\nDo not use this, it is slow.\n```sql\n«SELECT a FROM u»\n```"

# A turn that the model made up
- "«SELECT a FROM t;»\n\nQuestion: Which are big?\nSQL: SELECT a FROM t WHERE b > 1;"
- "```sql\n«SELECT a FROM t»\n```\n### Question\nThe final count?\n### SQL\n```sql\nSELECT count(*) FROM t\n```"
- "«SELECT a FROM t;»\n\n質問：件数は？\n回答：SELECT count(*) FROM t;"
- "SELECT a FROM t;\nWait, let me read it again.\nQuestion: Which are big?\nSQL: «SELECT a FROM t WHERE b > 1;»"

# SQL in the other fields of JSON
- '{"reasoning":"Start from SELECT count(*) FROM t","sql":"«SELECT a FROM t»"}'
- '{"sql": "«SELECT a FROM t»", "notes": ["Could also be SELECT b FROM t", "Final: SELECT c FROM t"]}'
- '{"response": "«SELECT a FROM t»"}'

# A broken query after a fenced one
- "```sql\nSELECT a FROM t\n```\nThis does it:\n«SELECT a FROM t WHERE (»"
- "```sql\nSELECT a FROM t\n```\nThat has too many.\n«SELECT a FORM t WHERE b = 1»"
- "```sql\n«SELECT a FROM t»\n```\nExplanation:\nSELECT a FROM t picks every name"

# LaTeX, and tags within a fence
- 'The answer is \boxed{«SELECT a FROM t WHERE b = ''}''»}.'
- '$$\boxed{\text{«SELECT a FROM t»}}$$'
- "$$\n«SELECT a ->> '$.b' FROM t»\n$$\nThat is all of it."
- "$$x = 1$$\n«SELECT a FROM t»\n\nThis is the query for $$y$$."
- «SELECT $$a$$ FROM t WHERE b = $$c$$»
- "<answer>\n```sql\n«SELECT a FROM t;»\n</answer>\n```"
- "```sql\n<sql>«SELECT a FROM t»</sql>\n```"
- "```sql\n«SELECT a FROM t WHERE b = '</b>'»\n```"
