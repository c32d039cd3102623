"""A folder of Shift-JIS files as a Japanese system exports them, with times that end in +09:00."""


def write_sales(parent):
    orders = [
        f"{n},C{n % 6:03},{n % 3 + 1},2024-{n % 12 + 1:02}-01T{n % 24:02}:30:00+09:00,"
        f"{('出荷済', '受付', 'キャンセル')[n % 3]},{n * 100},{int(n % 10 == 0)}"
        for n in range(1, 61)
    ]
    tables = {
        "受注": ["受注番号,得意先コード,担当社員番号,受注日時,ステータス,金額,削除フラグ", *orders],
        "顧客マスタ": ["顧客ID,顧客名,地域", *(f"C{n:03},第{n}商店,{('関東', '関西')[n % 2]}" for n in range(6))],
        "社員": ["社員番号,氏名", "1,甲", "2,乙", "3,丙"],
    }
    (folder := parent / "売上").mkdir()
    for name, lines in tables.items():
        (folder / f"{name}.csv").write_bytes("\r\n".join(lines).encode("cp932"))
    return folder.name
