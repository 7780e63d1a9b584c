import pytest

from minirag_core.reading import read_file

ROWS = "Item: Tea; Price: 3,5\nItem: Milk; Price: 1,2"


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('Item,Price\nTea,"3,5"\nMilk, "1,2"', ROWS),
        ("Item;Price\r\nTea;3,5\r\n;\r\n\r\nMilk;1,2\r\n", ROWS),
        ("Item\tPrice\rTea\t3,5\rMilk\t1,2", ROWS),
        ("\ufeffsep=|\nItem|Price\nTea|3,5\nMilk|1,2", ROWS),
        ("Prices, May;\n\nItem;Price\nTea;3,5\nMilk;1,2", f"Prices, May\n\n{ROWS}"),
        ('Item,Note\nTea,"green;\nloose"', "Item: Tea; Note: green; loose"),
        ("Item,Mass,Count\n,[kg],-\nTea,3,4", "Item: Tea; Mass (kg): 3; Count: 4"),
        ("Time,Heat\ns,°C\n0,-4.5\n1,n/a", "Time (s): 0; Heat (°C): -4.5\nTime (s): 1; Heat (°C): n/a"),
        ("Item,Mass (kg)\nUnit,kg\nTea,3", "Item: Tea; Mass (kg): 3"),
        (
            "Item,2023,,2024,\n,Sold,Price,Sold,Price\n,,€,,€\nTea,1,2,3,4",
            "Item: Tea; 2023 Sold: 1; 2023 Price (€): 2; 2024 Sold: 3; 2024 Price (€): 4",
        ),
        (
            ",2023,,2024,\nItem,Sold,Price,Sold,Price\nTea,1,2,3,4",
            "Item: Tea; 2023 Sold: 1; 2023 Price: 2; 2024 Sold: 3; 2024 Price: 4",
        ),
        # A first row of data that only looks like more of the header.
        ("Item,Price\nWater,free\nTea,3", "Item: Water; Price: free\nItem: Tea; Price: 3"),
        ("Item,Price,\nWater,free,tap\nTea,3,", "Item: Water; Price: free; tap\nItem: Tea; Price: 3"),
        ("Name,,Score\nAda,Lee,absent\nBo,Li,3", "Name: Ada; Lee; Score: absent\nName: Bo; Li; Score: 3"),
        ("Room,Price\nLobby,free\n101,80", "Room: Lobby; Price: free\nRoom: 101; Price: 80"),
        ("Year,Sold\nEurope,\n2024,3", "Year: Europe\nYear: 2024; Sold: 3"),
        ("Low,High\nn/a,n/a\n1,2", "Low: n/a; High: n/a\nLow: 1; High: 2"),
        ("Item,Price\nWater,free,tap\nTea,3", "Item: Water; Price: free; tap\nItem: Tea; Price: 3"),
    ],
)
def test_each_row_carries_its_column_names(tmp_path, content, text):
    (tmp_path / "a.CSV").write_bytes(content.encode())
    assert read_file(tmp_path / "a.CSV").text == text
