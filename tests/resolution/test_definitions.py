"""What is indexed of Python, TypeScript, JavaScript, Rust, Go and Java."""

import sqlite3
from contextlib import closing

import pytest

from cam import Cam

SOURCES = {
    "a.py": '''
        LIMIT = 3
        Pair = tuple[int, int]
        class Color(Enum):
            RED = 1
        @register
        class Cart:
            """Holds items."""
            def __init__(self):
                self.items = []
            async def total(
                self,  # a note
                tax: float = 0,
            ) -> int:
                def inner(): ...
    ''',
    "a.ts": """
        export const LIMIT = 3
        export type Pair = [number, number]
        enum Color { Red }
        interface Priced { price(): number }
        namespace Shop { export function open() {} }
        /** Holds items. */
        @register
        export class Cart {
          items = []
          total = (tax: number): number => 0
        }
        export const sum = (a: number) => a
    """,
    "a.js": """
        // Holds items.
        class Cart { constructor() { this.items = [] } }
        const api = { list() {}, size: 3 }
        exports.sum = function (a) {}
    """,
    "a.rs": """
        const LIMIT: u8 = 3;
        type Pair = (u8, u8);
        enum Color { Red }
        trait Priced { fn price(&self); }
        mod shop { pub fn open() {} }
        macro_rules! sum { () => {} }
        /// Holds items.
        #[derive(Debug)]
        pub struct Cart { items: Vec<u8> }
        impl Cart { pub fn total(&self, tax: u8) -> u8 { 0 } }
    """,
    "a.go": """
        package shop
        const Limit = 3
        type Pair [2]int
        type Priced interface{ Price() int }
        // Holds items.
        type Cart struct{ items []int }
        func (c *Cart) Total(tax int) int { return 0 }
        func Open() {}
    """,
    "A.java": """
        enum Color { RED }
        interface Priced { int price(); }
        /** Holds items. */
        @Register
        class Cart {
            static final int LIMIT = 3;
            int[] items;
            Cart() {}
            @Override public int total(int tax) { return 0; }
        }
    """,
}

SYMBOLS = {
    "a.py": "constant LIMIT, type_alias Pair, enum Color, enum_variant Color.RED, class Cart, method Cart.__init__, "
    "field Cart.items, method Cart.total, function Cart.total.inner",
    "a.ts": "constant LIMIT, type_alias Pair, enum Color, enum_variant Color.Red, trait Priced, method Priced.price, "
    "module Shop, function Shop.open, class Cart, field Cart.items, method Cart.total, function sum",
    "a.js": "class Cart, method Cart.constructor, field Cart.items, constant api, method api.list, function sum",
    "a.rs": "constant LIMIT, type_alias Pair, enum Color, enum_variant Color.Red, trait Priced, method Priced.price, "
    "module shop, function shop.open, macro sum, struct Cart, field Cart.items, method Cart.total",
    "a.go": "constant Limit, type_alias Pair, trait Priced, method Priced.Price, struct Cart, field Cart.items, "
    "method Cart.Total, function Open",
    "A.java": "enum Color, enum_variant Color.RED, trait Priced, method Priced.price, class Cart, constant Cart.LIMIT, "
    "field Cart.items, method Cart.Cart, method Cart.total",
}


@pytest.mark.parametrize("path", SOURCES)
def test_symbols(project, path):
    with Cam(project.write({path: SOURCES[path]}).root) as cam:
        nodes = [r for r in cam.export() if r["type"] == "node" and r["kind"] != "file"]
    assert sorted(f"{node['kind']} {node['qualified_name']}" for node in nodes) == sorted(SYMBOLS[path].split(", "))


@pytest.mark.parametrize(
    ("path", "first_line", "signature"),
    [
        ("a.py", "@register", "async def total(self, tax: float = 0) -> int"),
        ("a.ts", "/** Holds items. */", "export const sum = (a: number) =>"),
        ("a.js", "// Holds items.", "exports.sum = function (a)"),
        ("a.rs", "/// Holds items.", "pub fn total(&self, tax: u8) -> u8"),
        ("a.go", "// Holds items.", "func (c *Cart) Total(tax int) int"),
        ("A.java", "/** Holds items. */", "public int total(int tax)"),
    ],
)
def test_slices_signatures_and_docs(project, path, first_line, signature):
    with Cam(project.write({path: SOURCES[path]}).root) as cam:
        assert cam.read(f"{path}/Cart")["source"].split("\n")[0] == first_line
        assert signature in cam.read(path)["source"]
    with closing(sqlite3.connect(project.root / ".cam" / "cam.db")) as db:
        assert db.execute("SELECT name, doc FROM nodes WHERE doc != ''").fetchall() == [("Cart", "Holds items.")]
