"""Words that turn up in talk about any subject. A store's own counts cannot tell: it may hold one memory."""

import re

from cam.base.search.terms import stems

_WORDS = """
able above across actually add advice ago almost along already always amount another answer anymore anyone anything
approach around ask available away back bad based become begin behind below best better big bit bring call came case
change chat check come compare complete consider conversation correct couple current currently day decide detail
different discuss down earlier early easy end enough even every everything exactly example explain far feel few fine
find finish first follow found full gave general get give given go goes going gone good got great guess handle happen
hello help here hey high hour idea important include instead issue keep kind knew know large last lately later latest
least leave left less let like list little long look lot low made main make maybe mean mention minute month move name
need never new next nice night now number off often ok okay old order out over part pass past people place plan point
possible prefer pretty previous probably problem provide put question quite rather really reason recent recently
recommend recommendation regarding related remember remind right said same saw say second see seem seen set several
show simple since small someone something sometimes soon sort specific spend spent start still stuff suggest
suggestion sure take taken talk tell thank thing think third thought time tip today together told took top total try
turn type under understand up use usually various want way week weekend well went wonder work wrong yeah year yes
yesterday zero one two three four five six seven eight nine ten 0 1 2 3 4 5 6 7 8 9 10
continue proceed
advise afternoon anybody anyway appreciate basically chance colleague confused curious dear definitely describe evening
figure forget forgot forgotten glad happy hi hmm honestly hope insight interested kindly learn logic love mechanism
mind morning note noted obvious opinion overview perhaps pointer purpose quick quickly recall somebody somehow somewhere
sorry struggle stuck summarise summarize suppose tomorrow tonight trouble unsure vaguely wish worth wrote
"""
_CHINESE = "什么 怎么 如何 为什么 哪里 哪个 我们 可以 多少 是否 这个 那个 一个 没有 怎样"

_STEMS = frozenset(stems(_WORDS) + _CHINESE.split())
# A pair of characters with a Chinese particle or with hiragana mostly spans two words.
_PARTICLE = re.compile("[的了是吗呢在和\u3041-\u3096]")


def is_everyday(stem: str) -> bool:
    return stem in _STEMS or _PARTICLE.search(stem) is not None
