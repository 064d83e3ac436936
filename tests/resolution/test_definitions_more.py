"""The definitions that Ruby, PHP, Kotlin, Swift, Scala, Dart, Lua and Bash yield."""

import random
from pathlib import Path

import pytest

from cam.code import languages
from cam.code.index.frontend import extract
from tests.resolution.test_cases import sources

SOURCES = {
    "ruby": """\
module Shop
  # Holds items.
  class Cart < Base
    LIMIT = 3
    attr_reader :size

    # Adds one.
    def add(item, count = 1)
      @items = item
    end
    alias push add

    def self.empty; end
  end
end

def helper; end
""",
    "php": """\
<?php
namespace Shop;

const TAX = 1;
interface Priced {}
enum Size { case Small; }

/** Holds items. */
#[Entity]
final class Cart extends Base {
    const LIMIT = 3;
    private array $items = [];
    public function __construct(private int $size) {}

    /**
     * Adds one.
     */
    public function add(Item $item): void {
        $local = 1;
    }
}
function helper() {}
""",
    "kotlin": """\
package shop
import other.Base

/** Holds items. */
class Cart
internal constructor(val size: Int, seed: Int) : Base() {
    private val items = listOf(seed)

    /** Adds one. */
    @Synchronized
    fun add(item: Item, count: Int = 1): Cart {
        val local = 1
    }

    companion object {
        const val LIMIT = 3
    }
}
interface Priced
enum class Size { SMALL }
typealias Carts = List<Cart>
fun Cart.helper() = 1
""",
    "swift": """\
/// Holds items.
public final class Cart: Base {
    var size: Int { 1 }
    init(size: Int) {}
    #if DEBUG
    /// Adds one.
    @discardableResult
    func add(_ item: Item, count: Int = 1) -> Self {
        let local = 1
    }
    #endif
}
extension Cart { func clear() {} }
protocol Priced { func total() }
enum Size { case small, large(Int) }
struct Box {}
typealias Carts = [Cart]
let limit = 3
func helper() {}
""",
    "scala": """\
package shop

/** Holds items. */
class Cart(val size: Int) extends Base {
  private var items = 0

  /** Adds one. */
  def add(item: Item)(count: Int): Cart = {
    val local = 1
  }
}
trait Priced { def total: Int }
object Carts { type All = List[Cart] }
enum Size { case Small }
def helper() = 1
""",
    "dart": """\
/// Holds items.
class Cart extends Base {
  static const limit = 3;
  final List<Item> items;
  Cart(this.items);
  Cart.empty() : items = [];
  int get size => 1;

  /// Adds one.
  @override
  void add(Item item, {int count = 1}) {
    var local = 1;
  }
}
mixin Priced {}
enum Size { small }
extension Clearing on Cart { void clear() {} }
typedef Carts = List<Cart>;
final tax = 1;
void helper() {}
""",
    "lua": """\
local json = require "json"
local LIMIT = 3

--- Holds items.
local Cart = {}

--- Adds one.
function Cart:add(item, count)
  local scratch = 1
  self.items = item
end

local function helper() end
return { make = function() end }
""",
    "bash": """\
#!/bin/bash
readonly LIMIT=3
scratch=1

# Adds one.
add() {
  local COUNT=1
}
function helper { :; }
""",
}

DEFINITIONS = {
    "ruby": """module Shop, class Shop.Cart, constant Shop.Cart.LIMIT, field Shop.Cart.size, method Shop.Cart.add,
        field Shop.Cart.@items, method Shop.Cart.push, method Shop.Cart.empty, function helper""",
    "php": """constant TAX, trait Priced, enum Size, enum_variant Size.Small, class Cart, constant Cart.LIMIT,
        field Cart.items, method Cart.__construct, field Cart.size, method Cart.add, function helper""",
    "kotlin": """class Cart, method Cart.constructor, field Cart.size, field Cart.items, method Cart.add,
        class Cart.Companion, constant Cart.Companion.LIMIT, trait Priced, enum Size, enum_variant Size.SMALL,
        type_alias Carts, function helper""",
    "swift": """class Cart, field Cart.size, method Cart.init, method Cart.add, method Cart.clear, trait Priced,
        method Priced.total, enum Size, enum_variant Size.small, enum_variant Size.large, struct Box,
        type_alias Carts, constant limit, function helper""",
    "scala": """class Cart, method Cart.this, field Cart.size, field Cart.items, method Cart.add, trait Priced,
        method Priced.total, class Carts, type_alias Carts.All, enum Size, enum_variant Size.Small, function helper""",
    "dart": """class Cart, constant Cart.limit, field Cart.items, method Cart.Cart, method Cart.empty, method Cart.size,
        method Cart.add, trait Priced, enum Size, enum_variant Size.small, class Clearing, method Clearing.clear,
        type_alias Carts, constant tax, function helper""",
    "lua": """constant LIMIT, class Cart, method Cart.add, field Cart.items, function helper, module shop,
        function shop.make""",
    "bash": "constant LIMIT, function add, function helper",
}

SIGNATURES = {
    "ruby": "def add(item, count = 1)",
    "php": "public function add(Item $item): void",
    "kotlin": "fun add(item: Item, count: Int = 1): Cart",
    "swift": "func add(_ item: Item, count: Int = 1) -> Self",
    "scala": "def add(item: Item)(count: Int): Cart",
    "dart": "void add(Item item, {int count = 1})",
    "lua": "function Cart:add(item, count)",
    "bash": "add()",
}


def definitions(language):
    facts = extract(f"shop.{language}", SOURCES[language], language)
    assert not facts.problem
    return [d for d in facts.defs[1:] if d.kind]


@pytest.mark.parametrize("language", SOURCES)
def test_definitions(language):
    found = [f"{d.kind} {d.qualified_name}" for d in definitions(language)]
    assert found == [each.strip() for each in DEFINITIONS[language].split(",")]


@pytest.mark.parametrize("language", SOURCES)
def test_signature_doc_and_extent(language):
    by_name = {d.name: d for d in reversed(definitions(language))}
    add, lines = by_name["add"], SOURCES[language].split("\n")
    assert (add.signature, add.doc) == (SIGNATURES[language], "Adds one.")
    assert "add" in lines[add.start_line - 1]
    assert lines[add.end_line - 1].strip() in ("}", "end")
    assert "Adds one." in "\n".join(lines[add.slice_line - 1 : add.start_line])
    assert language == "bash" or by_name["Cart"].doc == "Holds items."


@pytest.mark.parametrize("language", SOURCES)
def test_half_written_files_are_walked_to_the_end(language):
    files = sources(Path(__file__).parent / "cases" / f"{language}.txt")
    texts = [SOURCES[language], *(text for path, text in files.items() if languages.language_of(path) == language)]
    generator = random.Random(1)
    for _ in range(100):
        text = generator.choice(texts)
        start = generator.randrange(len(text))
        broken = text[:start] + text[start + generator.choice((1, 5, 40, len(text))) :]
        assert "stopped early" not in extract("a", broken, language).problem, broken
