# The questions that + offers in the demo. They have no gold, and each script holds a model-written reply to them.
live1:
  en: What was our revenue in the last quarter of 2024?
  ja: 2024年10〜12月の売上はいくらでしたか？
live2:
  en: Which three countries had the most buyers in 2024, and how many?
  ja: 2024年に購入者が多かった上位3か国と、その人数は？
live3:
  en: What is the gross margin on completed sales, by department?
  ja: 完了した販売の粗利率を、部門別に教えてください。
